#include "tests/support/generator.h"

static Statement *append(Generator *generator, GPtrArray *block, Statement statement)
{
    return script_append(generator->script, block, statement);
}

static void show(Generator *generator, const ScriptSymbol *symbol)
{
    g_ptr_array_add(generator->visible, (gpointer)symbol);
}

static void reserve(Generator *generator, const ScriptSymbol *symbol)
{
    g_ptr_array_add(generator->busy, (gpointer)symbol);
}

static const ScriptSymbol *declare_scalar(Generator *generator, GPtrArray *block, ScriptSymbol scalar,
                                          const Term *value)
{
    const ScriptSymbol *symbol = script_add_symbol(generator->script, "x", scalar);
    append(generator, block, (Statement){.kind = STATEMENT_DECLARE, .symbol = symbol, .value = value});
    return symbol;
}

static GPtrArray *maybe_guarded(Generator *generator, GPtrArray *block)
{
    if (!generator_odds(generator, 0.2))
        return block;
    return append(generator, block, (Statement){.kind = STATEMENT_IF, .condition = random_condition(generator)})->body;
}

void append_assignment(Generator *generator, GPtrArray *block, const Term *left)
{
    static const NumberOperator updates[] = {NUMBER_ADD, NUMBER_ADD, NUMBER_SUBTRACT, NUMBER_MULTIPLY};
    const bool is_update = !left->symbol->holds_positions && generator_odds(generator, 0.35);
    Statement *assignment =
        append(generator, block, (Statement){.kind = is_update ? STATEMENT_UPDATE : STATEMENT_ASSIGN, .left = left});
    assignment->op = GENERATOR_PICK(generator, updates);
    assignment->value = random_value_for(generator, left->symbol);
}

void append_break(Generator *generator, GPtrArray *block)
{
    const Statement *test =
        append(generator, block, (Statement){.kind = STATEMENT_IF, .condition = random_condition(generator)});
    append(generator, test->body, (Statement){.kind = STATEMENT_BREAK});
}

Statement *append_for(Generator *generator, GPtrArray *block, ScriptRange range)
{
    show(generator, range.index);
    return append(generator, block, (Statement){.kind = STATEMENT_FOR, .ranges = {range}, .range_count = 1});
}

Statement *append_while(Generator *generator, GPtrArray *block)
{
    const ScriptSymbol *symbol =
        declare_scalar(generator, block, (ScriptSymbol){.type = NUMBER_INT32, .holds_positions = true}, NULL);
    const Term *counter = term_name(generator, symbol);
    const Term *condition = term_with(generator, NUMBER_LESS, counter, generator_between(generator, 1, 3));
    show(generator, symbol);
    g_ptr_array_add(generator->fixed, (gpointer)symbol);
    if (generator_odds(generator, 0.3))
        condition = term_apply(generator, NUMBER_AND, condition, random_condition(generator));
    Statement *loop = append(generator, block, (Statement){.kind = STATEMENT_WHILE, .condition = condition});
    append(
        generator, loop->body,
        (Statement){.kind = STATEMENT_UPDATE, .op = NUMBER_ADD, .left = counter, .value = term_integer(generator, 1)});
    return loop;
}

static void choose_reduction(Generator *generator, ScriptClauses *clauses, const ScriptSymbol *reduced)
{
    /* Complex numbers take the first three, and reals the first seven. */
    static const NumberOperator reductions[] = {NUMBER_ADD, NUMBER_ADD, NUMBER_MULTIPLY, NUMBER_MIN,    NUMBER_MAX,
                                                NUMBER_AND, NUMBER_OR,  NUMBER_BIT_AND,  NUMBER_BIT_OR, NUMBER_BIT_XOR};
    const int count = number_type_is_complex(reduced->type) ? 3 : number_type_is_integer(reduced->type) ? 10 : 7;
    clauses->reduced = reduced;
    clauses->reduction = reductions[generator_between(generator, 0, count - 1)];
    reserve(generator, reduced);
}

