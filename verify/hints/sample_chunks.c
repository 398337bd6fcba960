/* The chunks on which a hint is tried. Made-up ones keep it right for other numbers of ranks than this run's. */
#include "verify/hints/reach.h"

enum { SHAPES = 8, MAX_MADE_UP = 512, MAX_OWN = 32 };

static void set_dimension(SampleChunk *sample, const Judgement *judgement, int d, int64_t first, int64_t last)
{
    const int64_t from = trips_index(&judgement->trips[d], first);
    const int64_t to = trips_index(&judgement->trips[d], last);
    sample->lo[d] = MIN(from, to);
    sample->hi[d] = MAX(from, to);
}

/* Each digit of `number` picks one dimension's shape. */
static SampleChunk made_up(const Judgement *judgement, int dims, guint number)
{
    SampleChunk sample = {.is_typical = true};
    for (int d = 0; d < dims; d++, number /= SHAPES) {
        const int64_t end = judgement->trips[d].count - 1;
        const int64_t shapes[SHAPES][2] = {
            {0, end}, {0, end / 2},       {end - end / 2, end}, {end / 3, end - end / 3},
            {0, 0},   {end / 2, end / 2}, {end, end},           {MIN(1, end), MAX(end - 1, MIN(1, end))}};
        const int64_t *shape = shapes[number % SHAPES];
        set_dimension(&sample, judgement, d, shape[0], shape[1]);
        sample.is_typical &= shape[0] < shape[1] || end == 0;
    }
    return sample;
}

static void add_first_chunk(GArray *samples, const Judgement *judgement, int rank)
{
    const Portion portion = judgement->entries[rank]->portion;
    if (portion.count == 0)
        return;
    SampleChunk sample = {.is_typical = true};
    for (int d = 0; d < portion.shares->dims; d++) {
        const Slice *slice = &portion.shares->slice[d];
        set_dimension(&sample, judgement, d, slice->first,
                      slice->first + MIN(slice->last - slice->first, slice->length - 1));
    }
    g_array_append_val(samples, sample);
}

Reaches reaches_new(const Judgement *judgement, int rank)
{
    const ParallelLoop *loop = phase_loop(judgement->phase);
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(SampleChunk));
    const guint combinations = 1U << 3 * loop->dims;
    /* An odd stride spreads the samples over all the combinations, where there are too many. */
    for (guint i = 0; i < MIN(combinations, MAX_MADE_UP); i++)
        g_array_append_vals(samples, (SampleChunk[]){made_up(judgement, loop->dims, i * 648391U % combinations)}, 1);
    for (int i = 0; i < MIN(judgement->ranks, MAX_OWN); i++)
        add_first_chunk(samples, judgement, (rank + i) % judgement->ranks);
    return (Reaches){.judgement = judgement,
                     .loop = loop,
                     .samples = samples,
                     .blocks = g_ptr_array_new_with_free_func(g_free),
                     .lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
}

void reaches_clear(Reaches *reaches)
{
    g_array_unref(reaches->samples);
    g_ptr_array_unref(reaches->blocks);
    g_ptr_array_unref(reaches->lists);
}
