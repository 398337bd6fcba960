/* Gathers the parts of the coming steps, and sends them. */
#pragma once

#include "sim/input/openmp/stream.h"

#include <glib.h>
#include <stdbool.h>

/* Bytes of an array. */
typedef struct {
    guint array;
    int64_t start, end;
} ArrayBytes;

/* For the step that is `round` after the next. */
void steps_add(guint round, PartRole role, int rank, ArrayBytes bytes);

/* Every rank adds this to its next step. */
void steps_carry(StreamWork work);

/* Sends the next step. `work` has an item for each rank, or if it is serial one for all. */
void steps_send(guint site, StepKind kind, const StreamWork *work);

/* At the program's end: what has been carried counts for the last step's line. */
void steps_finish(void);
