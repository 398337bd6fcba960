/* Files that options ask for. Each appears whole or not at all. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Says early, before any long work, if it couldn't be written. `path` may be NULL. */
bool output_check(const char *option, const char *path, GError **error);
bool output_check_scenario(const char *option, const char *path, GError **error);

bool output_write(const char *option, const char *path, const char *contents, size_t size, GError **error);
