/* What a rank sends or receives in one exchange: everything for one peer in one round is packed into one message. */
#pragma once

#include "model/step/runtime.h"
#include "model/step/timetable.h"

/* A piece in a message. It has a box or a list of offsets. */
typedef struct {
    const PendingFetch *fetch;
    const Hop *hop; /* NULL for a list, which goes straight and in the first round */
    const Box *box;
    const GArray *offsets;
    char *data; /* in its message */
    int peer;
} Item;

typedef struct {
    guint first, count; /* its items */
    guint round;        /* in which this end deals with it */
    size_t bytes, control_bytes;
    char *buffer;                  /* NULL if it carries no values, or has none yet */
    bool is_packed;                /* but for what it forwards */
    guint calls;                   /* that have posted it */
    MPI_Request request, *further; /* the second is NULL unless it takes several calls */
} Message;

/* What a rank sends, or what it receives. */
typedef struct {
    Item *items;
    Message *messages; /* by round */
    guint item_count, message_count;
    guint posted, completed; /* messages */
} Traffic;

/* `fetches` (PendingFetch) are the timetable's loads, in order; but one with lists has no plan, and so no hops. */
Traffic traffic_of(const GArray *fetches, const Timetable *timetable, int rank, bool sending);
void traffic_clear(Traffic *traffic);

/* Gives the message a buffer, if it carries values, and its items their places there. */
void message_allocate(const Traffic *traffic, Message *message);

size_t item_bytes(const Item *item);
size_t item_mask_bytes(const Item *item);
Piece item_piece(const Item *item);

/* Between the item's place in its message and the array or temporary. Without values they do nothing. */
void item_pack(const Item *item);
void item_unpack(const Item *item);

static inline Item *item_at(const Traffic *traffic, guint i)
{
    return &traffic->items[i];
}

static inline Message *message_at(const Traffic *traffic, guint i)
{
    return &traffic->messages[i];
}

static inline bool item_has_values(const Item *item)
{
    return item->fetch->array->base != NULL;
}

/* Of an item with a hop. */
static inline const Transfer *item_transfer(const Item *item)
{
    return &g_array_index(item->fetch->plan->transfers, Transfer, item->hop->transfer);
}

static inline PieceRole item_role(const Item *item)
{
    return item->hop != NULL ? item_transfer(item)->role : PIECE_COPY;
}

static inline guint item_round(const Item *item)
{
    return item->hop != NULL ? item->hop->round : 0;
}

/* Whether its receiver only passes it on. */
static inline bool item_is_passing(const Item *item)
{
    return item->hop != NULL && item->hop->to != item_transfer(item)->destination;
}
