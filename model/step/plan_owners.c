/* Tables that follow from who owns what. */
#include "model/step/plans.h"
#include "model/step/slicing.h"
#include "regions/overlay.h"

RegionTable *plan_owned(Planner *planner, const Mapping *mapping)
{
    g_autoptr(GPtrArray) regions = region_list_new(planner->ranks);
    for (int rank = 0; rank < planner->ranks; rank++)
        regions->pdata[rank] = mapping_region(mapping, rank);
    return region_table_new(planner->tables, regions);
}

RegionTable *plan_union(Planner *planner, const RegionTable *a, const RegionTable *b)
{
    const int first = a->is_empty ? b->first : b->is_empty ? a->first : MIN(a->first, b->first);
    const int end = MAX(region_table_end(a), region_table_end(b));
    g_autoptr(GPtrArray) regions = region_list_new(end - first);
    for (int rank = first; rank < end; rank++)
        if (region_table_at(a, rank)->count + region_table_at(b, rank)->count > 0)
            regions->pdata[rank - first] = region_union(region_table_at(a, rank), region_table_at(b, rank));
    return region_table_from(planner->tables, first, regions);
}

RegionTable *plan_intersection(Planner *planner, const RegionTable *a, const RegionTable *b)
{
    const int first = MAX(a->first, b->first);
    const int end = MAX(first, MIN(region_table_end(a), region_table_end(b)));
    g_autoptr(GPtrArray) regions = region_list_new(end - first);
    for (int rank = first; rank < end; rank++)
        if (region_table_at(a, rank)->count > 0)
            regions->pdata[rank - first] = region_intersect(region_table_at(a, rank), region_table_at(b, rank));
    return region_table_from(planner->tables, first, regions);
}

RegionTable *plan_supplied(Planner *planner, const FetchPlan *from_owners, const RegionTable *own)
{
    g_autoptr(RankBoxes) supplied = rank_boxes_new(planner->ranks);
    for (guint i = 0; i < from_owners->transfers->len; i++) {
        const Transfer *transfer = &g_array_index(from_owners->transfers, Transfer, i);
        rank_boxes_add(supplied, transfer->source, &transfer->box);
    }
    for (int rank = own->first; rank < region_table_end(own); rank++)
        for (guint i = 0; i < region_table_at(own, rank)->count; i++)
            rank_boxes_add(supplied, rank, &region_table_at(own, rank)->boxes[i]);
    return rank_boxes_table(supplied, planner->tables);
}

RegionTable *plan_united(Planner *planner, const RegionTable *table)
{
    g_autoptr(GArray) boxes = region_table_boxes(table);
    g_autoptr(Region) all = region_from_array(boxes);
    return region_table_uniform(planner->tables, all);
}

/* The plan of the updates as writes has cut them into cells that list their ranks. */
RegionTable *plan_homes(Planner *planner, const Directory *state, const RegionTable *updated)
{
    g_autoptr(WritePlan) cells = planner_writes(planner, updated, updated);
    g_auto(DirectoryWindow) window = directory_window(state, &updated->bounds);
    g_autoptr(RankBoxes) homes = rank_boxes_new(planner->ranks);
    g_autoptr(GArray) unwritten = box_array_new();
    for (guint i = 0; i < cells->entries->len; i++) {
        const DirectoryEntry *cell = cells->entries->pdata[i];
        const GArray *met = box_index_search(window.index, &cell->box);
        for (guint k = 0; k < met->len; k++) {
            const DirectoryEntry *entry = entry_in_window(&window, met, k);
            Box common;
            box_intersect(&entry->box, &cell->box, &common);
            rank_boxes_add(homes, entry_writer(entry, 0), &common);
        }
        overlay_subtract(&cell->box, (const Box *)window.boxes->data, met, g_array_set_size(unwritten, 0));
        for (guint k = 0; k < unwritten->len; k++)
            rank_boxes_add(homes, entry_writer(cell, 0), box_at(unwritten, k));
    }
    return rank_boxes_table(homes, planner->tables);
}
