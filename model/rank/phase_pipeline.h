/* The part of a phase's plan that only a pipeline has. */
#pragma once

#include "model/rank/phase_plan.h"

/* Sets its tiling and its pipeline, or else `fault`. Narrows what is fetched beforehand of the carried variables. */
void phase_plan_add_pipeline(Execution *execution, PhasePlan *plan, const Frame *frame, Fault *fault);
