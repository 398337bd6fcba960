/*
 * A relation that takes boxes of counters to boxes of elements: within a box of counters, each subscript lies in a
 * window that moves with at most one of them. The windows are found once; each rank's image then takes a few integer
 * operations.
 */
#pragma once

#include "verify/sets/bands.h"
#include "verify/sets/plain_boxes.h"

typedef struct {
    int counter; /* -1 if it stays where it is */
    int64_t factor, lo, hi;
} SubscriptWindow;

typedef struct {
    Box domain;
    int subscripts;
    SubscriptWindow window[BOX_MAX_DIMS];
} BoxRelation;

/* False unless its constraints show that form. */
bool box_relation_read(__isl_take isl_basic_map *relation, BoxRelation *result);

/* False unless isl finds it equal to one of that form. */
bool box_relation_guess(__isl_keep isl_map *relation, BoxRelation *result);

/* By subscript: what blocks of consecutive counters span; and if their windows leave gaps, where the windows are. */
typedef struct {
    Comb blocks[BOX_MAX_DIMS], windows[BOX_MAX_DIMS];
    bool has_gaps;
} CombProduct;

/* PLAINLY_A_BOX here stands for such a product. */
Plainness box_relation_image(const BoxRelation *relation, const Share *share, CombProduct *image);
