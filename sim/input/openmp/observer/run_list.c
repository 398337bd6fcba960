#include "sim/input/openmp/observer/run_list.h"

#include "model/support/bisect.h"

enum { RECENT_RUNS = 8 };

GArray *run_list_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(AddressRun));
}

static void append(GArray *runs, AddressRun run)
{
    g_array_append_val(runs, run);
}

/* A run that continues a recent one is joined at once, which keeps the list short for a few streams. */
static void join_or_append(GArray *runs, AddressRun run)
{
    for (guint back = 1; back <= MIN(runs->len, RECENT_RUNS); back++) {
        AddressRun *recent = run_list_at(runs, runs->len - back);
        if (recent->clock == run.clock && run.start <= recent->end && run.end >= recent->start) {
            recent->start = MIN(recent->start, run.start);
            recent->end = MAX(recent->end, run.end);
            return;
        }
    }
    append(runs, run);
}

void run_list_add_bits(GArray *runs, uintptr_t base, Bits bits, uint64_t clock)
{
    for (unsigned start = bits_next(&bits, 0, true); start < BLOCK_BYTES;) {
        const unsigned end = bits_next(&bits, start, false);
        const AddressRun run = {base + start, base + end, clock};
        (start == 0 || end == BLOCK_BYTES ? join_or_append : append)(runs, run);
        start = bits_next(&bits, end, true);
    }
}

static gint compare_starts(gconstpointer a, gconstpointer b)
{
    const AddressRun *left = a;
    const AddressRun *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

void run_list_normalise(GArray *runs)
{
    g_array_sort(runs, compare_starts);
    guint kept = 0;
    for (guint i = 0; i < runs->len; i++) {
        const AddressRun *run = run_list_at(runs, i);
        AddressRun *last = kept > 0 ? run_list_at(runs, kept - 1) : NULL;
        if (last != NULL && run->start <= last->end && run->clock == last->clock)
            last->end = MAX(last->end, run->end);
        else
            *run_list_at(runs, kept++) = *run;
    }
    g_array_set_size(runs, kept);
}

guint run_list_find(const GArray *runs, uintptr_t address)
{
    return FIRST_WHERE(i, runs->len, run_list_at(runs, i)->end > address);
}

void run_list_add_outside(GArray *rest, AddressRun run, const GArray *excluded)
{
    for (guint i = run_list_find(excluded, run.start); i < excluded->len && run_list_at(excluded, i)->start < run.end;
         i++) {
        if (run_list_at(excluded, i)->start > run.start)
            append(rest, (AddressRun){run.start, run_list_at(excluded, i)->start, run.clock});
        run.start = run_list_at(excluded, i)->end;
    }
    if (run.start < run.end)
        append(rest, run);
}
