/* Ways to break the runtime, to show that the checkers notice. */
#pragma once

#include "model/step/seams.h"

typedef enum {
    STEP_FAULT_DROP_MESSAGE,
    STEP_FAULT_SHRINK_REGION,
    STEP_FAULT_SKIP_INVALIDATION,
    STEP_FAULT_STALE_HOLDER,
    STEP_FAULT_SKIP_MERGE,
    STEP_FAULT_OLD_SNAPSHOT,
    STEP_FAULT_COMPARE_VALUES,
    STEP_FAULT_WRONG_IDENTITY,
    STEP_FAULT_WITHHOLD_MESSAGE,
    STEP_FAULT_EARLY_FORWARD,
    STEP_FAULT_SKIP_ROUND,
    STEP_FAULT_SKIP_GATHER,
    STEP_FAULT_LATE_TILE,
    STEP_FAULT_COUNT
} StepFault;

/* For one simulation a process. The fault strikes wherever it can. */
const StepSeams *step_fault_seams(StepFault fault);

/* How often it has made the runtime do anything else than a sound one would. A plan that is reused counts once. */
int64_t step_fault_strikes(void);
