#include "tests/support/oracle_memory.h"

#include <string.h>

const char *const flaw_kinds[FLAW_COUNT] = {[FLAW_NONE] = "none",
                                            [FLAW_RACE] = "race",
                                            [FLAW_OUT_OF_BOUNDS] = "out-of-bounds",
                                            [FLAW_STALE_READ] = "stale-read",
                                            [FLAW_UNDECLARED_WRITE] = "undeclared-write",
                                            [FLAW_UNSET_READ] = "unset-read"};

/* One iteration of a parallel loop or a forall. */
typedef struct {
    int64_t indices[SCRIPT_DIMS], chunk_low[SCRIPT_DIMS], chunk_high[SCRIPT_DIMS];
    int rank;
} Visit;

typedef struct {
    int64_t first, step, count;
} Progression;

typedef struct {
    Cell *cell;
    Number value;
} Store;

typedef enum { FLOW_NEXT, FLOW_BREAK, FLOW_STOP } Flow;

static Flow run_block(Oracle *oracle, const GPtrArray *block);

static bool holds(Oracle *oracle, const Term *condition)
{
    return number_is_true(oracle_evaluate(oracle, condition));
}

static Progression evaluate_range(Oracle *oracle, const ScriptRange *range)
{
    const int64_t first = oracle_evaluate(oracle, range->low).integer;
    const int64_t distance = oracle_evaluate(oracle, range->high).integer - first;
    return (Progression){first, range->step, distance * range->step < 0 ? 0 : distance / range->step + 1};
}

static void enter_visit(Oracle *oracle, const Statement *loop, const Visit *visit)
{
    for (int r = 0; r < loop->range_count; r++)
        oracle->slots[loop->ranges[r].index->id] = (OracleSlot){
            .index = visit->indices[r], .chunk_low = visit->chunk_low[r], .chunk_high = visit->chunk_high[r]};
}

/* Adds the iterations of range `r` and those after it, each with its chunk and its rank on the grid. */
static void list_visits(Oracle *oracle, const Statement *loop, const int *grid, int r, Visit outer, GArray *visits)
{
    if (r == loop->range_count || r == SCRIPT_DIMS) {
        g_array_append_val(visits, outer);
        return;
    }
    enter_visit(oracle, loop, &outer);
    const Progression range = evaluate_range(oracle, &loop->ranges[r]);
    int64_t start = 0;
    for (int chunk = 0; start < range.count; chunk++) {
        const int64_t share = range.count / grid[r] + (chunk < range.count % grid[r]);
        const int64_t end = MIN(range.count, start + (loop->clauses.chunk != 0 ? loop->clauses.chunk : share));
        const int64_t first = range.first + start * range.step, last = range.first + (end - 1) * range.step;
        Visit visit = outer;
        visit.rank = outer.rank * grid[r] + chunk % grid[r];
        visit.chunk_low[r] = MIN(first, last);
        visit.chunk_high[r] = MAX(first, last);
        for (; start < end; start++) {
            visit.indices[r] = range.first + start * range.step;
            list_visits(oracle, loop, grid, r + 1, visit, visits);
        }
    }
}

static GArray *visits_of(Oracle *oracle, const Statement *loop)
{
    int grid[SCRIPT_DIMS] = {1, 1, 1};
    oracle_grid(oracle->script->ranks, loop->range_count, loop->clauses.onto, grid);
    GArray *visits = g_array_new(FALSE, FALSE, sizeof(Visit));
    /* Bounds are read even if an earlier range is empty. */
    for (int r = 1; r < loop->range_count && loop->kind == STATEMENT_PARALLEL; r++)
        evaluate_range(oracle, &loop->ranges[r]);
    list_visits(oracle, loop, grid, 0, (Visit){0}, visits);
    return visits;
}

static bool region_holds(Oracle *oracle, const ScriptRegion *region, int offset)
{
    int64_t subscripts[SCRIPT_DIMS] = {0};
    oracle_subscripts(region->array, offset, subscripts);
    for (int d = 0; d < region->array->dims; d++) {
        if (region->ranges[d].low == NULL)
            continue;
        const Progression range = evaluate_range(oracle, &region->ranges[d]);
        const int64_t distance = subscripts[d] - range.first;
        if (distance < 0 || distance % range.step != 0 || distance / range.step >= range.count)
            return false;
    }
    return true;
}

static bool is_chunk_corner(const Visit *visit)
{
    return memcmp(visit->indices, visit->chunk_low, sizeof visit->indices) == 0;
}

