#include "model/footprint/needed.h"

/*
 * For each exact write W of the variable, "instance of the read -> earlier instances of W in the same iteration",
 * composed with W's own relation, gives the elements that W has stored before that instance. Those pairs are taken away
 * from the read's relation. A write that only may happen takes nothing away.
 */
__isl_give isl_map *needed_by_read(const Relations *relations, const Access *read)
{
    isl_map *needed = isl_map_copy(read->touched);
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *write = relations_access(relations, i);
        if (!write->is_write || !write->exact || write->reference->variable != read->reference->variable)
            continue;
        isl_map *earlier = earlier_instances(read, write->level, write->order, relations->iteration_dims);
        isl_map *covered = isl_map_apply_range(earlier, isl_map_copy(write->touched));
        /* Subtracting cuts a relation into pieces even where it removes nothing. */
        if (isl_map_is_disjoint(needed, covered) == isl_bool_true)
            isl_map_free(covered);
        else
            needed = isl_map_subtract(needed, covered);
    }
    return needed;
}

/*
 * Projecting out the inner counters unites, for each iteration, what all its instances touch.
 */
__isl_give isl_map *relation_by_iteration(const Relations *relations, __isl_take isl_map *by_instance)
{
    const unsigned outer = (unsigned)relations->iteration_dims;
    const unsigned inner = (unsigned)isl_map_dim(by_instance, isl_dim_in) - outer;
    return isl_map_remove_redundancies(isl_map_project_out(by_instance, isl_dim_in, outer, inner));
}
