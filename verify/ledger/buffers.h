/*
 * The ranks' temporaries. What one holds counts only until it is freed, or receives another array. One that has landed
 * in an array displaces that array's own values there, and lasts only until anything else is stored in its place.
 */
#pragma once

#include "verify/ledger/account.h"

typedef struct Buffers Buffers;

Buffers *buffers_new(void);
void buffers_free(Buffers *buffers);

/* For reading; `buffer` may be the array. */
Holder buffers_holder(const Buffers *buffers, int rank, guint buffer);

/* For storing these elements of `account`. */
Holder buffers_store(Buffers *buffers, int rank, guint buffer, const Account *account, const ElementSet *elements);

void buffers_land(Buffers *buffers, int rank, guint buffer, const Account *host, const ElementSet *elements);

/* The elements of `set` whose place in the rank's array holds something else. */
ElementSet *buffers_displaced(const Buffers *buffers, int rank, const Account *host, const ElementSet *set);

/* Returns the elements that it still displaces, and sets `host` if there are any. */
ElementSet *buffers_reset(Buffers *buffers, int rank, guint buffer, const Account **host);