static void mark_regions(Oracle *oracle, const Statement *loop, const GArray *visits)
{
    const ScriptRegion *regions = loop->clauses.regions, *end = regions + loop->clauses.region_count;
    for (const ScriptRegion *region = regions; region < end; region++) {
        Cell *cells = oracle->slots[region->array->id].cells;
        for (int offset = 0; offset < script_symbol_size(region->array); offset++)
            cells[offset].receivers = cells[offset].senders = 0;
    }
    for (guint v = 0; v < visits->len; v++) {
        const Visit *visit = &g_array_index(visits, Visit, v);
        enter_visit(oracle, loop, visit);
        for (const ScriptRegion *region = regions; region < end && is_chunk_corner(visit); region++) {
            Cell *cells = oracle->slots[region->array->id].cells;
            for (int offset = 0; offset < script_symbol_size(region->array); offset++)
                if (region_holds(oracle, region, offset))
                    *(region->is_send ? &cells[offset].senders : &cells[offset].receivers) |= 1U << visit->rank;
        }
    }
}

/* Finding an owner is no read by any rank. An element out of bounds has none. */
static RankBits find_owner(Oracle *oracle, const Term *reference)
{
    oracle->runners = 0;
    const Cell *cell = oracle_locate(oracle, reference);
    return cell != NULL ? cell->owner : 0;
}

static void run_parallel(Oracle *oracle, const Statement *loop)
{
    const ScriptClauses *clauses = &loop->clauses;
    g_autoptr(GArray) visits = visits_of(oracle, loop);
    mark_regions(oracle, loop, visits);
    g_assert(oracle->depth < ORACLE_NESTING);
    OracleLoop *current = &oracle->loops[oracle->depth++];
    *current = (OracleLoop){.statement = loop, .run = ++oracle->loop_runs};
    for (guint v = 0; v < visits->len; v++, current->iteration++) {
        const Visit *visit = &g_array_index(visits, Visit, v);
        enter_visit(oracle, loop, visit);
        if (oracle->depth == 1)
            oracle->runners = oracle->home_runner =
                clauses->on != NULL ? find_owner(oracle, clauses->on) : 1U << visit->rank;
        if (clauses->on != NULL && clauses->ghosts.is_given && oracle->runners != 0)
            oracle->runners =
                oracle_ranks_near(oracle, clauses->on->symbol, oracle_locate(oracle, clauses->on), &clauses->ghosts);
        run_block(oracle, loop->body);
    }
    oracle->depth--;
    /* An element that might have been updated is reduced too, and inference decides which those are. */
    for (int offset = 0;
         oracle->depth == 0 && clauses->reduced != NULL && offset < script_symbol_size(clauses->reduced); offset++)
        oracle->prediction.minimum_known &=
            clauses->reduced->shadow.is_given ||
            oracle->slots[clauses->reduced->id].cells[offset].knowers == oracle->everyone;
}

static Store compute(Oracle *oracle, const Statement *assignment)
{
    Cell *cell = oracle_locate(oracle, assignment->left);
    const Number value = oracle_evaluate(oracle, assignment->value);
    if (assignment->kind == STATEMENT_ASSIGN)
        return (Store){cell, value};
    return (Store){cell, number_apply(assignment->op, oracle_read(oracle, assignment->left->symbol, cell), value)};
}

static bool is_irregular(const Term *term);

static bool has_irregular_operand(const Term *term)
{
    for (int d = 0; d < SCRIPT_DIMS; d++)
        if (term->operands[d] != NULL && is_irregular(term->operands[d]))
            return true;
    return false;
}

/* It reads an array, or may not be affine. */
static bool is_irregular(const Term *term)
{
    return (term->kind == TERM_REFERENCE && term->symbol->dims > 0) ||
           (term->kind == TERM_OPERATION && (term->op == NUMBER_MULTIPLY || term->op == NUMBER_BIT_AND)) ||
           has_irregular_operand(term);
}

/* The ranks that compute an assignment read the mask, also for the indices that it stops. */
static bool passes_mask(Oracle *oracle, const Statement *forall)
{
    const Prediction before = oracle->prediction;
    RankBits readers = 0;
    for (guint a = 0; a < forall->body->len; a++)
        readers |= find_owner(oracle, ((const Statement *)forall->body->pdata[a])->left);
    oracle->prediction = before;
    oracle->runners = readers;
    return holds(oracle, forall->condition);
}

