#pragma once

#include "model/options/options.h"
#include "model/scenario/scenario.h"

/* Loads it with the options that change its text. Fails if an output would overwrite it or its data. */
Scenario *scenario_file_load(const char *path, const RunOptions *options, GError **error);

bool looks_like_program(const char *path);
