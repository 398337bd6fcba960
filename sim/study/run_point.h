/* One run of a study, as the command line that makes it. */
#pragma once

#include "sim/json/json.h"
#include "sim/options/option.h"

typedef struct {
    char *scenario; /* its path, or the program's */
    int ranks;
    GStrv arguments;    /* for `regsim run` or `regsim exec`, the path included */
    char **program;     /* the last of those: its path and its own arguments; NULL for a scenario */
    json_t *settings;   /* the other options that had lists, as typed: "platform" -> "torus", "N" -> "512" */
    json_t *parameters; /* the values of the names in a program's arguments; NULL for a scenario */
    const char *text;   /* stands in for the scenario's file; or NULL. Like the next, it is borrowed. */
    const char *verb;   /* stands in for "run"; or NULL */
} RunPoint;

/* The columns of a sweep's CSV that follow its settings. */
#define FIGURE_COLUMNS \
    "verdict,scaling,simulated_time,speedup,efficiency,communication_share,messages,bytes,minimum_bytes,reason"

/* A parameter's key in `settings`, and its column: "param.speed" where an option or a figure has its name. */
char *parameter_label(const char *name);

/* A scenario's run with no other options than these. `definitions` and `flag` may be NULL. */
RunPoint *run_point_new(const char *path, int ranks, const char *flag, const char *const *definitions);
void run_point_free(RunPoint *point);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunPoint, run_point_free)

/* "run" or "exec", unless it has another. */
const char *run_point_verb(const RunPoint *point);

/* A shell command that makes the same run. */
char *run_point_command(const RunPoint *point);

/* The options that `regsim run` or `regsim exec` would make of a point. `use` borrows it. */
bool run_point_use_options(const RunPoint *point, bool (*use)(const RunOptions *options, gpointer data, GError **error),
                           gpointer data, GError **error);
