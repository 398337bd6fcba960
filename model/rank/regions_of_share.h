/* One rank's region of one variable: as declared, or as inferred. */
#pragma once

#include "model/footprint/footprint.h"
#include "model/rank/phase_plan.h"

/* The union over the portion's chunks of the loop's clauses, clipped to the array. NULL after setting `fault`. */
Region *declared_region(const Execution *execution, const PhasePlan *plan, const Frame *frame, const Variable *variable,
                        RegionClauseKind kind, Portion portion, Fault *fault);

/* The union of each chunk's bounding box. Sets `widened` if it had to take one box around all the chunks. */
Region *boxed_region(const Footprint *footprint, Portion portion, bool *widened);
