/* Remembers the results of pure functions within a memory budget, forgetting the least recently used. The last few
 * stay in any case. */
#pragma once

#include <glib.h>

typedef struct Memo Memo;

Memo *memo_new(size_t budget_bytes);
void memo_free(Memo *memo);

/* Adds to its budget. */
void memo_widen(Memo *memo, size_t bytes);

/* NULL if unknown. The value is borrowed until the next memo_store. Keys are compared as bytes: no padding. */
gpointer memo_find(Memo *memo, const void *key, size_t key_size);

/* Takes `value`, which costs about `bytes`, under a key that memo_find did not know. It lasts until the next store. */
void memo_store(Memo *memo, const void *key, size_t key_size, gpointer value, GDestroyNotify release, size_t bytes);
