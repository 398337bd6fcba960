/* Runs `regsim run` or `regsim exec` for many points, some side by side, each in a process of its own. */
#pragma once

#include "sim/report/report.h"
#include "sim/study/run_point.h"

#define STANDARD_INPUT "/proc/self/fd/0"

typedef struct {
    int parallel;
    double time_limit;       /* wall seconds for a point; 0 for none */
    bool wants_final_values; /* of the scenarios' `expect same` */
    bool is_quiet;           /* shows no progress bar */

    /* Takes the report. A run that gave none gets one that is inconclusive, with "refused" true for bad input
     * and an "error" as in error_json.h if it gave one. */
    void (*finished)(guint position, json_t *report, double wall_seconds, gpointer data);
    gpointer data;
} Batch;

/* Shows a progress bar on a terminal. False if a signal cut it short; no child is left running then. */
bool batch_run(const Batch *batch, const GPtrArray *points);

/* With the batch's settings, but for `finished`. NULL if a signal cut it short. */
json_t *batch_run_alone(Batch batch, const RunPoint *point);