/* One that gives the same result in every order. */
static const Term *reduction_term(Generator *generator, NumberOperator op, NumberType type)
{
    if (op == NUMBER_AND || op == NUMBER_OR)
        return random_condition(generator);
    if (op == NUMBER_MIN || op == NUMBER_MAX)
        return term_cast(generator, type, random_value(generator, type, 1));
    const Term *whole = random_value(generator, NUMBER_INT64, 1);
    if (number_type_is_integer(type))
        return op == NUMBER_MULTIPLY ? term_with(generator, NUMBER_BIT_OR, whole, 1) : whole;
    if (op == NUMBER_MULTIPLY)
        return term_choice(generator, term_with(generator, NUMBER_BIT_AND, whole, 1), term_integer(generator, -1),
                           term_integer(generator, 1));
    return term_apply(generator, NUMBER_MULTIPLY, term_with(generator, NUMBER_REMAINDER, whole, 16),
                      term_real(generator, 0.25));
}

static void append_reduction_update(Generator *generator, GPtrArray *block, const ScriptClauses *clauses)
{
    const NumberOperator op = clauses->reduction;
    const Term *left = random_element(generator, clauses->reduced);
    const Term *term = reduction_term(generator, op, left->type);
    if (op <= NUMBER_BIT_XOR && generator_odds(generator, 0.7))
        append(generator, block, (Statement){.kind = STATEMENT_UPDATE, .op = op, .left = left, .value = term});
    else
        append(generator, block,
               (Statement){.kind = STATEMENT_ASSIGN, .left = left, .value = term_apply(generator, op, left, term)});
}

/* Declares a private scalar, and may go on to change it in a branch or a loop. */
static void append_temporary(Generator *generator, GPtrArray *block)
{
    ScriptSymbol scalar = {.holds_positions = generator_odds(generator, 0.4)};
    scalar.type = (NumberType)generator_between(generator, 0, scalar.holds_positions ? NUMBER_UINT32 : NUMBER_CDOUBLE);
    const ScriptSymbol *temporary = declare_scalar(generator, block, scalar, random_value_for(generator, &scalar));
    show(generator, temporary);
    const guint scope = generator->visible->len;
    const int choice = generator_between(generator, 0, 5);
    if (choice == 0) {
        append_assignment(generator, maybe_guarded(generator, block), term_name(generator, temporary));
    } else if (choice <= 2) {
        const Statement *loop =
            choice == 1 ? append_while(generator, block) : append_for(generator, block, random_range(generator));
        append_assignment(generator, loop->body, term_name(generator, temporary));
        if (generator_odds(generator, 0.4))
            append_break(generator, loop->body);
    } else if (choice == 3 && !scalar.holds_positions) {
        Statement *loop = append_for(generator, block, random_range(generator));
        loop->kind = STATEMENT_PARALLEL;
        choose_reduction(generator, &loop->clauses, temporary);
        append_reduction_update(generator, loop->body, &loop->clauses);
        g_ptr_array_remove(generator->busy, (gpointer)temporary);
    }
    g_ptr_array_set_size(generator->visible, (gint)scope);
}

static Statement *append_tiles(Generator *generator, GPtrArray *block, int range_count)
{
    Statement *loop = append(generator, block, (Statement){.kind = STATEMENT_PARALLEL, .range_count = range_count});
    for (int r = 0; r < range_count; r++)
        loop->ranges[r] = random_range(generator);
    for (int r = 0; r < range_count; r++)
        show(generator, loop->ranges[r].index);
    if (generator_odds(generator, 0.3))
        loop->clauses.chunk = generator_between(generator, 1, 3);
    if (range_count > 1 && generator_odds(generator, 0.3))
        generator_grid(generator, range_count, loop->clauses.onto);
    return loop;
}

