/* The messages of an exchange, on their way through MPI. */
#include "model/step/exchange.h"

#include <string.h>

/* Only an exchange that stands alone has buffers, so one fetch speaks for a message. */
MessageEvent message_between(const PendingFetch *fetch, int peer, const Piece *pieces, guint count)
{
    return (MessageEvent){.peer = peer,
                          .pieces = pieces,
                          .count = count,
                          .from = fetch->from != NULL ? fetch->from->id : BUFFER_ARRAY,
                          .to = fetch->to != NULL ? fetch->to->id : BUFFER_ARRAY,
                          .is_reduction = fetch->is_reduction,
                          .is_scatter = fetch->plan == NULL && fetch->from != NULL};
}

static size_t count_calls(const Message *message)
{
    return (message->bytes + message->control_bytes + MAX_BYTES_PER_CALL - 1) / MAX_BYTES_PER_CALL;
}

static MPI_Request *request_of(Message *message, size_t call)
{
    return call == 0 ? &message->request : &message->further[call - 1];
}

static void post(const Exchange *exchange, const Traffic *traffic, Message *message)
{
    const Step *step = exchange->step;
    const size_t size = message->bytes + message->control_bytes;
    const int peer = item_at(traffic, message->first)->peer;
    message->further = count_calls(message) > 1 ? g_new(MPI_Request, count_calls(message) - 1) : NULL;
    for (size_t at = 0; at < size; at += MAX_BYTES_PER_CALL, message->calls++) {
        const int count = (int)MIN(MAX_BYTES_PER_CALL, size - at);
        MPI_Request *request = request_of(message, message->calls);
        char *data = message->buffer != NULL ? message->buffer + at : step->host->nowhere;
        if (traffic == &exchange->out)
            MPI_Isend(data, count, MPI_BYTE, peer, exchange->tag, step->communicator, request);
        else
            MPI_Irecv(data, count, MPI_BYTE, peer, exchange->tag, step->communicator, request);
    }
}

/* One by one, since SMPI's MPI_Waitall is quadratic in its requests. */
static void await(const Step *step, const Traffic *traffic, Message *message, WaitKind kind)
{
    const Item *first = item_at(traffic, message->first);
    step_announce(step, (Event){EVENT_WAIT, .wait = {kind, first->peer, first->fetch->array->id, NULL}});
    for (guint i = 0; i < message->calls; i++)
        // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it doesn't see `post` start the request
        MPI_Wait(request_of(message, i), MPI_STATUS_IGNORE);
}

static Piece *pieces_of(const Traffic *traffic, const Message *message)
{
    Piece *pieces = g_new(Piece, message->count);
    for (guint i = 0; i < message->count; i++)
        pieces[i] = item_piece(item_at(traffic, message->first + i));
    return pieces;
}

static Passage *passages_of(const Exchange *exchange, const Traffic *traffic, const Message *message)
{
    Passage *passages = g_new(Passage, message->count);
    for (guint i = 0; i < message->count; i++) {
        const Item *item = item_at(traffic, message->first + i);
        const int sender = traffic == &exchange->out ? exchange->step->rank : item->peer;
        passages[i] = (Passage){item->hop != NULL ? item_transfer(item)->source : sender, item_is_passing(item)};
    }
    return passages;
}

static void announce(const Exchange *exchange, EventKind kind, const Traffic *traffic, const Message *message)
{
    g_autofree Piece *pieces = pieces_of(traffic, message);
    g_autofree Passage *passages = exchange->timetable->forwards ? passages_of(exchange, traffic, message) : NULL;
    const Item *first = item_at(traffic, message->first);
    Event event = {kind, .message = message_between(first->fetch, first->peer, pieces, message->count)};
    event.message.passages = passages;
    event.message.bytes = message->bytes;
    event.message.control_bytes = message->control_bytes;
    event.message.data = message_at(traffic, 0) != message && exchange->timetable->is_broadcast
                             ? message_at(traffic, 0)->buffer
                             : message->buffer;
    step_announce(exchange->step, event);
}

static void broadcast(const Exchange *exchange, const Traffic *traffic)
{
    const Step *step = exchange->step;
    const Message *message = message_at(traffic, 0);
    const Item *first = item_at(traffic, 0);
    g_autofree Piece *pieces = pieces_of(traffic, message);
    const int root = traffic == &exchange->out ? step->rank : first->peer;
    collective_run(step, (Collective){COLLECTIVE_BROADCAST, message->buffer, message->bytes, .root = root},
                   first->fetch->array, pieces, message->count);
}

