/*
 * An all-gather by Bruck's algorithm: in round k a rank passes the blocks that it has to the rank 2^k before it. It
 * runs twice, for the blocks' sizes and then for the blocks, each of which spells a rank's regions.
 */
#include "model/step/survey.h"

#include "model/step/runtime.h"
#include "model/support/digest.h"

/* The digest lets ranks in one process share the tables that the first of them makes. */
typedef struct {
    guint64 words, digest;
} Heading;

static GArray *spell(const GPtrArray *regions)
{
    GArray *words = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        const int64_t dims = region->count > 0 ? region->boxes[0].dims : 0;
        g_array_append_vals(words, (const int64_t[]){region->count, dims}, 2);
        for (guint k = 0; k < region->count; k++)
            g_array_append_vals(words, region->boxes[k].range, (guint)dims * (guint)(sizeof(Range) / sizeof(int64_t)));
    }
    return words;
}

static Region *read_region(const int64_t **words)
{
    const guint count = (guint)(*words)[0];
    const int dims = (int)(*words)[1];
    *words += 2;
    g_autofree Box *boxes = g_new0(Box, count);
    for (guint k = 0; k < count; k++, *words += (size_t)dims * sizeof(Range) / sizeof(int64_t)) {
        boxes[k].dims = dims;
        memcpy(boxes[k].range, *words, (size_t)dims * sizeof(Range));
    }
    return region_new(boxes, count);
}

/* Block i, from `starts[i]` on, is that of the rank i after this one. The first is there. Returns the bytes sent. */
static size_t gather(const Step *step, int64_t *words, const size_t *starts)
{
    const int ranks = step->planner->ranks;
    size_t sent = 0;
    for (int have = 1; have < ranks; have *= 2) {
        const int blocks = MIN(have, ranks - have);
        MPI_Request sending = MPI_REQUEST_NULL;
        MPI_Isend(words, (int)starts[blocks], MPI_INT64_T, (step->rank - have + ranks) % ranks, STEP_COLLECTIVE_TAG,
                  step->communicator, &sending);
        MPI_Recv(words + starts[have], (int)(starts[have + blocks] - starts[have]), MPI_INT64_T,
                 (step->rank + have) % ranks, STEP_COLLECTIVE_TAG, step->communicator, MPI_STATUS_IGNORE);
        MPI_Wait(&sending, MPI_STATUS_IGNORE);
        sent += starts[blocks] * sizeof(int64_t);
    }
    return sent;
}

static int block_of(const Step *step, int rank)
{
    return (rank - step->rank + step->planner->ranks) % step->planner->ranks;
}

static GPtrArray *read_tables(const Step *step, const int64_t *words, const size_t *starts, guint count)
{
    const int ranks = step->planner->ranks;
    g_autofree const int64_t **next = g_new(const int64_t *, (size_t)ranks);
    for (int rank = 0; rank < ranks; rank++)
        next[rank] = words + starts[block_of(step, rank)];
    GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)region_table_unref);
    for (guint i = 0; i < count; i++) {
        g_autoptr(GPtrArray) regions = region_list_new(ranks);
        for (int rank = 0; rank < ranks; rank++)
            regions->pdata[rank] = read_region(&next[rank]);
        g_ptr_array_add(tables, region_table_new(step->planner->tables, regions));
    }
    return tables;
}

GPtrArray *step_survey(Step *step, const StepArray *array, const GPtrArray *own)
{
    const size_t ranks = (size_t)step->planner->ranks;
    g_autoptr(GArray) words = spell(own);
    g_autofree Heading *headings = g_new(Heading, ranks);
    g_autofree size_t *starts = g_new(size_t, ranks + 1);
    headings[0] = (Heading){words->len, digest_bytes(0, words->data, words->len * sizeof(int64_t))};
    for (size_t i = 0; i <= ranks; i++)
        starts[i] = i * sizeof(Heading) / sizeof(int64_t);
    step_announce(step, (Event){EVENT_WAIT, .wait = {.kind = WAIT_IN_INSPECTOR, .array = array->id}});
    size_t sent = gather(step, (int64_t *)headings, starts);
    guint64 key = 0;
    for (size_t i = 0; i < ranks; i++) {
        starts[i + 1] = starts[i] + headings[i].words;
        key = digest_bytes(key, &headings[block_of(step, (int)i)], sizeof(Heading));
    }
    sent += gather(step, (int64_t *)g_array_set_size(words, (guint)starts[ranks])->data, starts);
    step_announce(step, (Event){EVENT_INSPECTION, .message = {.control_bytes = sent}});

    GPtrArray *tables = memo_find(step->planner->results, &key, sizeof key);
    if (tables == NULL) {
        tables = read_tables(step, (const int64_t *)words->data, starts, own->len);
        memo_store(step->planner->results, &key, sizeof key, tables, (GDestroyNotify)g_ptr_array_unref,
                   starts[ranks] * sizeof(int64_t) / sizeof(Range) * sizeof(Box));
    }
    return g_ptr_array_ref(tables);
}
