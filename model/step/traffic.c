#include "model/step/traffic.h"

#include "regions/pack.h"

void traffic_clear(Traffic *traffic)
{
    for (guint i = 0; i < traffic->message_count; i++) {
        g_free(message_at(traffic, i)->buffer);
        g_free(message_at(traffic, i)->further);
    }
    g_free(traffic->items);
    g_free(traffic->messages);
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

static gint compare_messages(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    const Item *left = a;
    const Item *right = b;
    return item_round(left) != item_round(right) ? (int)item_round(left) - (int)item_round(right)
                                                 : left->peer - right->peer;
}

/* `mark` has the first position and the end. */
static void add_planned(Traffic *traffic, const GArray *fetches, const Timetable *timetable, const guint *mark,
                        bool sending)
{
    for (guint i = mark[0]; i < mark[1]; i++) {
        const Hop *hop = hop_at(timetable->hops, sending ? g_array_index(timetable->by_sender, guint, i) : i);
        Item *item = item_at(traffic, traffic->item_count++);
        *item = (Item){.fetch = &g_array_index(fetches, PendingFetch, hop->load),
                       .hop = hop,
                       .peer = sending ? hop->to : hop->from};
        item->box = &item_transfer(item)->box;
    }
}

/* The sort is stable, so both ends see a message's pieces in one order. */
static void add_listed(Traffic *traffic, const PendingFetch *fetch, const GArray *lists)
{
    traffic->items = g_renew(Item, traffic->items, traffic->item_count + lists->len);
    for (guint i = 0; i < lists->len; i++) {
        const PeerList *list = &g_array_index(lists, PeerList, i);
        *item_at(traffic, traffic->item_count++) = (Item){.fetch = fetch, .offsets = list->offsets, .peer = list->peer};
    }
    if (lists->len > 0)
        g_qsort_with_data(traffic->items, (gint)traffic->item_count, sizeof(Item), compare_messages, NULL);
}

static Message lay_out_message(const Traffic *traffic, guint first, bool sending)
{
    const Hop *hop = item_at(traffic, first)->hop;
    Message message = {.first = first, .round = hop == NULL ? 0 : hop->round + (sending ? 0 : hop->delay)};
    for (guint i = first;
         i < traffic->item_count && compare_messages(item_at(traffic, i), item_at(traffic, first), NULL) == 0; i++) {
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
    Traffic traffic = {0};
    if (rank >= timetable->first && rank < timetable->end) {
        const guint *mark = &(sending ? timetable->first_sent : timetable->first_received)[rank - timetable->first];
        traffic.items = g_new(Item, mark[1] - mark[0]);
        add_planned(&traffic, fetches, timetable, mark, sending);
    }
    for (guint i = 0; i < fetches->len; i++) {
        const PendingFetch *fetch = &g_array_index(fetches, PendingFetch, i);
        if (fetch->plan == NULL)
            add_listed(&traffic, fetch, sending ? fetch->sent : fetch->received);
    }
    guint messages = 0;
    for (guint i = 0; i < traffic.item_count; i++)
        messages += i == 0 || compare_messages(item_at(&traffic, i - 1), item_at(&traffic, i), NULL) != 0;
    traffic.messages = g_new(Message, messages);
    for (guint first = 0; traffic.message_count < messages; first += traffic.messages[traffic.message_count++].count)
        traffic.messages[traffic.message_count] = lay_out_message(&traffic, first, sending);
    return traffic;
}
