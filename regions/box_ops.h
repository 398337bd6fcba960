/* Set operations on single strided boxes. Boxes in one call have the same number of dimensions. */
#pragma once

#include "regions/box.h"

#include <glib.h>

GArray *box_array_new(void);

static inline Box *box_at(const GArray *boxes, guint i)
{
    return &g_array_index(boxes, Box, i);
}

/* The greatest common divisor. */
static inline int64_t step_in_common(int64_t a, int64_t b)
{
    return b == 0 ? a : step_in_common(b, a % b);
}

/* False if they are disjoint. `common` may be one of the operands. */
bool range_intersect(const Range *a, const Range *b, Range *common);
bool box_intersect(const Box *a, const Box *b, Box *common);

bool box_meets(const Box *a, const Box *b);
bool box_contains(const Box *outer, const Box *inner);

/* Appends disjoint boxes that make up `box` less `cutter`. */
void box_subtract(const Box *box, const Box *cutter, GArray *rest);

/* Grows `bounds` to a box without strides that also holds `box`. */
void box_enclose(Box *bounds, const Box *box);

/* The same with the longest strides that will do. */
void box_enclose_strided(Box *bounds, const Box *box);

/* A slice is a run per block, or a strided run per position in a block: whichever is fewer. It must not be empty. */
int64_t slice_run_count(const Slice *slice);
Range slice_run(const Slice *slice, int64_t run);

int range_compare(const Range *a, const Range *b);
int box_compare(const Box *a, const Box *b);
guint box_hash(const Box *box);

/* Most lists are in order already, which this finds out in one pass. `box_order` is that of box_compare. */
void boxes_sort(GArray *boxes, GCompareDataFunc compare, gpointer data);
gint box_order(gconstpointer a, gconstpointer b, gpointer data);

/* Of a list in which equal boxes are neighbours. */
void boxes_drop_repeats(GArray *sorted);
