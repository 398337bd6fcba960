/* Built-in platforms with the figures of real clusters. */
#pragma once

#include "model/options/options.h"

/* The name of the preset's topology; `platform` itself if it is no preset. */
const char *preset_topology(const char *platform);

/* If the platform is a preset, sets each figure that wasn't given, and marks it as given. */
void preset_fill_in(RunOptions *options);