static void run_forall_assignment(Oracle *oracle, const Statement *forall, const Statement *assignment,
                                  const GArray *visits)
{
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(Store));
    g_autoptr(GHashTable) stored = g_hash_table_new(NULL, NULL);
    for (guint v = 0; v < visits->len; v++) {
        enter_visit(oracle, forall, &g_array_index(visits, Visit, v));
        oracle->runners = find_owner(oracle, assignment->left);
        const Store store = compute(oracle, assignment);
        if (store.cell == NULL)
            continue;
        if (!g_hash_table_add(stored, store.cell))
            oracle_report(oracle, FLAW_RACE);
        g_array_append_val(stores, store);
    }
    for (guint s = 0; s < stores->len; s++) {
        const Store *store = &g_array_index(stores, Store, s);
        oracle->runners = store->cell->owner;
        oracle_write(oracle, assignment->left->symbol, store->cell, store->value);
    }
    /* A scatter is not computed by the left element's owner. */
    if (script_symbol_is_distributed(assignment->left->symbol) && has_irregular_operand(assignment->left))
        oracle->prediction.minimum_known = false;
}

static void run_forall(Oracle *oracle, const Statement *forall)
{
    /* The manual doesn't say which ranks read an array in a later range. */
    for (const ScriptRange *range = forall->ranges + 1; range < forall->ranges + forall->range_count; range++)
        oracle->prediction.minimum_known &= !is_irregular(range->low) && !is_irregular(range->high);
    g_autoptr(GArray) visits = visits_of(oracle, forall);
    for (guint v = visits->len; v-- > 0 && forall->condition != NULL;) {
        enter_visit(oracle, forall, &g_array_index(visits, Visit, v));
        if (!passes_mask(oracle, forall))
            g_array_remove_index(visits, v);
    }
    for (guint a = 0; a < forall->body->len; a++)
        run_forall_assignment(oracle, forall, forall->body->pdata[a], visits);
}

static void run_construct(Oracle *oracle, const Statement *statement)
{
    const RankBits runners = oracle->runners;
    const bool in_construct = oracle->in_construct;
    const bool in_loop = oracle->in_loop;
    oracle->in_construct = true;
    oracle->in_loop = statement->kind == STATEMENT_PARALLEL || statement->kind == STATEMENT_FORALL;
    if (statement->kind == STATEMENT_PARALLEL) {
        run_parallel(oracle, statement);
    } else if (statement->kind == STATEMENT_FORALL) {
        run_forall(oracle, statement);
    } else {
        oracle->runners = 1;
        if (statement->kind == STATEMENT_PRINT)
            g_ptr_array_add(oracle->prediction.output, number_to_text(oracle_evaluate(oracle, statement->value)));
        run_block(oracle, statement->body);
    }
    oracle->runners = runners;
    oracle->in_construct = in_construct;
    oracle->in_loop = in_loop;
}

static void run_declaration(Oracle *oracle, const Statement *declaration)
{
    const ScriptSymbol *symbol = declaration->symbol;
    oracle_allocate(oracle, symbol);
    Cell *cells = oracle->slots[symbol->id].cells;
    if (declaration->value != NULL)
        oracle_write(oracle, symbol, cells, oracle_evaluate(oracle, declaration->value));
    for (guint i = 0; i < declaration->table->len; i++)
        cells[i].value = number_convert(oracle_evaluate(oracle, declaration->table->pdata[i]), symbol->type);
}

static void run_init(Oracle *oracle, const Statement *init)
{
    const ScriptSymbol *array = init->left->symbol;
    oracle->runners = 0;
    for (int offset = 0; offset < script_symbol_size(array); offset++) {
        int64_t subscripts[SCRIPT_DIMS] = {0};
        oracle_subscripts(array, offset, subscripts);
        for (int d = 0; d < array->dims; d++)
            oracle->slots[init->left->operands[d]->symbol->id].index = subscripts[d];
        oracle->slots[array->id].cells[offset].value =
            number_convert(oracle_evaluate(oracle, init->value), array->type);
    }
    oracle->runners = oracle->everyone;
}

