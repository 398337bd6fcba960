/* OpenMP C to a scenario. This part is a module, so that only `regsim import` loads libclang. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *path;
    char **other_files;                    /* compiled each by itself, but for headers, which all include */
    char **include_folders, **definitions; /* may be NULL */
    const char *function;                  /* NULL for main */
    bool parallelize;
} ImportRequest;

/* The scenario's text. Adds a line to `notes` for each thing that was left out or chosen. */
typedef char *ImportFunction(const ImportRequest *request, GPtrArray *notes, GError **error);

ImportFunction import_c;
