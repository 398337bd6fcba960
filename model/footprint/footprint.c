/*
 * A footprint is the union of a variable's accesses, as a relation from iterations to elements, and a rank's region is
 * the image of its shares under that. Each convex part that is separable is worked out in integers. So are the others,
 * by elimination, if that comes to few cases. Else they cost a call to isl for each share, whose result is scanned into
 * boxes; or, where that would take longer, a pass through the share's instances. A region of too many boxes gives way
 * to one that is safe: its hull, or nothing if it stands for certain writes.
 */
#include "model/footprint/footprint.h"

#include "model/access/family.h"
#include "model/footprint/needed.h"
#include "model/footprint/separable.h"
#include "model/polyhedra/integer_relation.h"
#include "model/polyhedra/scan.h"
#include "model/support/digest.h"

/* Before coalescing. */
enum { MAX_RAW_BOXES = 16 * FOOTPRINT_MAX_BOXES };

/* A portion of many shares, as a mesh gives, is allowed so many more for each. */
enum { BOXES_PER_SHARE = 16 };

/* An access that is not all separable. */
typedef struct {
    GPtrArray *accesses;          /* it, and the writes that it need not have the elements of */
    isl_map *rest;                /* its parts that are not; NULL if its relation is beyond isl's allowance */
    IntegerRelation *in_integers; /* the same; or NULL */
    double shortfall;
} IntricateAccess;

struct Footprint {
    FootprintKind kind;
    Box bounds;
    Relations *relations; /* NULL if it is of nothing */
    GArray *separable, *intricate;
    GPtrArray *accesses; /* for each access, a list like that of an IntricateAccess */
    isl_map *whole;      /* NULL if there is no access, or if one is beyond isl's allowance */
    bool exact;
};

static bool belongs(const Access *access, const Variable *variable, FootprintKind kind)
{
    return access->reference->variable == variable &&
           (kind == FOOTPRINT_TOUCHED ||
            access->is_write == (kind != FOOTPRINT_NEEDED && kind != FOOTPRINT_INHERITED)) &&
           (access->exact || kind != FOOTPRINT_MUST_WRITE);
}

/* Replaces `*all`, which may be NULL. */
static void unite(isl_map **all, __isl_take isl_map *more)
{
    *all = *all != NULL ? isl_map_union(*all, more) : more;
}

static void intricate_clear(gpointer data)
{
    IntricateAccess *intricate = data;
    g_ptr_array_unref(intricate->accesses);
    isl_map_free(intricate->rest);
    g_clear_pointer(&intricate->in_integers, integer_relation_free);
}

/* `relation` may be NULL. */
static void add_relation(const Footprint *footprint, GPtrArray *accesses, __isl_keep isl_map *relation)
{
    IntricateAccess intricate = {.accesses = accesses};
    g_autoptr(isl_basic_map_list) parts = isl_map_get_basic_map_list(relation);
    for (int i = 0; i < isl_basic_map_list_size(parts); i++) {
        isl_basic_map *part = isl_basic_map_list_get_at(parts, i);
        Separable separable = {0};
        if (separable_read(part, &footprint->bounds, &separable)) {
            g_array_append_val(footprint->separable, separable);
            isl_basic_map_free(part);
        } else {
            unite(&intricate.rest, isl_map_from_basic_map(part));
        }
    }
    if (relation != NULL && intricate.rest == NULL)
        return;
    intricate.in_integers = intricate.rest != NULL ? integer_relation_new(intricate.rest) : NULL;
    g_ptr_array_ref(accesses);
    g_array_append_val(footprint->intricate, intricate);
}

Footprint *footprint_of_nothing(const Box *bounds)
{
    Footprint *footprint = g_new(Footprint, 1);
    *footprint = (Footprint){.bounds = *bounds,
                             .separable = g_array_new(FALSE, FALSE, sizeof(Separable)),
                             .intricate = g_array_new(FALSE, FALSE, sizeof(IntricateAccess)),
                             .accesses = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                             .exact = true};
    g_array_set_clear_func(footprint->intricate, intricate_clear);
    return footprint;
}

