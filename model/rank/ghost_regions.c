#include "model/rank/ghost_regions.h"

#include "model/step/slicing.h"

/*
 * Appends `part`, and what comes of moving it to a side of the block in dimensions from `d` on: in any number of them
 * with corners, and else in one. A side that passes the array's end comes in again at the other, if it wraps round.
 */
static void append_sides(const Box *bounds, const ShadowShape *shape, Share part, int d, bool may_move, GArray *boxes)
{
    if (d == part.dims || d == BOX_MAX_DIMS) {
        g_autoptr(Region) region = share_region(&part);
        g_array_append_vals(boxes, region->boxes, region->count);
        return;
    }
    append_sides(bounds, shape, part, d + 1, may_move, boxes);
    const Range *range = &bounds->range[d];
    const int64_t extent = range_count(range);
    const Slice own = part.slice[d];
    const Range sides[] = {{own.first - MIN(shape->below[d], extent), own.first - 1, 1},
                           {own.last + 1, own.last + MIN(shape->above[d], extent), 1}};
    const int rounds = shape->periodic[d];
    for (size_t side = 0; may_move && side < G_N_ELEMENTS(sides); side++) {
        for (int round = -rounds; round <= rounds; round++) {
            part.slice[d] = (Slice){MAX(sides[side].lo + round * extent, range->lo),
                                    MIN(sides[side].hi + round * extent, range->hi), 1, 1};
            if (!share_is_empty(&part))
                append_sides(bounds, shape, part, d + 1, shape->corners, boxes);
        }
    }
}

static Region *ghosts_of_rank(const Mapping *mapping, const ShadowShape *shape, int rank)
{
    const Share part = mapping_part(mapping, rank);
    if (share_is_empty(&part))
        return NULL;
    g_autoptr(GArray) boxes = box_array_new();
    append_sides(&mapping->bounds, shape, part, 0, true, boxes);
    g_autoptr(Region) all = region_from_array(boxes);
    g_autoptr(Region) own = share_region(&part);
    return region_subtract(all, own);
}

RegionTable *ghost_regions(const Execution *execution, const Variable *array, const ShadowShape *shape)
{
    const struct {
        guint64 kind, array;
        ShadowShape shape;
    } key = {PLAN_GHOSTS, array->id, *shape};
    G_STATIC_ASSERT(sizeof *shape == sizeof shape->below + sizeof shape->above + sizeof shape->periodic + 1);
    const RegionTable *known = memo_find(execution->plans, &key, sizeof key);
    if (known != NULL)
        return region_table_ref(known);
    g_autoptr(GPtrArray) regions = region_list_new(execution->instance->ranks);
    for (guint rank = 0; rank < regions->len; rank++)
        regions->pdata[rank] = ghosts_of_rank(&execution->instance->mapping[array->id], shape, (int)rank);
    RegionTable *table = region_table_new(execution->planner->tables, regions);
    memo_store(execution->plans, &key, sizeof key, region_table_ref(table), (GDestroyNotify)region_table_unref,
               table->bytes);
    return table;
}

RegionTable *regions_within_shadow(const Execution *execution, const Variable *array, const RegionTable *table)
{
    g_autoptr(RegionTable) owned = planner_owned(execution->planner, &execution->instance->mapping[array->id]);
    g_autoptr(RegionTable) ghosts = ghost_regions(execution, array, &execution->instance->shadow[array->id]);
    g_autoptr(RegionTable) both = planner_unite(execution->planner, owned, ghosts);
    return planner_intersect(execution->planner, table, both);
}

RegionTable *regions_to_fetch(const Execution *execution, const Variable *variable, const RegionTable *needed)
{
    if (variable->shadow == NULL)
        return region_table_ref(needed);
    g_autoptr(RegionTable) owned = planner_owned(execution->planner, &execution->instance->mapping[variable->id]);
    return planner_intersect(execution->planner, needed, owned);
}
