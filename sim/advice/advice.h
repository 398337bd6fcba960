/* What to change, with an estimate of the time that it would save. */
#pragma once

#include "model/options/options.h"
#include "model/scenario/scenario.h"
#include "sim/advice/line_traits.h"

#include <jansson.h>

/* A run that has finished. All is borrowed. */
typedef struct {
    const json_t *report; /* with its lines and its critical path */
    const Listing *listing;
    const Scenario *scenario; /* NULL for a compiled program */
    const RunOptions *options;
    const Traits *traits;
    const int64_t *minimum_bytes; /* by array; NULL if unchecked */
    MessageTime (*message_time)(size_t bytes);
} AdvisedRun;

/* A few entries, the largest saving first. */
json_t *advice_new(const AdvisedRun *run);
