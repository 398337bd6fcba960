/*
 * Vector clocks, without copies of them in each lock and flag. A rank has its own vector and a log of the stamps that
 * it has learnt. To learn a stamp is to learn, in turn, what the stamp's rank had logged by then and is not yet known.
 */
#include "sim/input/openmp/observer/ordering.h"

#include "model/support/bisect.h"
#include "sim/input/openmp/observer/segment.h"

typedef struct {
    uint64_t clock; /* from which it holds */
    Stamp learnt;
} Lesson;

typedef struct {
    uint64_t *known; /* by rank. Clocks only grow, so what is left from other stretches does no harm. */
    GArray *log;     /* Lesson */
} Knowledge;

static Knowledge *by_rank;

bool ordering_knows(Stamp stamp)
{
    const int own = observer.running->rank;
    return stamp.rank == own || stamp.clock <= observer.threads[stamp.rank].stretch_start ||
           (by_rank != NULL && by_rank[own].known != NULL && by_rank[own].known[stamp.rank] >= stamp.clock);
}

static guint first_after(const GArray *log, uint64_t clock)
{
    return FIRST_WHERE(i, log->len, g_array_index(log, Lesson, i).clock > clock);
}

void ordering_learn(Stamp stamp)
{
    if (ordering_knows(stamp))
        return;
    if (by_rank == NULL)
        by_rank = g_new0(Knowledge, (size_t)observer.ranks);
    Knowledge *own = &by_rank[observer.running->rank];
    if (own->known == NULL)
        *own = (Knowledge){g_new0(uint64_t, (size_t)observer.ranks), g_array_new(FALSE, FALSE, sizeof(Lesson))};
    g_array_append_vals(own->log, &(Lesson){observer.running->segment_start + 1, stamp}, 1);

    g_autoptr(GArray) pending = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(Stamp)), stamp);
    while (pending->len > 0) {
        const Stamp next = g_array_index(pending, Stamp, --pending->len);
        if (ordering_knows(next))
            continue;
        const GArray *log = by_rank[next.rank].log;
        for (guint i = log != NULL ? first_after(log, own->known[next.rank]) : 0;
             log != NULL && i < log->len && g_array_index(log, Lesson, i).clock <= next.clock; i++)
            g_array_append_val(pending, g_array_index(log, Lesson, i).learnt);
        own->known[next.rank] = next.clock;
    }
}

void ordering_acquire(Stamp stamp)
{
    if (ordering_knows(stamp))
        return;
    segment_close();
    ordering_learn(stamp);
}

void ordering_end_stretch(void)
{
    for (int rank = 0; by_rank != NULL && rank < observer.ranks; rank++)
        if (by_rank[rank].log != NULL)
            g_array_set_size(by_rank[rank].log, 0);
}
