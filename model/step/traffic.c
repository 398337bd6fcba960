#include "model/step/traffic.h"

#include "regions/pack.h"

void traffic_clear(Traffic *traffic)
{
    for (guint i = 0; i < traffic->messages->len; i++)
        g_free(message_at(traffic, i)->buffer);
    g_array_unref(traffic->items);
    g_array_unref(traffic->messages);
    g_array_unref(traffic->requests);
}

size_t item_bytes(const Item *item)
{
    const Layout *layout = &item->fetch->array->layout;
    const GArray *offsets = item->offsets;
    return offsets != NULL ? offsets->len * layout->element_size : pack_size(layout, item->box);
}

size_t item_mask_bytes(const Item *item)
{
    return item_role(item) == PIECE_MERGE_CHANGES ? interlace_mask_bytes(item->box) : 0;
}

Piece item_piece(const Item *item)
{
    Piece piece = {.array = item->fetch->array->id, .role = item_role(item), .offsets = item->offsets};
    if (item->offsets == NULL)
        piece.box = *item->box;
    return piece;
}

void item_pack(const Item *item)
{
    if (!item_has_values(item))
        return;
    const PendingFetch *fetch = item->fetch;
    const char *memory = fetch->from != NULL ? fetch->from->memory : fetch->array->base;
    const GArray *offsets = item->offsets;
    if (offsets != NULL)
        pack_listed(&fetch->array->layout, (const int64_t *)offsets->data, offsets->len, memory, item->data);
    else
        pack_box(&fetch->array->layout, item->box, memory, item->data);
    if (item_mask_bytes(item) > 0)
        interlace_pack_mask(fetch->array, item->box, (guint8 *)item->data + item_bytes(item));
}

static void combine_box(const Item *item, char *memory)
{
    const Layout *layout = &item->fetch->array->layout;
    g_autofree char *values = g_malloc(item_bytes(item));
    pack_box(layout, item->box, memory, values);
    item->fetch->combine(values, item->data, (size_t)box_volume(item->box));
    unpack_box(layout, item->box, memory, values);
}

void item_unpack(const Item *item)
{
    if (!item_has_values(item))
        return;
    const PendingFetch *fetch = item->fetch;
    char *memory = fetch->to != NULL ? fetch->to->memory : fetch->array->base;
    const GArray *offsets = item->offsets;
    if (offsets != NULL)
        unpack_listed(&fetch->array->layout, (const int64_t *)offsets->data, offsets->len, memory, item->data);
    else if (fetch->combine != NULL)
        combine_box(item, memory);
    else
        unpack_box(&fetch->array->layout, item->box, memory, item->data);
}

static gint compare_messages(gconstpointer a, gconstpointer b)
{
    const Item *left = a;
    const Item *right = b;
    return item_round(left) != item_round(right) ? (int)item_round(left) - (int)item_round(right)
                                                 : left->peer - right->peer;
}

static GArray *list_planned(const GArray *fetches, const Timetable *timetable, int rank, bool sending)
{
    const guint *first = sending ? timetable->first_sent : timetable->first_received;
    GArray *items = g_array_sized_new(FALSE, FALSE, sizeof(Item), first[rank + 1] - first[rank]);
    for (guint i = first[rank]; i < first[rank + 1]; i++) {
        const Hop *hop = hop_at(timetable->hops, sending ? g_array_index(timetable->by_sender, guint, i) : i);
        Item item = {.fetch = &g_array_index(fetches, PendingFetch, hop->load),
                     .hop = hop,
                     .peer = sending ? hop->to : hop->from};
        item.box = &item_transfer(&item)->box;
        g_array_append_val(items, item);
    }
    return items;
}

/* The sort is stable, so both ends see a message's pieces in one order. */
static void add_listed(const PendingFetch *fetch, const GArray *lists, GArray *items)
{
    for (guint i = 0; i < lists->len; i++) {
        const PeerList *list = &g_array_index(lists, PeerList, i);
        const Item item = {.fetch = fetch, .offsets = list->offsets, .peer = list->peer};
        g_array_append_val(items, item);
    }
    g_array_sort(items, compare_messages);
}

static Message lay_out_message(const Traffic *traffic, guint first, bool sending)
{
    const Hop *hop = item_at(traffic, first)->hop;
    Message message = {.first = first, .round = hop == NULL ? 0 : hop->round + (sending ? 0 : hop->delay)};
    for (guint i = first;
         i < traffic->items->len && compare_messages(item_at(traffic, i), item_at(traffic, first)) == 0; i++) {
        message.count++;
        message.bytes += item_bytes(item_at(traffic, i));
        message.control_bytes += item_mask_bytes(item_at(traffic, i));
    }
    return message;
}

void message_allocate(const Traffic *traffic, Message *message)
{
    bool carries_values = false;
    for (guint i = 0; i < message->count; i++)
        carries_values |= item_has_values(item_at(traffic, message->first + i));
    if (!carries_values)
        return;
    char *at = message->buffer = g_malloc(message->bytes + message->control_bytes);
    for (guint i = 0; i < message->count; i++) {
        Item *item = item_at(traffic, message->first + i);
        item->data = at;
        at += item_bytes(item) + item_mask_bytes(item);
    }
}

Traffic traffic_of(const GArray *fetches, const Timetable *timetable, int rank, bool sending)
{
    const Traffic traffic = {.items = list_planned(fetches, timetable, rank, sending),
                             .messages = g_array_new(FALSE, FALSE, sizeof(Message)),
                             .requests = g_array_new(FALSE, FALSE, sizeof(MPI_Request))};
    for (guint i = 0; i < fetches->len; i++) {
        const PendingFetch *fetch = &g_array_index(fetches, PendingFetch, i);
        if (fetch->plan == NULL)
            add_listed(fetch, sending ? fetch->sent : fetch->received, traffic.items);
    }
    for (guint first = 0; first < traffic.items->len;) {
        const Message message = lay_out_message(&traffic, first, sending);
        g_array_append_val(traffic.messages, message);
        first += message.count;
    }
    return traffic;
}
