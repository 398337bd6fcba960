/* What the text of a parallel loop suggests about splitting it further. It is a guess, for a checked run to confirm. */
#pragma once

#include "model/scenario/syntax.h"

/*
 * How many `for` loops, each the only statement of the one around it, could become further ranges of the parallel loop.
 * They are put in `inner`, which has room for BOX_MAX_DIMS.
 */
int nest_splittable_loops(const Stmt *parallel, const Stmt **inner);

/* Whether a subscript of the reference reads an array, or a variable that a loop computes. */
bool reference_is_indirect(const Expr *reference);
