#include "verify/ledger/rank_sets.h"

#include "model/support/bisect.h"

void rank_sets_free(RankSets *sets)
{
    for (guint i = 0; i < rank_sets_count(sets); i++)
        set_unref(sets->items[i].set);
    g_free(sets);
}

static guint position_of(const RankSets *sets, int rank)
{
    return FIRST_WHERE(i, rank_sets_count(sets), sets->items[i].rank >= rank);
}

static bool has_at(const RankSets *sets, guint position, int rank)
{
    return position < rank_sets_count(sets) && sets->items[position].rank == rank;
}

const ElementSet *rank_sets_at(const RankSets *sets, int rank)
{
    const guint position = position_of(sets, rank);
    return has_at(sets, position, rank) ? sets->items[position].set : NULL;
}

/* There is room up to the next power of two. Ranks mostly come in ascending order, so little is moved. */
void rank_sets_grow(RankSets **sets, int rank, const ElementSet *more)
{
    const guint position = position_of(*sets, rank);
    if (has_at(*sets, position, rank)) {
        set_grow(&(*sets)->items[position].set, more);
        return;
    }
    const guint count = rank_sets_count(*sets);
    if ((count & (count - 1)) == 0)
        *sets = g_realloc(*sets, sizeof(RankSets) + MAX(2 * (size_t)count, 1) * sizeof(RankSet));
    RankSet *item = &(*sets)->items[position];
    memmove(item + 1, item, (count - position) * sizeof *item);
    *item = (RankSet){rank, set_ref(more)};
    (*sets)->count = count + 1;
}

void rank_sets_grow_by_all(RankSets **sets, const RankSets *more)
{
    for (guint i = 0; i < rank_sets_count(more); i++)
        rank_sets_grow(sets, more->items[i].rank, more->items[i].set);
}

void rank_sets_narrow(RankSets *sets, const ElementSet *within)
{
    if (sets == NULL)
        return;
    guint kept = 0;
    for (guint i = 0; i < sets->count; i++) {
        g_autoptr(ElementSet) before = sets->items[i].set;
        sets->items[kept] = (RankSet){sets->items[i].rank, set_intersect(before, within)};
        kept += sets->items[kept].set != NULL;
    }
    sets->count = kept;
}