static Flow run_serial_loop(Oracle *oracle, const Statement *loop)
{
    Flow flow = FLOW_NEXT;
    if (loop->kind == STATEMENT_WHILE) {
        while (flow == FLOW_NEXT && holds(oracle, loop->condition))
            flow = run_block(oracle, loop->body);
    } else {
        const Progression range = evaluate_range(oracle, &loop->ranges[0]);
        for (int64_t trip = 0; flow == FLOW_NEXT && trip < range.count; trip++) {
            oracle->slots[loop->ranges[0].index->id].index = range.first + trip * range.step;
            flow = run_block(oracle, loop->body);
        }
    }
    return flow == FLOW_STOP ? FLOW_STOP : FLOW_NEXT;
}

static Flow run_statement(Oracle *oracle, const Statement *statement)
{
    switch (statement->kind) {
    case STATEMENT_PARAM:
        oracle->slots[statement->symbol->id].index = oracle->script->size;
        break;
    case STATEMENT_DECLARE:
        run_declaration(oracle, statement);
        break;
    case STATEMENT_INIT:
        run_init(oracle, statement);
        break;
    case STATEMENT_ASSIGN:
    case STATEMENT_UPDATE: {
        const Store store = compute(oracle, statement);
        oracle_write(oracle, statement->left->symbol, store.cell, store.value);
        break;
    }
    case STATEMENT_FOR:
    case STATEMENT_WHILE:
        return run_serial_loop(oracle, statement);
    case STATEMENT_IF:
        return run_block(oracle, holds(oracle, statement->condition) ? statement->body : statement->otherwise);
    case STATEMENT_BREAK:
        return FLOW_BREAK;
    case STATEMENT_SWAP: {
        const OracleSlot slot = oracle->slots[statement->symbol->id];
        oracle->slots[statement->symbol->id] = oracle->slots[statement->partner->id];
        oracle->slots[statement->partner->id] = slot;
        break;
    }
    case STATEMENT_PARALLEL:
    case STATEMENT_FORALL:
    case STATEMENT_MASTER:
    case STATEMENT_PRINT:
        run_construct(oracle, statement);
        break;
    case STATEMENT_WORK:
        oracle_evaluate(oracle, statement->value);
        break;
    case STATEMENT_EXCHANGE:
        oracle_exchange(oracle, statement, statement->symbol);
        if (statement->partner != NULL)
            oracle_exchange(oracle, statement, statement->partner);
        break;
    case STATEMENT_WAIT:
        oracle_wait(oracle, statement->symbol);
        break;
    case STATEMENT_BARRIER:
        break;
    }
    return FLOW_NEXT;
}

/* A flawed construct runs to its end, to show whether it has a second kind of flaw. */
static Flow run_block(Oracle *oracle, const GPtrArray *block)
{
    Flow flow = FLOW_NEXT;
    for (guint i = 0; i < block->len && flow == FLOW_NEXT; i++) {
        oracle->clock += !oracle->in_construct;
        flow = run_statement(oracle, block->pdata[i]);
        if (!oracle->in_construct && (oracle->prediction.flaw != FLAW_NONE || oracle->prediction.undecided))
            flow = FLOW_STOP;
    }
    return flow;
}

static void keep_values(Oracle *oracle, const ScriptSymbol *symbol)
{
    const Cell *cells = oracle->slots[symbol->id].cells;
    const int size = script_symbol_size(symbol);
    Number *values = g_new(Number, (gsize)size);
    for (int offset = 0; offset < size; offset++)
        values[offset] = cells[offset].value;
    g_hash_table_insert(oracle->prediction.values, (gpointer)symbol, values);
}

Prediction oracle_predict(const Script *script)
{
    const RankBits everyone = (1U << script->ranks) - 1;
    Oracle oracle = {
        .script = script,
        .prediction = {.minimum_known = true,
                       .output = g_ptr_array_new_with_free_func(g_free),
                       .values = g_hash_table_new_full(NULL, NULL, NULL, g_free)},
        .slots = g_new0(OracleSlot, script->symbols->len),
        .everyone = everyone,
        .runners = everyone,
    };
    const bool finished = run_block(&oracle, script->top) == FLOW_NEXT;
    for (guint i = 0; finished && i < script->top->len; i++) {
        const Statement *statement = script->top->pdata[i];
        if (statement->kind == STATEMENT_DECLARE)
            keep_values(&oracle, statement->symbol);
    }
    for (guint id = 0; id < script->symbols->len; id++)
        g_free(oracle.slots[id].cells);
    g_free(oracle.slots);
    return oracle.prediction;
}

void prediction_clear(Prediction *prediction)
{
    g_ptr_array_unref(prediction->output);
    g_hash_table_unref(prediction->values);
}
