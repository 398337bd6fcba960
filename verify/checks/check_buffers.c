/* Nothing is left behind in a temporary, and no temporary leaves its values behind in an array. */
#include "verify/checker.h"

static const ListedArray *array_with(const Verifier *verifier, const Account *account)
{
    guint id = 0;
    while (verifier_account(verifier, id) != account)
        id++;
    return listing_array(verifier->listing, id);
}

static void reset(const Judgement *judgement, int rank, guint buffer)
{
    const Verifier *verifier = judgement->verifier;
    const Account *host = NULL;
    g_autoptr(ElementSet) displaced = buffers_reset(verifier->buffers, rank, buffer, &host);
    Violation *violation =
        displaced != NULL ? judgement_violation(judgement, VIOLATION_UNDECLARED_WRITE, array_with(verifier, host), rank)
                          : NULL;
    if (violation == NULL)
        return;
    const Point element = set_first(displaced);
    g_autofree char *name = violation_name_element(violation, &element);
    violation_say(violation, verifier->scenario->last_work->stmt->span,
                  "rank %d receives other values into %s, which the forall then doesn't assign", rank, name);
}

void follow_buffers(const Judgement *judgement)
{
    const Verifier *verifier = judgement->verifier;
    FOR_BUSY_RANKS (rank, judgement->record) {
        for (guint i = 0; i < entry_note_count(judgement->entries[rank]); i++) {
            const Note *note = entry_note(judgement->entries[rank], i);
            if (note->kind == EVENT_BUFFER_RESET)
                reset(judgement, rank, note->buffer);
            else if (note->kind == EVENT_LANDING)
                buffers_land(verifier->buffers, rank, note->buffer, verifier_account(verifier, note->array->id),
                             note->set);
        }
    }
}

static void report_undelivered(Version *version, const ElementSet *part, gpointer data)
{
    const Judgement *judgement = data;
    const Verifier *verifier = judgement->verifier;
    const Expr *left = verifier->scenario->scattered->stmt->body->target;
    g_autoptr(ElementSet) lost = version_in_no_array(version, part);
    g_autofree char *name = NULL;
    Violation *violation = violations_include(verifier->violations, VIOLATION_RACE, listed(verifier, left->variable))
                               ? NULL
                               : violation_in(judgement, VIOLATION_BAD_MERGE, listed(verifier, left->variable),
                                              version->writer, lost, &name);
    if (violation == NULL)
        return;
    violation_say(violation, left->span, "rank %d computes %s, but the value never reaches the array", version->writer,
                  name);
}

void check_scatter_arrived(const Judgement *judgement)
{
    Verifier *verifier = judgement->verifier;
    const Variable *variable = verifier->scenario->scattered->stmt->body->target->variable;
    const SetSpace *space = verifier->spaces->pdata[variable->id];
    g_autoptr(ElementSet) all = set_of_boxes(space, &space->layout.bounds, 1);
    account_visit(verifier_account(verifier, variable->id), all, NO_RANK, report_undelivered, (gpointer)judgement);
    verifier->scenario->scattered = NULL;
}
