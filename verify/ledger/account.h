/*
 * The checker's own account of one variable: who really wrote each element last, and who has received that value. It
 * plays the part that the runtime's directory does, but is built only from what ranks did, and so can judge that.
 *
 * An account is a list of Versions whose live sets are disjoint. A write takes its elements out of the older versions
 * and starts a new one, which nobody else has received; a message adds to its receiver's set in the versions that it
 * meets. A read is stale where it meets a version that the rank has neither written nor received. An element in no
 * version is current on every rank. Of a distributed array, every element is in one.
 */
#pragma once

#include "verify/ledger/version.h"

typedef struct Account Account;

/* `owned` holds a set for each rank; NULL if every rank starts with everything. */
Account *account_new(const SetSpace *space, const GPtrArray *owned);
void account_free(Account *account);

/* Visits each version that meets `set`, with the part that does. Leaves out what `writer` (or NO_RANK) wrote into its
 * own array. */
typedef void (*VersionVisitor)(Version *version, const ElementSet *part, gpointer data);
void account_visit(Account *account, const ElementSet *set, int writer, VersionVisitor visit, gpointer data);

/* The elements of `set` whose latest value `rank` doesn't have in its array. */
ElementSet *account_lacking(Account *account, const ElementSet *set, int rank);

/* NULL if the element is in none. */
const Version *account_version_of(Account *account, const Point *element);

/* Each of these has an item for each rank. `snapshots` may be NULL; so may `holders`, if all wrote to the array. */
void account_write(Account *account, const GPtrArray *written, GPtrArray *snapshots, const Holder *holders, int line);
void account_write_everywhere(Account *account, const ElementSet *written, int line);

/* A set for each of `ranks`, all empty. */
GPtrArray *set_list_new(int ranks);
