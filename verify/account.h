/*
 * The checker's own account of one variable: who really wrote each element last, and who has received that value.
 * An element in no version is current on every rank. Of a distributed array, every element is in one.
 */
#pragma once

#include "verify/element_set.h"

typedef struct Account Account;

enum { EVERY_RANK = -1, NO_RANK = -2 };

/* Where values can lie: a rank's array, or one filling of one of its temporaries. */
typedef struct {
    int rank;
    guint buffer; /* 0 for the array */
    guint64 filling;
} Holder;

/* What one rank wrote in one phase, as far as it has not been overwritten since. */
typedef struct {
    ElementSet *live;
    int writer;           /* or EVERY_RANK */
    bool in_array;        /* else the writer has it only in a temporary */
    int line;             /* 0 for what an owner starts with; negative if unknown */
    GHashTable *received; /* rank -> set */
    GHashTable *buffered; /* rank and temporary -> what its last filling received */
    GHashTable *read;     /* rank -> set */
    GPtrArray *snapshots; /* by rank: what it had, current, in a snapshot just before this write. NULL if none had. */
} Version;

/* `owned` holds a set for each rank; NULL if every rank starts with everything. */
Account *account_new(const SetSpace *space, const GPtrArray *owned);
void account_free(Account *account);

/* Visits each version that meets `set`, with the part that does. Leaves out what `writer` (or NO_RANK) wrote into its
 * own array. */
typedef void (*VersionVisitor)(Version *version, const ElementSet *part, gpointer data);
void account_visit(Account *account, const ElementSet *set, int writer, VersionVisitor visit, gpointer data);

/*
 * A sweep such as LU's leaves a layer of versions behind at each step. Told where the coming questions lie, the account
 * notes which layers have nothing there, and passes over them for as long as the questions stay inside.
 */
bool account_is_layered(const Account *account);
void account_focus(const Account *account, const Box *hull);

/* The elements of `set` whose latest value `rank` doesn't have in its array. */
ElementSet *account_lacking(Account *account, const ElementSet *set, int rank);

/* NULL if the element is in none. */
const Version *account_version_of(Account *account, const Point *element);

/* Each of these has an item for each rank. `snapshots` may be NULL; so may `holders`, if all wrote to the array. */
void account_write(Account *account, const GPtrArray *written, GPtrArray *snapshots, const Holder *holders, int line);
void account_write_everywhere(Account *account, const ElementSet *written, int line);

ElementSet *version_lacking(const Version *version, const ElementSet *part, Holder holder);
void version_deliver(Version *version, const ElementSet *part, Holder holder);

/* The elements of `part` that no rank has in its array. */
ElementSet *version_in_no_array(const Version *version, const ElementSet *part);

/* Returns how many of these values the rank reads for the first time, without having written them. */
int64_t version_note_read(Version *version, const ElementSet *part, int rank);

/* "last written by rank 1 at line 4" */
char *version_describe(const Version *version);

/* A set for each of `ranks`, all empty. */
GPtrArray *set_list_new(int ranks);

static inline Holder array_of(int rank)
{
    return (Holder){rank, 0, 0};
}

static inline gpointer holder_key(int rank, guint buffer)
{
    return GSIZE_TO_POINTER((gsize)buffer << 32 | (guint)rank);
}
