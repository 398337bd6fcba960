/* Ghost cells, found cell by cell: one is a rank's if it is near enough to some cell that the rank owns. */
#include "tests/support/oracle_memory.h"

static bool is_near(const ScriptSymbol *array, const int64_t *ghost, const int64_t *own, const ScriptGhosts *ghosts)
{
    int differing = 0;
    for (int d = 0; d < array->dims; d++) {
        const int64_t extent = array->axes[d].extent, ahead = ghost[d] - own[d];
        const bool directly = ahead >= -ghosts->below[d] && ahead <= ghosts->above[d];
        const bool round_the_end =
            (ahead + extent) % extent <= ghosts->above[d] || (extent - ahead) % extent <= ghosts->below[d];
        if (!(ghosts->periodic[d] ? round_the_end : directly))
            return false;
        differing += ahead != 0;
    }
    return differing <= 1 || ghosts->corners;
}

RankBits oracle_ranks_near(const Oracle *oracle, const ScriptSymbol *array, const Cell *cell,
                           const ScriptGhosts *ghosts)
{
    const Cell *cells = oracle->slots[array->id].cells;
    int64_t ghost[SCRIPT_DIMS] = {0}, own[SCRIPT_DIMS] = {0};
    oracle_subscripts(array, (int)(cell - cells), ghost);
    RankBits ranks = 0;
    for (int offset = 0; offset < script_symbol_size(array); offset++) {
        oracle_subscripts(array, offset, own);
        ranks |= is_near(array, ghost, own, ghosts) ? cells[offset].owner : 0;
    }
    return ranks;
}

void oracle_exchange(Oracle *oracle, const Statement *exchange, const ScriptSymbol *array)
{
    ScriptGhosts ghosts = exchange->clauses.ghosts;
    for (int d = 0; !ghosts.is_given && d < array->dims; d++) {
        ghosts.below[d] = array->shadow.below[d];
        ghosts.above[d] = array->shadow.above[d];
    }
    for (int offset = 0; offset < script_symbol_size(array); offset++) {
        Cell *cell = &oracle->slots[array->id].cells[offset];
        const RankBits receivers = oracle_ranks_near(oracle, array, cell, &ghosts) & ~cell->owner;
        cell->refreshed |= receivers;
        cell->awaiting |= exchange->clauses.is_async ? receivers : 0;
        oracle->prediction.ghost_bytes += __builtin_popcount(receivers) * (int64_t)number_types[array->type].size;
    }
}

void oracle_wait(Oracle *oracle, const ScriptSymbol *array)
{
    for (int offset = 0; offset < script_symbol_size(array); offset++)
        oracle->slots[array->id].cells[offset].awaiting = 0;
}

void oracle_check_ghost_read(Oracle *oracle, const Cell *cell)
{
    const RankBits holders = (cell->owner | cell->writers | cell->refreshed) & ~cell->awaiting;
    if (oracle->in_loop && (oracle->runners & ~holders) != 0)
        oracle_report(oracle, FLAW_STALE_READ);
}

void oracle_note_shadowed_write(Oracle *oracle, const ScriptSymbol *array, Cell *cell, bool is_reduced)
{
    if (cell->awaiting != 0)
        oracle_report(oracle, FLAW_RACE);
    cell->refreshed = 0;
    if (!is_reduced && (oracle->depth == 0 || !oracle->loops[0].statement->clauses.ghosts.is_given))
        return;
    ScriptGhosts whole = array->shadow;
    whole.corners = whole.periodic[0] = whole.periodic[1] = whole.periodic[2] = true;
    const RankBits storing = is_reduced ? oracle->home_runner : oracle->runners;
    if ((storing & ~oracle_ranks_near(oracle, array, cell, &whole)) != 0)
        oracle_report(oracle, FLAW_UNDECLARED_WRITE);
    cell->contributors = cell->written_at == oracle->clock ? cell->contributors : 0;
    if (is_reduced && (storing & ~(cell->owner | cell->contributors)) != 0)
        oracle->prediction.minimum_bytes += (int64_t)number_types[array->type].size;
    cell->contributors |= storing;
}
