/* Tables that follow from who owns what. */
#include "model/step/plans.h"
#include "model/step/slicing.h"

RegionTable *plan_owned(Planner *planner, const Mapping *mapping)
{
    g_autoptr(GPtrArray) regions = region_list_new(planner->ranks);
    for (int rank = 0; rank < planner->ranks; rank++)
        regions->pdata[rank] = mapping_region(mapping, rank);
    return region_table_new(planner->tables, regions);
}

RegionTable *plan_combination(Planner *planner, const RegionTable *a, const RegionTable *b,
                              Region *(*combine)(const Region *, const Region *))
{
    g_autoptr(GPtrArray) regions = region_list_new(planner->ranks);
    for (int rank = 0; rank < planner->ranks; rank++)
        regions->pdata[rank] = combine(region_table_at(a, rank), region_table_at(b, rank));
    return region_table_new(planner->tables, regions);
}

RegionTable *plan_supplied(Planner *planner, const FetchPlan *from_owners, const RegionTable *own)
{
    g_autoptr(RankBoxes) supplied = rank_boxes_new(planner->ranks);
    for (guint i = 0; i < from_owners->transfers->len; i++) {
        const Transfer *transfer = &g_array_index(from_owners->transfers, Transfer, i);
        rank_boxes_add(supplied, transfer->source, &transfer->box);
    }
    for (int rank = 0; rank < planner->ranks; rank++)
        for (guint i = 0; i < region_table_at(own, rank)->count; i++)
            rank_boxes_add(supplied, rank, &region_table_at(own, rank)->boxes[i]);
    g_autoptr(GPtrArray) regions = rank_boxes_regions(supplied);
    return region_table_new(planner->tables, regions);
}
