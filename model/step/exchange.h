/* One rank's part in an exchange that is under way. */
#pragma once

#include "model/step/traffic.h"

struct Exchange {
    const Step *step;
    Timetable *timetable;
    int tag;
    Traffic in, out;
    GHashTable *held; /* load and transfer -> the Item that brings its piece here; NULL unless values are forwarded */
};

/* Takes `timetable`, and borrows `fetches` (PendingFetch), which are its loads. */
Exchange *exchange_new(const Step *step, const GArray *fetches, Timetable *timetable, int tag);
void exchange_free(Exchange *exchange);

/* Ends a posted exchange but for its sends, which are left to await. False, doing nothing, if it has rounds to go. */
bool exchange_finish_receiving(const Step *step, Exchange *exchange);

/* messages.c: each moves on the messages, up to those of that round, that have not come so far. */
void exchange_post_receives(Exchange *exchange, guint round);
void exchange_post_sends(Exchange *exchange, guint round);
void exchange_await_receives(Exchange *exchange, guint round);
void exchange_await_sends(Exchange *exchange, guint round);

/* messages.c */
/* Packs now all that this rank sends from its own arrays, which is otherwise done round by round. */
void exchange_pack_own(Exchange *exchange);
MessageEvent message_between(const PendingFetch *fetch, int peer, const Piece *pieces, guint count);

static inline gpointer held_key(guint load, guint transfer)
{
    return GSIZE_TO_POINTER((gsize)load << 32 | transfer);
}
