/*
 * What the checks of a pipeline share. They put all ranks' tiles in the order of their first iterations, on their own.
 * If that order breaks no dependence, and each tile reads what the last tile before it wrote, the pipeline has
 * computed what the sequential nest does.
 */
#pragma once

#include "verify/checker.h"

typedef struct {
    const Share *share;
    int rank;
    guint position; /* among that rank's */
} RunTile;

/* What the tiles did with one variable. Each is a list of sets. */
typedef struct {
    GPtrArray *inherited;      /* by rank: read before any iteration wrote it */
    GPtrArray *read, *written; /* by tile. Of the first, only what earlier tiles wrote counts. */
} TileSets;

/* check_unset.c */
void check_unset_carried(const Judgement *judgement, const Variable *variable, const TileSets *sets);

/* pipeline_order.c */
/* RunTile, in order. NULL, after giving up, unless they are cells of a grid that each rank ran in that order. */
GArray *order_tiles(const Judgement *judgement);
void check_affine_order(const Judgement *judgement, const GArray *tiles);

/* `early` comes first in the nest, but its tile after that of `late`. */
void report_broken_order(const Judgement *judgement, const Point *element, const Witness *early, const Witness *late);

/* pipeline_trace.c: checks the order too */
void follow_traced_tiles(const Judgement *judgement, const GArray *tiles, const Variable *variable,
                         const TileSets *sets);

/* pipeline_flow.c: checks its reads and messages, and enters its writes in the account */
void check_flow(const Judgement *judgement, const GArray *tiles, const Variable *variable, const TileSets *sets);

static inline const RunTile *run_tile(const GArray *tiles, guint number)
{
    return &g_array_index(tiles, RunTile, number);
}

static inline const TileMark *tile_mark(const Judgement *judgement, const RunTile *tile)
{
    return &g_array_index(judgement->entries[tile->rank]->tiles->marks, TileMark, tile->position);
}
