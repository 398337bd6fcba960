#include "model/step/traffic.h"

#include "regions/pack.h"

void traffic_clear(Traffic *traffic)
{
    for (guint i = 0; i < traffic->messages->len; i++)
        if (i == 0 || !traffic->is_broadcast)
            g_free(message_at(traffic, i)->buffer);
    g_array_unref(traffic->items);
    g_array_unref(traffic->messages);
    g_array_unref(traffic->requests);
}

size_t item_bytes(const Item *item)
{
    const Layout *layout = &item->fetch->array->layout;
    const GArray *offsets = item->piece.offsets;
    return offsets != NULL ? offsets->len * layout->element_size : pack_size(layout, &item->piece.box);
}

static size_t mask_bytes(const Item *item)
{
    return item->piece.role == PIECE_MERGE_CHANGES ? interlace_mask_bytes(&item->piece.box) : 0;
}

void item_pack(const Item *item)
{
    if (!item_has_values(item))
        return;
    const PendingFetch *fetch = item->fetch;
    const char *memory = fetch->from != NULL ? fetch->from->memory : fetch->array->base;
    const GArray *offsets = item->piece.offsets;
    if (offsets != NULL)
        pack_listed(&fetch->array->layout, (const int64_t *)offsets->data, offsets->len, memory, item->data);
    else
        pack_box(&fetch->array->layout, &item->piece.box, memory, item->data);
    if (mask_bytes(item) > 0)
        interlace_pack_mask(fetch->array, &item->piece.box, (guint8 *)item->data + item_bytes(item));
}

void item_unpack(const Item *item)
{
    if (!item_has_values(item))
        return;
    const PendingFetch *fetch = item->fetch;
    char *memory = fetch->to != NULL ? fetch->to->memory : fetch->array->base;
    const GArray *offsets = item->piece.offsets;
    if (offsets != NULL)
        unpack_listed(&fetch->array->layout, (const int64_t *)offsets->data, offsets->len, memory, item->data);
    else
        unpack_box(&fetch->array->layout, &item->piece.box, memory, item->data);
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
        const Item item = {.peer = sending ? transfer->destination : transfer->source,
                           .fetch = fetch,
                           .piece = {fetch->array->id, transfer->role, transfer->box, NULL},
                           .merge = transfer->merge,
                           .data = NULL};
        g_array_append_val(items, item);
    }
}

static void list_inspected(const PendingFetch *fetch, const GArray *lists, GArray *items)
{
    for (guint i = 0; i < lists->len; i++) {
        const PeerList *list = &g_array_index(lists, PeerList, i);
        const Item item = {.peer = list->peer,
                           .fetch = fetch,
                           .piece = {.array = fetch->array->id, .offsets = list->offsets},
                           .merge = 0,
                           .data = NULL};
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
        message.bytes += item_bytes(item_at(traffic, i));
        message.control_bytes += mask_bytes(item_at(traffic, i));
        carries_values |= item_has_values(item_at(traffic, i));
    }
    if (!carries_values)
        return message;
    char *at = message.buffer = traffic->is_broadcast && first > 0 ? message_at(traffic, 0)->buffer
                                                                   : g_malloc(message.bytes + message.control_bytes);
    for (guint i = first; i < first + message.count; i++) {
        item_at(traffic, i)->data = at;
        at += item_bytes(item_at(traffic, i)) + mask_bytes(item_at(traffic, i));
    }
    return message;
}

Traffic traffic_of(const Step *step, bool sending, bool is_broadcast)
{
    const Traffic traffic = {g_array_new(FALSE, FALSE, sizeof(Item)), g_array_new(FALSE, FALSE, sizeof(Message)),
                             g_array_new(FALSE, FALSE, sizeof(MPI_Request)), is_broadcast};
    list_items(step, sending, traffic.items);
    for (guint first = 0; first < traffic.items->len;) {
        const Message message = lay_out_message(&traffic, first);
        g_array_append_val(traffic.messages, message);
        first += message.count;
    }
    return traffic;
}