/* Gives each dimension its own index, starting from any of them. */
static const Term *distinct_element(Generator *generator, const ScriptSymbol *array, const ScriptRange *ranges,
                                    int range_count)
{
    const Term *positions[SCRIPT_DIMS] = {0};
    const int turn =
        generator_odds(generator, 0.25) && array->dims > 0 ? generator_between(generator, 0, array->dims - 1) : 0;
    for (int d = 0; d < array->dims; d++) {
        const int r = (d + turn) % array->dims;
        positions[d] =
            r < range_count ? random_distinct_position(generator, ranges[r].index) : random_position(generator);
    }
    return term_element(generator, array, positions);
}

static void choose_owner(Generator *generator, Statement *loop)
{
    const ScriptSymbol *array = generator_symbol(generator, script_symbol_is_distributed);
    if (array == NULL)
        return;
    const Term *positions[SCRIPT_DIMS] = {0};
    for (int d = 0; d < array->dims; d++) {
        const Term *index = term_name(generator, loop->ranges[d % loop->range_count].index);
        if (array->axes[d].spread != SPREAD_NONE)
            positions[d] =
                generator_odds(generator, 0.8) ? index : term_apply(generator, NUMBER_SUBTRACT, generator->last, index);
    }
    loop->clauses = (ScriptClauses){.on = term_element(generator, array, positions)};
}

static bool is_reducible(const ScriptSymbol *symbol)
{
    return !symbol->holds_positions && symbol->dims <= 1;
}

static void append_stores(Generator *generator, GPtrArray *block, const Term *left)
{
    if (generator_odds(generator, 0.3)) {
        const Statement *test =
            append(generator, block, (Statement){.kind = STATEMENT_IF, .condition = random_condition(generator)});
        append_assignment(generator, test->body, left);
        if (generator_odds(generator, 0.4))
            append_assignment(generator, test->otherwise, left);
        return;
    }
    append_assignment(generator, block, left);
    if (generator_odds(generator, 0.15))
        append_assignment(generator, block, left);
}

void append_parallel(Generator *generator, GPtrArray *block)
{
    const ScriptSymbol *target = generator_target(generator, symbol_is_full_array);
    const ScriptSymbol *second =
        generator_target(generator, generator->flaw == FLAW_RACE ? symbol_is_variable : symbol_is_full_array);
    const bool has_second = second != target && generator_odds(generator, 0.3);
    Statement *loop = append_tiles(generator, block, generator_between(generator, 1, target->dims));
    if (generator_odds(generator, 0.25))
        choose_owner(generator, loop);
    if (generator->flaw != FLAW_RACE && generator_odds(generator, 0.85))
        reserve(generator, target);
    if (has_second)
        reserve(generator, second);
    const ScriptSymbol *reduced = generator_target(generator, is_reducible);
    if (reduced != NULL && reduced != target && generator_odds(generator, 0.35))
        choose_reduction(generator, &loop->clauses, reduced);

    while (generator_odds(generator, 0.3))
        append_temporary(generator, loop->body);
    if (loop->clauses.reduced != NULL)
        append_reduction_update(generator, maybe_guarded(generator, loop->body), &loop->clauses);
    if (generator_odds(generator, 0.1))
        append(generator, loop->body,
               (Statement){.kind = STATEMENT_WORK,
                           .value = term_with(generator, NUMBER_MAX, random_position(generator), 0)});

    ScriptRange ranges[SCRIPT_DIMS];
    Statement *inner = loop;
    for (int r = 0; r < target->dims; r++) {
        ranges[r] = r < loop->range_count ? loop->ranges[r] : random_range(generator);
        if (r >= loop->range_count) {
            inner = append_for(generator, inner->body, ranges[r]);
            inner->kind = generator_odds(generator, 0.25) ? STATEMENT_PARALLEL : STATEMENT_FOR;
        }
    }
    append_stores(generator, inner->body, distinct_element(generator, target, ranges, target->dims));
    if (inner->kind == STATEMENT_FOR && generator_odds(generator, 0.2))
        append_break(generator, inner->body);
    if (has_second)
        append_stores(generator, inner->body, distinct_element(generator, second, ranges, target->dims));
}

