/* The traffic within a window, and the checker's minimum for it. */
#pragma once

#include "sim/record/tally.h"
#include "sim/record/window.h"
#include "verify/verifier.h"

typedef struct {
    const Listing *listing;
    const Verifier *verifier; /* NULL if unchecked */
    Tally *tallies[SUMS_COUNT];
    GArray *minimum_at_start, *minimum_at_end; /* int64_t, by array */
} WindowTotals;

WindowTotals *window_totals_new(const Listing *listing, const Verifier *verifier);
void window_totals_free(WindowTotals *totals);

void window_totals_record(const WindowTotals *totals, const Moment *moment);
void window_totals_confirm(const WindowTotals *totals);

/* The checker judges a step once the slowest rank has made it, so these are for when that rank is at an edge. */
void window_totals_mark_start(const WindowTotals *totals);
void window_totals_mark_end(const WindowTotals *totals);

/* By array, between the marks. The caller frees it. */
int64_t *window_totals_minimum_bytes(const WindowTotals *totals);
