#include "sim/study/progress.h"

#include <stdio.h>
#include <unistd.h>

/* Starting a run costs about as much as this many ranks. */
enum { START_UP_WEIGHT = 30, BAR_WIDTH = 30 };

void progress_expect(Progress *progress, int ranks)
{
    progress->total++;
    progress->weight_total += START_UP_WEIGHT + ranks;
}

void progress_advance(Progress *progress, int ranks)
{
    progress->done++;
    progress->weight_done += START_UP_WEIGHT + ranks;
    progress->last_advanced = g_get_monotonic_time();
}

static char *time_left(const Progress *progress)
{
    if (progress->done == 0)
        return g_strdup("");
    const double whole =
        (double)(progress->last_advanced - progress->started) * progress->weight_total / progress->weight_done;
    const long seconds =
        MAX((long)(whole - (double)(g_get_monotonic_time() - progress->started)) / G_USEC_PER_SEC, 0) + 1;
    return seconds < 120 ? g_strdup_printf(", about %ld s left", seconds)
                         : g_strdup_printf(", about %ld min left", seconds / 60);
}

void progress_show(Progress *progress)
{
    if (!isatty(STDERR_FILENO) || progress->total == 0)
        return;
    g_autofree char *filled = g_strnfill((gsize)(BAR_WIDTH * progress->weight_done / progress->weight_total), '#');
    g_autofree char *left = time_left(progress);
    (void)fprintf(stderr, "\r[%-*s] %u of %u%s\033[K", BAR_WIDTH, filled, progress->done, progress->total, left);
    progress->visible = true;
}

void progress_hide(Progress *progress)
{
    if (progress->visible)
        (void)fputs("\r\033[K", stderr);
    progress->visible = false;
}
