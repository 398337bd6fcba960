/* An observed program's process, and the pipe from it. */
#pragma once

#include "sim/input/openmp/stream.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    GPid id;
    FILE *stream;
} ObservedProcess;

/* False, with an error, if it calls something that the observer lacks. */
bool process_check_entry_points(const char *path, GError **error);

/* It has this process's standard input, and ends with it. */
bool process_start(ObservedProcess *process, char *const *arguments, int ranks, int output, int errors, GError **error);

/* Waits for the next message. NULL at the end. */
GVariant *process_read(const ObservedProcess *process, MessageKind *kind);

/* Returns its wait status. */
int process_finish(const ObservedProcess *process);
