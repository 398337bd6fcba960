/* Finds where the ranks' write regions overlap. */
#include "model/step/plans.h"
#include "regions/overlay.h"

typedef struct {
    int ranks;
    GArray *boxes;  /* of all ranks */
    GArray *owners; /* the rank of each */
    GPtrArray *entries;
    RankBoxes *interlaced;
} CellCutting;

static void add_cell(const Box *cell, const GArray *covering, gpointer data)
{
    const CellCutting *cutting = data;
    if (covering->len == 0)
        return;
    g_autofree int *ranks = g_new(int, covering->len);
    for (guint i = 0; i < covering->len; i++) {
        ranks[i] = g_array_index(cutting->owners, int, g_array_index(covering, guint, i));
        if (covering->len > 1)
            rank_boxes_add(cutting->interlaced, ranks[i], cell);
    }
    g_autoptr(GArray) writers = writers_new(ranks, covering->len);
    entry_list_add(cutting->entries, cutting->ranks, cell, writers, NULL);
}

static void split_by_writers(CellCutting *cutting, const RegionTable *table)
{
    for (int rank = table->first; rank < region_table_end(table); rank++) {
        const Region *region = region_table_at(table, rank);
        g_array_append_vals(cutting->boxes, region->boxes, region->count);
        while (cutting->owners->len < cutting->boxes->len)
            g_array_append_val(cutting->owners, rank);
    }
    g_autoptr(BoxIndex) index = box_index_new((const Box *)cutting->boxes->data, cutting->boxes->len);
    g_autoptr(GArray) overlapping = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < cutting->boxes->len; i++) {
        const GArray *met = box_index_search_some(index, box_at(cutting->boxes, i), 2);
        if (met->len == 1)
            add_cell(box_at(cutting->boxes, i), met, cutting);
        else
            g_array_append_val(overlapping, i);
    }
    if (overlapping->len > 0)
        overlay_cells(&table->bounds, box_at(cutting->boxes, 0), overlapping, add_cell, cutting);
}

static bool have_hulls_apart(const RegionTable *table)
{
    g_autoptr(GArray) hulls = box_array_new();
    for (int i = 0; i < table->count; i++)
        if (table->regions[i]->count > 0)
            g_array_append_vals(hulls, (const Box[]){region_hull(table->regions[i])}, 1);
    g_autoptr(BoxIndex) index = box_index_new((const Box *)hulls->data, hulls->len);
    bool are_apart = !table->is_uniform;
    for (guint i = 0; are_apart && i < hulls->len; i++)
        are_apart = box_index_search_some(index, box_at(hulls, i), 2)->len == 1;
    return are_apart;
}

static void add_cells_of_each_rank(const CellCutting *cutting, const RegionTable *table)
{
    for (int rank = table->first; rank < region_table_end(table); rank++) {
        const Region *region = region_table_at(table, rank);
        g_autoptr(GArray) writers = region->count > 0 ? writers_new(&rank, 1) : NULL;
        for (guint i = 0; i < region->count; i++)
            entry_list_add(cutting->entries, cutting->ranks, &region->boxes[i], writers, NULL);
    }
}

static RegionTable *gaps_and_interlaced(const Planner *planner, const WritePlan *plan, const RegionTable *must_write)
{
    if (must_write == plan->may_write)
        return region_table_ref(plan->interlaced);
    const int first = plan->may_write->first;
    g_autoptr(GPtrArray) regions = region_list_new(region_table_end(plan->may_write) - first);
    for (int rank = first; rank < region_table_end(plan->may_write); rank++) {
        g_autoptr(Region) gaps =
            region_subtract(region_table_at(plan->may_write, rank), region_table_at(must_write, rank));
        regions->pdata[rank - first] = region_union(gaps, region_table_at(plan->interlaced, rank));
    }
    return region_table_from(planner->tables, first, regions);
}

WritePlan *plan_writes(Planner *planner, const RegionTable *may_write, const RegionTable *must_write)
{
    g_autoptr(GArray) boxes = box_array_new();
    g_autoptr(GArray) owners = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(RankBoxes) interlaced = rank_boxes_new(planner->ranks);
    CellCutting cutting = {.ranks = planner->ranks,
                           .boxes = boxes,
                           .owners = owners,
                           .entries = entry_list_new(),
                           .interlaced = interlaced};
    if (have_hulls_apart(may_write))
        add_cells_of_each_rank(&cutting, may_write);
    else
        split_by_writers(&cutting, may_write);

    WritePlan *plan = g_rc_box_new(WritePlan);
    *plan = (WritePlan){.id = ++planner->last_id,
                        .may_write = region_table_ref(may_write),
                        .interlaced = rank_boxes_table(interlaced, planner->tables),
                        .prefetched = NULL,
                        .entries = cutting.entries};
    plan->prefetched = gaps_and_interlaced(planner, plan, must_write);
    return plan;
}

static void write_plan_clear(gpointer data)
{
    WritePlan *plan = data;
    region_table_unref(plan->may_write);
    region_table_unref(plan->interlaced);
    region_table_unref(plan->prefetched);
    g_ptr_array_unref(plan->entries);
}

void write_plan_unref(WritePlan *plan)
{
    g_rc_box_release_full(plan, write_plan_clear);
}
