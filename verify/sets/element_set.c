#include "model/polyhedra/allowance.h"
#include "verify/sets/set_pool.h"

#include <inttypes.h>

/* isl's time grows with the cube of a set's pieces, and that of bands with its rows. */
enum { MAX_PIECES_FOR_ISL = 16, ROWS_WORTH_ISL = 4096, ROWS_WORTH_DIVISIONS = 65536, BYTES_PER_PIECE = 1024 };

/* The memo has no other way to remember that a result was empty. */
static char remembered_empty;

SetPool *set_pool_new(isl_ctx *isl, size_t memo_bytes)
{
    SetPool *pool = g_new(SetPool, 1);
    *pool = (SetPool){.isl = isl,
                      .bands = band_store_new(),
                      .memo = memo_new(memo_bytes),
                      .spaces = g_ptr_array_new_with_free_func(g_free)};
    return pool;
}

void set_pool_widen(SetPool *pool, size_t memo_bytes)
{
    memo_widen(pool->memo, memo_bytes);
}

void set_pool_free(SetPool *pool)
{
    memo_free(pool->memo);
    band_store_free(pool->bands);
    g_ptr_array_unref(pool->spaces);
    g_free(pool);
}

bool set_pool_failed(const SetPool *pool)
{
    return pool->failed || band_store_failed(pool->bands) || isl_ctx_last_error(pool->isl) != isl_error_none;
}

const SetSpace *set_pool_space(SetPool *pool, const Layout *layout)
{
    for (guint i = 0; i < pool->spaces->len; i++) {
        const Layout *known = &((const SetSpace *)pool->spaces->pdata[i])->layout;
        if (known->column_major == layout->column_major && box_equal(&known->bounds, &layout->bounds))
            return pool->spaces->pdata[i];
    }
    SetSpace *space = g_new(SetSpace, 1);
    *space = (SetSpace){.pool = pool, .id = pool->spaces->len, .layout = *layout};
    g_ptr_array_add(pool->spaces, space);
    return space;
}

ElementSet *set_ref(const ElementSet *set)
{
    return set != NULL ? g_rc_box_acquire((ElementSet *)set) : NULL;
}

static void set_clear(gpointer data)
{
    ElementSet *set = data;
    isl_set_free(set->affine);
    bands_unref(set->bands);
}

void set_unref(ElementSet *set)
{
    if (set != NULL && (void *)set != &remembered_empty)
        g_rc_box_release_full(set, set_clear);
}

bool set_recall(SetPool *pool, const void *key, size_t size, ElementSet **set)
{
    gpointer known = memo_find(pool->memo, key, size);
    *set = known != &remembered_empty ? set_ref(known) : NULL;
    return known != NULL;
}

ElementSet *set_remember(SetPool *pool, const void *key, size_t size, ElementSet *set)
{
    size_t bytes = sizeof(ElementSet) / 2;
    if (set != NULL && set->bands != NULL)
        bytes += set->bands->bytes;
    if (set != NULL && set->affine != NULL)
        bytes += (size_t)isl_set_n_basic_set(set->affine) * BYTES_PER_PIECE;
    memo_store(pool->memo, key, size, set != NULL ? (gpointer)set_ref(set) : &remembered_empty,
               (GDestroyNotify)set_unref, bytes);
    return set;
}

static ElementSet *set_new(const SetSpace *space, const Box *hull)
{
    ElementSet *set = g_rc_box_new(ElementSet);
    *set = (ElementSet){.space = space, .id = ++space->pool->last_id, .hull = *hull};
    return set;
}

ElementSet *set_give_up(const SetSpace *space)
{
    space->pool->failed = true;
    return NULL;
}

static ElementSet *set_of_box(const SetSpace *space, const Box *box)
{
    ElementSet *set = g_rc_box_new(ElementSet);
    *set = (ElementSet){.space = space, .hull = *box, .is_box = true};
    return set;
}

