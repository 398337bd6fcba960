/* Who has the values that one rank wrote in one phase. */
#pragma once

#include "verify/ledger/rank_sets.h"

enum { EVERY_RANK = -1, NO_RANK = -2 };

/* Where values can lie: a rank's array, or one filling of one of its temporaries. */
typedef struct {
    int rank;
    guint buffer; /* 0 for the array */
    guint64 filling;
} Holder;

/*
 * What one rank wrote in one phase, or in several old ones at one line, as far as it has not been overwritten since.
 * Values are known by their version and never by their contents, so an old value that happens to be equal is still
 * stale. `live` only shrinks, and the other sets only grow: what they hold outside `live` is never asked for, so a
 * write need not visit them. `read` counts each value once for each rank that needs it, which gives the least traffic
 * that any protocol could have.
 */
typedef struct {
    ElementSet *live;
    int writer;    /* or EVERY_RANK */
    bool in_array; /* else the writer has it only in a temporary */
    int line;      /* 0 for what an owner starts with; negative if unknown */
    RankSets *received;
    GHashTable *buffered; /* rank and temporary -> what its last filling received */
    RankSets *read;
    GPtrArray *snapshots; /* by rank: what it had, current, in a snapshot just before this write. NULL if none had. */
} Version;

void version_clear(gpointer version);
bool version_is_by(const Version *version, int rank);
ElementSet *version_lacking(const Version *version, const ElementSet *part, Holder holder);
void version_deliver(Version *version, const ElementSet *part, Holder holder);

/* The elements of `part` that no rank has in its array. */
ElementSet *version_in_no_array(const Version *version, const ElementSet *part);

/* Returns how many of these values the rank reads for the first time, without having written them. */
int64_t version_note_read(Version *version, const ElementSet *part, int rank);

/* Whether they differ only in their sets, and so can be one version; or else an order to sort them by. */
int version_compare_origins(const Version *a, const Version *b);

/* Adds the elements of a version of the same origin, with who has them and has read them. Clears `other`. */
void version_absorb(Version *version, Version *other);

/* "last written by rank 1 at line 4" */
char *version_describe(const Version *version);

static inline Holder array_of(int rank)
{
    return (Holder){.rank = rank};
}

static inline gpointer holder_key(int rank, guint buffer)
{
    return GSIZE_TO_POINTER((gsize)buffer << 32 | (guint)rank);
}
