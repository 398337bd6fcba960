#include "model/cost/runtime_costs.h"

#include "model/cost/fine_costs.h"
#include "model/cost/lines.h"
#include "model/cost/model.h"
#include "model/support/digest.h"

typedef struct {
    CostModel *model;
    const Listing *listing;
    int rank;
    WorkRecord work;
} RuntimeWork;

static void add_copy(RuntimeWork *copying, double bytes, double runs)
{
    const RunOptions *options = copying->model->options;
    copying->model->of_rank[copying->rank].copied_bytes += bytes;
    if (options->pack_bandwidth > 0)
        copying->work.seconds += bytes / options->pack_bandwidth +
                                 (options->fine_costs != NULL ? runs * options->fine_costs->pack_run_seconds : 0);
}

static void add_touch(RuntimeWork *copying, const ArrayTouch *touch)
{
    CostModel *model = copying->model;
    if (model->options->pack_bandwidth > 0 && model->options->given.cache && cost_charges_memory(model))
        copying->work.memory_bytes +=
            rank_cache_touch(&model->caches[copying->rank], model->options, (Touches){.arrays = touch, .count = 1});
}

static void add_boxes(RuntimeWork *copying, guint array, const Box *boxes, guint count, double passes)
{
    const Layout *layout = &listing_array(copying->listing, array)->layout;
    const ArrayTouch touch = touch_of_boxes(array, layout, boxes, count);
    double runs = 0;
    for (guint i = 0; i < count; i++)
        runs += box_runs(layout, &boxes[i]);
    add_copy(copying, passes * touch.bytes, passes * runs);
    add_touch(copying, &touch);
}

/* A piece that is one run of storage goes straight from there. */
static void add_piece(RuntimeWork *copying, const Piece *piece)
{
    const Layout *layout = &listing_array(copying->listing, piece->array)->layout;
    if (piece->offsets == NULL) {
        if (box_runs(layout, &piece->box) > 1)
            add_boxes(copying, piece->array, &piece->box, 1, 1);
        return;
    }
    double runs = 0;
    const ArrayTouch touch = touch_of_offsets(piece->array, layout, piece->offsets, &runs);
    if (runs > 1) {
        add_copy(copying, touch.bytes, runs);
        add_touch(copying, &touch);
    }
}

/* What a rank only passes on stays packed. */
static void add_pieces(RuntimeWork *copying, const MessageEvent *message, bool is_sent)
{
    for (guint i = 0; i < message->count; i++)
        if (message->passages == NULL ||
            (is_sent ? message->passages[i].origin == copying->rank : !message->passages[i].is_passing))
            add_piece(copying, &message->pieces[i]);
}

static guint64 digest_of_pieces(const MessageEvent *message)
{
    guint64 digest = 0;
    for (guint i = 0; i < message->count; i++) {
        const Piece *piece = &message->pieces[i];
        digest = digest_bytes(digest, (const guint64[]){piece->array, GPOINTER_TO_SIZE(piece->offsets)},
                              2 * sizeof(guint64));
        if (piece->offsets == NULL)
            digest = digest_bytes(digest, piece->box.range, (size_t)piece->box.dims * sizeof(Range));
    }
    return digest;
}

/* The same pieces for several peers, as in a broadcast, are packed once. */
static void add_send(RuntimeWork *sending, const MessageEvent *message)
{
    RankCosts *costs = &sending->model->of_rank[sending->rank];
    const guint64 digest = digest_of_pieces(message);
    if (digest != costs->last_packed)
        add_pieces(sending, message, true);
    costs->last_packed = digest;
}

/* SimGrid charges every message that is started without blocking. It charges the other ends only if it is detached. */
static void add_overheads(RuntimeWork *runtime, size_t bytes, double count)
{
    const RunOptions *options = runtime->model->options;
    if (options->given.overhead && bytes >= runtime->model->core.detached_below)
        runtime->work.seconds += count * options->overhead;
}

/* Its messages are out of sight, so each rank pays for those on the longest path: a tree's or a butterfly's. */
static void add_collective(RuntimeWork *runtime, const WaitEvent *wait)
{
    const int ranks = runtime->model->options->ranks;
    const double rounds = ranks > 1 ? g_bit_storage((gulong)ranks - 1) : 0;
    const Collective *collective = wait->collective;
    if (collective == NULL || collective->path != PATH_OFFLOAD)
        add_overheads(runtime, collective != NULL ? collective->bytes : 0,
                      wait->kind == WAIT_IN_BROADCAST ? 2 * rounds : rounds);
}

