/*
 * Hand-overs cut a rank's work into stages: after each segment that produces, and before each that consumes. A stage
 * goes in the latest round that lies before the rank's next stage and before all that consume from it. A round is an
 * ordinary STEP construct, and no barrier, so ranks pass through the rounds that they have no part in at no cost, and
 * a value leaves as soon as it is made. That is the skewing of a wavefront, done from the observed dependences.
 */
#include "sim/input/openmp/observer/rounds.h"

#include "model/support/bisect.h"
#include "model/support/digest.h"
#include "sim/input/openmp/observer/extents.h"
#include "sim/input/openmp/observer/stacks.h"

enum { OPERATIONS_TO_JOIN = 1000 };

typedef struct {
    uint64_t end; /* clock */
    bool precedes_read;
    guint depth; /* the rounds that follow it */
} Stage;

typedef struct {
    GArray *stages;
    guint settled; /* the depths from this stage on are final */
} Timeline;

typedef struct {
    StretchOutcome *outcome;
    Timeline *timelines; /* by rank */
    guint last_round;
    GHashTable *borrowed; /* a digest of the producer and the addresses -> ArrayBytes */
} Rounds;

static Stage *stage_at(const Timeline *timeline, guint i)
{
    return &g_array_index(timeline->stages, Stage, i);
}

static const Handover *handover_at(const Rounds *rounds, guint i)
{
    return &g_array_index(rounds->outcome->handovers, Handover, i);
}

/* The stage that the moment lies in, or ends. */
static guint stage_of(const Rounds *rounds, Stamp stamp)
{
    const Timeline *timeline = &rounds->timelines[stamp.rank];
    return FIRST_WHERE(i, timeline->stages->len - 1, stage_at(timeline, i)->end >= stamp.clock);
}

static guint round_of(const Rounds *rounds, Stamp stamp, guint stages_later)
{
    return rounds->last_round - stage_at(&rounds->timelines[stamp.rank], stage_of(rounds, stamp) + stages_later)->depth;
}

static gint compare_ends(gconstpointer a, gconstpointer b)
{
    return (((const Stage *)a)->end > ((const Stage *)b)->end) - (((const Stage *)a)->end < ((const Stage *)b)->end);
}

static void cut_at(const Rounds *rounds, Stamp stamp, bool precedes_read)
{
    GArray *stages = rounds->timelines[stamp.rank].stages;
    const Stage *last = stages->len > 0 ? &g_array_index(stages, Stage, stages->len - 1) : NULL;
    if (last == NULL || last->end != stamp.clock || last->precedes_read != precedes_read)
        g_array_append_vals(stages, &(Stage){.end = stamp.clock, .precedes_read = precedes_read}, 1);
}

/* A few operations between a send and the next receive, such as a look at a flag, aren't worth a round of their own. */
static void join_stages(Timeline *timeline)
{
    guint kept = 1;
    for (guint i = 1; i < timeline->stages->len; i++) {
        Stage *last = stage_at(timeline, kept - 1);
        const Stage *next = stage_at(timeline, i);
        if (next->end == last->end)
            last->precedes_read |= next->precedes_read;
        else if (!last->precedes_read && next->precedes_read && next->end - last->end <= OPERATIONS_TO_JOIN)
            *last = *next;
        else
            *stage_at(timeline, kept++) = *next;
    }
    g_array_set_size(timeline->stages, kept);
}

static void cut_stages(const Rounds *rounds)
{
    for (guint i = 0; i < rounds->outcome->handovers->len; i++) {
        cut_at(rounds, handover_at(rounds, i)->producer, false);
        cut_at(rounds, handover_at(rounds, i)->consumer, true);
    }
    for (int rank = 0; rank < observer.ranks; rank++) {
        Timeline *timeline = &rounds->timelines[rank];
        cut_at(rounds, (Stamp){rank, observer.threads[rank].clock}, false);
        g_array_sort(timeline->stages, compare_ends);
        join_stages(timeline);
        timeline->settled = timeline->stages->len - 1;
    }
}

static guint settle(Timeline *timeline, guint stage)
{
    for (; timeline->settled > stage; timeline->settled--) {
        Stage *earlier = stage_at(timeline, timeline->settled - 1);
        earlier->depth = MAX(earlier->depth, earlier[1].depth + 1);
    }
    return stage_at(timeline, stage)->depth;
}

/* All that a stage hands on is read after what it takes, so from the last hand-over back each consumer is final. */
static void place_stages(Rounds *rounds)
{
    for (guint i = rounds->outcome->handovers->len; i-- > 0;) {
        const Handover *handover = handover_at(rounds, i);
        const guint after =
            settle(&rounds->timelines[handover->consumer.rank], stage_of(rounds, handover->consumer) + 1);
        Stage *producer = stage_at(&rounds->timelines[handover->producer.rank], stage_of(rounds, handover->producer));
        producer->depth = MAX(producer->depth, after + 1);
    }
    for (int rank = 0; rank < observer.ranks; rank++) {
        const guint depth = settle(&rounds->timelines[rank], 0);
        rounds->last_round = MAX(rounds->last_round, depth);
    }
}

/* What lies on a rank's own stack is current only there, so another that reads it takes it from the start. */
static void hand_over_private_data(StretchOutcome *outcome)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Handover));
    for (int rank = 0; rank < observer.ranks; rank++) {
        for (guint i = 0; i < outcome->read[rank]->len; i++) {
            const AddressRun *run = run_list_at(outcome->read[rank], i);
            const Thread *owner = stacks_owner(run->start);
            if (owner != NULL && owner->rank != rank)
                g_array_append_vals(found,
                                    &(Handover){{owner->rank, owner->stretch_start},
                                                {rank, observer.threads[rank].stretch_start},
                                                run->start,
                                                run->end},
                                    1);
        }
    }
    g_array_prepend_vals(outcome->handovers, found->data, found->len);
}

