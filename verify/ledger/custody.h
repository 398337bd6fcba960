/*
 * The pieces that one rank has received so far in an exchange, and so may pass on. A piece is known by its elements
 * and by the rank that it was taken from. If every hop passes this test, what arrives is what that rank had.
 */
#pragma once

#include "model/events/events.h"

/* `*held` is made on first use, and is for the caller to free when the exchange ends. */
void custody_take(GHashTable **held, const MessageEvent *received);

/* The position of a piece that `rank` passes on without having it; else the number of pieces. `held` may be NULL. */
guint custody_find_breach(GHashTable *held, const MessageEvent *sent, int rank);
