/* The files that describe a run's machine. */
#pragma once

#include "sim/run/run.h"

/* The platform that the options name, or else the scenario's, or else the default. `scenario` may be NULL. */
char *run_platform(const RunOptions *options, const Scenario *scenario);

/* Likewise, but NULL for a built-in one. */
char *run_platform_file(const RunOptions *options, const Scenario *scenario);

/* The paths of the files that the platform or a --cfg setting names, such as a host's speed_file. */
GPtrArray *run_named_files(const RunOptions *options, const Scenario *scenario);

/* Tells output_file.h of those, and of the platform, the hostfile and the tool. */
void run_note_inputs(const RunOptions *options, const Scenario *scenario);
