/* Steps through a scenario's phases. Ranks and the reference each have their own cursor and frame. */
#pragma once

#include "model/eval/evaluator.h"

typedef struct {
    const Scenario *scenario;
    Evaluator *evaluator;
    const Frame *frame;
    guint next;
} Cursor;

/* The next phase; if it only chooses another, it has done so. NULL at the end, or after setting `fault`. */
const Phase *cursor_step(Cursor *cursor, Fault *fault);

/* Steps past the phases that only choose another. NULL at the end, or after setting `fault`. */
const Phase *cursor_advance(Cursor *cursor, Fault *fault);

/* Evaluates the current phase's statement, and follows a `break` out of it. */
Outcome cursor_evaluate(Cursor *cursor, const Phase *phase, const Share *share, const Observer *observer);
