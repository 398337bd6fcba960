/* What --inject can break: the runtime, the partition of a loop, the planner's analysis, or a pass. */
#pragma once

#include "model/commopt/options.h"
#include "model/step/faults.h"

typedef enum {
    INJECT_NOTHING,
    INJECT_IN_RUNTIME, /* plus a StepFault */
    INJECT_SKIP_ITERATION = INJECT_IN_RUNTIME + STEP_FAULT_COUNT,
    INJECT_MISS_READ,
    INJECT_STALE_INSPECTION,
    INJECT_ILLEGAL_HOIST,
    INJECT_ILLEGAL_FUSE,
    INJECT_ILLEGAL_START
} Injection;

/* By Injection; NULL-terminated. */
extern const char *const injection_names[];

const StepSeams *injection_seams(Injection injection);

/* The pass that ignores its own objections; PASS_COUNT if none does. */
Pass injection_pass(Injection injection);
