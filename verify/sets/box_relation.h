/*
 * A relation that takes boxes of counters to boxes of elements: within a box of counters, each subscript lies in a
 * window that moves with at most one of them. isl finds the windows and proves that they are the whole relation, once;
 * each rank's image then takes a few integer operations.
 */
#pragma once

#include "model/polyhedra/polyhedra.h"
#include "verify/sets/plain_boxes.h"

typedef struct {
    int counter; /* -1 if it stays where it is */
    int64_t factor, lo, hi;
} Window;

typedef struct {
    Box domain;
    int subscripts;
    Window window[BOX_MAX_DIMS];
} BoxRelation;

bool box_relation_read(__isl_keep isl_map *relation, BoxRelation *result);
Plainness box_relation_image(const BoxRelation *relation, const Share *share, Box *image);
