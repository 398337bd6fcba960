#include "sim/prove/attempt.h"

#include "sim/monitor/monitor.h"

typedef struct {
    Whereabouts *whereabouts;
    const Proof *_Atomic proof; /* NULL until it has begun */
    const Stmt *last;
} ProofAttempt;

static void follow(Proof *proof, const Stmt *stmt, gpointer data)
{
    ProofAttempt *attempt = data;
    attempt->proof = proof;
    if (attempt->whereabouts->is_out_of_time || stmt->kind == STMT_BLOCK)
        return;
    attempt->last = stmt;
    attempt->whereabouts->line = source_line(proof->scenario->source, stmt->span);
}

static void interrupt(G_GNUC_UNUSED double seconds_late, gpointer data)
{
    const Proof *proof = ((ProofAttempt *)data)->proof;
    if (proof != NULL)
        proof_interrupt(proof);
}

json_t *attempt_proof(const Scenario *scenario, const int64_t *const *pinned, const RunOptions *options, GError **error)
{
    const gint64 deadline = options->time_limit > 0
                                ? g_get_monotonic_time() + (gint64)(MIN(options->time_limit, 1e9) * G_USEC_PER_SEC)
                                : G_MAXINT64;
    g_autoptr(Monitor) monitor = monitor_new(options->time_limit);
    ProofAttempt attempt = {.whereabouts = monitor != NULL ? monitor_whereabouts(monitor) : &(Whereabouts){.line = 0},
                            .last = scenario->program};
    whereabouts_set_file(attempt.whereabouts, scenario->source->name);
    attempt.whereabouts->doing = DOING_PROOF;
    if (monitor != NULL)
        monitor_start(monitor, interrupt, &attempt);

    g_autoptr(Proof) proof = proof_new(scenario, pinned, (ProofSettings){.watch = follow, .data = &attempt}, error);
    const bool is_cut_short = attempt.whereabouts->is_out_of_time;
    g_auto(Refutation) refutation = {0};
    if (proof != NULL && is_cut_short) {
        proof->gave_up = attempt.last;
    } else if (proof != NULL) {
        attempt.whereabouts->line = 0;
        attempt.whereabouts->doing = DOING_REFUTATION;
        refutation = refutation_search(proof, options->definitions, options->ranks, deadline);
    }
    if (monitor != NULL)
        monitor_stop(monitor);
    if (proof == NULL)
        return NULL;
    json_t *report = proof_report_new(proof, &refutation, options->definitions, options->ranks);
    if (g_get_monotonic_time() >= deadline)
        proof_report_note_time_limit(report, options->time_limit, is_cut_short);
    return report;
}
