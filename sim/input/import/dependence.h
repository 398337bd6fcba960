/* Whether two pieces of a draft can touch one element, at least one of them writing. "No" is isl's proof. */
#pragma once

#include "sim/input/import/node.h"

/* Products of parameters and indices, as in a[i * n + j], are affine only once the parameters have values.
 * SIZES_DEFAULT gives them theirs, but only where a subscript needs that. */
typedef enum { SIZES_ANY, SIZES_DEFAULT } Sizes;

/* Two different iterations of the loop. */
bool iterations_may_conflict(Draft *draft, const Node *loop, const Symbol *symbol, Sizes sizes);

/* Whether, at the default sizes and with affine subscripts, an iteration reads an element that it never writes. */
bool iteration_reads_unwritten(Draft *draft, const Node *loop, const Symbol *array);

/* Two statements that may run at any time in `region`. */
bool pieces_may_conflict(const Node *region, const Node *a, const Node *b, const Symbol *symbol);

/* Whether they are loops that OpenMP deals out alike, and only iterations that one thread gets touch the same element.
 */
bool conflicts_stay_in_one_thread(const Node *region, const Node *a, const Node *b, const Symbol *array);
