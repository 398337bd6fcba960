/* Runs the pending plans: everything for one peer is packed into one message. */
#include "model/step/runtime.h"
#include "regions/pack.h"

typedef struct {
    int peer;
    const PendingFetch *fetch;
    Piece piece;
    guint merge;
    char *data; /* in its message */
} Item;

typedef struct {
    guint first, count; /* its items */
    size_t bytes, control_bytes;
    char *buffer; /* NULL if it carries no values */
    guint first_request, requests;
} Message;

/* What a rank sends, or what it receives. */
typedef struct {
    GArray *items;
    GArray *messages;
    GArray *requests;
} Traffic;

static void traffic_clear(Traffic *traffic)
{
    for (guint i = 0; i < traffic->messages->len; i++)
        g_free(g_array_index(traffic->messages, Message, i).buffer);
    g_array_unref(traffic->items);
    g_array_unref(traffic->messages);
    g_array_unref(traffic->requests);
}

static Item *item_at(const Traffic *traffic, guint i)
{
    return &g_array_index(traffic->items, Item, i);
}

static Message *message_at(const Traffic *traffic, guint i)
{
    return &g_array_index(traffic->messages, Message, i);
}

static size_t data_bytes(const Item *item)
{
    const Layout *layout = &item->fetch->array->layout;
    const GArray *offsets = item->piece.offsets;
    return offsets != NULL ? offsets->len * layout->element_size : pack_size(layout, &item->piece.box);
}

static size_t mask_bytes(const Item *item)
{
    return item->piece.role == PIECE_MERGE_CHANGES ? interlace_mask_bytes(&item->piece.box) : 0;
}

static bool has_values(const Item *item)
{
    return item->fetch->array->base != NULL;
}

static void pack(const Item *item)
{
    const PendingFetch *fetch = item->fetch;
    const char *memory = fetch->from != NULL ? fetch->from->memory : fetch->array->base;
    const GArray *offsets = item->piece.offsets;
    if (offsets != NULL)
        pack_listed(&fetch->array->layout, (const int64_t *)offsets->data, offsets->len, memory, item->data);
    else
        pack_box(&fetch->array->layout, &item->piece.box, memory, item->data);
}

static void unpack(const Item *item)
{
    const PendingFetch *fetch = item->fetch;
    char *memory = fetch->to != NULL ? fetch->to->memory : fetch->array->base;
    const GArray *offsets = item->piece.offsets;
    if (offsets != NULL)
        unpack_listed(&fetch->array->layout, (const int64_t *)offsets->data, offsets->len, memory, item->data);
    else
        unpack_box(&fetch->array->layout, &item->piece.box, memory, item->data);
}

/* Only an exchange that stands alone has buffers, so one fetch speaks for a message. */
static MessageEvent message_between(const PendingFetch *fetch, int peer, const Piece *pieces, guint count)
{
    return (MessageEvent){.peer = peer,
                          .pieces = pieces,
                          .count = count,
                          .from = fetch->from != NULL ? fetch->from->id : BUFFER_ARRAY,
                          .to = fetch->to != NULL ? fetch->to->id : BUFFER_ARRAY};
}

static gint compare_peers(gconstpointer a, gconstpointer b)
{
    return ((const Item *)a)->peer - ((const Item *)b)->peer;
}

static void list_planned(const PendingFetch *fetch, int rank, bool sending, GArray *items)
{
    const FetchPlan *plan = fetch->plan;
    const guint *first = sending ? plan->first_sent : plan->first_received;
    for (guint i = first != NULL ? first[rank] : 0; first != NULL && i < first[rank + 1]; i++) {
        const Transfer *transfer = &g_array_index(plan->transfers, Transfer, sending ? plan->by_source[i] : i);
        const Item item = {sending ? transfer->destination : transfer->source,
                           fetch,
                           {fetch->array->id, transfer->role, transfer->box, NULL},
                           transfer->merge,
                           NULL};
        g_array_append_val(items, item);
    }
}

static void list_inspected(const PendingFetch *fetch, const GArray *lists, GArray *items)
{
    for (guint i = 0; i < lists->len; i++) {
        const PeerList *list = &g_array_index(lists, PeerList, i);
        const Item item = {list->peer, fetch, {.array = fetch->array->id, .offsets = list->offsets}, 0, NULL};
        g_array_append_val(items, item);
    }
}

static void list_items(const Step *step, bool sending, GArray *items)
{
    for (guint i = 0; i < step->pending->len; i++) {
        const PendingFetch *fetch = &g_array_index(step->pending, PendingFetch, i);
        if (fetch->plan != NULL)
            list_planned(fetch, step->rank, sending, items);
        else
            list_inspected(fetch, sending ? fetch->sent : fetch->received, items);
    }
    /* The sort is stable, so both ends see a message's pieces in one order. */
    g_array_sort(items, compare_peers);
}

