/* Seeded noise on the ranks' speeds and on when messages leave. Ranks take turns, so one stream serves all. */
#pragma once

#include <glib.h>

/* `hosts` has each rank's. */
void jitter_start(guint32 seed, const GPtrArray *hosts);

/* These two are for the calling rank. */
void jitter_compute(double flops);
void jitter_pause(void);
