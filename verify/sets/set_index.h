/* Finds which of many sets meet another, also where they are dealt round-robin or at random and all hulls overlap. */
#pragma once

#include "verify/sets/element_set.h"

typedef struct SetIndex SetIndex;

/* Of sets that are not empty. It keeps a reference to each. */
SetIndex *set_index_new(const ElementSet *const *sets, guint count);

/* Whether the sets' hulls pile up, so that a search is dear. */
bool set_index_is_crowded(const SetIndex *index);
void set_index_free(SetIndex *index);

/*
 * `near` lies within the query, and holds all that the query has in common with the set at that position. If `exact`
 * is not NULL it is that set, and `near` holds nothing else.
 */
typedef void (*NeighbourVisitor)(guint position, const ElementSet *near, const ElementSet *exact, gpointer data);

/* Visits at least the sets that meet the query. */
void set_index_visit(SetIndex *index, const ElementSet *query, NeighbourVisitor visit, gpointer data);

/* True only if no two of the sets, which may be empty, meet. It is quick, and may be false where it would not be. */
bool sets_plainly_apart(const ElementSet *const *sets, guint count);

/* Whether no two of the shares meet. */
bool shares_are_apart(SetPool *pool, const Share *const *shares, guint count);
