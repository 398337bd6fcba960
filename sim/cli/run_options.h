/* The options that say how to run a scenario. */
#pragma once

#include "sim/run/run.h"

/* As typed. */
typedef struct {
    char *ranks, *platform, *bandwidth, *latency, *speed, *cores, *hostfile, *protocol, *regions, *opt,
        *memory_bandwidth, *inject, *jitter, *dump;
    char *collectives, *offload_preset, *offload_latency, *offload_byte_time, *offload_limit, *offload_nodes;
    char **definitions, **settings, **trips;
    gboolean no_verify, no_values, overlap;
} RunOptions;

void run_options_clear(RunOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunOptions, run_options_clear)

/* GOptionEntry, with an end mark past the length. */
GArray *run_options_entries(RunOptions *options);

/* Those with these long names; all if that is NULL. */
void run_options_add(RunOptions *options, const char *const *names, GOptionContext *context);

#define COLLECTIVE_OPTIONS \
    "collectives", "offload-preset", "offload-latency", "offload-byte-time", "offload-limit", "offload-nodes"
#define RUN_FLAGS "json|no-values|no-verify"

/* Loads it with the options that change its text. Fails if an output would overwrite it or its data. */
Scenario *run_options_load(const RunOptions *options, const char *path, GError **error);

/* The request borrows from `options`. */
bool run_options_to_request(const RunOptions *options, RunRequest *request, GError **error);
