/* A progress bar on standard error, if that is a terminal. A run's wall time is taken to grow with its ranks. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    gint64 started, last_advanced;
    guint done, total;
    double weight_done, weight_total;
    bool visible;
} Progress;

void progress_expect(Progress *progress, int ranks);
void progress_advance(Progress *progress, int ranks);
void progress_show(Progress *progress);
void progress_hide(Progress *progress);