/* The message at `*next`, which it then steps past; NULL if there is none up to that round. */
static Message *take(const Traffic *traffic, guint *next, guint round)
{
    Message *message = *next < traffic->message_count ? message_at(traffic, *next) : NULL;
    if (message == NULL || message->round > round)
        return NULL;
    ++*next;
    return message;
}

void exchange_post_receives(Exchange *exchange, guint round)
{
    Traffic *in = &exchange->in;
    for (Message *message = NULL; (message = take(in, &in->posted, round)) != NULL;) {
        message_allocate(in, message);
        if (events_want_details(exchange->step->events))
            announce(exchange, EVENT_POST, in, message);
        if (!exchange->timetable->is_broadcast)
            post(exchange, in, message);
    }
}

static bool is_forwarded(const Exchange *exchange, const Item *item)
{
    return item->hop != NULL && item_transfer(item)->source != exchange->step->rank;
}

/* A broadcast's first message stands for all. */
static void pack_own(const Exchange *exchange, Message *message)
{
    if (message->is_packed || (exchange->timetable->is_broadcast && message->first > 0))
        return;
    message->is_packed = true;
    message_allocate(&exchange->out, message);
    for (guint i = 0; i < message->count; i++)
        if (!is_forwarded(exchange, item_at(&exchange->out, message->first + i)))
            item_pack(item_at(&exchange->out, message->first + i));
}

void exchange_pack_own(Exchange *exchange)
{
    for (guint i = 0; i < exchange->out.message_count; i++)
        pack_own(exchange, message_at(&exchange->out, i));
}

/* As they came: packed, and with their masks. */
static void copy_forwarded(const Exchange *exchange, const Message *message)
{
    for (guint i = 0; i < message->count; i++) {
        const Item *item = item_at(&exchange->out, message->first + i);
        if (!item_has_values(item) || !is_forwarded(exchange, item))
            continue;
        const Item *held = g_hash_table_lookup(exchange->held, held_key(item->hop->load, item->hop->held));
        memcpy(item->data, held->data, item_bytes(item) + item_mask_bytes(item));
    }
}

void exchange_post_sends(Exchange *exchange, guint round)
{
    Traffic *out = &exchange->out;
    const StepSeams *seams = exchange->step->planner->seams;
    const bool is_broadcast = exchange->timetable->is_broadcast;
    for (Message *message = NULL; (message = take(out, &out->posted, round)) != NULL;) {
        pack_own(exchange, message);
        copy_forwarded(exchange, message);
        announce(exchange, EVENT_SEND, out, message);
        if (!is_broadcast && (seams->lets_through == NULL ||
                              seams->lets_through(exchange->step->rank, item_at(out, message->first)->peer)))
            post(exchange, out, message);
    }
}

void exchange_await_receives(Exchange *exchange, guint round)
{
    Traffic *in = &exchange->in;
    for (Message *message = NULL; (message = take(in, &in->completed, round)) != NULL;) {
        if (exchange->timetable->is_broadcast)
            broadcast(exchange, in);
        else
            await(exchange->step, in, message, WAIT_FOR_MESSAGE);
        bool is_used_up = !exchange->timetable->forwards;
        for (guint i = 0; i < message->count; i++) {
            const Item *item = item_at(in, message->first + i);
            is_used_up &= item_role(item) != PIECE_MERGE_CHANGES;
            if (item_role(item) != PIECE_MERGE_CHANGES && !item_is_passing(item))
                item_unpack(item);
        }
        announce(exchange, EVENT_RECEIVE, in, message);
        if (is_used_up)
            g_clear_pointer(&message->buffer, g_free);
    }
}

void exchange_await_sends(Exchange *exchange, guint round)
{
    Traffic *out = &exchange->out;
    for (Message *message = NULL; (message = take(out, &out->completed, round)) != NULL;) {
        if (!exchange->timetable->is_broadcast)
            await(exchange->step, out, message, WAIT_FOR_RECEIVER);
        else if (message->first == 0)
            broadcast(exchange, out);
        g_clear_pointer(&message->buffer, g_free);
    }
}