static GPtrArray *access_alone(const Access *access)
{
    GPtrArray *accesses = g_ptr_array_new();
    g_ptr_array_add(accesses, (gpointer)access);
    return accesses;
}

static __isl_give isl_map *touched_by_iteration(const Relations *relations, guint number)
{
    g_autoptr(GPtrArray) accesses = access_alone(relations_access(relations, number));
    return unwritten_by_iteration(relations, accesses, relations->iteration_dims);
}

static __isl_give isl_map *needed_by_iteration(const Relations *relations, guint number)
{
    g_autoptr(GPtrArray) accesses =
        read_and_earlier_writes(relations, relations_access(relations, number), relations->iteration_dims);
    return unwritten_by_iteration(relations, accesses, relations->iteration_dims);
}

Footprint *footprint_new(const Relations *relations, const Variable *variable, const Expr *only, const Box *bounds,
                         FootprintKind kind)
{
    Footprint *footprint = footprint_of_nothing(bounds);
    footprint->kind = kind;
    footprint->relations = relations_ref(relations);
    const int shared = kind == FOOTPRINT_INHERITED ? 0 : relations->iteration_dims;
    bool is_whole = true;
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *access = relations_access(relations, i);
        if (!belongs(access, variable, kind) || (only != NULL && access->reference != only))
            continue;
        GPtrArray *accesses = kind == FOOTPRINT_NEEDED || kind == FOOTPRINT_INHERITED
                                  ? read_and_earlier_writes(relations, access, shared)
                                  : access_alone(access);
        g_ptr_array_add(footprint->accesses, accesses);
        isl_map *relation =
            kind != FOOTPRINT_INHERITED
                ? family_derive(relations, accesses->len > 1 ? needed_by_iteration : touched_by_iteration, i)
                : NULL;
        relation = relation != NULL ? relation : unwritten_by_iteration(relations, accesses, shared);
        add_relation(footprint, accesses, relation);
        is_whole &= relation != NULL;
        unite(&footprint->whole, relation);
        footprint->exact &= access->exact;
    }
    if (!is_whole)
        footprint->whole = isl_map_free(footprint->whole);
    return footprint;
}

void footprint_free(Footprint *footprint)
{
    g_array_unref(footprint->separable);
    g_array_unref(footprint->intricate);
    g_ptr_array_unref(footprint->accesses);
    isl_map_free(footprint->whole);
    g_clear_pointer(&footprint->relations, relations_unref);
    g_free(footprint);
}

guint64 footprint_digest(const Footprint *footprint)
{
    const GArray *parts = footprint->separable;
    guint64 digest = 1;
    for (guint i = 0; i < parts->len; i++) {
        const Separable *part = &g_array_index(parts, Separable, i);
        if (i == 0 || memcmp((const char *)part, (const char *)(part - 1), sizeof *part) != 0)
            digest = digest_bytes(digest, part, sizeof *part);
    }
    return footprint->intricate->len == 0 ? digest : 0;
}

bool footprint_is_exact(const Footprint *footprint)
{
    return footprint->exact;
}

static __isl_give isl_set *image_of(const Footprint *footprint, __isl_keep isl_map *relation, const Share *share)
{
    isl_ctx *ctx = isl_map_get_ctx(relation);
    return isl_set_intersect(isl_set_apply(set_from_share(ctx, share), isl_map_copy(relation)),
                             set_from_box(ctx, &footprint->bounds));
}

static bool append_box(const Box *box, gpointer boxes)
{
    return g_array_append_vals(boxes, box, 1)->len <= MAX_RAW_BOXES;
}

/* What the instances touch within the bounds. */
typedef struct {
    Layout layout;
    GArray *offsets; /* of single elements */
    GArray *boxes;
} Gathering;

