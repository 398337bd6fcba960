/* Runs the pending plans. */
#include "model/step/traffic.h"
#include "regions/pack.h"

/* Only an exchange that stands alone has buffers, so one fetch speaks for a message. */
static MessageEvent message_between(const PendingFetch *fetch, int peer, const Piece *pieces, guint count)
{
    return (MessageEvent){.peer = peer,
                          .pieces = pieces,
                          .count = count,
                          .from = fetch->from != NULL ? fetch->from->id : BUFFER_ARRAY,
                          .to = fetch->to != NULL ? fetch->to->id : BUFFER_ARRAY,
                          .is_scatter = fetch->plan == NULL && fetch->from != NULL};
}

static void post(const Step *step, const Traffic *traffic, Message *message, bool sending)
{
    const size_t size = message->bytes + message->control_bytes;
    const int peer = item_at(traffic, message->first)->peer;
    message->first_request = traffic->requests->len;
    for (size_t at = 0; at < size; at += MAX_BYTES_PER_CALL, message->requests++) {
        const int count = (int)MIN(MAX_BYTES_PER_CALL, size - at);
        g_array_set_size(traffic->requests, traffic->requests->len + 1);
        MPI_Request *request = &g_array_index(traffic->requests, MPI_Request, traffic->requests->len - 1);
        char *data = message->buffer != NULL ? message->buffer + at : step->host->nowhere;
        if (sending)
            MPI_Isend(data, count, MPI_BYTE, peer, STEP_MESSAGE_TAG, step->communicator, request);
        else
            MPI_Irecv(data, count, MPI_BYTE, peer, STEP_MESSAGE_TAG, step->communicator, request);
    }
}

/* One by one, since SMPI's MPI_Waitall is quadratic in its requests. */
static void await(const Step *step, const Traffic *traffic, const Message *message, WaitKind kind)
{
    const Item *first = item_at(traffic, message->first);
    step_announce(step, (Event){EVENT_WAIT, .wait = {kind, first->peer, first->piece.array, NULL}});
    for (guint i = 0; i < message->requests; i++)
        MPI_Wait(&g_array_index(traffic->requests, MPI_Request, message->first_request + i), MPI_STATUS_IGNORE);
}

static Piece *pieces_of(const Traffic *traffic, const Message *message)
{
    Piece *pieces = g_new(Piece, message->count);
    for (guint i = 0; i < message->count; i++)
        pieces[i] = item_at(traffic, message->first + i)->piece;
    return pieces;
}

static void announce_message(const Step *step, EventKind kind, const Traffic *traffic, const Message *message)
{
    g_autofree Piece *pieces = pieces_of(traffic, message);
    const Item *first = item_at(traffic, message->first);
    Event event = {kind, .message = message_between(first->fetch, first->peer, pieces, message->count)};
    event.message.bytes = message->bytes;
    event.message.control_bytes = message->control_bytes;
    event.message.data = message->buffer;
    step_announce(step, event);
}

static void expect(const Step *step, const Traffic *traffic, Message *message)
{
    if (events_want_details(step->events))
        announce_message(step, EVENT_POST, traffic, message);
    if (!traffic->is_broadcast)
        post(step, traffic, message, false);
}

static void send(const Step *step, const Traffic *traffic, Message *message)
{
    for (guint i = 0; i < message->count && (message->first == 0 || !traffic->is_broadcast); i++)
        item_pack(item_at(traffic, message->first + i));
    announce_message(step, EVENT_SEND, traffic, message);
    const StepSeams *seams = step->planner->seams;
    if (!traffic->is_broadcast &&
        (seams->lets_through == NULL || seams->lets_through(step->rank, item_at(traffic, message->first)->peer)))
        post(step, traffic, message, true);
}

static void broadcast(const Step *step, const Traffic *traffic, bool sending)
{
    const Message *message = message_at(traffic, 0);
    const Item *first = item_at(traffic, 0);
    g_autofree Piece *pieces = pieces_of(traffic, message);
    collective_run(
        step,
        (Collective){COLLECTIVE_BROADCAST, message->buffer, message->bytes, .root = sending ? step->rank : first->peer},
        first->fetch->array, pieces, message->count);
}

static void receive(const Step *step, const Traffic *traffic, const Message *message)
{
    if (traffic->is_broadcast)
        broadcast(step, traffic, false);
    else
        await(step, traffic, message, WAIT_FOR_MESSAGE);
    for (guint i = 0; i < message->count; i++)
        if (item_at(traffic, message->first + i)->piece.role != PIECE_MERGE_CHANGES)
            item_unpack(item_at(traffic, message->first + i));
    announce_message(step, EVENT_RECEIVE, traffic, message);
}

