/* Where elements lie from a rank's block. The checker's own arithmetic, which owes nothing to the runtime's regions. */
#include "verify/shadows/shadows.h"

/* One dimension, as seen from a block. */
typedef struct {
    int d;
    int64_t lo, hi, first, last; /* of the array, and of the block */
} Outlook;

static Outlook outlook_along(const Mapping *mapping, const Share *block, int d)
{
    return (Outlook){d, mapping->bounds.range[d].lo, mapping->bounds.range[d].hi, block->slice[d].first,
                     block->slice[d].last};
}

/* The elements of the dimension that are not the block's. */
static int64_t gap_of(const Outlook *outlook)
{
    return outlook->hi - outlook->lo - (outlook->last - outlook->first);
}

static ElementSet *slab(const SetSpace *space, int d, int64_t lo, int64_t hi)
{
    Box box = space->layout.bounds;
    box.range[d] = (Range){MAX(lo, box.range[d].lo), MIN(hi, box.range[d].hi), 1};
    return set_of_boxes(space, &box, box.range[d].lo <= box.range[d].hi);
}

/* The least and greatest subscript in dimension `d` of those of the set's elements that have it from lo to hi. */
static bool find_ends(const ElementSet *set, int d, int64_t lo, int64_t hi, Range *ends)
{
    *ends = set->hull.range[d];
    if (lo > hi || ends->hi < lo || ends->lo > hi)
        return false;
    if (ends->lo >= lo && ends->hi <= hi)
        return true;
    g_autoptr(ElementSet) between = slab(set->space, d, lo, hi);
    g_autoptr(ElementSet) part = set_intersect(set, between);
    if (part != NULL)
        *ends = part->hull.range[d];
    return part != NULL;
}

/*
 * An element k places from one side of the block is gap + 1 - k from the other, round the end. Returns up to which k
 * the direct way is taken: where it is nearer, unless only the other has room, and where only it has room.
 */
static int64_t direct_limit(int64_t gap, int64_t direct_room, int64_t wrapped_room)
{
    const int64_t nearer = (gap + 1) / 2;
    const int64_t unwrappable = gap - MIN(wrapped_room, gap);
    return MAX(MIN(direct_room, MAX(nearer, unwrappable)), MIN(nearer, unwrappable));
}

static void cover_along(const Outlook *outlook, const ElementSet *ghosts, const ShadowShape *within, ShadowShape *shape)
{
    const int d = outlook->d;
    const int64_t gap = gap_of(outlook);
    const int64_t extent = outlook->hi - outlook->lo + 1;
    const bool wraps = within->periodic[d];
    const int64_t lowest = outlook->first - direct_limit(gap, within->below[d], wraps ? within->above[d] : 0);
    const int64_t highest = outlook->last + direct_limit(gap, within->above[d], wraps ? within->below[d] : 0);
    Range ends;
    if (find_ends(ghosts, d, lowest, outlook->first - 1, &ends))
        shape->below[d] = MAX(shape->below[d], outlook->first - ends.lo);
    if (find_ends(ghosts, d, outlook->last + 1, highest, &ends))
        shape->above[d] = MAX(shape->above[d], ends.hi - outlook->last);
    if (find_ends(ghosts, d, outlook->lo, lowest - 1, &ends)) {
        shape->above[d] = MAX(shape->above[d], ends.hi + extent - outlook->last);
        shape->periodic[d] = true;
    }
    if (find_ends(ghosts, d, highest + 1, outlook->hi, &ends)) {
        shape->below[d] = MAX(shape->below[d], outlook->first + extent - ends.lo);
        shape->periodic[d] = true;
    }
}

static Share whole_of(const Mapping *mapping)
{
    return share_of_box(&mapping->bounds);
}

/* A face leaves the block in one dimension only. */
static bool has_corner(const Mapping *mapping, const Share *block, const ElementSet *ghosts)
{
    int leaving = 0;
    for (int d = 0; d < block->dims; d++)
        leaving += ghosts->hull.range[d].lo < block->slice[d].first || ghosts->hull.range[d].hi > block->slice[d].last;
    if (leaving < 2 || ghosts->is_box)
        return leaving >= 2;
    g_autoptr(ElementSet) rest = set_ref(ghosts);
    for (int d = 0; d < block->dims; d++) {
        Share faces = *block;
        faces.slice[d] = whole_of(mapping).slice[d];
        g_autoptr(ElementSet) beside = set_of_part(ghosts->space, &faces);
        g_autoptr(ElementSet) before = rest;
        rest = set_subtract(before, beside);
    }
    return rest != NULL;
}

static bool has_cyclic_axis(const Mapping *mapping)
{
    for (int d = 0; d < mapping->bounds.dims; d++)
        if (mapping->axis[d].cyclic)
            return true;
    return false;
}

/* All that the widest shadow could hold. */
static ElementSet *reachable_from(const Mapping *mapping, const Share *block, const SetSpace *space)
{
    Share reachable = *block;
    for (int d = 0; d < block->dims; d++)
        if (!mapping->axis[d].cyclic)
            reachable.slice[d] = whole_of(mapping).slice[d];
    return set_of_part(space, &reachable);
}

