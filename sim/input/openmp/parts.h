/* The runs of bytes that a step's ranks touch of one array, in the forms that the runtime and the checker take. */
#pragma once

#include "model/step/region_table.h"
#include "model/support/memo.h"
#include "sim/input/openmp/stream.h"

/* Counted, and shared by the steps that repeat it. */
typedef struct {
    RegionTable *table;
    int64_t *ends; /* of each run, the ranks' one after another */
    guint *first;  /* by rank, and one more: its first run. NULL if all have them all. */
    guint runs;
} Touched;

/* An array of bytes in the program's own shape, with an element's bytes for a last dimension. So a plane, a stride or a
 * member is one box. Any shape would give the same traffic. */
Layout parts_layout(const int64_t *inner_extents, gsize count);

/* A new reference; NULL if the runs are not as the stream promises. */
Touched *touched_of_runs(Memo *known, RegionTables *tables, int ranks, const Layout *layout, const StreamRun *runs,
                         gsize count);
void touched_unref(gpointer touched);
