/* Reductions onto owners, or onto homes that are chosen for the occasion: the reverse of a fetch from them, combined
 * where it lands. */
#include "model/step/runtime.h"
#include "model/step/shadows.h"

/* The part of each rank's block that it or another contributes to. */
static RegionTable *results_of(const Step *step, const StepArray *array, const RegionTable *regions)
{
    return regions->is_empty ? region_table_ref(regions)
                             : planner_supplied(step->planner, array->owners, array->owned, regions);
}

/* Owners start from the old values, and the others from the identity if there is one. */
void step_declare_contributions(Step *step, StepArray *array, ReduceOp op, const RegionTable *regions)
{
    g_autoptr(RegionTable) results = results_of(step, array, regions);
    const DeclaredReduction reduction = {
        .array = array,
        .op = op,
        .region = region_table_ref(regions),
        .seeded = reduce_has_identity(op) ? region_table_ref(results) : planner_unite(step->planner, results, regions),
        .goes_to_owners = true};
    g_array_append_val(step->reductions, reduction);
    step_request(step, array, reduction.seeded);
}

void step_declare_sparse_reduction(Step *step, StepArray *array, ReduceOp op, const RegionTable *regions)
{
    const DeclaredReduction reduction = {.array = array,
                                         .op = op,
                                         .region = region_table_ref(regions),
                                         .seeded = planner_homes(step->planner, array->state, regions),
                                         .has_homes = true,
                                         .goes_to_owners = true};
    g_array_append_val(step->reductions, reduction);
    step_request(step, array, reduction.seeded);
}

void reduction_announce_updates(const Step *step, const DeclaredReduction *reduction)
{
    const Region *own = region_table_at(reduction->region, step->rank);
    const RegionEvent updated = {.array = reduction->array->id,
                                 .boxes = own->boxes,
                                 .count = own->count,
                                 .bytes = array_region_bytes(reduction->array, own),
                                 .is_sparse = reduction->goes_to_owners};
    step_announce(step, (Event){EVENT_MAY_WRITE, .region = updated});
}

/* Says that each element is on that rank alone. */
static Directory *directory_of(const Step *step, const RegionTable *homes)
{
    g_autoptr(WritePlan) writes = planner_writes(step->planner, homes, homes);
    return planner_commit(step->planner, step->planner->initial, writes);
}

void contributions_combine(Step *step, const DeclaredReduction *reduction)
{
    StepArray *array = reduction->array;
    g_autoptr(RegionTable) results =
        reduction->has_homes ? region_table_ref(reduction->seeded) : results_of(step, array, reduction->region);
    g_autoptr(Directory) owners = reduction->has_homes ? directory_of(step, results) : directory_ref(array->owners);
    g_autoptr(FetchPlan) plan = results->is_empty ? NULL : planner_return(step->planner, owners, reduction->region);
    if (plan != NULL && plan->transfers->len > 0) {
        const Combiner combine = reduce_info(reduction->op)->combine[array->type];
        exchange_enqueue(step,
                         &(PendingFetch){.array = array,
                                         .plan = plan,
                                         .is_reduction = reduction->has_homes,
                                         .is_direct = true,
                                         .combine = combine},
                         NULL, 0);
        step_flush(step);
    }
    step_owners_write(step, array, results, results);
    const Region *own = region_table_at(results, step->rank);
    g_autofree char *values = step_keep_values(step, array, results);
    step_announce(step, (Event){EVENT_REDUCTION_END, .region = {.array = array->id,
                                                                .boxes = own->boxes,
                                                                .count = own->count,
                                                                .values = values,
                                                                .is_sparse = true}});
}
