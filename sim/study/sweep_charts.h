/* A sweep's compared rows as curves. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Time, speed-up, efficiency and communication over the ranks, against the ideal. */
void draw_scaling_charts(GString *page, const json_t *rows);

/* Time and bytes over the setting that has the most values, if those are numbers. The others make the curves. */
void draw_variant_charts(GString *page, const json_t *rows);
