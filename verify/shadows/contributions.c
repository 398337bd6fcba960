/* A reduction onto owners: each contribution reaches its element's owner, who alone has the result. */
#include "verify/shadows/shadows.h"

/* Returns how many elements that takes off what a rank owes. */
static int64_t settle(GPtrArray *owed, int rank, const ElementSet *arrived)
{
    g_autoptr(ElementSet) before = owed->pdata[rank];
    g_autoptr(ElementSet) paid = set_intersect(before, arrived);
    owed->pdata[rank] = set_subtract(before, arrived);
    return set_count(paid);
}

void check_contributions_sent(const Judgement *judgement)
{
    const Verifier *verifier = judgement->verifier;
    g_autoptr(GHashTable) sent = posted_messages(judgement);
    for (int rank = 0; rank < judgement->ranks; rank++) {
        for (guint i = 0; i < entry_note_count(judgement->entries[rank]); i++) {
            const Note *note = entry_note(judgement->entries[rank], i);
            if (note->kind != EVENT_RECEIVE || !g_hash_table_contains(sent, &note->digest))
                continue;
            const Variable *array = variable_of(verifier, note->array);
            GPtrArray *owed = g_hash_table_lookup(shadows_of(verifier)->owed, array);
            g_autoptr(ElementSet) arrived = set_intersect(note->set, block_of(verifier, array, rank));
            if (owed != NULL)
                g_array_index(verifier->minimum_bytes, int64_t, array->id) +=
                    settle(owed, note->peer, arrived) * (int64_t)note->array->layout.element_size;
        }
    }
}

static void report_lost(const Judgement *judgement, const Variable *array, int rank, const ElementSet *lost)
{
    Violation *violation =
        judgement_violation(judgement, VIOLATION_BAD_MERGE, listed(judgement->verifier, array), rank);
    if (violation == NULL)
        return;
    const Point element = set_first(lost);
    g_autofree char *name = violation_name_element(violation, &element);
    violation_say(violation, judgement_span(judgement, NULL), "rank %d's contribution to %s never reaches its owner",
                  rank, name);
}

void record_owners_results(const Judgement *judgement, const Variable *array)
{
    const Verifier *verifier = judgement->verifier;
    GPtrArray *owed = g_hash_table_lookup(shadows_of(verifier)->owed, array);
    g_autoptr(GPtrArray) results = set_list_new(judgement->ranks);
    for (int rank = 0; rank < judgement->ranks; rank++) {
        g_autoptr(ElementSet) combined =
            entry_noted_set(judgement->entries[rank], EVENT_REDUCTION_END, listed(verifier, array));
        results->pdata[rank] = set_intersect(combined, block_of(verifier, array, rank));
        g_autoptr(ElementSet) lost = owed != NULL ? set_subtract(owed->pdata[rank], results->pdata[rank]) : NULL;
        if (lost != NULL)
            report_lost(judgement, array, rank, lost);
    }
    account_write(verifier_account(verifier, array->id), results, NULL, NULL,
                  verifier_line(verifier, judgement->phase->stmt->span));
    g_hash_table_remove(shadows_of(verifier)->owed, array);
}