bool shape_cover(const Mapping *mapping, int rank, const ElementSet *ghosts, const ShadowShape *within,
                 ShadowShape *shape)
{
    const Share block = mapping_part(mapping, rank);
    if (share_is_empty(&block))
        return false;
    g_autoptr(ElementSet) reachable = has_cyclic_axis(mapping) ? reachable_from(mapping, &block, ghosts->space) : NULL;
    g_autoptr(ElementSet) elsewhere = reachable != NULL ? set_subtract(ghosts, reachable) : NULL;
    if (elsewhere != NULL)
        return false;
    for (int d = 0; d < block.dims; d++) {
        const Outlook outlook = outlook_along(mapping, &block, d);
        cover_along(&outlook, ghosts, within, shape);
    }
    shape->corners = shape->corners || has_corner(mapping, &block, ghosts);
    return true;
}

/* The subscripts of one dimension that neither the block nor its ghost cells have, as slabs. */
static ElementSet *beyond_along(const Outlook *outlook, const ShadowShape *shape, const ElementSet *set)
{
    const int d = outlook->d;
    const int64_t extent = outlook->hi - outlook->lo + 1;
    const int64_t lowest = outlook->first - MIN(shape->below[d], extent);
    const int64_t highest = outlook->last + MIN(shape->above[d], extent);
    if (set->hull.range[d].lo >= lowest && set->hull.range[d].hi <= highest)
        return NULL;
    const bool wraps = shape->periodic[d];
    g_autoptr(ElementSet) below = slab(set->space, d, wraps ? highest - extent + 1 : outlook->lo, lowest - 1);
    g_autoptr(ElementSet) above = slab(set->space, d, highest + 1, wraps ? lowest + extent - 1 : outlook->hi);
    g_autoptr(ElementSet) both = set_union(below, above);
    return set_intersect(set, both);
}

ElementSet *set_beyond_shape(const Mapping *mapping, int rank, const ShadowShape *shape, const ElementSet *set)
{
    const Share block = mapping_part(mapping, rank);
    if (set == NULL || share_is_empty(&block))
        return set_ref(set);
    g_autoptr(ElementSet) reachable = has_cyclic_axis(mapping) ? reachable_from(mapping, &block, set->space) : NULL;
    ElementSet *beyond = reachable != NULL ? set_subtract(set, reachable) : NULL;
    for (int d = 0; d < block.dims; d++) {
        const Outlook outlook = outlook_along(mapping, &block, d);
        g_autoptr(ElementSet) more = beyond_along(&outlook, shape, set);
        set_grow(&beyond, more);
    }
    return beyond;
}

static int64_t count_along(const Outlook *outlook, const ShadowShape *shape)
{
    const int d = outlook->d;
    const int64_t gap = gap_of(outlook);
    return shape->periodic[d]
               ? MIN(MIN(shape->below[d], gap) + MIN(shape->above[d], gap), gap)
               : MIN(shape->below[d], outlook->first - outlook->lo) + MIN(shape->above[d], outlook->hi - outlook->last);
}

int64_t shape_count_ghosts(const Mapping *mapping, int ranks, const ShadowShape *shape)
{
    int64_t total = 0;
    for (int rank = 0; rank < ranks; rank++) {
        const Share block = mapping_part(mapping, rank);
        int64_t own = !share_is_empty(&block);
        int64_t ghosts = 0;
        for (int d = 0; own > 0 && d < block.dims; d++) {
            const Outlook outlook = outlook_along(mapping, &block, d);
            Share line = {.dims = 1};
            line.slice[0] = block.slice[d];
            const int64_t length = (int64_t)share_count(&line);
            ghosts = ghosts * length + (own + (shape->corners ? ghosts : 0)) * count_along(&outlook, shape);
            own *= length;
        }
        total += ghosts;
    }
    return total;
}

void shape_unite(ShadowShape *shape, const ShadowShape *more)
{
    for (int d = 0; d < BOX_MAX_DIMS; d++) {
        shape->below[d] = MAX(shape->below[d], more->below[d]);
        shape->above[d] = MAX(shape->above[d], more->above[d]);
        shape->periodic[d] |= more->periodic[d];
    }
    shape->corners |= more->corners;
}

void shape_intersect(ShadowShape *shape, const ShadowShape *limit)
{
    for (int d = 0; d < BOX_MAX_DIMS; d++) {
        shape->below[d] = MIN(shape->below[d], limit->below[d]);
        shape->above[d] = MIN(shape->above[d], limit->above[d]);
        shape->periodic[d] &= limit->periodic[d];
    }
    shape->corners &= limit->corners;
}

bool shape_is_wider(const ShadowShape *shape, const ShadowShape *than)
{
    for (int d = 0; d < BOX_MAX_DIMS; d++)
        if (shape->below[d] > than->below[d] || shape->above[d] > than->above[d])
            return true;
    return false;
}
