/* The options of `run`, with lists for values. Every combination is a point. */
#pragma once

#include "sim/run/run.h"
#include "sim/study/jobs.h"

typedef struct RunLists RunLists;

RunLists *run_lists_new(void);
void run_lists_free(RunLists *lists);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunLists, run_lists_free)

/* Parses these options, -j, --time-limit and the command's `own`. The files that are named go into `paths`. */
bool run_lists_parse(RunLists *lists, char **arguments, const char *summary, const GOptionEntry *own, GStrv *paths,
                     GError **error);

/* With its `parallel`, and its `time_limit` unless that wasn't given. */
Batch run_lists_batch(const RunLists *lists, double usual_time_limit);

/* With the options that change its text. */
Scenario *run_lists_load(const RunLists *lists, const char *path, GError **error);

/*
 * Appends the scenario's points (RunPoint), with the ranks varying fastest. `usual_ranks` is the list to take without
 * -n. A -D goes only to a scenario that has the parameter.
 */
bool run_lists_expand(RunLists *lists, const Scenario *scenario, const char *usual_ranks, GPtrArray *points,
                      GError **error);

/* Once all scenarios are expanded: fails if no scenario had one of the parameters. */
bool run_lists_check_parameters(const RunLists *lists, GError **error);

/* The request that `regsim run` would make of a point. `use` borrows it. */
bool run_point_use_request(const RunPoint *point, bool (*use)(const RunRequest *request, gpointer data, GError **error),
                           gpointer data, GError **error);