/* An element at constant offsets from the indices, and the region that a chunk's iterations make of it. */
static const Term *declare_access(Generator *generator, Statement *loop, const ScriptSymbol *array, bool is_send)
{
    ScriptRegion *region = &loop->clauses.regions[loop->clauses.region_count++];
    *region = (ScriptRegion){.array = array, .is_send = is_send};
    const bool too_small = generator->flaw == (is_send ? FLAW_UNDECLARED_WRITE : FLAW_STALE_READ);
    const int least_slack = too_small ? -1 : 0;
    const Term *positions[SCRIPT_DIMS] = {0};
    for (int d = 0; d < array->dims; d++) {
        if (d >= loop->range_count) {
            positions[d] = random_position(generator);
            continue;
        }
        const ScriptSymbol *index = loop->ranges[d].index;
        const int offset = generator_between(generator, -generator->margin, generator->margin);
        positions[d] = term_plus(generator, term_name(generator, index), offset);
        if (generator_odds(generator, 0.15))
            continue;
        const int below = generator_between(generator, least_slack, 1),
                  above = generator_between(generator, least_slack, 1);
        const Term *low =
            script_add_term(generator->script, (Term){.kind = TERM_CHUNK_LOW, .type = NUMBER_INT64, .symbol = index});
        const Term *high =
            script_add_term(generator->script, (Term){.kind = TERM_CHUNK_HIGH, .type = NUMBER_INT64, .symbol = index});
        region->ranges[d] = (ScriptRange){.low = term_plus(generator, low, array->axes[d].lower + offset - below),
                                          .high = term_plus(generator, high, array->axes[d].lower + offset + above),
                                          .step = below == 0 || too_small ? ABS(loop->ranges[d].step) : 1};
    }
    return term_element(generator, array, positions);
}

void append_declared_parallel(Generator *generator, GPtrArray *block)
{
    const ScriptSymbol *source = generator_target(generator, symbol_is_full_array);
    reserve(generator, source);
    /* Too small a recv shows only if another rank has just written. */
    if (generator->flaw == FLAW_STALE_READ) {
        const guint scope = generator->visible->len;
        const Statement *writer = append_tiles(generator, block, source->dims);
        append_assignment(generator, writer->body, distinct_element(generator, source, writer->ranges, source->dims));
        g_ptr_array_set_size(generator->visible, (gint)scope);
    }
    const ScriptSymbol *target = generator_target(generator, symbol_is_full_array);
    reserve(generator, target);
    Statement *loop = append_tiles(generator, block, generator_between(generator, 1, target->dims));
    for (int reads = generator_between(generator, 0, 2); reads > 0; reads--) {
        const Term *element = declare_access(generator, loop, source, false);
        show(generator, declare_scalar(generator, loop->body, (ScriptSymbol){.type = source->type}, element));
    }
    const bool declares_send = loop->clauses.region_count == 0 || generator_odds(generator, 0.6);
    append_stores(generator, loop->body,
                  declares_send ? declare_access(generator, loop, target, true)
                                : distinct_element(generator, target, loop->ranges, loop->range_count));
}

void append_forall(Generator *generator, GPtrArray *block)
{
    const ScriptSymbol *target = generator_target(generator, symbol_is_full_array);
    Statement *forall = append(generator, block, (Statement){.kind = STATEMENT_FORALL});
    forall->range_count = generator_odds(generator, 0.8) ? target->dims : generator_between(generator, 1, target->dims);
    for (int r = 0; r < forall->range_count; r++) {
        forall->ranges[r] = random_range(generator);
        show(generator, forall->ranges[r].index);
    }
    if (generator_odds(generator, 0.3))
        forall->condition = random_condition(generator);
    do {
        append_assignment(generator, forall->body,
                          distinct_element(generator, target, forall->ranges, forall->range_count));
        target = generator_target(generator, symbol_is_full_array);
    } while (generator_odds(generator, 0.3));
}
