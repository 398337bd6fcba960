#include "verify/ledger/step_queue.h"

/* The entries of one step so far. */
typedef struct {
    int closed;
    int leaving;  /* how many more ranks are absent from it than from the step before */
    Entry *blank; /* or NULL */
    GArray *own;  /* RankEntry; NULL if there are none */
} OpenStep;

typedef struct {
    int rank;
    Entry *entry;
} RankEntry;

struct StepQueue {
    int ranks;
    GArray *steps;      /* OpenStep */
    guint64 first_step; /* the number of the first in that list */
    guint taken;        /* how many at its start are gone */
    int absent;         /* from the last of those */
    guint64 next[];     /* by rank: the number of the step that it comes to */
};

StepQueue *step_queue_new(int ranks)
{
    StepQueue *queue = g_malloc0(sizeof(StepQueue) + (size_t)ranks * sizeof(guint64));
    queue->ranks = ranks;
    queue->steps = g_array_new(FALSE, TRUE, sizeof(OpenStep));
    return queue;
}

void step_queue_free(StepQueue *queue)
{
    for (guint i = queue->taken; i < queue->steps->len; i++) {
        OpenStep *step = &g_array_index(queue->steps, OpenStep, i);
        for (guint k = 0; step->own != NULL && k < step->own->len; k++)
            entry_free(g_array_index(step->own, RankEntry, k).entry);
        g_clear_pointer(&step->own, g_array_unref);
        g_clear_pointer(&step->blank, entry_free);
    }
    g_array_unref(queue->steps);
    g_free(queue);
}

static OpenStep *step_numbered(const StepQueue *queue, guint64 number)
{
    if (number - queue->first_step >= queue->steps->len)
        g_array_set_size(queue->steps, (guint)(number - queue->first_step + 1));
    return &g_array_index(queue->steps, OpenStep, number - queue->first_step);
}

static bool says_the_same(const Entry *a, const Entry *b)
{
    return memcmp((const char *)a, (const char *)b, sizeof(Entry)) == 0;
}

/* `blank` is all zeros. */
static void copy_whereabouts(Entry *blank, const Entry *entry)
{
    blank->closed_by = entry->closed_by;
    blank->site = entry->site;
    blank->phase = entry->phase;
    blank->inputs = entry->inputs;
}

static bool is_blank(const Entry *entry)
{
    Entry blank;
    memset(&blank, 0, sizeof blank);
    copy_whereabouts(&blank, entry);
    return says_the_same(entry, &blank);
}

void step_queue_add(StepQueue *queue, int rank, Entry **entry)
{
    OpenStep *step = step_numbered(queue, queue->next[rank]++);
    step->closed++;
    if (step->blank != NULL && says_the_same(*entry, step->blank))
        memset(*entry, 0, sizeof(Entry));
    else if (step->blank == NULL && is_blank(*entry))
        step->blank = g_steal_pointer(entry);
    else
        step->own = g_array_append_vals(step->own ?: g_array_new(FALSE, FALSE, sizeof(RankEntry)),
                                        &(RankEntry){rank, g_steal_pointer(entry)}, 1);
}

void step_queue_skip(StepQueue *queue, int rank, guint64 steps)
{
    step_numbered(queue, queue->next[rank])->leaving++;
    queue->next[rank] += steps;
    step_numbered(queue, queue->next[rank])->leaving--;
}

static gint compare_ranks(gconstpointer a, gconstpointer b)
{
    return *(const int *)a - *(const int *)b;
}

/* An absent rank is taken to have done nothing. It is missing from a reduction, the end, or a step that none made. */
static Entry *blank_with_absent(const OpenStep *step)
{
    Entry *entry = step->blank != NULL ? step->blank : g_new0(Entry, 1);
    if (step->blank == NULL && step->own != NULL)
        copy_whereabouts(entry, g_array_index(step->own, RankEntry, 0).entry);
    if (entry->closed_by != EVENT_EXCHANGE_END && entry->closed_by != EVENT_WORK_END)
        entry->closed_by = EVENT_ABSENCE;
    return entry;
}

/* Takes the step's entries. */
static StepRecord *record_of(const OpenStep *step, int ranks)
{
    g_autoptr(GArray) own = step->own;
    const guint count = own != NULL ? own->len : 0;
    StepRecord *record = g_rc_box_alloc(sizeof(StepRecord) + (size_t)ranks * sizeof(Entry *));
    *record = (StepRecord){.ranks = ranks, .busy = g_array_sized_new(FALSE, FALSE, sizeof(int), count), .blank = -1};
    const Entry *blank = step->closed == ranks ? step->blank : blank_with_absent(step);
    for (int rank = 0; rank < ranks; rank++)
        record->entries[rank] = blank;
    for (guint i = 0; i < count; i++)
        record->entries[g_array_index(own, RankEntry, i).rank] = g_array_index(own, RankEntry, i).entry;
    /* Where most are busy, a pass is quicker than a sort. */
    const bool is_dense = count > (guint)ranks / 32;
    for (int rank = 0; is_dense && rank < ranks; rank++)
        if (record->entries[rank] != blank)
            g_array_append_val(record->busy, rank);
    for (guint i = 0; !is_dense && i < count; i++)
        g_array_append_vals(record->busy, &g_array_index(own, RankEntry, i).rank, 1);
    if (!is_dense)
        g_array_sort(record->busy, compare_ranks);
    while (blank != NULL && record->entries[++record->blank] != blank)
        continue;
    return record;
}

static void step_record_clear(gpointer data)
{
    const StepRecord *record = data;
    for (guint i = 0; i < record->busy->len; i++)
        entry_free((Entry *)record->entries[g_array_index(record->busy, int, i)]);
    if (record->blank >= 0)
        entry_free((Entry *)record->entries[record->blank]);
    g_array_unref(record->busy);
}

void step_record_unref(StepRecord *record)
{
    g_rc_box_release_full(record, step_record_clear);
}

StepRecord *step_queue_take(StepQueue *queue)
{
    const OpenStep *step =
        queue->taken < queue->steps->len ? &g_array_index(queue->steps, OpenStep, queue->taken) : NULL;
    if (step == NULL || step->closed + queue->absent + step->leaving < queue->ranks)
        return NULL;
    queue->taken++;
    queue->absent += step->leaving;
    StepRecord *record = record_of(step, queue->ranks);
    if (2 * queue->taken >= queue->steps->len) {
        g_array_remove_range(queue->steps, 0, queue->taken);
        queue->first_step += queue->taken;
        queue->taken = 0;
    }
    return record;
}