static void add_passing_version(const Rounds *rounds, const Handover *handover, AddressRun run)
{
    const uint64_t fields[] = {(uint64_t)handover->producer.rank, handover->producer.clock, run.start, run.end};
    gpointer key = GSIZE_TO_POINTER(digest_bytes(0, fields, sizeof fields));
    ArrayBytes *bytes = g_hash_table_lookup(rounds->borrowed, key);
    if (bytes == NULL) {
        bytes = g_new(ArrayBytes, 1);
        *bytes = extents_borrow(run);
        g_hash_table_insert(rounds->borrowed, key, bytes);
        steps_add(round_of(rounds, handover->producer, 0), PART_WRITTEN, handover->producer.rank, *bytes);
    }
    steps_add(round_of(rounds, handover->consumer, 1), PART_READ, handover->consumer.rank, *bytes);
}

/* Only the last version of a byte is in its own place, so that no two rounds contend for that. */
static void add_handover(const Rounds *rounds, const Handover *handover, AddressRun run)
{
    const GArray *written = rounds->outcome->written[handover->producer.rank];
    for (guint i = run_list_find(written, run.start);
         stacks_owner(run.start) == NULL && i < written->len && run_list_at(written, i)->start < run.end; i++) {
        const AddressRun *last = run_list_at(written, i);
        if (last->clock != handover->producer.clock)
            continue;
        if (last->start > run.start)
            add_passing_version(rounds, handover, (AddressRun){run.start, last->start, 0});
        extents_add_distributed(round_of(rounds, handover->consumer, 1), PART_READ, handover->consumer.rank,
                                (AddressRun){MAX(run.start, last->start), MIN(run.end, last->end), 0});
        run.start = last->end;
    }
    if (run.start < run.end)
        add_passing_version(rounds, handover, run);
}

static void add_parts(const Rounds *rounds)
{
    const StretchOutcome *outcome = rounds->outcome;
    g_autoptr(GArray) needed = run_list_new();
    for (int rank = 0; rank < observer.ranks; rank++) {
        g_array_set_size(needed, 0);
        for (guint i = 0; i < outcome->read[rank]->len; i++)
            run_list_add_outside(needed, *run_list_at(outcome->read[rank], i), outcome->reduced);
        for (guint i = 0; i < needed->len; i++)
            extents_add_distributed(0, PART_READ, rank, *run_list_at(needed, i));
    }
    for (int rank = 0; rank < observer.ranks; rank++) {
        for (guint i = 0; i < outcome->written[rank]->len; i++) {
            const AddressRun *run = run_list_at(outcome->written[rank], i);
            const Stamp when = {rank, run->clock != 0 ? run->clock : UINT64_MAX};
            extents_add_stored(round_of(rounds, when, 0), PART_WRITTEN, rank, *run);
        }
    }
    for (guint i = 0; i < outcome->handovers->len; i++) {
        const Handover *handover = handover_at(rounds, i);
        g_array_set_size(needed, 0);
        run_list_add_outside(needed, (AddressRun){handover->start, handover->end, 0}, outcome->reduced);
        for (guint k = 0; k < needed->len; k++)
            add_handover(rounds, handover, *run_list_at(needed, k));
    }
    for (guint i = 0; i < outcome->reduced->len; i++)
        extents_add_stored(rounds->last_round, PART_REDUCED, STREAM_ALL_RANKS, *run_list_at(outcome->reduced, i));
}

static void send_steps(const Rounds *rounds, guint site)
{
    g_autofree StreamWork *work = g_new(StreamWork, (size_t)observer.ranks);
    g_autofree guint *next = g_new0(guint, (size_t)observer.ranks);
    for (guint round = 0; round <= rounds->last_round; round++) {
        for (int rank = 0; rank < observer.ranks; rank++) {
            const Stage *stage = stage_at(&rounds->timelines[rank], next[rank]);
            const bool is_due = rounds->last_round - stage->depth == round;
            const Thread *thread = &observer.threads[rank];
            const uint64_t operations =
                is_due ? stage->end - (next[rank] > 0 ? stage[-1].end : thread->stretch_start) : 0;
            work[rank] = stream_work_add((StreamWork){0}, thread->work,
                                         (double)operations / (double)MAX(thread->clock - thread->stretch_start, 1));
            next[rank] += is_due;
        }
        steps_send(site, round == 0 ? STEP_OF_STRETCH : STEP_OF_LATER_ROUND, work);
    }
}

static void give_back(gpointer bytes)
{
    extents_release(*(ArrayBytes *)bytes);
    g_free(bytes);
}

static void timeline_clear(gpointer timeline)
{
    g_array_unref(((Timeline *)timeline)->stages);
}

void rounds_send(StretchOutcome *outcome, guint site)
{
    g_autoptr(GArray) timelines = g_array_sized_new(FALSE, FALSE, sizeof(Timeline), (guint)observer.ranks);
    g_array_set_clear_func(timelines, timeline_clear);
    for (int rank = 0; rank < observer.ranks; rank++)
        g_array_append_vals(timelines, &(Timeline){.stages = g_array_new(FALSE, FALSE, sizeof(Stage))}, 1);
    g_autoptr(GHashTable) borrowed = g_hash_table_new_full(NULL, NULL, NULL, give_back);
    Rounds rounds = {.outcome = outcome, .timelines = (Timeline *)timelines->data, .borrowed = borrowed};
    hand_over_private_data(outcome);
    cut_stages(&rounds);
    place_stages(&rounds);
    add_parts(&rounds);
    send_steps(&rounds, site);
}
