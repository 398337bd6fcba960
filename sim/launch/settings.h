/* SimGrid's settings for a run. --cfg comes first, then options, the platform's <config> and regsim's defaults. */
#pragma once

#include "sim/launch/cluster.h"
#include "sim/launch/platform_outline.h"

/*
 * The "--cfg=KEY:VALUE" arguments to start SimGrid with. SimGrid applies a file's setting only where no argument has
 * set the key, so these leave out the defaults that the file replaces.
 */
GPtrArray *settings_as_arguments(const Cluster *cluster, const PlatformOutline *outline, GError **error);

/* What the user has set the key to, in any of those ways; NULL if nothing. */
char *settings_value(const RunOptions *options, const PlatformOutline *outline, const char *key);

/* Whether the user or regsim makes a setting whose start matches `pattern`. */
bool settings_include(const Cluster *cluster, const PlatformOutline *outline, const char *pattern);

/* Whether the user does, on the command line or in the platform. */
bool settings_choose(const Cluster *cluster, const PlatformOutline *outline, const char *pattern);
