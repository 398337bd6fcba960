/* The variables whose values a pipeline carries from tile to tile. The others are judged as in a parallel loop. */
#include "verify/checks/pipeline.h"

/* Extends `share` if `next` continues it along that range. */
static bool join(Share *share, const Share *next, int along)
{
    bool continues = share->slice[along].last + 1 == next->slice[along].first;
    for (int d = 0; d < share->dims; d++)
        continues &= d == along ||
                     (share->slice[d].first == next->slice[d].first && share->slice[d].last == next->slice[d].last);
    if (continues)
        share->slice[along] = (Slice){share->slice[along].first, next->slice[along].last, 1, 1};
    return continues;
}

/* A rank's tiles, as few shares. */
static GArray *joined_tiles(Portion tiles, int dims)
{
    GArray *list = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Share)), tiles.shares, tiles.count);
    Share *shares = (Share *)list->data;
    for (int along = dims - 1; along >= 0; along--) {
        guint kept = 0;
        for (guint i = 0; i < list->len; i++)
            if (kept == 0 || !join(&shares[kept - 1], &shares[i], along))
                shares[kept++] = shares[i];
        g_array_set_size(list, kept);
    }
    return list;
}

static void take_images(const Judgement *judgement, const GArray *tiles, guint number, const TileSets *sets)
{
    const Access *access = relations_access(judgement->relations, number);
    const SetSpace *space = judgement->verifier->spaces->pdata[access->reference->variable->id];
    GPtrArray *by_tile = access->is_write ? sets->written : sets->read;
    for (guint tile = 0; tile < tiles->len; tile++) {
        g_autoptr(ElementSet) set =
            live_in_image(judgement->live_in, number, space, (Portion){run_tile(tiles, tile)->share, 1});
        set_grow((ElementSet **)&by_tile->pdata[tile], set);
    }
    for (int rank = 0; !access->is_write && rank < judgement->ranks; rank++) {
        g_autoptr(GArray) shares = joined_tiles(judgement->entries[rank]->portion, judgement->extent.dims);
        g_autoptr(ElementSet) set =
            live_in_of_nest(judgement->live_in, number, space, (Portion){(const Share *)shares->data, shares->len});
        set_grow((ElementSet **)&sets->inherited->pdata[rank], set);
    }
}

static void check_variable(const Judgement *judgement, const GArray *tiles, const Variable *variable)
{
    g_autoptr(GPtrArray) inherited = set_list_new(judgement->ranks);
    g_autoptr(GPtrArray) read = set_list_new((int)tiles->len);
    g_autoptr(GPtrArray) written = set_list_new((int)tiles->len);
    const TileSets sets = {inherited, read, written};
    const Relations *relations = judgement->relations;
    if (relations_trace(relations, variable))
        follow_traced_tiles(judgement, tiles, variable, &sets);
    for (guint i = 0; !relations_trace(relations, variable) && i < relations->accesses->len; i++)
        if (relations_access(relations, i)->reference->variable == variable)
            take_images(judgement, tiles, i, &sets);
    check_unset_carried(judgement, variable, &sets);
    check_flow(judgement, tiles, variable, &sets);
}

void check_pipeline(const Judgement *judgement, bool is_new, bool has_fault)
{
    g_autoptr(GArray) tiles = order_tiles(judgement);
    if (tiles == NULL)
        return;
    if (is_new)
        check_affine_order(judgement, tiles);
    for (guint i = 0; !has_fault && i < judgement->phase->uses->len; i++)
        if (phase_carries(judgement->phase, phase_use(judgement->phase, i)->variable))
            check_variable(judgement, tiles, phase_use(judgement->phase, i)->variable);
}
