/* Finds where the ranks' write regions overlap. */
#include "model/step/plans.h"
#include "regions/overlay.h"

typedef struct {
    int ranks;
    GArray *boxes;  /* of all ranks */
    GArray *owners; /* the rank of each */
    GPtrArray *entries;
    RankBoxes *interlaced;
} Writing;

static void add_cell(const Box *cell, const GArray *covering, gpointer data)
{
    const Writing *writing = data;
    if (covering->len == 0)
        return;
    g_autofree int *ranks = g_new(int, covering->len);
    for (guint i = 0; i < covering->len; i++) {
        ranks[i] = g_array_index(writing->owners, int, g_array_index(covering, guint, i));
        if (covering->len > 1)
            rank_boxes_add(writing->interlaced, ranks[i], cell);
    }
    g_autoptr(GArray) writers = writers_new(ranks, covering->len);
    entry_list_add(writing->entries, writing->ranks, cell, writers, NULL);
}

static void split_by_writers(Writing *writing, const Box *bounds)
{
    g_autoptr(BoxIndex) index = box_index_new((const Box *)writing->boxes->data, writing->boxes->len);
    g_autoptr(GArray) overlapping = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < writing->boxes->len; i++) {
        const GArray *met = box_index_search_some(index, box_at(writing->boxes, i), 2);
        if (met->len == 1)
            add_cell(box_at(writing->boxes, i), met, writing);
        else
            g_array_append_val(overlapping, i);
    }
    if (overlapping->len > 0)
        overlay_cells(bounds, box_at(writing->boxes, 0), overlapping, add_cell, writing);
}

static RegionTable *gaps_and_interlaced(const Planner *planner, const WritePlan *plan, const RegionTable *must_write)
{
    if (must_write == plan->may_write)
        return region_table_ref(plan->interlaced);
    g_autoptr(GPtrArray) regions = region_list_new(planner->ranks);
    for (int rank = 0; rank < planner->ranks; rank++) {
        g_autoptr(Region) gaps =
            region_subtract(region_table_at(plan->may_write, rank), region_table_at(must_write, rank));
        regions->pdata[rank] = region_union(gaps, region_table_at(plan->interlaced, rank));
    }
    return region_table_new(planner->tables, regions);
}

WritePlan *plan_writes(Planner *planner, const RegionTable *may_write, const RegionTable *must_write)
{
    g_autoptr(GArray) boxes = box_array_new();
    g_autoptr(GArray) owners = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(RankBoxes) interlaced = rank_boxes_new(planner->ranks);
    for (int rank = 0; rank < planner->ranks; rank++) {
        const Region *region = region_table_at(may_write, rank);
        g_array_append_vals(boxes, region->boxes, region->count);
        while (owners->len < boxes->len)
            g_array_append_val(owners, rank);
    }
    Writing writing = {.ranks = planner->ranks,
                       .boxes = boxes,
                       .owners = owners,
                       .entries = entry_list_new(),
                       .interlaced = interlaced};
    split_by_writers(&writing, &may_write->bounds);

    g_autoptr(GPtrArray) regions = rank_boxes_regions(interlaced);
    WritePlan *plan = g_rc_box_new(WritePlan);
    *plan = (WritePlan){.id = ++planner->last_id,
                        .may_write = region_table_ref(may_write),
                        .interlaced = region_table_new(planner->tables, regions),
                        .prefetched = NULL,
                        .entries = writing.entries};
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
