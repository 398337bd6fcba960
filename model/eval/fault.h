/* Why an evaluation stopped. */
#pragma once

#include "model/scenario/scenario.h"

typedef enum {
    FAULT_NONE,
    FAULT_OUT_OF_BOUNDS,
    FAULT_ERROR, /* the scenario is wrong, as in a division by zero */
    FAULT_LIMIT
} FaultKind;

typedef struct Fault {
    FaultKind kind;
    Span span;
    const char *message;   /* static */
    const Expr *reference; /* out of bounds: this and the rest */
    bool is_write;
    Point element;
    int64_t indices[SCENARIO_MAX_LOOP_DEPTH]; /* of the loops around it, innermost first */
} Fault;

#define ENDLESS_LOOP "this loop never ends: its body neither breaks nor changes what the condition reads"

static inline bool fault_set(Fault *fault, FaultKind kind, Span span, const char *message)
{
    *fault = (Fault){.kind = kind, .span = span, .message = message};
    return false;
}

void fault_set_error(const Fault *fault, const Source *source, GError **error);