static void add_reduction(RuntimeWork *runtime, const RegionEvent *region)
{
    const Layout *layout = &listing_array(runtime->listing, region->array)->layout;
    for (guint i = 0; i < region->count; i++)
        if (box_runs(layout, &region->boxes[i]) > 1)
            add_boxes(runtime, region->array, &region->boxes[i], 1, 2);
}

/* A message within a host is a copy in its memory. It takes a share of that from when it is sent. */
typedef struct {
    int sender;
    double end; /* on the bus */
} LocalMessage;

static MemoryBus *bus_between(const CostModel *model, int rank, int peer)
{
    return model->options->host_memory_bandwidth > 0 && model->host_of[rank] == model->host_of[peer]
               ? &model->buses[model->host_of[rank]]
               : NULL;
}

static void start_local_copy(CostModel *model, int rank, const MessageEvent *message)
{
    MemoryBus *bus = bus_between(model, rank, message->peer);
    if (bus == NULL)
        return;
    const LocalMessage local = {rank, memory_bus_open(bus, model->core.now(), (double)message->bytes)};
    g_queue_push_tail(&model->of_rank[message->peer].incoming, g_memdup2(&local, sizeof local));
}

static gint compare_sender(gconstpointer local, gconstpointer rank)
{
    return ((const LocalMessage *)local)->sender - GPOINTER_TO_INT(rank);
}

static void finish_local_copy(CostModel *model, int rank, int sender)
{
    GQueue *incoming = &model->of_rank[rank].incoming;
    GList *first = g_queue_find_custom(incoming, GINT_TO_POINTER(sender), compare_sender);
    if (first == NULL)
        return;
    g_autofree LocalMessage *local = first->data;
    g_queue_delete_link(incoming, first);
    await_memory(&model->core, bus_between(model, rank, sender), local->end);
}

static void follow_event(RuntimeWork *runtime, RankCosts *costs, const Event *event)
{
    const MessageEvent *message = &event->message;
    if (event->kind == EVENT_SEND) {
        add_send(runtime, message);
    } else if (event->kind == EVENT_RECEIVE) {
        finish_local_copy(runtime->model, runtime->rank, message->peer);
        add_pieces(runtime, message, false);
        add_overheads(runtime, message->bytes + message->control_bytes, !costs->is_in_broadcast);
    } else if (event->kind == EVENT_WAIT) {
        costs->is_in_broadcast = event->wait.kind == WAIT_IN_BROADCAST;
        costs->messages += !wait_is_collective(&event->wait);
        if (wait_is_collective(&event->wait))
            add_collective(runtime, &event->wait);
    } else if (event->kind == EVENT_EXCHANGE_END) {
        costs->last_packed = 0;
    } else if (event->kind == EVENT_LOCAL_COPY) {
        add_pieces(runtime, message, false);
    } else if (event->kind == EVENT_SNAPSHOT) {
        /* It is taken now, and compared after the work. */
        add_boxes(runtime, event->region.array, event->region.boxes, event->region.count, 2);
    } else if (event->kind == EVENT_MERGE) {
        add_boxes(runtime, event->merge.array, event->merge.box, 1, event->merge.count);
    } else if (event->kind == EVENT_REDUCTION_END) {
        add_reduction(runtime, &event->region);
    } else if (event->kind == EVENT_FINISH) {
        costs->has_finished = true;
        costs->end = runtime->model->core.now();
        costs->speed = runtime->model->core.speed();
    }
}

/* Most events cost nothing, and on many ranks even a look at the rank's own figures would miss the cache. */
static bool may_cost(EventKind kind)
{
    return kind == EVENT_SEND || kind == EVENT_RECEIVE || kind == EVENT_WAIT || kind == EVENT_EXCHANGE_END ||
           kind == EVENT_LOCAL_COPY || kind == EVENT_SNAPSHOT || kind == EVENT_MERGE || kind == EVENT_REDUCTION_END ||
           kind == EVENT_FINISH;
}

void cost_spend_on_event(CostModel *model, const Listing *listing, const Event *event)
{
    RankCosts *costs = &model->of_rank[event->rank];
    if (!may_cost(event->kind) || costs->has_finished)
        return;
    RuntimeWork runtime = {.model = model, .listing = listing, .rank = event->rank};
    follow_event(&runtime, costs, event);
    if (runtime.work.seconds > 0)
        cost_spend_work(model, event->rank, &runtime.work);
    if (event->kind == EVENT_SEND)
        start_local_copy(model, event->rank, &event->message);
}
