/* A set for each of some ranks. Most have one or two ranks, and there are millions of them. NULL has none. */
#pragma once

#include "verify/sets/element_set.h"

typedef struct {
    int rank;
    ElementSet *set;
} RankSet;

typedef struct {
    guint count;
    RankSet items[]; /* by rank */
} RankSets;

void rank_sets_free(RankSets *sets);

/* Borrowed. */
const ElementSet *rank_sets_at(const RankSets *sets, int rank);

void rank_sets_grow(RankSets **sets, int rank, const ElementSet *more);
void rank_sets_grow_by_all(RankSets **sets, const RankSets *more);

/* Cuts each down to what it has in common with `within`. */
void rank_sets_narrow(RankSets *sets, const ElementSet *within);

static inline guint rank_sets_count(const RankSets *sets)
{
    return sets != NULL ? sets->count : 0;
}
