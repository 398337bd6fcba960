/*
 * A footprint is the union of a variable's accesses, as a relation from iterations to elements, and a rank's region is
 * the image of its shares under that. Each convex part that is separable is worked out in integers; only the others
 * cost a call to isl for each share, whose result is scanned into boxes. A region of too many boxes gives way to one
 * that is safe: its hull, or nothing if it stands for certain writes.
 */
#include "model/footprint/footprint.h"

#include "model/footprint/needed.h"
#include "model/footprint/separable.h"
#include "model/polyhedra/scan.h"

/* Before coalescing. */
enum { MAX_RAW_BOXES = 16 * FOOTPRINT_MAX_BOXES };

struct Footprint {
    FootprintKind kind;
    Box bounds;
    GArray *separable;
    isl_map *intricate; /* NULL if all are separable */
    isl_map *whole;     /* NULL if there is no access */
    bool exact;
};

static bool belongs(const Access *access, const Variable *variable, FootprintKind kind)
{
    return access->reference->variable == variable &&
           (kind == FOOTPRINT_TOUCHED || access->is_write == (kind != FOOTPRINT_NEEDED)) &&
           (access->exact || kind != FOOTPRINT_MUST_WRITE);
}

/* Replaces `*all`, which may be NULL. */
static void unite(isl_map **all, __isl_take isl_map *more)
{
    *all = *all != NULL ? isl_map_union(*all, more) : more;
}

static void add_relation(Footprint *footprint, __isl_keep isl_map *relation)
{
    unite(&footprint->whole, isl_map_copy(relation));
    g_autoptr(isl_basic_map_list) parts = isl_map_get_basic_map_list(relation);
    for (int i = 0; i < isl_basic_map_list_size(parts); i++) {
        isl_basic_map *part = isl_basic_map_list_get_at(parts, i);
        Separable separable;
        if (separable_read(part, &footprint->bounds, &separable)) {
            g_array_append_val(footprint->separable, separable);
            isl_basic_map_free(part);
        } else {
            unite(&footprint->intricate, isl_map_from_basic_map(part));
        }
    }
}

Footprint *footprint_of_nothing(const Box *bounds)
{
    Footprint *footprint = g_new(Footprint, 1);
    *footprint =
        (Footprint){.bounds = *bounds, .separable = g_array_new(FALSE, FALSE, sizeof(Separable)), .exact = true};
    return footprint;
}

Footprint *footprint_new(const Relations *relations, const Variable *variable, const Expr *only, const Box *bounds,
                         FootprintKind kind)
{
    Footprint *footprint = footprint_of_nothing(bounds);
    footprint->kind = kind;
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *access = relations_access(relations, i);
        if (!belongs(access, variable, kind) || (only != NULL && access->reference != only))
            continue;
        isl_ctx_reset_operations(isl_map_get_ctx(access->touched));
        g_autoptr(isl_map) relation = relation_by_iteration(
            relations, kind == FOOTPRINT_NEEDED ? needed_by_read(relations, access) : isl_map_copy(access->touched));
        add_relation(footprint, relation);
        footprint->exact &= access->exact;
    }
    return footprint;
}

void footprint_free(Footprint *footprint)
{
    g_array_unref(footprint->separable);
    isl_map_free(footprint->intricate);
    isl_map_free(footprint->whole);
    g_free(footprint);
}

bool footprint_is_exact(const Footprint *footprint)
{
    return footprint->exact;
}

static __isl_give isl_set *image_of(const Footprint *footprint, __isl_keep isl_map *relation, const Share *share)
{
    isl_ctx *ctx = isl_map_get_ctx(relation);
    isl_ctx_reset_operations(ctx);
    return isl_set_intersect(isl_set_apply(set_from_share(ctx, share), isl_map_copy(relation)),
                             set_from_box(ctx, &footprint->bounds));
}

static bool append_box(const Box *box, gpointer boxes)
{
    return g_array_append_vals(boxes, box, 1)->len <= MAX_RAW_BOXES;
}

static bool append_exactly(const Footprint *footprint, const Share *share, GArray *boxes)
{
    for (guint i = 0; i < footprint->separable->len; i++)
        if (boxes->len > MAX_RAW_BOXES ||
            !separable_image(&g_array_index(footprint->separable, Separable, i), share, MAX_RAW_BOXES, boxes))
            return false;
    if (footprint->intricate == NULL)
        return true;
    g_autoptr(isl_set) image = image_of(footprint, footprint->intricate, share);
    return scan_boxes(image, append_box, boxes);
}

static void append_hull(const Footprint *footprint, const Share *share, GArray *boxes)
{
    g_autoptr(isl_set) image = image_of(footprint, footprint->whole, share);
    Box hull;
    bool is_box = false;
    if (isl_set_is_empty(image) != isl_bool_true)
        g_array_append_vals(boxes, set_hull(image, &hull, &is_box) ? &hull : &footprint->bounds, 1);
}

Region *footprint_region(const Footprint *footprint, Portion portion, bool *widened)
{
    g_autoptr(GArray) boxes = box_array_new();
    bool complete = true;
    for (guint i = 0; complete && i < portion.count; i++)
        complete = append_exactly(footprint, &portion.shares[i], boxes);
    g_autoptr(Region) region = complete ? region_from_array(boxes) : NULL;
    if (region != NULL && region->count <= FOOTPRINT_MAX_BOXES)
        return g_steal_pointer(&region);
    if (footprint->kind == FOOTPRINT_MUST_WRITE)
        return region_new(NULL, 0);

    *widened = true;
    g_array_set_size(boxes, 0);
    for (guint i = 0; i < portion.count; i++)
        append_hull(footprint, &portion.shares[i], boxes);
    for (guint i = 1; i < boxes->len; i++)
        box_enclose(box_at(boxes, 0), box_at(boxes, i));
    return region_new((const Box *)boxes->data, MIN(boxes->len, 1));
}

bool footprint_hull(const Footprint *footprint, Box *hull)
{
    if (footprint->whole == NULL)
        return false;
    isl_ctx *ctx = isl_map_get_ctx(footprint->whole);
    isl_ctx_reset_operations(ctx);
    g_autoptr(isl_set) all =
        isl_set_intersect(isl_map_range(isl_map_copy(footprint->whole)), set_from_box(ctx, &footprint->bounds));
    bool is_box = false;
    if (isl_set_is_empty(all) == isl_bool_true)
        return false;
    if (!set_hull(all, hull, &is_box))
        *hull = footprint->bounds;
    return true;
}

void footprint_append_iterations(const Footprint *footprint, const Box *box, GArray *iterations)
{
    Box counters;
    for (guint i = 0; i < footprint->separable->len; i++)
        if (separable_preimage(&g_array_index(footprint->separable, Separable, i), box, &counters))
            g_array_append_val(iterations, counters);
    if (footprint->intricate == NULL)
        return;
    isl_ctx *ctx = isl_map_get_ctx(footprint->intricate);
    isl_ctx_reset_operations(ctx);
    g_autoptr(isl_set) touching =
        isl_map_domain(isl_map_intersect_range(isl_map_copy(footprint->intricate), set_from_box(ctx, box)));
    bool is_box = false;
    if (isl_set_is_empty(touching) == isl_bool_true)
        return;
    if (!set_hull(touching, &counters, &is_box)) {
        counters.dims = isl_map_dim(footprint->intricate, isl_dim_in);
        for (int d = 0; d < counters.dims; d++)
            counters.range[d] = (Range){-BOX_MAX_COORDINATE, BOX_MAX_COORDINATE, 1};
    }
    g_array_append_val(iterations, counters);
}
