/* What is judged once the simulation is over: ranks that wait for ever, and the scenario's expectations. */
#include "verify/checker.h"

#include <string.h>

enum { RANKS_LISTED = 8 };

static char *describe_wait(const Verifier *verifier, int rank)
{
    const RankState *state = &verifier->states[rank];
    static const char *const waits[] = {
        [WAIT_FOR_MESSAGE] = "for a message from", [WAIT_FOR_RECEIVER] = "to hand a message to",
        [WAIT_IN_REDUCTION] = "in a reduction",    [WAIT_IN_BROADCAST] = "in a broadcast from",
        [WAIT_IN_BARRIER] = "in a barrier",        [WAIT_IN_INSPECTOR] = "in an inspector"};
    GString *text = g_string_new(NULL);
    g_string_printf(text, "rank %d waits %s", rank, waits[state->wait.kind]);
    if (wait_has_peer(&state->wait)) {
        const RankState *peer = &verifier->states[state->wait.peer];
        g_string_append_printf(text, " rank %d%s", state->wait.peer,
                               peer->finished && !peer->waiting ? ", which has finished," : "");
    }
    if (state->site != NULL)
        g_string_append_printf(text, " at line %d", verifier_line(verifier, state->site->statement));
    return g_string_free(text, FALSE);
}

void verifier_report_deadlock(Verifier *verifier)
{
    Violation *violation = NULL;
    int waiting = 0;
    for (int rank = 0; rank < verifier->listing->ranks; rank++) {
        const RankState *state = &verifier->states[rank];
        if (!state->waiting || ++waiting > RANKS_LISTED)
            continue;
        g_autofree char *wait = describe_wait(verifier, rank);
        if (violation != NULL) {
            violation_note(violation, "%s", wait);
            continue;
        }
        violation = violations_add(verifier->violations, VIOLATION_DEADLOCK, NULL, NULL, rank);
        violation_say(violation, state->site != NULL ? state->site->statement : (Span){0, 0}, "%s, for ever", wait);
    }
    if (violation != NULL && waiting > RANKS_LISTED)
        violation_note(violation, "%d more ranks wait too", waiting - RANKS_LISTED);
    verifier->stopped = true;
}

void verifier_report_failed_rank(Verifier *verifier, int rank, int status)
{
    Violation *violation = violations_add(verifier->violations, VIOLATION_RANK_FAILED, NULL, NULL, rank);
    const Site *last = verifier->states[rank].site;
    if (violation != NULL)
        violation_say(violation, last != NULL ? last->statement : (Span){0, 0}, "rank %d exits with status %d%s", rank,
                      status, last != NULL ? ", some time after this call" : "");
}

void verifier_check_expectations(Verifier *verifier, const Scalar *metrics)
{
    const Scenario *scenario = verifier->scenario->instance->scenario;
    const Frame *frame = reference_frame(verifier->scenario->reference);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        memcpy(frame->base[scenario->metric[metric]->id], &metrics[metric], sizeof(Scalar));
    for (guint i = 0; i < scenario->expectations->len && verifier->error == NULL; i++) {
        const Expr *expectation = scenario->expectations->pdata[i];
        Scalar holds;
        Fault fault;
        if (!eval_expression(verifier->scenario->evaluator, frame, expectation, &holds, &fault)) {
            fault_set_error(&fault, scenario->source, &verifier->error);
        } else if (holds.int64 == 0) {
            g_autofree char *values = eval_describe_scalars(verifier->scenario->instance, frame, expectation);
            violation_say(violations_add(verifier->violations, VIOLATION_EXPECTATION, NULL, expectation, -1),
                          expectation->span, "this expectation fails%s%s", *values != '\0' ? " with " : "", values);
        }
    }
}