/* Most boxes only ever meet other boxes, and for that a lookup would cost more than it saves. */
guint64 set_id(const ElementSet *set)
{
    if (set->id != 0)
        return set->id;
    SetPool *pool = set->space->pool;
    struct {
        guint64 kind, space;
        Range range[BOX_MAX_DIMS];
    } key = {KEY_BOX_ID, set->space->id, {{0}}};
    const size_t size = 2 * sizeof(guint64) + (size_t)set->hull.dims * sizeof(Range);
    memcpy(key.range, set->hull.range, (size_t)set->hull.dims * sizeof(Range));
    const guint64 *known = memo_find(pool->memo, &key, size);
    ((ElementSet *)set)->id = known != NULL ? *known : ++pool->last_id;
    if (known == NULL)
        memo_store(pool->memo, &key, size, g_memdup2(&set->id, sizeof set->id), g_free, sizeof set->id);
    return set->id;
}

ElementSet *set_of_bands(const SetSpace *space, Bands *taken)
{
    g_autoptr(Bands) bands = taken;
    if (bands == NULL)
        return NULL;
    const Box hull = bands_hull(bands, &space->layout);
    const guint64 key[] = {KEY_BANDS, space->id, bands->id};
    ElementSet *set = NULL;
    if (bands->size == (uint64_t)box_volume(&hull))
        return set_of_box(space, &hull);
    if (set_recall(space->pool, key, sizeof key, &set))
        return set;
    set = set_new(space, &hull);
    set->bands = g_steal_pointer(&bands);
    return set_remember(space->pool, key, sizeof key, set);
}

ElementSet *set_of_runs(const SetSpace *space, GArray *taken)
{
    g_autoptr(GArray) runs = taken;
    runs_normalise(runs);
    return set_of_bands(space, bands_of_runs(space->pool->bands, &space->layout, runs));
}

ElementSet *set_of_boxes(const SetSpace *space, const Box *boxes, guint count)
{
    if (count == 0)
        return NULL;
    if (count == 1 || boxes[0].dims == 0)
        return set_of_box(space, boxes);
    const guint64 head[] = {KEY_BOXES, space->id};
    g_autoptr(GByteArray) key = g_byte_array_append(g_byte_array_new(), (const guint8 *)head, sizeof head);
    for (guint i = 0; i < count; i++)
        g_byte_array_append(key, (const guint8 *)boxes[i].range, (guint)boxes[i].dims * (guint)sizeof(Range));
    ElementSet *set = NULL;
    if (set_recall(space->pool, key->data, key->len, &set))
        return set;
    return set_remember(space->pool, key->data, key->len,
                        set_of_bands(space, bands_of_boxes(space->pool->bands, &space->layout, boxes, count)));
}

ElementSet *set_of_offsets(const SetSpace *space, const int64_t *offsets, guint count)
{
    GArray *runs = runs_new();
    for (guint i = 0; i < count; i++)
        runs_add(runs, offsets[i], offsets[i] + 1);
    return set_of_runs(space, runs);
}

ElementSet *set_of_part(const SetSpace *space, const Share *part)
{
    return set_of_bands(space, bands_of_share(space->pool->bands, &space->layout, part));
}

ElementSet *set_of_combs(const SetSpace *space, const Comb *combs)
{
    Box box = {.dims = space->layout.bounds.dims};
    for (int d = 0; d < box.dims; d++) {
        const Comb *comb = &combs[d];
        const bool is_solid = comb->length >= comb->period;
        if (comb->lo > comb->hi || !(is_solid || (comb->length == 1 && comb->phase == comb->lo)))
            return set_of_bands(space, bands_of_combs(space->pool->bands, &space->layout, combs));
        box.range[d] = range_make(comb->lo, comb->hi, is_solid ? 1 : comb->period);
    }
    return set_of_box(space, &box);
}

