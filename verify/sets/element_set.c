#include "verify/sets/element_set.h"

#include "model/polyhedra/scan.h"
#include "model/support/memo.h"
#include "verify/sets/box_relation.h"

#include <inttypes.h>
#include <isl/point.h>
#include <string.h>

/* isl's time grows with the cube of a set's pieces; past these counts a set is kept as runs. */
enum { MAX_BOXES_FOR_ISL = 8, MAX_PIECES_FOR_ISL = 48, BYTES_PER_PIECE = 1024 };

typedef enum { KEY_COMBINATION, KEY_BOXES, KEY_RUNS, KEY_IMAGE, KEY_AS_RUNS, KEY_RELATION } KeyKind;

struct SetPool {
    isl_ctx *isl;
    Memo *memo;
    GPtrArray *spaces;
    guint64 last_id;
    bool failed;
};

/* The memo has no other way to remember that a result was empty. */
static char remembered_empty;

SetPool *set_pool_new(isl_ctx *isl, size_t memo_bytes)
{
    SetPool *pool = g_new(SetPool, 1);
    *pool = (SetPool){.isl = isl, .memo = memo_new(memo_bytes), .spaces = g_ptr_array_new_with_free_func(g_free)};
    return pool;
}

void set_pool_free(SetPool *pool)
{
    memo_free(pool->memo);
    g_ptr_array_unref(pool->spaces);
    g_free(pool);
}

bool set_pool_failed(const SetPool *pool)
{
    return pool->failed || isl_ctx_last_error(pool->isl) != isl_error_none;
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
    if (set->runs != NULL)
        g_array_unref(set->runs);
}

void set_unref(ElementSet *set)
{
    if (set != NULL && (void *)set != &remembered_empty)
        g_rc_box_release_full(set, set_clear);
}

static bool recall(SetPool *pool, const void *key, size_t size, ElementSet **set)
{
    gpointer known = memo_find(pool->memo, key, size);
    *set = known != &remembered_empty ? set_ref(known) : NULL;
    return known != NULL;
}