static void gather(G_GNUC_UNUSED const int64_t *counters, const Box *touched, gpointer data)
{
    const Gathering *gathering = data;
    Box inside;
    if (!box_intersect(touched, &gathering->layout.bounds, &inside))
        return;
    if (box_volume(&inside) == 1) {
        const int64_t offset = layout_corner_offset(&gathering->layout, &inside, false);
        g_array_append_val(gathering->offsets, offset);
    } else if (gathering->boxes->len == 0 ||
               (gathering->boxes->len <= MAX_RAW_BOXES &&
                !box_equal(&inside, box_at(gathering->boxes, gathering->boxes->len - 1)))) {
        g_array_append_val(gathering->boxes, inside);
    }
}

static void append_enumerated(const Footprint *footprint, const GPtrArray *accesses, const Share *share, GArray *boxes)
{
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(int64_t));
    Gathering gathering = {.layout.bounds = footprint->bounds, .offsets = offsets, .boxes = boxes};
    unwritten_visit(accesses, share, gather, &gathering);
    g_autoptr(Region) points = region_from_offsets(&gathering.layout, offsets);
    g_array_append_vals(boxes, points->boxes, points->count);
}

static bool append_intricate(const Footprint *footprint, IntricateAccess *intricate, const Share *share, GArray *boxes)
{
    if (intricate->in_integers != NULL &&
        integer_relation_image(intricate->in_integers, NULL, share, &footprint->bounds, boxes))
        return true;
    /* Going through a share shows only what its own iterations write. */
    const double cost = footprint->kind == FOOTPRINT_INHERITED ? INFINITY : unwritten_cost(intricate->accesses, share);
    if (intricate->rest != NULL && !allowance_is_futile(cost, intricate->shortfall)) {
        const guint before = boxes->len;
        const Allowance allowance = allowance_open_on(intricate->rest, cost);
        g_autoptr(isl_set) image = image_of(footprint, intricate->rest, share);
        const bool is_scanned = scan_boxes_within(image, 4 * cost, append_box, boxes);
        if (allowance_close(allowance) && (is_scanned || boxes->len > MAX_RAW_BOXES))
            return is_scanned;
        g_array_set_size(boxes, before);
        intricate->shortfall = cost;
    }
    if (isfinite(cost))
        append_enumerated(footprint, intricate->accesses, share, boxes);
    return isfinite(cost) && boxes->len <= MAX_RAW_BOXES;
}

static bool append_exactly(const Footprint *footprint, const Share *share, GArray *boxes)
{
    for (guint i = 0; i < footprint->separable->len; i++)
        if (boxes->len > MAX_RAW_BOXES ||
            !separable_image(&g_array_index(footprint->separable, Separable, i), share, MAX_RAW_BOXES, boxes))
            return false;
    for (guint i = 0; i < footprint->intricate->len; i++)
        if (!append_intricate(footprint, &g_array_index(footprint->intricate, IntricateAccess, i), share, boxes))
            return false;
    return true;
}

typedef struct {
    const Box *bounds;
    bool any;
    Box hull;
} HullSearch;

static void widen_hull(G_GNUC_UNUSED const int64_t *counters, const Box *touched, gpointer data)
{
    HullSearch *search = data;
    Box inside;
    if (!box_intersect(touched, search->bounds, &inside))
        return;
    if (!search->any)
        search->hull = inside;
    search->any = true;
    box_enclose_strided(&search->hull, &inside);
}

/* A strided box around what the share touches within bounds. False if that is nothing. */
static bool hull_of_share(const Footprint *footprint, const Share *share, Box *hull)
{
    if (footprint->accesses->len == 0)
        return false;
    double cost = footprint->intricate->len > 0 ? 0 : INFINITY;
    for (guint i = 0; isfinite(cost) && i < footprint->accesses->len; i++)
        cost += unwritten_cost(footprint->accesses->pdata[i], share);
    if (footprint->whole != NULL) {
        const Allowance allowance = allowance_open_on(footprint->whole, cost);
        g_autoptr(isl_set) image = image_of(footprint, footprint->whole, share);
        bool is_box = false;
        const bool is_empty = isl_set_is_empty(image) == isl_bool_true;
        if (!is_empty && !set_hull(image, hull, &is_box))
            *hull = footprint->bounds;
        if (allowance_close(allowance))
            return !is_empty;
    }
    HullSearch search = {.bounds = &footprint->bounds, .any = !isfinite(cost), .hull = footprint->bounds};
    for (guint i = 0; isfinite(cost) && i < footprint->accesses->len; i++)
        unwritten_visit(footprint->accesses->pdata[i], share, widen_hull, &search);
    *hull = search.hull;
    return search.any;
}

