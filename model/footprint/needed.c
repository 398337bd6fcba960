#include "model/footprint/needed.h"

/* A write that only may happen takes nothing away. */
GPtrArray *read_and_earlier_writes(const Relations *relations, const Access *read, int shared)
{
    GPtrArray *accesses = g_ptr_array_new();
    g_ptr_array_add(accesses, (gpointer)read);
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *write = relations_access(relations, i);
        if (write->is_write && write->exact && write->reference->variable == read->reference->variable &&
            (write->order < read->order || levels_in_common(write->level, read->level) > shared))
            g_ptr_array_add(accesses, (gpointer)write);
    }
    return accesses;
}

/*
 * For each write W, "instance of the read -> earlier instances of W in the same iteration", composed with W's own
 * relation, gives the elements that W has stored before that instance. Those pairs are taken away from the read's
 * relation. Projecting out the inner counters then unites, for each iteration, what all its instances touch.
 */
__isl_give isl_map *unwritten_by_iteration(const Relations *relations, const GPtrArray *accesses, int shared)
{
    const Access *read = accesses->pdata[0];
    const Allowance allowance =
        allowance_open_on(read->touched, shared < relations->iteration_dims ? INFINITY : accesses_cost(accesses));
    isl_map *needed = isl_map_copy(read->touched);
    for (guint i = 1; i < accesses->len; i++) {
        const Access *write = accesses->pdata[i];
        isl_map *earlier = earlier_instances(read, write->level, write->order, shared);
        isl_map *covered = isl_map_apply_range(earlier, isl_map_copy(write->touched));
        /* Subtracting cuts a relation into pieces even where it removes nothing. */
        if (isl_map_is_disjoint(needed, covered) == isl_bool_true)
            isl_map_free(covered);
        else
            needed = isl_map_subtract(needed, covered);
    }
    const unsigned outer = (unsigned)relations->iteration_dims;
    const unsigned inner = (unsigned)isl_map_dim(read->touched, isl_dim_in) - outer;
    needed = isl_map_remove_redundancies(isl_map_project_out(needed, isl_dim_in, outer, inner));
    return allowance_close(allowance) ? needed : isl_map_free(needed);
}

double unwritten_cost(const GPtrArray *accesses, const Share *share)
{
    double cost = 0;
    for (guint i = 0; i < accesses->len; i++) {
        Enumeration *enumeration = ((const Access *)accesses->pdata[i])->enumeration;
        const bool can_visit = enumeration != NULL && (accesses->len == 1 || enumeration_is_pointwise(enumeration));
        cost += can_visit ? enumeration_cost(enumeration, share) : INFINITY;
    }
    return cost;
}

typedef struct {
    const GPtrArray *accesses;
    GPtrArray *stores; /* InstanceTable, by position in `accesses` less one */
    int iteration_dims;
    InstanceVisitor visit;
    gpointer data;
} UnwrittenSearch;

static void visit_if_unwritten(const int64_t *counters, const Box *touched, gpointer data)
{
    const UnwrittenSearch *search = data;
    const Access *read = search->accesses->pdata[0];
    for (guint i = 1; i < search->accesses->len; i++) {
        const Access *write = search->accesses->pdata[i];
        const int64_t *first =
            instance_table_next(search->stores->pdata[i - 1], touched, counters, search->iteration_dims, true);
        const int order =
            first != NULL ? counters_compare(first, counters, levels_in_common(write->level, read->level)) : 1;
        if (order < 0 || (order == 0 && write->order < read->order))
            return;
    }
    search->visit(counters, touched, search->data);
}

void unwritten_visit(const GPtrArray *accesses, const Share *share, InstanceVisitor visit, gpointer data)
{
    g_autoptr(GPtrArray) stores = g_ptr_array_new_with_free_func((GDestroyNotify)instance_table_free);
    for (guint i = 1; i < accesses->len; i++)
        g_ptr_array_add(stores, instance_table_new(((const Access *)accesses->pdata[i])->enumeration, share));
    UnwrittenSearch search = {
        .accesses = accesses, .stores = stores, .iteration_dims = share->dims, .visit = visit, .data = data};
    enumeration_visit(((const Access *)accesses->pdata[0])->enumeration, share, visit_if_unwritten, &search);
}
