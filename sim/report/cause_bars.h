#pragma once

#include <glib.h>
#include <jansson.h>

typedef struct {
    const char *label;
    const json_t *report;
} CauseBar;

/* A bar for each report, of its critical path by cause. They are all as long if `shows_shares`. */
void draw_cause_bars(GString *page, const CauseBar *bars, guint count, gboolean shows_shares);
