/* The options of `run` or `exec`, with lists for values. Every combination is a point. */
#pragma once

#include "model/scenario/scenario.h"
#include "sim/options/command_line.h"
#include "sim/study/jobs.h"

typedef struct {
    char *name;
    const Option *option; /* NULL for a parameter */
    bool is_used;
    GPtrArray *values;
    GHashTable *known; /* the same, as a set */
} ListAxis;

typedef struct {
    CommandLine line;      /* the study's own options, and its files */
    GArray *axes;          /* ListAxis */
    GStrv for_all;         /* the arguments that go to every point as they are */
    GPtrArray *parameters; /* the names of those that the scenarios expanded so far have, each once */
    bool has_program;      /* the operands are then a compiled program and its arguments */
} RunLists;

/* From a study's arguments. What follows "--" is a program, unless it looks like a scenario. */
RunLists *run_lists_new(const Syntax *syntax, char **arguments, GError **error);
void run_lists_free(RunLists *lists);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunLists, run_lists_free)

/* With its `parallel`, and its `time_limit` unless that wasn't given. */
Batch run_lists_batch(const RunLists *lists, double usual_time_limit);

/* Whether the option of that name was given a value. */
bool run_lists_give(const RunLists *lists, const char *option);

/* With the options that change its text. */
Scenario *run_lists_load(const RunLists *lists, const char *path, GError **error);

/*
 * Appends the scenario's points (RunPoint), with the ranks varying fastest. `usual_ranks` is the list to take without
 * -n. A -D goes only to a scenario that has the parameter. `scenario` is NULL for a program.
 */
bool run_lists_expand(RunLists *lists, const Scenario *scenario, const char *usual_ranks, GPtrArray *points,
                      GError **error);

/* Likewise, leaving out each option that was given more than one value. */
bool run_lists_expand_fixed(RunLists *lists, const Scenario *scenario, const char *usual_ranks, GPtrArray *points,
                            GError **error);

/* Once all scenarios are expanded: fails if no scenario had one of the parameters. */
bool run_lists_check_parameters(const RunLists *lists, GError **error);
