/* What a rank sends or receives in one exchange: everything for one peer is packed into one message. */
#pragma once

#include "model/step/runtime.h"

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
    bool is_broadcast;
} Traffic;

/* From the pending plans. A broadcaster's messages share one buffer. */
Traffic traffic_of(const Step *step, bool sending, bool is_broadcast);
void traffic_clear(Traffic *traffic);

size_t item_bytes(const Item *item);

/* Between the item's place in its message and the array or temporary. Without values they do nothing. */
void item_pack(const Item *item);
void item_unpack(const Item *item);

static inline Item *item_at(const Traffic *traffic, guint i)
{
    return &g_array_index(traffic->items, Item, i);
}

static inline Message *message_at(const Traffic *traffic, guint i)
{
    return &g_array_index(traffic->messages, Message, i);
}

static inline bool item_has_values(const Item *item)
{
    return item->fetch->array->base != NULL;
}
