/* What the text alone says of a forall statement, or of a loop with an `on` clause. */
#pragma once

#include "model/scenario/syntax.h"

/* A reference is evaluated only where the condition comes out this way. */
typedef struct {
    const Expr *condition;
    bool holds;
} Guard;

bool expr_uses_index(const Expr *expr, const ParallelLoop *loop);

/* Whether it is quasi-affine in the loop's indices, once the scalars are known. */
bool expr_is_regular(const Expr *expr, const ParallelLoop *loop);

/* Whether that holds for the subscripts that decide the element's owner. False if the array is not distributed. */
bool has_regular_owner(const Expr *reference, const ParallelLoop *loop);

/* Whether the loop's iterations share the array, and the reference's distributed subscripts are written as in `on`. */
bool is_spelt_as_home(const Stmt *loop, const Expr *reference);

/* The element whose owner computes the assignment; NULL if no distributed array tells. */
const Expr *forall_choose_home(const Stmt *forall);

/* NULL for a statement that only saves a mask. */
static inline const Expr *forall_left(const Stmt *forall)
{
    return forall->body != NULL ? forall->body->target : NULL;
}

/* Whether values are computed away from their owners, because only the data tell who those are. */
bool forall_scatters(const Stmt *forall);

/* Whether it may read another element of the left array than the one that the same iteration stores to. */
bool forall_reads_left_elsewhere(const Stmt *forall);

/* What it reads, in the order of evaluation: in its ranges, and in the rest of it. */
GPtrArray *forall_range_references(const Stmt *forall);
GPtrArray *forall_body_references(const Stmt *forall);

/* The mask and the conditions around a reference of the body, outermost first. A saved mask is not among them. */
GArray *forall_guards(const Stmt *forall, const Expr *reference);
