/* Tells when a `while` counts away from its bound, and so won't end. */
#pragma once

#include "model/eval/evaluator.h"

/* Looking costs about as much as this many trips. */
enum { DRIFT_FIRST_LOOK = 256 };

/* At the head of a trip: whether the loop is sure to make `trips` more. */
bool loop_drifts(Evaluator *evaluator, const Scenario *scenario, const Frame *frame, const Stmt *loop, int64_t trips);
