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

/* An array has a row for each element and a column for each byte of that, so that a member or a stride is one box. */
Layout parts_layout(size_t element_size);

/* A new reference; NULL if the runs are not as the stream promises. */
Touched *touched_of_runs(Memo *known, RegionTables *tables, int ranks, const Layout *layout, const StreamRun *runs,
                         gsize count);
void touched_unref(gpointer touched);