static ElementSet *remember(SetPool *pool, const void *key, size_t size, ElementSet *set)
{
    size_t bytes = sizeof(ElementSet) / 2;
    if (set != NULL && set->runs != NULL)
        bytes += set->runs->len * sizeof(Run);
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

static ElementSet *give_up(const SetSpace *space)
{
    space->pool->failed = true;
    return NULL;
}

static ElementSet *set_of_box(const SetSpace *space, const Box *box)
{
    struct {
        guint64 kind, space;
        Range range[BOX_MAX_DIMS];
    } key = {KEY_BOXES, space->id, {{0}}};
    const size_t size = 2 * sizeof(guint64) + (size_t)box->dims * sizeof(Range);
    memcpy(key.range, box->range, (size_t)box->dims * sizeof(Range));
    ElementSet *set = NULL;
    if (recall(space->pool, &key, size, &set))
        return set;
    set = set_new(space, box);
    set->is_box = true;
    return remember(space->pool, &key, size, set);
}

static GByteArray *key_start(KeyKind kind, const SetSpace *space)
{
    const guint64 head[] = {kind, space->id};
    return g_byte_array_append(g_byte_array_new(), (const guint8 *)head, sizeof head);
}

ElementSet *set_of_runs(const SetSpace *space, GArray *taken)
{
    g_autoptr(GArray) runs = taken;
    runs_normalise(runs);
    if (runs->len == 0)
        return NULL;
    const Box hull = runs_hull(runs, &space->layout);
    if (runs_count(runs) == box_volume(&hull))
        return set_of_box(space, &hull);
    g_autoptr(GByteArray) key =
        g_byte_array_append(key_start(KEY_RUNS, space), (const guint8 *)runs->data, runs->len * (guint)sizeof(Run));
    ElementSet *set = NULL;
    if (recall(space->pool, key->data, key->len, &set))
        return set;
    set = set_new(space, &hull);
    set->runs = g_steal_pointer(&runs);
    return remember(space->pool, key->data, key->len, set);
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

static GArray *runs_of_affine(const SetSpace *space, __isl_keep isl_set *affine)
{
    GArray *runs = runs_new();
    if (!scan_boxes(affine, collect_runs, &(RunCollector){runs, &space->layout}))
        give_up(space);
    return runs;
}

static ElementSet *set_of_affine(const SetSpace *space, __isl_take isl_set *taken)
{
    g_autoptr(isl_set) affine = isl_set_n_basic_set(taken) > 1 ? set_coalesced(taken) : taken;
    if (isl_set_is_empty(affine) != isl_bool_false)
        return NULL;
    if (isl_set_n_basic_set(affine) > MAX_PIECES_FOR_ISL)
        return set_of_runs(space, runs_of_affine(space, affine));
    Box hull;
    bool is_box = false;
    if (!set_hull(affine, &hull, &is_box))
        return give_up(space);
    if (is_box)
        return set_of_box(space, &hull);
    ElementSet *set = set_new(space, &hull);
    set->affine = g_steal_pointer(&affine);
    return set;
}

static ElementSet *unite_boxes(const SetSpace *space, const Box *boxes, guint count)
{
    if (count <= MAX_BOXES_FOR_ISL) {
        isl_ctx_reset_operations(space->pool->isl);
        isl_set *all = set_from_box(space->pool->isl, &boxes[0]);
        for (guint i = 1; i < count; i++)
            all = isl_set_union(all, set_from_box(space->pool->isl, &boxes[i]));
        return set_of_affine(space, all);
    }
    GArray *runs = runs_new();
    for (guint i = 0; i < count; i++)
        if (!runs_add_box(runs, &space->layout, &boxes[i]))
            give_up(space);
    return set_of_runs(space, runs);
}

ElementSet *set_of_boxes(const SetSpace *space, const Box *boxes, guint count)
{
    if (count == 0)
        return NULL;
    if (count == 1 || boxes[0].dims == 0)
        return set_of_box(space, boxes);
    g_autoptr(GByteArray) key = key_start(KEY_BOXES, space);
    for (guint i = 0; i < count; i++)
        g_byte_array_append(key, (const guint8 *)boxes[i].range, (guint)boxes[i].dims * (guint)sizeof(Range));
    ElementSet *set = NULL;
    if (recall(space->pool, key->data, key->len, &set))
        return set;
    return remember(space->pool, key->data, key->len, unite_boxes(space, boxes, count));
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
    isl_ctx_reset_operations(space->pool->isl);
    return set_of_affine(space, set_from_share(space->pool->isl, part));
}

typedef struct {
    int uses;
    bool is_read;
    BoxRelation relation;
} RelationForm;

/* Reading the relation costs about as much as this many images, so it waits until they have been asked for. */
enum { USES_BEFORE_READING = 4 };

static Plainness plain_image(SetPool *pool, __isl_keep isl_map *relation, guint64 owner, guint number,
                             const Share *share, Box *image)
{
    const guint64 key[] = {KEY_RELATION, owner, number};
    RelationForm *form = memo_find(pool->memo, key, sizeof key);
    if (form == NULL) {
        form = g_new0(RelationForm, 1);
        memo_store(pool->memo, key, sizeof key, form, g_free, sizeof *form);
    }
    if (form->uses <= USES_BEFORE_READING && form->uses++ == USES_BEFORE_READING) {
        isl_ctx_reset_operations(pool->isl);
        form->is_read = isl_map_n_basic_map(relation) == 1 && box_relation_read(relation, &form->relation);
    }
    return form->is_read ? box_relation_image(&form->relation, share, image) : NOT_PLAIN;
}

static ElementSet *image_of_share(const SetSpace *space, __isl_keep isl_map *relation, guint64 owner, guint number,
                                  const Share *share)
{
    Box box;
    const Plainness plainness = plain_image(space->pool, relation, owner, number, share, &box);
    if (plainness != NOT_PLAIN)
        return plainness == PLAINLY_A_BOX ? set_of_box(space, &box) : NULL;

    struct {
        guint64 kind, owner, number;
        Slice slice[BOX_MAX_DIMS];
    } key = {KEY_IMAGE, owner, number, {{0}}};
    const size_t size = 3 * sizeof(guint64) + (size_t)share->dims * sizeof(Slice);
    memcpy(key.slice, share->slice, (size_t)share->dims * sizeof(Slice));
    ElementSet *set = NULL;
    if (recall(space->pool, &key, size, &set))
        return set;
    isl_ctx *isl = space->pool->isl;
    isl_ctx_reset_operations(isl);
    isl_set *image = isl_set_apply(set_from_share(isl, share), isl_map_copy(relation));
    return remember(space->pool, &key, size, set_of_affine(space, image));
}

static __isl_give isl_set *as_affine(const ElementSet *set)
{
    return set->is_box ? set_from_box(set->space->pool->isl, &set->hull) : isl_set_copy(set->affine);
}

GArray *set_runs(const ElementSet *set)
{
    if (set->runs != NULL)
        return g_array_ref(set->runs);
    SetPool *pool = set->space->pool;
    const guint64 key[] = {KEY_AS_RUNS, set->id};
    GArray *runs = memo_find(pool->memo, key, sizeof key);
    if (runs == NULL) {
        g_autoptr(isl_set) affine = as_affine(set);
        runs = runs_of_affine(set->space, affine);
        runs_normalise(runs);
        memo_store(pool->memo, key, sizeof key, runs, (GDestroyNotify)g_array_unref, runs->len * sizeof(Run));
    }
    return g_array_ref(runs);
}

/* Many shares would make a union that is too slow for isl, so theirs is taken on runs. */
ElementSet *set_of_image(const SetSpace *space, __isl_keep isl_map *relation, guint64 owner, guint number,
                         Portion portion)
{
    ElementSet *all = NULL;
    g_autoptr(GArray) runs = portion.count > MAX_BOXES_FOR_ISL ? runs_new() : NULL;
    for (guint i = 0; i < portion.count; i++) {
        g_autoptr(ElementSet) image = image_of_share(space, relation, owner, number, &portion.shares[i]);
        g_autoptr(GArray) more = runs != NULL && image != NULL ? set_runs(image) : NULL;
        if (more != NULL)
            g_array_append_vals(runs, more->data, more->len);
        else
            set_grow(&all, image);
    }
    return runs != NULL ? set_of_runs(space, g_steal_pointer(&runs)) : all;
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

static ElementSet *compute(SetOperation operation, const ElementSet *a, const ElementSet *b)
{
    isl_ctx_reset_operations(a->space->pool->isl);
    if (a->runs == NULL && b->runs == NULL)
        return set_of_affine(a->space, combine_affine(operation, as_affine(a), as_affine(b)));
    g_autoptr(GArray) left = set_runs(a);
    g_autoptr(GArray) right = set_runs(b);
    return set_of_runs(a->space, runs_combine(operation, left, right));
}

static ElementSet *combine(SetOperation operation, const ElementSet *a, const ElementSet *b)
{
    Box box;
    const Plainness plainness =
        a->is_box && b->is_box ? plain_combination(operation, &a->hull, &b->hull, &box) : NOT_PLAIN;
    if (plainness != NOT_PLAIN)
        return plainness == PLAINLY_A_BOX ? set_of_box(a->space, &box) : NULL;
    const guint64 key[] = {KEY_COMBINATION, operation, a->id, b->id};
    ElementSet *set = NULL;
    if (recall(a->space->pool, key, sizeof key, &set))
        return set;
    return remember(a->space->pool, key, sizeof key, compute(operation, a, b));
}

/* False only means that it isn't obvious. */
static bool plainly_within(const ElementSet *inner, const ElementSet *outer)
{
    return inner == outer || (outer->is_box && hull_within(&inner->hull, &outer->hull));
}

ElementSet *set_intersect(const ElementSet *a, const ElementSet *b)
{
    if (a == NULL || b == NULL || !hulls_may_meet(&a->hull, &b->hull))
        return NULL;
    return plainly_within(a, b) ? set_ref(a) : plainly_within(b, a) ? set_ref(b) : combine(SET_INTERSECT, a, b);
}

ElementSet *set_subtract(const ElementSet *a, const ElementSet *b)
{
    if (a == NULL || b == NULL || !hulls_may_meet(&a->hull, &b->hull))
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

int64_t set_count(const ElementSet *set)
{
    if (set == NULL)
        return 0;
    int64_t *count = &((ElementSet *)set)->count;
    if (*count == 0 && set->affine == NULL)
        *count = set->is_box ? box_volume(&set->hull) : runs_count(set->runs);
    if (*count == 0) {
        isl_ctx_reset_operations(set->space->pool->isl);
        if (!val_to_coordinate(isl_set_count_val(set->affine), count))
            give_up(set->space);
    }
    return *count;
}

Point set_first(const ElementSet *set)
{
    if (set->runs != NULL)
        return layout_point(&set->space->layout, run_at(set->runs, 0)->start);
    Point first = box_first_point(&set->hull);
    if (set->affine != NULL)
        set_least_point(set->affine, first.at);
    return first;
}

enum { DESCRIBED_PARTS = 3 };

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
    g_autofree char *hull = box_describe(name, &set->hull);
    if (set->affine == NULL)
        return set->is_box ? g_steal_pointer(&hull)
                           : g_strdup_printf("%" PRId64 " elements of %s", set_count(set), hull);
    Description description = {.text = g_string_new(NULL), .name = name};
    scan_boxes(set->affine, describe_part, &description);
    return g_string_free(description.text, FALSE);
}
