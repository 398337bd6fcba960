/* Runs `regsim run` or `regsim exec` for many points, some side by side, each in a process of its own. */
#pragma once

#include "sim/report/report.h"

#define STANDARD_INPUT "/proc/self/fd/0"

typedef struct {
    char *scenario; /* its path, or the program's */
    int ranks;
    GStrv arguments;     /* for `regsim run` or `regsim exec`, the path included */
    char **program;      /* the last of those: its path and its own arguments; NULL for a scenario */
    json_t *settings;    /* the other options that had lists, as typed: "platform" -> "torus", "N" -> "512" */
    json_t *parameters;  /* the values of the names in a program's arguments; NULL for a scenario */
    const char *text;    /* stands in for the scenario's file; or NULL. Like the next, it is borrowed. */
    const char *command; /* stands in for "run"; or NULL */
} RunPoint;

/* A parameter's key in `settings`, and its column: "param.speed" where an option or a figure has its name. */
char *parameter_label(const char *name);

void run_point_free(RunPoint *point);

/* A shell command that makes the same run. */
char *run_point_command(const RunPoint *point);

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
