/* Regions that each rank knows only of itself, made known to all. */
#pragma once

#include "model/step/step.h"

/*
 * `own` has this rank's Regions, as many on each rank. Returns a RegionTable for each. The messages count as an
 * inspection of the array.
 */
GPtrArray *step_survey(Step *step, const StepArray *array, const GPtrArray *own);