static Message lay_out_message(const Traffic *traffic, guint first)
{
    Message message = {.first = first};
    bool carries_values = false;
    for (guint i = first; i < traffic->items->len && item_at(traffic, i)->peer == item_at(traffic, first)->peer; i++) {
        message.count++;
        message.bytes += data_bytes(item_at(traffic, i));
        message.control_bytes += mask_bytes(item_at(traffic, i));
        carries_values |= has_values(item_at(traffic, i));
    }
    if (!carries_values)
        return message;
    char *at = message.buffer = g_malloc(message.bytes + message.control_bytes);
    for (guint i = first; i < first + message.count; i++) {
        item_at(traffic, i)->data = at;
        at += data_bytes(item_at(traffic, i)) + mask_bytes(item_at(traffic, i));
    }
    return message;
}

static Traffic traffic_of(const Step *step, bool sending)
{
    const Traffic traffic = {g_array_new(FALSE, FALSE, sizeof(Item)), g_array_new(FALSE, FALSE, sizeof(Message)),
                             g_array_new(FALSE, FALSE, sizeof(MPI_Request))};
    list_items(step, sending, traffic.items);
    for (guint first = 0; first < traffic.items->len;) {
        const Message message = lay_out_message(&traffic, first);
        g_array_append_val(traffic.messages, message);
        first += message.count;
    }
    return traffic;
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
        char *data = message->buffer != NULL ? message->buffer + at : step->nowhere;
        if (sending)
            MPI_Isend(data, count, MPI_BYTE, peer, STEP_MESSAGE_TAG, MPI_COMM_WORLD, request);
        else
            MPI_Irecv(data, count, MPI_BYTE, peer, STEP_MESSAGE_TAG, MPI_COMM_WORLD, request);
    }
}

/* One by one, since SMPI's MPI_Waitall is quadratic in its requests. */
static void await(const Step *step, const Traffic *traffic, const Message *message, WaitKind kind)
{
    step_announce(step, (Event){EVENT_WAIT, .wait = {kind, item_at(traffic, message->first)->peer}});
    for (guint i = 0; i < message->requests; i++)
        MPI_Wait(&g_array_index(traffic->requests, MPI_Request, message->first_request + i), MPI_STATUS_IGNORE);
}

static void announce_message(const Step *step, EventKind kind, const Traffic *traffic, const Message *message)
{
    g_autofree Piece *pieces = g_new(Piece, message->count);
    for (guint i = 0; i < message->count; i++)
        pieces[i] = item_at(traffic, message->first + i)->piece;
    const Item *first = item_at(traffic, message->first);
    Event event = {kind, .message = message_between(first->fetch, first->peer, pieces, message->count)};
    event.message.bytes = message->bytes;
    event.message.control_bytes = message->control_bytes;
    step_announce(step, event);
}

static void send(const Step *step, const Traffic *traffic, Message *message)
{
    for (guint i = 0; i < message->count; i++) {
        const Item *item = item_at(traffic, message->first + i);
        if (!has_values(item))
            continue;
        pack(item);
        if (mask_bytes(item) > 0)
            interlace_pack_mask(item->fetch->array, &item->piece.box, (guint8 *)item->data + data_bytes(item));
    }
    announce_message(step, EVENT_SEND, traffic, message);
    const StepSeams *seams = step->planner->seams;
    if (seams->lets_through == NULL || seams->lets_through(step->rank, item_at(traffic, message->first)->peer))
        post(step, traffic, message, true);
}

static void receive(const Step *step, const Traffic *traffic, const Message *message)
{
    await(step, traffic, message, WAIT_FOR_MESSAGE);
    for (guint i = 0; i < message->count; i++) {
        const Item *item = item_at(traffic, message->first + i);
        if (item->piece.role != PIECE_MERGE_CHANGES && has_values(item))
            unpack(item);
    }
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
    g_autofree char *merged = has_values(items) ? g_malloc(data_bytes(items)) : NULL;
    g_autofree int *changes = g_new(int, count);
    MergeEvent event = {array->id, box, step->rank, changes, 0, merged};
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

Exchange *exchange_post(const Step *step)
{
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){traffic_of(step, false), traffic_of(step, true)};
    for (guint i = 0; i < exchange->in.messages->len; i++)
        post(step, &exchange->in, message_at(&exchange->in, i), false);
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
    for (guint i = 0; i < exchange->out.messages->len; i++)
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
        g_autofree char *data = g_malloc(data_bytes(&item));
        item.data = data;
        pack(&item);
        unpack(&item);
    }
    if (count > 0)
        step_announce(step, (Event){EVENT_LOCAL_COPY, .message = message_between(fetch, step->rank, local, count)});
    g_array_append_vals(step->pending, fetch, 1);
    if (fetch->plan != NULL)
        g_rc_box_acquire(fetch->plan);
}
