#include "model/rank/reference_regions.h"

#include "model/rank/regions_of_share.h"
#include "model/step/slicing.h"

#include <string.h>

/* The memo keeps a table alive, so that the planner still knows it when the next rank comes by. */
static RegionTable *remember(const Execution *execution, const void *key, size_t size, RegionTable *table)
{
    memo_store(execution->plans, key, size, region_table_ref(table), (GDestroyNotify)region_table_unref, table->bytes);
    return table;
}

RegionTable *box_regions(Execution *execution, const Box *box)
{
    struct {
        guint64 kind, boxes;
        Range range[BOX_MAX_DIMS];
    } key = {PLAN_OF_BOX, box != NULL, {{0}}};
    const size_t ranges = box != NULL ? (size_t)box->dims * sizeof(Range) : 0;
    if (box != NULL)
        memcpy(key.range, box->range, ranges);
    const RegionTable *known = memo_find(execution->plans, &key, 2 * sizeof(guint64) + ranges);
    if (known != NULL)
        return region_table_ref(known);
    g_autoptr(Region) region = region_new(box, box != NULL);
    return remember(execution, &key, 2 * sizeof(guint64) + ranges,
                    region_table_uniform(execution->planner->tables, region));
}

/* A local reference stays within the rank's own part, even if its region has to be widened. */
static Region *region_of_rank(Execution *execution, const Footprint *footprint, const CommRef *ref, Portion portion,
                              int rank)
{
    const bool boxed = execution->options.regions == REGIONS_BOX && ref->mover == NULL && ref->class != CLASS_LOCAL &&
                       ref != ref->forall->left;
    bool widened = false;
    g_autoptr(Region) region = (boxed ? boxed_region : footprint_region)(footprint, portion, &widened);
    if (widened)
        execution_warn_of_widening(execution, ref->forall->phase, ref->expr->variable);
    if (!widened || ref->class != CLASS_LOCAL)
        return g_steal_pointer(&region);
    g_autoptr(Region) owned = mapping_region(&execution->instance->mapping[ref->expr->variable->id], rank);
    return region_intersect(region, owned);
}

/* Whether these are all the elements that the forall stores to: as its certain writes, or as those that it updates. */
static bool is_all_of_left(const Execution *execution, const Relations *relations, const CommRef *ref,
                           FootprintKind kind)
{
    const CommRef *left = ref->forall->left;
    if (!relations->exact || left == NULL || kind == FOOTPRINT_MAY_WRITE ||
        execution->options.injection != INJECT_NOTHING)
        return false;
    if (ref == left || ref->class != CLASS_LOCAL || !expr_equal(ref->expr, left->expr))
        return ref == left;
    const Access *read = NULL;
    const Access *write = NULL;
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *access = relations_access(relations, i);
        read = access->reference == ref->expr && !access->is_write ? access : read;
        write = access->is_write ? access : write;
    }
    return read != NULL && write != NULL && isl_map_plain_is_equal(read->touched, write->touched) == isl_bool_true;
}

RegionTable *reference_regions(Execution *execution, const Relations *relations, const Partition *partition,
                               const CommRef *ref, FootprintKind kind)
{
    if (relations == NULL || partition == NULL)
        return box_regions(execution, NULL);
    const guint64 key[] = {PLAN_OF_REFERENCE, relations->id, partition->id, ref->expr->id, kind};
    const RegionTable *known = memo_find(execution->plans, key, sizeof key);
    if (known != NULL)
        return region_table_ref(known);
    g_autoptr(RegionTable) left =
        is_all_of_left(execution, relations, ref, kind)
            ? reference_regions(execution, relations, partition, ref->forall->left, FOOTPRINT_MAY_WRITE)
            : NULL;
    if (left != NULL && !execution->has_widened)
        return remember(execution, key, sizeof key, g_steal_pointer(&left));
    g_autoptr(Footprint) footprint = execution_footprint(execution, relations, ref->expr->variable, ref->expr, kind);
    const int first = partition->first_rank;
    g_autoptr(GPtrArray) regions = region_list_new(partition->first != NULL ? partition->end_rank - first : 1);
    for (int rank = first; rank < first + (int)regions->len; rank++)
        if (partition_portion(partition, rank).count > 0)
            regions->pdata[rank - first] =
                region_of_rank(execution, footprint, ref, partition_portion(partition, rank), rank);
    RegionTables *tables = execution->planner->tables;
    return remember(execution, key, sizeof key,
                    partition->first != NULL ? region_table_from(tables, first, regions)
                                             : region_table_uniform(tables, regions->pdata[0]));
}

RegionTable *reference_section(Execution *execution, const Relations *relations, const CommRef *ref)
{
    if (relations == NULL)
        return box_regions(execution, NULL);
    const guint64 key[] = {PLAN_SECTION, relations->id, ref->expr->id};
    const RegionTable *known = memo_find(execution->plans, key, sizeof key);
    if (known != NULL)
        return region_table_ref(known);
    g_autoptr(Footprint) footprint =
        execution_footprint(execution, relations, ref->expr->variable, ref->expr, FOOTPRINT_NEEDED);
    Box hull;
    return remember(execution, key, sizeof key,
                    box_regions(execution, footprint_hull(footprint, &hull) ? &hull : NULL));
}