static bool collect_box(const Box *box, gpointer boxes)
{
    return g_array_append_vals(boxes, box, 1)->len <= RUNS_MAX;
}

/* False if isl fails, or if more than `runs` would have to be tried. */
static bool list_affine(const SetSpace *space, __isl_keep isl_set *affine, double runs, Bands **bands)
{
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(Box));
    if (!scan_boxes_within(affine, runs, collect_box, boxes) || isl_ctx_last_error(space->pool->isl) != isl_error_none)
        return false;
    *bands = bands_of_boxes(space->pool->bands, &space->layout, (const Box *)boxes->data, boxes->len);
    return true;
}

bool set_from_isl(const SetSpace *space, __isl_take isl_set *taken, double runs, ElementSet **set)
{
    g_autoptr(isl_set) affine = isl_set_compute_divs(taken);
    Bands *bands = NULL;
    bool is_listed =
        list_affine(space, affine,
                    isl_set_involves_locals(affine) == isl_bool_true ? ROWS_WORTH_DIVISIONS : ROWS_WORTH_ISL, &bands);
    if (!is_listed && isl_set_n_basic_set(affine) > 1)
        affine = set_coalesced(affine);
    if (!is_listed && isl_set_n_basic_set(affine) > MAX_PIECES_FOR_ISL &&
        !(is_listed = list_affine(space, affine, runs, &bands)))
        return false;
    if (is_listed || isl_set_is_empty(affine) == isl_bool_true) {
        *set = set_of_bands(space, bands);
        return true;
    }
    Box hull;
    bool is_box = false;
    if (!set_hull(affine, &hull, &is_box))
        return false;
    *set = is_box ? set_of_box(space, &hull) : set_new(space, &hull);
    if (!is_box)
        (*set)->affine = g_steal_pointer(&affine);
    return true;
}

const Bands *set_bands(const ElementSet *set)
{
    const SetSpace *space = set->space;
    Bands **bands = &((ElementSet *)set)->bands;
    if (*bands == NULL && set->is_box)
        *bands = bands_of_boxes(space->pool->bands, &space->layout, &set->hull, 1);
    if (*bands == NULL && set->affine != NULL) {
        isl_ctx_reset_operations(space->pool->isl);
        if (!list_affine(space, set->affine, INFINITY, bands))
            set_give_up(space);
    }
    return *bands;
}

static bool visit_boxes(const ElementSet *set, BoxVisitor visit, gpointer data)
{
    if (set->affine != NULL)
        return scan_boxes(set->affine, visit, data);
    return set->is_box ? visit(&set->hull, data) : bands_visit_boxes(set->bands, &set->space->layout, visit, data);
}

typedef struct {
    GArray *runs;
    const Layout *layout;
} RunCollector;

static bool collect_runs(const Box *box, gpointer data)
{
    const RunCollector *collector = data;
    return runs_add_box(collector->runs, collector->layout, box);
}

GArray *set_runs(const ElementSet *set)
{
    GArray *runs = runs_new();
    if (!visit_boxes(set, collect_runs, &(RunCollector){runs, &set->space->layout}))
        set_give_up(set->space);
    runs_normalise(runs);
    return runs;
}

static __isl_give isl_set *combine_affine(SetOperation operation, __isl_take isl_set *a, __isl_take isl_set *b)
{
    switch (operation) {
    case SET_INTERSECT:
        return isl_set_intersect(a, b);
    case SET_SUBTRACT:
        return isl_set_subtract(a, b);
    case SET_UNION:
        return isl_set_union(a, b);
    }
    g_assert_not_reached();
}

static bool suits_isl(const ElementSet *set)
{
    return set->affine != NULL || set->is_box || set->bands->pieces <= MAX_PIECES_FOR_ISL;
}

static __isl_give isl_set *as_affine(const ElementSet *set)
{
    isl_ctx *isl = set->space->pool->isl;
    if (set->affine != NULL)
        return isl_set_copy(set->affine);
    return set->is_box ? set_from_box(isl, &set->hull) : bands_to_isl(set->bands, &set->space->layout, isl);
}

