/* A run that a proof makes on the side. */
#pragma once

#include "sim/study/jobs.h"

/* It gets a few seconds, or until `time_limit` on the monotonic clock. NULL if it was interrupted. */
static inline json_t *short_run(const RunPoint *point, gint64 time_limit, bool wants_final_values)
{
    enum { MOST_SECONDS = 10 };
    const double seconds_left = (double)(time_limit - g_get_monotonic_time()) / G_USEC_PER_SEC;
    return batch_run_alone((Batch){.time_limit = CLAMP(seconds_left, 1e-3, MOST_SECONDS),
                                   .wants_final_values = wants_final_values,
                                   .is_quiet = true},
                           point);
}
