/*
 * Each rule looks at each line. A saving comes off the critical path, so a rule scales what the line has there by how a
 * plain model of its exchange would change. Advice that would save little is dropped.
 */
#include "sim/advice/rules.h"
#include "sim/json/json.h"
#include "sim/record/c_line.h"
#include "sim/record/cause.h"
#include "sim/report/words.h"

#include <math.h>
#include <string.h>

enum { MOST_ENTRIES = 5 };

static const struct {
    const char *kind;
    Rule rule;
    double least_share; /* of the run's time */
    bool is_for_all;    /* one change serves all its lines, or has to be made to all */
} rules[] = {{"tile", advise_tiling, 0.05, true},
             {"gather", advise_against_gather, 0.05, false},
             {"excess", advise_against_excess, 0.05, false},
             {"imbalance", advise_balance, 0.05, false},
             /* Nearly any exchange leaves something to hide. */
             {"overlap", advise_overlap, 0.1, true}};

bool line_is_shared_out(const AdvisedLine *line)
{
    if (line->phase != NULL)
        return phase_loop(line->phase) != NULL && !phase_is_replicated(line->phase);
    const ConstructKind kind = line->traits->construct;
    return line->traits->has_construct ? kind != CONSTRUCT_SERIAL && kind != CONSTRUCT_MASTER
                                       : line->traits->working_ranks > 1;
}

bool line_is_exchange(const AdvisedLine *line)
{
    return line->phase != NULL && (line->phase->kind == PHASE_EXCHANGE || line->phase->kind == PHASE_WAIT);
}

double line_imbalance_seconds(const AdvisedLine *line)
{
    const double mean = real_of(line->costs, "compute");
    return fmax(fmin(line->compute, mean * real_of(line->costs, "imbalance")) - mean, 0);
}

double line_traffic_seconds(const AdvisedLine *line)
{
    return line->messages + (integer_of(line->costs, "reduction_bytes") == 0 ? line->collectives : 0);
}

double exchange_seconds(const AdvisedRun *run, double messages, double bytes_each)
{
    const MessageTime time = run->message_time((size_t)bytes_each);
    return bytes_each > 0 ? time.latency + messages * time.transfer : 0;
}

const ListedArray *line_main_array(const AdvisedLine *line)
{
    const ListedArray *most = NULL;
    for (guint id = 0; id < line->run->listing->arrays->len; id++)
        if (line_traits_bytes(line->traits, id) > (most != NULL ? line_traits_bytes(line->traits, most->id) : 0))
            most = listing_array(line->run->listing, id);
    return most;
}

static json_t *place_of(const AdvisedRun *run, const Site *site)
{
    const Source *source = run->listing->source;
    return c_line_add(json_pack("{si}", "line", source_line(source, site->span)), source, site->span);
}

static AdvisedLine advised_line(const AdvisedRun *run, const LineTraits *traits)
{
    g_autoptr(json_t) place = place_of(run, traits->site);
    AdvisedLine line = {.run = run,
                        .traits = traits,
                        .costs = report_line(run->report, place),
                        .phase = run->scenario != NULL ? scenario_phase(run->scenario, traits->site->id) : NULL};
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (json_object_get(run->report, "critical_path"), i, entry) {
        const char *kind = text_of(entry, "kind");
        double *sum = strcmp(kind, cause_names[CAUSE_COMPUTE]) == 0      ? &line.compute
                      : strcmp(kind, cause_names[CAUSE_COLLECTIVE]) == 0 ? &line.collectives
                                                                         : &line.messages;
        *sum += entries_share_line(entry, place) ? real_of(entry, "seconds") : 0;
    }
    return line;
}

/* The first entry takes the others' savings, and names their lines. */
static void join_entries(json_t *entries)
{
    enum { MOST_NAMED = 4 };
    json_t *first = json_array_get(entries, 0);
    g_autoptr(GString) message = g_string_new(text_of(first, "message"));
    double saving = real_of(first, "saving");
    for (size_t joined = 0; json_array_size(entries) > 1; json_array_remove(entries, 1), joined++) {
        g_autofree char *place = words_line(json_array_get(entries, 1));
        saving += real_of(json_array_get(entries, 1), "saving");
        if (joined <= MOST_NAMED)
            g_string_append_printf(message, "%s%s", joined == 0 ? "; the saving includes " : ", ",
                                   joined < MOST_NAMED ? place : "and more");
    }
    ADD_MEMBERS(first, {"message", json_string(message->str)}, {"saving", json_real(saving)});
}

static json_t *apply_rule(size_t rule, const GArray *lines)
{
    json_t *entries = json_array();
    for (guint i = 0; i < lines->len; i++) {
        const AdvisedLine *line = &g_array_index(lines, AdvisedLine, i);
        g_autoptr(GString) message = g_string_new(NULL);
        const double saving = rules[rule].rule(line, message);
        if (saving > 0)
            json_array_append_new(
                entries, ADD_MEMBERS(place_of(line->run, line->traits->site), {"kind", json_string(rules[rule].kind)},
                                     {"message", json_string(message->str)}, {"saving", json_real(saving)}));
    }
    entries = entries_sorted_by(entries, "saving");
    if (rules[rule].is_for_all && json_array_size(entries) > 1)
        join_entries(entries);
    return entries;
}

json_t *advice_new(const AdvisedRun *run)
{
    const double seconds = real_of(run->report, "simulated_time");
    const GPtrArray *traits = traits_by_line(run->traits);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(AdvisedLine));
    for (guint i = 0; run->listing->ranks > 1 && i < traits->len; i++) {
        const AdvisedLine line = advised_line(run, traits->pdata[i]);
        if (line.compute + line.messages + line.collectives > seconds / 1000)
            g_array_append_val(lines, line);
    }
    json_t *advice = json_array();
    for (size_t rule = 0; rule < G_N_ELEMENTS(rules); rule++) {
        g_autoptr(json_t) entries = apply_rule(rule, lines);
        for (size_t i = 0; i < json_array_size(entries); i++)
            if (real_of(json_array_get(entries, i), "saving") >= rules[rule].least_share * seconds)
                json_array_append(advice, json_array_get(entries, i));
    }
    advice = entries_sorted_by(advice, "saving");
    while (json_array_size(advice) > MOST_ENTRIES)
        json_array_remove(advice, MOST_ENTRIES);
    return advice;
}
