/* What the files that make ElementSets share. */
#pragma once

#include "model/support/memo.h"
#include "verify/sets/element_set.h"

/* A key of the memo starts with one of these. */
typedef enum {
    KEY_COMBINATION,
    KEY_UNION,
    KEY_BOX_ID,
    KEY_BOXES,
    KEY_BANDS,
    KEY_IMAGE,
    KEY_IMAGE_OF_SHARES,
    KEY_RELATION,
    KEY_ELIMINATIONS,
    KEY_MAP,
    KEY_SPLIT
} SetKeyKind;

struct SetPool {
    isl_ctx *isl;
    BandStore *bands;
    Memo *memo;
    GPtrArray *spaces;
    guint64 last_id;
    bool failed;
};

/* False if the memo doesn't know the key. */
bool set_recall(SetPool *pool, const void *key, size_t size, ElementSet **set);

/* Returns `set`. */
ElementSet *set_remember(SetPool *pool, const void *key, size_t size, ElementSet *set);

guint64 set_id(const ElementSet *set);

/* The kind, and then the id of each of the sets (or 0). */
GArray *set_list_key(SetKeyKind kind, const ElementSet *const *sets, guint count);

ElementSet *set_of_bands(const SetSpace *space, Bands *taken);

/* Borrowed. A set of isl's is listed, however long that takes. */
const Bands *set_bands(const ElementSet *set);

/*
 * As bands, unless it has so many rows that isl is quicker. False if isl fails, or if more than `runs` would have to be
 * tried to list it.
 */
bool set_from_isl(const SetSpace *space, __isl_take isl_set *affine, double runs, ElementSet **set);

/* Marks the pool as failed, and returns the empty set. */
ElementSet *set_give_up(const SetSpace *space);
