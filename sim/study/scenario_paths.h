#pragma once

#include <glib.h>

/* The files, and the .scn files in and below the folders, each once. NULL if a path is missing or holds none. */
GPtrArray *scenario_paths_find(char **paths, GError **error);
