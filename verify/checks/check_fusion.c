/*
 * Statements that ran as one loop stored at once, in no promised order of iterations. They mean what they would in turn
 * only if no rank touches, in its array, an element that another of its iterations writes.
 */
#include "model/support/digest.h"
#include "verify/checker.h"

#include <isl/space.h>

static void fused_free(gpointer data)
{
    FusedStatement *statement = data;
    relations_unref(statement->relations);
    g_ptr_array_unref(statement->in_array);
    g_free(statement);
}

GPtrArray *fused_list_new(void)
{
    return g_ptr_array_new_with_free_func(fused_free);
}

static bool goes_to_array(const Judgement *judgement, const Expr *reference)
{
    FOR_BUSY_RANKS (rank, judgement->record)
        if (entry_buffer_of(judgement->entries[rank], reference) == BUFFER_ARRAY)
            return true;
    return false;
}

static void report(const Judgement *judgement, const Access *early, const Access *late, int rank,
                   const int64_t *counters)
{
    const Access *writer = late->is_write ? late : early;
    const Access *other = late->is_write ? early : late;
    const int dims = judgement->relations->iteration_dims;
    const Variable *variable = writer->reference->variable;
    Violation *violation = judgement_violation(judgement, other->is_write ? VIOLATION_RACE : VIOLATION_STALE_READ,
                                               listed(judgement->verifier, variable), rank);
    if (violation == NULL)
        return;
    g_autoptr(isl_set) early_elements = access_elements_at(early, counters);
    g_autoptr(isl_set) elements =
        isl_set_intersect(g_steal_pointer(&early_elements), access_elements_at(late, counters + dims));
    Point element = {{0}};
    set_least_point(elements, element.at);
    g_autofree char *name = violation_name_element(violation, &element);
    violation_say(violation, other->reference->span,
                  "rank %d %s %s in the same loop in which another of its iterations writes it, at line %d", rank,
                  other->is_write ? "writes" : "reads", name,
                  verifier_line(judgement->verifier, writer->reference->span));
    const Witness witness = witness_of_instance(judgement, other, other == early ? counters : counters + dims);
    note_witness(judgement, violation, &witness, NULL);
}

static __isl_give isl_set *iterations_of(__isl_take isl_space *space, Portion portion)
{
    isl_set *iterations = isl_set_empty(space);
    for (guint i = 0; i < portion.count; i++)
        iterations = isl_set_union(iterations, set_from_share(isl_set_get_ctx(iterations), &portion.shares[i]));
    return iterations;
}

/* The pairs of different iterations that touch one element, cut down to those that one rank runs both of. */
static void check_pair(const Judgement *judgement, const Access *early, const Access *late)
{
    isl_ctx_reset_operations(analyzer_isl(judgement->verifier->scenario->analyzer));
    isl_map *meeting = isl_map_apply_range(isl_map_copy(early->touched), isl_map_reverse(isl_map_copy(late->touched)));
    g_autoptr(isl_map) across = isl_map_subtract(meeting, isl_map_identity(isl_map_get_space(meeting)));
    for (int rank = 0; rank < judgement->ranks && isl_map_is_empty(across) == isl_bool_false; rank++) {
        isl_set *own = iterations_of(isl_space_domain(isl_map_get_space(across)), judgement->entries[rank]->portion);
        g_autoptr(isl_set) pairs = isl_map_wrap(
            isl_map_intersect_range(isl_map_intersect_domain(isl_map_copy(across), isl_set_copy(own)), own));
        int64_t counters[MAX_PAIR_COORDINATES];
        if (set_least_point(pairs, counters)) {
            report(judgement, early, late, rank, counters);
            return;
        }
    }
}

static void check_statements(const Judgement *judgement, const FusedStatement *earlier, const FusedStatement *later)
{
    for (guint i = 0; i < earlier->in_array->len; i++) {
        for (guint k = earlier == later ? i + 1 : 0; k < later->in_array->len; k++) {
            const Access *early = earlier->in_array->pdata[i];
            const Access *late = later->in_array->pdata[k];
            /* Iterations that meet in an update both write, which the race check sees on what really happened. */
            const bool is_update = earlier == later && expr_equal(early->reference, late->reference);
            if (early->reference->variable == late->reference->variable && (early->is_write || late->is_write) &&
                !is_update)
                check_pair(judgement, early, late);
        }
    }
}

void check_fusion(const Judgement *judgement)
{
    const Verifier *verifier = judgement->verifier;
    guint together = 0;
    FOR_BUSY_RANKS (rank, judgement->record)
        together = MAX(together, judgement->entries[rank]->fused);
    if (together == 0)
        return;
    FusedStatement *statement = g_new(FusedStatement, 1);
    *statement = (FusedStatement){relations_ref(judgement->relations), g_ptr_array_new()};
    for (guint i = 0; i < judgement->relations->accesses->len; i++)
        if (goes_to_array(judgement, relations_access(judgement->relations, i)->reference))
            g_ptr_array_add(statement->in_array, judgement->relations->accesses->pdata[i]);
    g_ptr_array_add(verifier->scenario->fused, statement);

    guint64 digest = 1;
    for (guint i = 0; i < verifier->scenario->fused->len; i++) {
        const FusedStatement *earlier = verifier->scenario->fused->pdata[i];
        digest = digest_bytes(digest, &earlier->relations->id, sizeof(guint64));
        digest = digest_bytes(digest, earlier->in_array->pdata, earlier->in_array->len * sizeof(gpointer));
    }
    Cleared *cleared = &verifier->scenario->cleared[judgement->phase->id];
    for (guint i = 0; cleared->fusion != digest && i < verifier->scenario->fused->len; i++)
        check_statements(judgement, verifier->scenario->fused->pdata[i], statement);
    cleared->fusion = digest;
    if (verifier->scenario->fused->len >= together)
        g_ptr_array_set_size(verifier->scenario->fused, 0);
}