Region *footprint_region(const Footprint *footprint, Portion portion, bool *widened)
{
    g_autoptr(GArray) boxes = box_array_new();
    bool complete = true;
    g_autoptr(GArray) of_share = portion.count > 1 ? box_array_new() : NULL;
    const guint64 spare = (guint64)BOXES_PER_SHARE * (MAX(portion.count, 1) - 1);
    if (portion.count == 1)
        complete = append_exactly(footprint, portion.shares, boxes) && boxes->len <= MAX_RAW_BOXES;
    for (guint i = 0; complete && of_share != NULL && i < portion.count; i++) {
        complete = append_exactly(footprint, &portion.shares[i], g_array_set_size(of_share, 0)) &&
                   g_array_append_vals(boxes, of_share->data, of_share->len)->len <= MAX_RAW_BOXES + spare;
    }
    g_autoptr(Region) region = complete ? region_from_array(boxes) : NULL;
    if (region != NULL && region->count <= FOOTPRINT_MAX_BOXES + spare)
        return g_steal_pointer(&region);
    if (footprint->kind == FOOTPRINT_MUST_WRITE)
        return region_new(NULL, 0);

    *widened = true;
    g_array_set_size(boxes, 0);
    Box hull;
    for (guint i = 0; i < portion.count; i++)
        if (hull_of_share(footprint, &portion.shares[i], &hull))
            g_array_append_val(boxes, hull);
    for (guint i = 1; i < boxes->len; i++)
        box_enclose(box_at(boxes, 0), box_at(boxes, i));
    return region_new((const Box *)boxes->data, MIN(boxes->len, 1));
}

static Box all_counters(const Footprint *footprint)
{
    Box counters = {.dims = footprint->relations != NULL ? footprint->relations->iteration_dims : 0};
    for (int d = 0; d < counters.dims; d++)
        counters.range[d] = range_unbounded();
    return counters;
}

bool footprint_hull(const Footprint *footprint, Box *hull)
{
    const Box counters = all_counters(footprint);
    const Share everything = share_of_box(&counters);
    return hull_of_share(footprint, &everything, hull);
}

/* False if none does. Any larger box will do, so an access that isl finds hard gets them all. */
static bool counters_touching(const Footprint *footprint, IntricateAccess *intricate, const Box *box, Box *counters)
{
    enum { ELEMENTS_ALLOWED = 100000 };
    if (intricate->rest != NULL && intricate->shortfall == 0) {
        isl_ctx *ctx = isl_map_get_ctx(intricate->rest);
        const Allowance allowance = allowance_open_on(intricate->rest, ELEMENTS_ALLOWED);
        g_autoptr(isl_set) touching =
            isl_map_domain(isl_map_intersect_range(isl_map_copy(intricate->rest), set_from_box(ctx, box)));
        bool is_box = false;
        const bool is_empty = isl_set_is_empty(touching) == isl_bool_true;
        const bool is_found = is_empty || set_hull(touching, counters, &is_box);
        if (!allowance_close(allowance))
            intricate->shortfall = ELEMENTS_ALLOWED;
        else if (is_found)
            return !is_empty;
    }
    *counters = all_counters(footprint);
    return true;
}

void footprint_append_iterations(const Footprint *footprint, const Box *box, GArray *iterations)
{
    Box counters;
    for (guint i = 0; i < footprint->separable->len; i++)
        if (separable_preimage(&g_array_index(footprint->separable, Separable, i), box, &counters))
            g_array_append_val(iterations, counters);
    for (guint i = 0; i < footprint->intricate->len; i++)
        if (counters_touching(footprint, &g_array_index(footprint->intricate, IntricateAccess, i), box, &counters))
            g_array_append_val(iterations, counters);
}
