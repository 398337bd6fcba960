#include "sim/wiring/window_totals.h"

WindowTotals *window_totals_new(const Listing *listing, const Verifier *verifier)
{
    WindowTotals *totals = g_new(WindowTotals, 1);
    *totals = (WindowTotals){.listing = listing,
                             .verifier = verifier,
                             .tallies = {tally_new(listing->ranks), tally_new(listing->ranks)},
                             .minimum_at_start = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                             .minimum_at_end = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    return totals;
}

void window_totals_free(WindowTotals *totals)
{
    for (Sums sums = 0; sums < SUMS_COUNT; sums++)
        tally_free(totals->tallies[sums]);
    g_array_unref(totals->minimum_at_start);
    g_array_unref(totals->minimum_at_end);
    g_free(totals);
}

void window_totals_record(const WindowTotals *totals, const Moment *moment)
{
    if (moment->event->kind != EVENT_PRINT)
        tally_listen(moment->event, totals->tallies[moment->sums]);
}

void window_totals_confirm(const WindowTotals *totals)
{
    tally_take_traffic(totals->tallies[SUMS_KEPT], totals->tallies[SUMS_TENTATIVE]);
}

static void mark(const WindowTotals *totals, GArray *minimum)
{
    g_array_set_size(minimum, 0);
    if (totals->verifier != NULL) {
        const GArray *now = verifier_minimum_bytes_by_array(totals->verifier);
        g_array_append_vals(minimum, now->data, now->len);
    }
}

void window_totals_mark_start(const WindowTotals *totals)
{
    mark(totals, totals->minimum_at_start);
}

void window_totals_mark_end(const WindowTotals *totals)
{
    mark(totals, totals->minimum_at_end);
}

/* An array that a compiled program named later had moved nothing. */
static int64_t marked(const GArray *minimum, guint id)
{
    return id < minimum->len ? g_array_index(minimum, int64_t, id) : 0;
}

int64_t *window_totals_minimum_bytes(const WindowTotals *totals)
{
    int64_t *bytes = g_new(int64_t, totals->listing->arrays->len + 1);
    for (guint id = 0; id < totals->listing->arrays->len; id++)
        bytes[id] = marked(totals->minimum_at_end, id) - marked(totals->minimum_at_start, id);
    return bytes;
}
