#include "model/step/plans.h"
#include "model/step/runtime.h"

const StepSeams step_sound_seams = {plan_fetch,        plan_overwrite,  step_flush_and_snapshot,
                                    interlace_compare, reduce_identity, NULL};
