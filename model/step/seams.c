#include "model/step/pipeline_plan.h"
#include "model/step/plans.h"
#include "model/step/runtime.h"

const StepSeams step_sound_seams = {.fetch = plan_fetch,
                                    .overwrite = plan_overwrite,
                                    .route = route_transfers,
                                    .rounds_of_gathering = halving_rounds,
                                    .set_delays = pipeline_set_delays,
                                    .flush_and_snapshot = step_flush_and_snapshot,
                                    .compare = interlace_compare,
                                    .identity = reduce_identity,
                                    .lets_through = NULL};
