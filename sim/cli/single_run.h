/* What the commands that run one scenario once have in common. */
#pragma once

#include "sim/cli/run_options.h"

typedef struct {
    const char *name, *summary;
    const GOptionEntry *entries;                                        /* its own options, or NULL */
    bool (*adjust)(RunRequest *request, gpointer data, GError **error); /* after those are parsed; may be NULL */
    gpointer data;
} SingleRunCommand;

/* Returns the exit status. */
int single_run(const SingleRunCommand *command, char **arguments);
