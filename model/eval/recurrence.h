/* Tells when a `while` comes back to a state that it has been in, and so will never end. */
#pragma once

#include "model/eval/frame.h"

typedef struct Recurrence Recurrence;

/* Borrows the instance. `has_values` is that of the evaluator which runs the loop. */
Recurrence *recurrence_new(const Instance *instance, const bool *has_values, const Stmt *loop);
void recurrence_free(Recurrence *recurrence);

/* A loop is looked at after each multiple of this many trips. */
enum { RECURRENCE_STRIDE = 64 };

/* For one run of the loop at a time, and every such multiple in turn. */
bool recurrence_found(Recurrence *recurrence, const Frame *frame, int64_t trips);
