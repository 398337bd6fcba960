/* `--regions inspect`: the regions that follow from index arrays which statements write, found each time a phase runs.
 */
#pragma once

#include "model/rank/phase_plan.h"
#include "model/rank/rank.h"

/* For all ranks alike, before the construct begins. A new reference: to `plan` itself, if there is nothing to find. */
PhasePlan *survey_phase(Rank *rank, PhasePlan *plan);