static gint compare_merges(gconstpointer a, gconstpointer b)
{
    const Item *left = a;
    const Item *right = b;
    if (left->fetch != right->fetch)
        return left->fetch < right->fetch ? -1 : 1;
    return (left->merge > right->merge) - (left->merge < right->merge);
}

/* The base is in place by now: it was received, or it is this rank's own. */
static void merge(const Step *step, const Item *items, guint count)
{
    const StepArray *array = items[0].fetch->array;
    const Box *box = &items[0].piece.box;
    g_autofree char *merged = item_has_values(items) ? g_malloc(item_bytes(items)) : NULL;
    g_autofree int *changes = g_new(int, count);
    MergeEvent event = {
        .array = array->id, .box = box, .base = step->rank, .changes = changes, .count = 0, .values = merged};
    if (merged != NULL)
        pack_box(&array->layout, box, array->base, merged);
    for (guint i = 0; i < count; i++) {
        if (items[i].piece.role == PIECE_MERGE_BASE) {
            event.base = items[i].peer;
            continue;
        }
        if (merged != NULL)
            interlace_apply(array, box, merged, items[i].data);
        changes[event.count++] = items[i].peer;
    }
    if (merged != NULL)
        unpack_box(&array->layout, box, array->base, merged);
    step_announce(step, (Event){EVENT_MERGE, .merge = event});
}

static void merge_all(const Step *step, const Traffic *received)
{
    g_array_sort(received->items, compare_merges);
    for (guint first = 0, end = 0; first < received->items->len; first = end) {
        while (end < received->items->len && compare_merges(item_at(received, first), item_at(received, end)) == 0)
            end++;
        if (item_at(received, first)->piece.role != PIECE_COPY)
            merge(step, item_at(received, first), end - first);
    }
}

struct Exchange {
    Traffic in, out;
};

/* If messages are to be held back one by one, they have to travel so. */
static bool is_broadcast(const Step *step)
{
    const PendingFetch *pending = (const PendingFetch *)step->pending->data;
    bool all_are = step->planner->seams->lets_through == NULL;
    for (guint i = 0; all_are && i < step->pending->len; i++)
        all_are = pending[i].plan != NULL && pending[i].plan->is_broadcast &&
                  g_array_index(pending[i].plan->transfers, Transfer, 0).source ==
                      g_array_index(pending[0].plan->transfers, Transfer, 0).source;
    return all_are;
}

Exchange *exchange_post(const Step *step)
{
    const bool broadcasts = is_broadcast(step);
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){traffic_of(step, false, broadcasts), traffic_of(step, true, broadcasts)};
    for (guint i = 0; i < exchange->in.messages->len; i++)
        expect(step, &exchange->in, message_at(&exchange->in, i));
    for (guint i = 0; i < exchange->out.messages->len; i++)
        send(step, &exchange->out, message_at(&exchange->out, i));
    return exchange;
}

void exchange_visit_incoming(const Exchange *exchange, PieceVisitor visit, gpointer data)
{
    for (guint i = 0; i < exchange->in.items->len; i++)
        visit(&item_at(&exchange->in, i)->piece, data);
}

void exchange_finish(const Step *step, Exchange *exchange)
{
    for (guint i = 0; i < exchange->in.messages->len; i++)
        receive(step, &exchange->in, message_at(&exchange->in, i));
    merge_all(step, &exchange->in);
    if (exchange->out.is_broadcast && exchange->out.messages->len > 0)
        broadcast(step, &exchange->out, true);
    for (guint i = 0; !exchange->out.is_broadcast && i < exchange->out.messages->len; i++)
        await(step, &exchange->out, message_at(&exchange->out, i), WAIT_FOR_RECEIVER);
    traffic_clear(&exchange->in);
    traffic_clear(&exchange->out);
    g_free(exchange);
    step_announce(step, (Event){.kind = EVENT_EXCHANGE_END});
}

void exchange_enqueue(Step *step, const PendingFetch *fetch, const Piece *local, guint count)
{
    for (guint i = 0; fetch->array->base != NULL && i < count; i++) {
        Item item = {.fetch = fetch, .piece = local[i]};
        g_autofree char *data = g_malloc(item_bytes(&item));
        item.data = data;
        item_pack(&item);
        item_unpack(&item);
    }
    if (count > 0)
        step_announce(step, (Event){EVENT_LOCAL_COPY, .message = message_between(fetch, step->rank, local, count)});
    g_array_append_vals(step->pending, fetch, 1);
    if (fetch->plan != NULL)
        g_rc_box_acquire(fetch->plan);
}
