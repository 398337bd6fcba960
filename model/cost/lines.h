/* How regions lie in memory. */
#pragma once

#include "model/cost/cost.h"
#include "regions/box.h"

/* The number of contiguous runs of storage that a box takes. */
double box_runs(const Layout *layout, const Box *box);

/* For disjoint boxes of one array. Leaves `trip_bytes` at 0. */
ArrayTouch touch_of_boxes(guint array, const Layout *layout, const Box *boxes, guint count);

/* Likewise for ascending positions (int64_t) in storage. Also counts their runs. */
ArrayTouch touch_of_offsets(guint array, const Layout *layout, const GArray *offsets, double *runs);