/* In isl's operations, about what it would take to list it. */
static double listing_cost(const ElementSet *set)
{
    enum { OPERATIONS_PER_ROW = 8 };
    int64_t longest = 1;
    for (int d = 0; set->hull.dims > 1 && d < set->hull.dims; d++)
        longest = MAX(longest, range_count(&set->hull.range[d]));
    const double rows = set->affine != NULL ? (double)box_volume(&set->hull) / (double)longest : 0;
    return rows <= RUNS_MAX ? rows * OPERATIONS_PER_ROW : INFINITY;
}

static ElementSet *compute(SetOperation operation, const ElementSet *a, const ElementSet *b)
{
    const SetSpace *space = a->space;
    if ((a->affine != NULL || b->affine != NULL) && suits_isl(a) && suits_isl(b)) {
        const Allowance allowance = allowance_open(space->pool->isl, listing_cost(a) + listing_cost(b));
        g_autoptr(ElementSet) set = NULL;
        const bool is_found =
            set_from_isl(space, combine_affine(operation, as_affine(a), as_affine(b)), INFINITY, &set);
        if (allowance_close(allowance) && is_found)
            return g_steal_pointer(&set);
    }
    return set_of_bands(space, bands_combine(operation, set_bands(a), set_bands(b)));
}

static ElementSet *combine(SetOperation operation, const ElementSet *a, const ElementSet *b)
{
    Box box;
    const Plainness plainness =
        a->is_box && b->is_box ? plain_combination(operation, &a->hull, &b->hull, &box) : NOT_PLAIN;
    if (plainness != NOT_PLAIN)
        return plainness == PLAINLY_A_BOX ? set_of_box(a->space, &box) : NULL;
    const guint64 key[] = {KEY_COMBINATION, operation, set_id(a), set_id(b)};
    ElementSet *set = NULL;
    if (set_recall(a->space->pool, key, sizeof key, &set))
        return set;
    return set_remember(a->space->pool, key, sizeof key, compute(operation, a, b));
}

/* False only means that it isn't obvious. */
static bool plainly_within(const ElementSet *inner, const ElementSet *outer)
{
    return inner == outer || (outer->is_box && hull_within(&inner->hull, &outer->hull));
}

static bool plainly_misses(const ElementSet *set, const ElementSet *other)
{
    return !set->is_box && set->bands != NULL && !bands_may_meet(set->bands, &set->space->layout, &other->hull);
}

static bool plainly_apart(const ElementSet *a, const ElementSet *b)
{
    return a == NULL || b == NULL || !hulls_may_meet(&a->hull, &b->hull) || plainly_misses(a, b) ||
           plainly_misses(b, a);
}

ElementSet *set_intersect(const ElementSet *a, const ElementSet *b)
{
    if (plainly_apart(a, b))
        return NULL;
    return plainly_within(a, b) ? set_ref(a) : plainly_within(b, a) ? set_ref(b) : combine(SET_INTERSECT, a, b);
}

ElementSet *set_subtract(const ElementSet *a, const ElementSet *b)
{
    if (plainly_apart(a, b))
        return set_ref(a);
    return plainly_within(a, b) ? NULL : combine(SET_SUBTRACT, a, b);
}

ElementSet *set_union(const ElementSet *a, const ElementSet *b)
{
    if (a == NULL || b == NULL)
        return set_ref(a != NULL ? a : b);
    return plainly_within(a, b) ? set_ref(b) : plainly_within(b, a) ? set_ref(a) : combine(SET_UNION, a, b);
}

void set_grow(ElementSet **set, const ElementSet *more)
{
    g_autoptr(ElementSet) before = *set;
    *set = set_union(before, more);
}

