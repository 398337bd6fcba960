#include "tests/support/oracle_memory.h"

#include <complex.h>
#include <math.h>

/* The smallest list of non-increasing factors, none above `limit`. */
static bool factorise(int product, int count, int limit, int *factors)
{
    if (count == 0)
        return product == 1;
    for (factors[0] = 1; factors[0] <= limit; factors[0]++)
        if (product % factors[0] == 0 && factorise(product / factors[0], count - 1, factors[0], factors + 1))
            return true;
    return false;
}

void oracle_grid(int ranks, int dims, const int *onto, int *grid)
{
    for (int d = 0; d < dims; d++)
        grid[d] = onto[d];
    if (onto[0] == 0)
        factorise(ranks, dims, ranks, grid);
}

void oracle_subscripts(const ScriptSymbol *symbol, int offset, int64_t *subscripts)
{
    for (int d = symbol->dims - 1; d >= 0; d--) {
        subscripts[d] = symbol->axes[d].lower + offset % symbol->axes[d].extent;
        offset /= symbol->axes[d].extent;
    }
}

static RankBits owner_of(const Oracle *oracle, const ScriptSymbol *array, int offset)
{
    int spread_dims[SCRIPT_DIMS], count = 0;
    for (int d = 0; d < array->dims; d++)
        if (array->axes[d].spread != SPREAD_NONE)
            spread_dims[count++] = d;
    if (count == 0)
        return oracle->everyone;
    int grid[SCRIPT_DIMS];
    oracle_grid(oracle->script->ranks, count, array->onto, grid);
    int64_t subscripts[SCRIPT_DIMS] = {0}, rank = 0;
    oracle_subscripts(array, offset, subscripts);
    for (int g = 0; g < count; g++) {
        const ScriptAxis *axis = &array->axes[spread_dims[g]];
        const int block = axis->spread == SPREAD_BLOCK ? (axis->extent + grid[g] - 1) / grid[g] : axis->spread;
        rank = rank * grid[g] + (subscripts[spread_dims[g]] - axis->lower) / block % grid[g];
    }
    return 1U << rank;
}

void oracle_allocate(Oracle *oracle, const ScriptSymbol *symbol)
{
    const int size = script_symbol_size(symbol);
    OracleSlot *slot = &oracle->slots[symbol->id];
    slot->cells = g_renew(Cell, slot->cells, (gsize)size);
    for (int offset = 0; offset < size; offset++) {
        const RankBits owner = owner_of(oracle, symbol, offset);
        slot->cells[offset] = (Cell){.value.type = symbol->type,
                                     .owner = owner,
                                     .writers = owner,
                                     .knowers = owner,
                                     .is_unset = symbol->starts_unset};
    }
}

void oracle_report(Oracle *oracle, Flaw flaw)
{
    /* Of two kinds in one construct, either may be reported first. */
    oracle->prediction.undecided |= oracle->prediction.flaw != FLAW_NONE && oracle->prediction.flaw != flaw;
    oracle->prediction.flaw = flaw;
}

Cell *oracle_locate(Oracle *oracle, const Term *reference)
{
    int64_t offset = 0;
    for (int d = 0; d < reference->symbol->dims; d++) {
        const ScriptAxis *axis = &reference->symbol->axes[d];
        const Term *subscript = reference->operands[d];
        const int64_t position = subscript != NULL ? oracle_evaluate(oracle, subscript).integer - axis->lower : 0;
        if (position < 0 || position >= axis->extent) {
            oracle_report(oracle, FLAW_OUT_OF_BOUNDS);
            return NULL;
        }
        offset = offset * axis->extent + position;
    }
    return &oracle->slots[reference->symbol->id].cells[offset];
}

/* The clauses of the outermost parallel loop that reduces the variable, or NULL. */
static const ScriptClauses *reduction_of(const Oracle *oracle, const ScriptSymbol *symbol)
{
    for (int level = 0; level < oracle->depth; level++)
        if (oracle->loops[level].statement->clauses.reduced == symbol)
            return &oracle->loops[level].statement->clauses;
    return NULL;
}

static bool is_declared(const Oracle *oracle, const ScriptSymbol *array, bool is_send)
{
    if (oracle->depth == 0)
        return false;
    const ScriptClauses *clauses = &oracle->loops[0].statement->clauses;
    for (int r = 0; r < clauses->region_count; r++)
        if (clauses->regions[r].array == array && clauses->regions[r].is_send == is_send)
            return true;
    return false;
}

static bool assigns(const GPtrArray *block, const ScriptSymbol *array)
{
    for (guint i = 0; i < block->len; i++) {
        const Statement *statement = block->pdata[i];
        if ((statement->left != NULL && statement->left->symbol == array) || assigns(statement->body, array) ||
            assigns(statement->otherwise, array))
            return true;
    }
    return false;
}

