/* Iterations that ran while an exchange was in flight touch nothing that it brought. */
#include "verify/checker.h"

static void check_arrival(const Judgement *judgement, int rank, Portion early, const Note *arrival)
{
    const Relations *relations = judgement->relations;
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *access = relations_access(relations, i);
        const Variable *variable = access->reference->variable;
        if (variable->id != arrival->array->id ||
            entry_buffer_of(judgement->entries[rank], access->reference) != arrival->buffer)
            continue;
        g_autoptr(ElementSet) touched = live_in_image(judgement->live_in, i, arrival->set->space, early);
        g_autoptr(ElementSet) in_flight = set_intersect(touched, arrival->set);
        g_autofree char *name = NULL;
        Violation *violation = violation_in(judgement, access->is_write ? VIOLATION_BAD_MERGE : VIOLATION_STALE_READ,
                                            listed(judgement->verifier, variable), rank, in_flight, &name);
        if (violation == NULL)
            continue;
        violation_say(violation, access->reference->span, "rank %d %s %s while it is still on its way from rank %d",
                      rank, access->is_write ? "writes" : "reads", name, arrival->peer);
    }
}

void check_overlap(const Judgement *judgement)
{
    Verifier *verifier = judgement->verifier;
    if (verifier->scenario->overlapped == NULL)
        return;
    FOR_BUSY_RANKS (rank, verifier->scenario->overlapped) {
        const Entry *exchange = verifier->scenario->overlapped->entries[rank];
        for (guint i = 0; exchange->ran != NULL && i < entry_note_count(exchange); i++) {
            const Note *note = entry_note(exchange, i);
            if (note->set != NULL && (note->kind == EVENT_RECEIVE || note->kind == EVENT_MERGE))
                check_arrival(judgement, rank, (Portion){(const Share *)exchange->ran->data, exchange->ran->len}, note);
        }
    }
    if (verifier->scenario->fused->len == 0)
        g_clear_pointer(&verifier->scenario->overlapped, step_record_unref);
}
