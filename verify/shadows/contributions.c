/* A reduction onto owners: each contribution reaches its element's owner, who alone has the result. */
#include "verify/shadows/shadows.h"

typedef struct {
    const ListedArray *array;
    int from, to;
    ElementSet *set;
} Payment;

static void payment_clear(gpointer payment)
{
    set_unref(((Payment *)payment)->set);
}

bool is_reduced_sparsely(const Judgement *judgement, const Variable *array)
{
    const ParallelLoop *loop = phase_loop(judgement->phase);
    for (int rank = 0; loop != NULL && parallel_find_reduction(loop, array) != NULL && rank < judgement->ranks; rank++)
        for (guint i = 0; i < entry_note_count(judgement->entries[rank]); i++)
            if (entry_note(judgement->entries[rank], i)->is_sparse &&
                entry_note(judgement->entries[rank], i)->array->id == array->id)
                return true;
    return false;
}

void expect_contributions(const Judgement *judgement, const Variable *array, GPtrArray *contributions)
{
    g_hash_table_insert(shadows_of(judgement->verifier)->owed, (gpointer)array, contributions);
}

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
    GArray **paid = &shadows_of(verifier)->paid;
    if (*paid == NULL) {
        *paid = g_array_new(FALSE, FALSE, sizeof(Payment));
        g_array_set_clear_func(*paid, payment_clear);
    }
    g_autoptr(GHashTable) sent = posted_messages(judgement);
    for (int rank = 0; rank < judgement->ranks; rank++) {
        for (guint i = 0; i < entry_note_count(judgement->entries[rank]); i++) {
            const Note *note = entry_note(judgement->entries[rank], i);
            if (note->kind != EVENT_RECEIVE || !g_hash_table_contains(sent, &note->digest))
                continue;
            const Payment payment = {.array = note->array, .from = note->peer, .to = rank, .set = set_ref(note->set)};
            g_array_append_val(*paid, payment);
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

/* Only what reaches a rank with the result counts. Under a shadow that is among the bytes which must move. */
static void settle_payments(const Verifier *verifier, const Variable *array, GPtrArray *owed, const GPtrArray *results)
{
    g_autoptr(GArray) paid = g_steal_pointer(&shadows_of(verifier)->paid);
    for (guint i = 0; owed != NULL && paid != NULL && i < paid->len; i++) {
        const Payment *payment = &g_array_index(paid, Payment, i);
        g_autoptr(ElementSet) arrived =
            payment->array->id == array->id ? set_intersect(payment->set, results->pdata[payment->to]) : NULL;
        const int64_t bytes = settle(owed, payment->from, arrived) * (int64_t)payment->array->layout.element_size;
        g_array_index(verifier->minimum_bytes, int64_t, array->id) += array->shadow != NULL ? bytes : 0;
    }
}

/* Two ranks with one element would each lack the other's contribution. */
static void check_results_apart(const Judgement *judgement, const Variable *array, const GPtrArray *results)
{
    g_autoptr(ElementSet) all = set_union_of((const ElementSet *const *)results->pdata, results->len);
    int64_t count = 0;
    for (guint rank = 0; rank < results->len; rank++)
        count += set_count(results->pdata[rank]);
    Violation *violation = count > set_count(all) ? judgement_violation(judgement, VIOLATION_BAD_MERGE,
                                                                        listed(judgement->verifier, array), 0)
                                                  : NULL;
    if (violation != NULL)
        violation_say(violation, judgement_span(judgement, NULL), "two ranks both take an element of %s for the result",
                      array->name);
}

void record_owners_results(const Judgement *judgement, const Variable *array)
{
    const Verifier *verifier = judgement->verifier;
    GPtrArray *owed = g_hash_table_lookup(shadows_of(verifier)->owed, array);
    g_autoptr(GPtrArray) results = set_list_new(judgement->ranks);
    for (int rank = 0; rank < judgement->ranks; rank++) {
        g_autoptr(ElementSet) combined =
            entry_noted_set(judgement->entries[rank], EVENT_REDUCTION_END, listed(verifier, array));
        results->pdata[rank] =
            array->shadow != NULL ? set_intersect(combined, block_of(verifier, array, rank)) : set_ref(combined);
    }
    check_results_apart(judgement, array, results);
    settle_payments(verifier, array, owed, results);
    for (int rank = 0; owed != NULL && rank < judgement->ranks; rank++) {
        g_autoptr(ElementSet) lost = set_subtract(owed->pdata[rank], results->pdata[rank]);
        if (lost != NULL)
            report_lost(judgement, array, rank, lost);
    }
    account_write(verifier_account(verifier, array->id), results, NULL, NULL,
                  verifier_line(verifier, judgement->phase->stmt->span));
    g_hash_table_remove(shadows_of(verifier)->owed, array);
}