static void check_races(Oracle *oracle, const ScriptSymbol *symbol, Cell *cell, bool is_write)
{
    for (int level = 0; level < oracle->depth; level++) {
        const OracleLoop *loop = &oracle->loops[level];
        CellUse *use = &cell->uses[level];
        if (use->run != loop->run)
            *use = (CellUse){.run = loop->run, .first_iteration = loop->iteration};
        use->written |= is_write;
        if (use->written && use->first_iteration != loop->iteration && loop->statement->clauses.reduced != symbol)
            oracle_report(oracle, FLAW_RACE);
    }
}

/* A protocol may fetch more than is read. So a value is surely missing only if nothing had a chance to fetch it. */
static void check_received(Oracle *oracle, const ScriptSymbol *array, const Cell *cell)
{
    if (!is_declared(oracle, array, false) || (cell->receivers & oracle->runners) != 0)
        return;
    oracle->prediction.leaves_recv = true;
    if ((cell->writers & oracle->runners) != 0)
        return;
    if (cell->written_at == oracle->clock - 1 && !assigns(oracle->loops[0].statement->body, array))
        oracle_report(oracle, FLAW_STALE_READ);
    else
        oracle->prediction.undecided = true;
}

/* A few small multiples of a quarter have the same sum in every order. */
static bool sums_exactly(long double value)
{
    return fabsl(value) < 65536 && floorl(4 * value) == 4 * value;
}

Number oracle_read(Oracle *oracle, const ScriptSymbol *symbol, Cell *cell)
{
    if (cell == NULL)
        return (Number){.type = symbol->type};
    check_races(oracle, symbol, cell, false);
    check_received(oracle, symbol, cell);
    if (cell->is_unset)
        oracle_report(oracle, FLAW_UNSET_READ);
    const ScriptClauses *clauses = reduction_of(oracle, symbol);
    if (clauses == NULL && symbol->shadow.is_given)
        oracle_check_ghost_read(oracle, cell);
    if (clauses == NULL) {
        const int newcomers = __builtin_popcount(oracle->runners & ~cell->knowers);
        oracle->prediction.minimum_bytes += newcomers * (int64_t)number_types[symbol->type].size;
        cell->knowers |= oracle->runners;
    } else if (clauses->reduction == NUMBER_ADD) {
        oracle->prediction.undecided |=
            !sums_exactly(creall(cell->value.floating)) || !sums_exactly(cimagl(cell->value.floating));
    }
    return cell->value;
}

void oracle_write(Oracle *oracle, const ScriptSymbol *symbol, Cell *cell, Number value)
{
    if (cell == NULL)
        return;
    check_races(oracle, symbol, cell, true);
    if (is_declared(oracle, symbol, true) && (cell->senders & oracle->runners) == 0)
        oracle_report(oracle, FLAW_UNDECLARED_WRITE);
    const bool is_reduced = reduction_of(oracle, symbol) != NULL;
    if (symbol->shadow.is_given)
        oracle_note_shadowed_write(oracle, symbol, cell, is_reduced);
    cell->value = number_convert(value, symbol->type);
    cell->is_unset = false;
    cell->writers = cell->knowers = !is_reduced               ? oracle->runners
                                    : symbol->shadow.is_given ? cell->owner
                                                              : oracle->everyone;
    cell->written_at = oracle->clock;
    oracle->prediction.undecided |= !number_is_finite(cell->value);
}

static Number evaluate_operation(Oracle *oracle, const Term *term)
{
    const Term *first = term->operands[0], *second = term->operands[1];
    const Number a = oracle_evaluate(oracle, first);
    const bool settled =
        (term->op == NUMBER_AND || term->op == NUMBER_OR) && number_is_true(a) == (term->op == NUMBER_OR);
    /* A reduction's term is always evaluated. */
    const bool reduces = first->kind == TERM_REFERENCE && reduction_of(oracle, first->symbol) != NULL;
    const Number result =
        number_apply(term->op, a, second == NULL || (settled && !reduces) ? a : oracle_evaluate(oracle, second));
    oracle->prediction.undecided |= !number_is_finite(result);
    return result;
}

Number oracle_evaluate(Oracle *oracle, const Term *term)
{
    switch (term->kind) {
    case TERM_LITERAL:
        return number_convert((Number){.type = NUMBER_DOUBLE, .floating = term->literal}, term->type);
    case TERM_REFERENCE:
        if (term->symbol->is_index)
            return number_from_integer(oracle->slots[term->symbol->id].index);
        return oracle_read(oracle, term->symbol, oracle_locate(oracle, term));
    case TERM_CHUNK_LOW:
        return number_from_integer(oracle->slots[term->symbol->id].chunk_low);
    case TERM_CHUNK_HIGH:
        return number_from_integer(oracle->slots[term->symbol->id].chunk_high);
    case TERM_OPERATION:
        return evaluate_operation(oracle, term);
    case TERM_CHOICE: {
        const bool holds = number_is_true(oracle_evaluate(oracle, term->operands[0]));
        return number_convert(oracle_evaluate(oracle, term->operands[holds ? 1 : 2]), term->type);
    }
    case TERM_CAST:
        return number_convert(oracle_evaluate(oracle, term->operands[0]), term->type);
    }
    g_assert_not_reached();
}
