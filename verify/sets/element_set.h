/*
 * The checker's sets of elements. They owe nothing to the planner's regions: they are boxes or bands, or isl's where a
 * few constraints stand for very many rows. Equal boxes have one id and every result is remembered, so a time loop
 * pays only until it repeats.
 *
 * The empty set is NULL. Arguments are borrowed, and results are new references.
 */
#pragma once

#include "verify/sets/bands.h"
#include "verify/sets/plain_boxes.h"

/* Interns sets and remembers operations on them, within a budget of memory. */
typedef struct SetPool SetPool;

/* The elements of all arrays of one shape and order. */
typedef struct {
    SetPool *pool;
    guint64 id;
    Layout layout;
} SetSpace;

/*
 * An immutable, counted, non-empty set of one space's elements, in the cheapest form that holds it: a strided box,
 * bands, or an isl set of a few pieces. Its id is never reused, so an operation is remembered under its operands' ids.
 * The hull lets most questions about distant sets be answered without looking at the set itself.
 */
typedef struct {
    const SetSpace *space;
    guint64 id; /* of a box, 0 until set_id is asked */
    Box hull;
    bool is_box;
    isl_set *affine; /* NULL unless that is its form */
    Bands *bands;    /* of a box or an isl set, NULL until asked for */
    int64_t count;   /* 0 until asked for */
} ElementSet;

SetPool *set_pool_new(isl_ctx *isl, size_t memo_bytes);
void set_pool_free(SetPool *pool);
void set_pool_widen(SetPool *pool, size_t memo_bytes);
const SetSpace *set_pool_space(SetPool *pool, const Layout *layout);

/* Whether a set was too large or too intricate. It then came out as empty, so nothing since can be trusted. */
bool set_pool_failed(const SetPool *pool);

ElementSet *set_of_boxes(const SetSpace *space, const Box *boxes, guint count);

/* Takes `runs`, in any order. */
ElementSet *set_of_runs(const SetSpace *space, GArray *runs);

ElementSet *set_of_offsets(const SetSpace *space, const int64_t *offsets, guint count);

/* A product of slices of subscripts. */
ElementSet *set_of_part(const SetSpace *space, const Share *part);

/* A product of combs, one for each subscript. */
ElementSet *set_of_combs(const SetSpace *space, const Comb *combs);

ElementSet *set_intersect(const ElementSet *a, const ElementSet *b);
ElementSet *set_subtract(const ElementSet *a, const ElementSet *b);
ElementSet *set_union(const ElementSet *a, const ElementSet *b);

/* Its cost follows their total size, where growing one set by each in turn would be quadratic. */
ElementSet *set_union_of(const ElementSet *const *sets, guint count);

/* Replaces `*set` by its union with `more`. */
void set_grow(ElementSet **set, const ElementSet *more);

ElementSet *set_ref(const ElementSet *set);
void set_unref(ElementSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElementSet, set_unref)

int64_t set_count(const ElementSet *set);

/* Of a set that is not empty. */
Point set_first(const ElementSet *set);
GArray *set_runs(const ElementSet *set); /* normalised */

/* As "A[0..3], A[8]", cut short if that is long. */
char *set_describe(const ElementSet *set, const char *name);
