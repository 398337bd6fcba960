/* A compiled program's arguments, in which a formula in braces, such as {256*P}, stands for its value. */
#pragma once

#include "sim/json/json.h"

#include <stdbool.h>

/*
 * `command` has the program's path first, which stays as it is. `definitions` are "NAME=FORMULA", or NULL, and give
 * names beside P; their values are set in `values`, if that isn't NULL. Braces that use no such name are left alone.
 */
GStrv program_arguments_fill_in(char *const *command, int ranks, const char *const *definitions, json_t *values,
                                GError **error);

bool program_arguments_use(char *const *command, const char *name);

/* Without the path, for a report. */
json_t *program_arguments_describe(char *const *command);