GArray *set_list_key(SetKeyKind kind, const ElementSet *const *sets, guint count)
{
    GArray *key = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(guint64)), count + 1);
    g_array_index(key, guint64, 0) = kind;
    for (guint i = 0; i < count; i++)
        g_array_index(key, guint64, i + 1) = sets[i] != NULL ? set_id(sets[i]) : 0;
    return key;
}

/* The unions on the way are made of bands alone, so that they don't crowd the memo. */
static ElementSet *unite_many(const SetSpace *space, const ElementSet *const *sets, guint count)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_sized_new(count);
    for (guint i = 0; i < count; i++)
        if (sets[i] != NULL && sets[i]->affine == NULL)
            g_ptr_array_add(lists, (gpointer)set_bands(sets[i]));
    ElementSet *all = set_of_bands(space, bands_unite_all((const Bands *const *)lists->pdata, lists->len));
    for (guint i = 0; i < count; i++)
        if (sets[i] != NULL && sets[i]->affine != NULL)
            set_grow(&all, sets[i]);
    return all;
}

ElementSet *set_union_of(const ElementSet *const *sets, guint count)
{
    for (; count > 0 && sets[0] == NULL; count--)
        sets++;
    if (count <= 2)
        return set_union(count > 0 ? sets[0] : NULL, count > 1 ? sets[1] : NULL);
    const SetSpace *space = sets[0]->space;
    g_autoptr(GArray) key = set_list_key(KEY_UNION, sets, count);
    ElementSet *set = NULL;
    if (set_recall(space->pool, key->data, key->len * sizeof(guint64), &set))
        return set;
    return set_remember(space->pool, key->data, key->len * sizeof(guint64), unite_many(space, sets, count));
}

int64_t set_count(const ElementSet *set)
{
    if (set == NULL)
        return 0;
    int64_t *count = &((ElementSet *)set)->count;
    if (*count == 0 && set->affine != NULL && set->bands == NULL) {
        const Allowance allowance = allowance_open(set->space->pool->isl, listing_cost(set));
        const bool is_counted = val_to_coordinate(isl_set_count_val(set->affine), count);
        if (!allowance_close(allowance) || !is_counted)
            *count = 0;
    }
    if (*count == 0)
        *count = set->is_box ? box_volume(&set->hull) : set_bands(set) != NULL ? (int64_t)set->bands->size : 0;
    return *count;
}

static bool keep_least_point(const Box *box, gpointer least)
{
    const Point first = box_first_point(box);
    int d = 0;
    while (d < box->dims && first.at[d] == ((const Point *)least)->at[d])
        d++;
    if (d < box->dims && first.at[d] < ((const Point *)least)->at[d])
        *(Point *)least = first;
    return true;
}

Point set_first(const ElementSet *set)
{
    Point first = {{INT64_MAX}};
    if (set->affine != NULL)
        set_least_point(set->affine, first.at);
    else if (set->hull.dims > 0)
        visit_boxes(set, keep_least_point, &first);
    return set->hull.dims > 0 ? first : (Point){{0}};
}

enum { DESCRIBED_PARTS = 4 };

typedef struct {
    GString *text;
    const char *name;
    int parts;
} Description;

static bool describe_part(const Box *box, gpointer data)
{
    Description *description = data;
    g_autofree char *part =
        ++description->parts > DESCRIBED_PARTS ? g_strdup("...") : box_describe(description->name, box);
    g_string_append_printf(description->text, "%s%s", description->text->len > 0 ? ", " : "", part);
    return description->parts <= DESCRIBED_PARTS;
}

char *set_describe(const ElementSet *set, const char *name)
{
    if (set == NULL)
        return g_strdup_printf("none of %s", name);
    Description description = {.text = g_string_new(NULL), .name = name};
    if (!visit_boxes(set, describe_part, &description))
        g_string_append_printf(description.text, " (%" PRId64 " elements)", set_count(set));
    return g_string_free(description.text, FALSE);
}
