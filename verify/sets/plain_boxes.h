/* Set operations on two boxes where the answer is plain to see. */
#pragma once

#include "verify/sets/runs.h"

typedef enum { PLAINLY_EMPTY, PLAINLY_A_BOX, NOT_PLAIN } Plainness;

Plainness plain_combination(SetOperation operation, const Box *a, const Box *b, Box *result);

/* False only if the boxes are surely disjoint. */
bool hulls_may_meet(const Box *a, const Box *b);

/* False only means that it isn't obvious. */
bool hull_within(const Box *inner, const Box *outer);

/* Grows `bounds` to a box without strides that also holds `box`. */
void hull_enclose(Box *bounds, const Box *box);
