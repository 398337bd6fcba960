/*
 * The checker's own account of one variable: who really wrote each element last, and who has received that value.
 * An element in no version is current on every rank.
 */
#pragma once

#include "verify/element_set.h"

typedef struct Account Account;

/* What one rank wrote in one phase, as far as it has not been overwritten since. */
typedef struct {
    ElementSet *live;
    int writer;
    int line;
    GHashTable *received; /* rank -> set */
    GHashTable *read;     /* rank -> set */
    GPtrArray *snapshots; /* by rank: what it had, current, in a snapshot just before this write. NULL if none had. */
} Version;

Account *account_new(const SetSpace *space);
void account_free(Account *account);
const SetSpace *account_space(const Account *account);

/* Visits each version that meets `set`, with the part that does; those of `skipped_writer` (or -1) are left out. */
typedef void (*VersionVisitor)(Version *version, const ElementSet *part, gpointer data);
void account_visit(Account *account, const ElementSet *set, int skipped_writer, VersionVisitor visit, gpointer data);

/* The elements of `set` whose latest value `rank` doesn't have. */
ElementSet *account_lacking(Account *account, const ElementSet *set, int rank);

/* NULL if the element is current everywhere. */
const Version *account_version_of(Account *account, const Point *element);

/* `written` and `snapshots` (which may be NULL) hold a set for each rank. */
void account_write(Account *account, const GPtrArray *written, GPtrArray *snapshots, int line);
void account_write_everywhere(Account *account, const ElementSet *written);

ElementSet *version_lacking(const Version *version, const ElementSet *part, int rank);
void version_deliver(Version *version, const ElementSet *part, int rank);

/* Returns how many of these values the rank reads for the first time. */
int64_t version_note_read(Version *version, const ElementSet *part, int rank);

/* A set for each of `ranks`, all empty. */
GPtrArray *set_list_new(int ranks);
