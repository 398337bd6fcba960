/* A relation from iterations to elements in which each subscript follows at most one counter, and no two the same. */
#pragma once

#include "model/polyhedra/polyhedra.h"

typedef struct {
    int counter;    /* -1 if it follows none */
    int64_t factor; /* the subscript lies in factor * counter + window */
    int64_t window_lo, window_hi;
    int64_t lo, hi; /* and within these */
} SeparableSubscript;

/*
 * Most accesses have this form: a stencil's do, and a transpose's. The image of a share is then a product of one image
 * for each dimension, which takes a few integer operations where isl would take a call for each rank.
 */
typedef struct {
    int counters, subscripts;
    int64_t first[BOX_MAX_DIMS], last[BOX_MAX_DIMS]; /* the iterations that it holds for */
    SeparableSubscript subscript[BOX_MAX_DIMS];
} Separable;

/* False if the constraints of `relation` don't have that form. The result is clipped to `bounds`. */
bool separable_read(__isl_keep isl_basic_map *relation, const Box *bounds, Separable *separable);

/* Appends the boxes, which may overlap, that `share` touches. False, appending none, if they are more than `limit`. */
bool separable_image(const Separable *separable, const Share *share, guint limit, GArray *boxes);

/* A box around the counters that touch `box`. False if none does. */
bool separable_preimage(const Separable *separable, const Box *box, Box *counters);
