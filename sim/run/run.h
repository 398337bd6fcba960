/* One simulated, verified run of a scenario: from a request to its report. */
#pragma once

#include "model/rank/execution.h"
#include "sim/launch/cluster.h"
#include "sim/report/report.h"

#include <stdio.h>

typedef struct {
    const char *const *definitions; /* NULL, or a NULL-terminated list of "NAME=VALUE" */
    Cluster cluster;                /* with 0 ranks or no platform, the scenario's own or else the default */
    Protocol protocol;
    RegionMode regions;
    unsigned passes, reckless_passes; /* a bit for each Pass */
    Injection injection;
    CollectiveOptions collectives;
    const GArray *explained_ranks; /* int64_t; NULL for no explanation, empty for the first few */
    bool without_values, overlaps;
    double memory_bandwidth; /* bytes a second, or 0 */
    bool draws;              /* the report gains "pictures" */
    FILE *trace;             /* or NULL */
    bool unchecked;
    const char *dump_folder; /* or NULL */
    const char *tool;        /* a GASP library, or NULL */
    bool
        keeps_stdout; /* for the report: a program's output goes into that, and a scenario's tool's to standard error */
} RunRequest;

enum { DEFAULT_RANKS = 4 };

/* NULL, with an error, for bad input. A run that reaches no verdict still has a report. */
json_t *run_scenario(const Scenario *scenario, const RunRequest *request, GError **error);
