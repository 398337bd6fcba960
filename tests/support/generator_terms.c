#include "tests/support/generator.h"

int generator_between(Generator *generator, int low, int high)
{
    return g_rand_int_range(generator->random, low, high + 1);
}

bool generator_odds(Generator *generator, double odds)
{
    return g_rand_double(generator->random) < odds;
}

void generator_grid(Generator *generator, int dims, int *onto)
{
    int rest = generator->script->ranks;
    for (int d = 0; d < dims; d++) {
        onto[d] = d == dims - 1 ? rest : generator_between(generator, 1, rest);
        while (rest % onto[d] != 0)
            onto[d]--;
        rest /= onto[d];
    }
}

bool symbol_is_variable(const ScriptSymbol *symbol)
{
    return !symbol->is_index;
}

bool symbol_is_full_array(const ScriptSymbol *symbol)
{
    return symbol->dims > 0 && symbol->axes[0].extent > TABLE_LENGTH;
}

static bool is_index(const ScriptSymbol *symbol)
{
    return symbol->is_index;
}

static bool is_position_scalar(const ScriptSymbol *symbol)
{
    return symbol->holds_positions && symbol->dims == 0;
}

static bool is_position_array(const ScriptSymbol *symbol)
{
    return symbol->holds_positions && symbol->dims > 0;
}

static const ScriptSymbol *pick_symbol(Generator *generator, SymbolFilter *filter, bool to_assign)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    for (guint i = 0; i < generator->visible->len; i++) {
        ScriptSymbol *symbol = generator->visible->pdata[i];
        if (filter(symbol) && !g_ptr_array_find(generator->busy, symbol, NULL) &&
            !(to_assign && g_ptr_array_find(generator->fixed, symbol, NULL)))
            g_ptr_array_add(choices, symbol);
    }
    return choices->len > 0 ? choices->pdata[generator_between(generator, 0, (int)choices->len - 1)] : NULL;
}

const ScriptSymbol *generator_symbol(Generator *generator, SymbolFilter *filter)
{
    return pick_symbol(generator, filter, false);
}

const ScriptSymbol *generator_target(Generator *generator, SymbolFilter *filter)
{
    return pick_symbol(generator, filter, true);
}

const Term *term_integer(Generator *generator, int value)
{
    return script_add_term(generator->script, (Term){.kind = TERM_LITERAL, .type = NUMBER_INT64, .literal = value});
}

const Term *term_real(Generator *generator, double value)
{
    return script_add_term(generator->script, (Term){.kind = TERM_LITERAL, .type = NUMBER_DOUBLE, .literal = value});
}

const Term *term_name(Generator *generator, const ScriptSymbol *symbol)
{
    return script_add_term(generator->script, (Term){.kind = TERM_REFERENCE, .type = symbol->type, .symbol = symbol});
}

const Term *term_cast(Generator *generator, NumberType type, const Term *term)
{
    return script_add_term(generator->script, (Term){.kind = TERM_CAST, .type = type, .operands = {term}});
}

const Term *term_apply(Generator *generator, NumberOperator op, const Term *a, const Term *b)
{
    const NumberType type = number_result_type(op, a->type, (b != NULL ? b : a)->type);
    return script_add_term(generator->script,
                           (Term){.kind = TERM_OPERATION, .type = type, .op = op, .operands = {a, b}});
}

const Term *term_with(Generator *generator, NumberOperator op, const Term *a, int b)
{
    return term_apply(generator, op, a, term_integer(generator, b));
}

const Term *term_plus(Generator *generator, const Term *term, int offset)
{
    return offset == 0 ? term : term_with(generator, offset > 0 ? NUMBER_ADD : NUMBER_SUBTRACT, term, ABS(offset));
}

const Term *term_choice(Generator *generator, const Term *condition, const Term *a, const Term *b)
{
    const NumberType type = number_result_type(NUMBER_ADD, a->type, b->type);
    return script_add_term(generator->script, (Term){.kind = TERM_CHOICE, .type = type, .operands = {condition, a, b}});
}

const Term *term_element(Generator *generator, const ScriptSymbol *symbol, const Term *const *positions)
{
    g_assert(symbol->dims <= SCRIPT_DIMS);
    Term element = {.kind = TERM_REFERENCE, .type = symbol->type, .symbol = symbol};
    for (int d = 0; d < symbol->dims; d++) {
        const ScriptAxis *axis = &symbol->axes[d];
        const Term *position = positions[d];
        if (position != NULL && axis->extent < generator->size)
            position = term_with(generator, NUMBER_REMAINDER, position, axis->extent);
        element.operands[d] = position != NULL ? term_plus(generator, position, axis->lower) : NULL;
    }
    return script_add_term(generator->script, element);
}

static const Term *random_index(Generator *generator, SymbolFilter *filter)
{
    const ScriptSymbol *index = generator_symbol(generator, filter);
    return index != NULL ? term_name(generator, index) : term_integer(generator, generator_between(generator, 2, 3));
}

static const Term *shifted(Generator *generator, const Term *position)
{
    const int reach = generator->margin + (generator->flaw == FLAW_OUT_OF_BOUNDS && generator_odds(generator, 0.3));
    return term_plus(generator, position, generator_between(generator, -reach, reach));
}

static const Term *looked_up(Generator *generator, const Term *position)
{
    const ScriptSymbol *array = generator_symbol(generator, is_position_array);
    if (array == NULL)
        return position;
    const Term *const positions[SCRIPT_DIMS] = {position};
    const int excess = generator->flaw == FLAW_OUT_OF_BOUNDS && generator_odds(generator, 0.3);
    return term_plus(generator, term_element(generator, array, positions), excess);
}

static const Term *permuted(Generator *generator, const Term *position)
{
    const int turn = generator_between(generator, 1, 3);
    switch (generator_between(generator, 0, 2)) {
    case 0:
        return term_apply(generator, NUMBER_SUBTRACT, generator->last, position);
    case 1:
        return term_apply(generator, NUMBER_REMAINDER, term_plus(generator, position, turn), generator->period);
    default:
        return term_apply(generator, NUMBER_MOD, term_plus(generator, position, -turn), generator->period);
    }
}

static const Term *exotic_position(Generator *generator)
{
    const Term *a = random_index(generator, is_position_scalar), *b = random_index(generator, is_index);
    const int small = generator_between(generator, 1, 3);
    switch (generator_between(generator, 0, 11)) {
    case 0:
        return term_integer(generator, generator_between(generator, 0, generator->size - 1));
    case 1:
        return term_with(generator, NUMBER_DIVIDE, a, small + 1);
    case 2:
        return term_with(generator, NUMBER_SHIFT_RIGHT, a, small);
    case 3:
        return term_with(generator, NUMBER_BIT_AND, a, 2 * small);
    case 4:
        return term_apply(generator, NUMBER_MIN, term_plus(generator, a, small), generator->last);
    case 5:
        return term_with(generator, NUMBER_MAX, term_plus(generator, a, -small), 0);
    case 6:
        return term_apply(generator, NUMBER_ABS, term_apply(generator, NUMBER_SUBTRACT, a, b), NULL);
    case 7:
        return term_apply(generator, NUMBER_REMAINDER, term_apply(generator, NUMBER_MULTIPLY, a, b), generator->period);
    case 8:
        return term_choice(generator, term_with(generator, NUMBER_LESS, a, small), b, term_plus(generator, a, -small));
    case 9:
        return permuted(generator, a);
    default:
        return a;
    }
}

const Term *random_position(Generator *generator)
{
    if (generator_odds(generator, generator->data_odds)) {
        if (generator_odds(generator, 0.8))
            return looked_up(generator, random_position(generator));
        const Term *value = term_cast(generator, NUMBER_INT32, random_value(generator, NUMBER_INT32, 0));
        return term_apply(generator, NUMBER_MOD, value, generator->period);
    }
    if (generator_odds(generator, generator->exotic_odds))
        return exotic_position(generator);
    return shifted(generator, random_index(generator, is_index));
}

const Term *random_distinct_position(Generator *generator, const ScriptSymbol *index)
{
    const Term *position = term_name(generator, index);
    if (generator->flaw == FLAW_RACE && generator_odds(generator, 0.2))
        return exotic_position(generator);
    if (generator_odds(generator, generator->data_odds))
        return looked_up(generator, position);
    if (generator_odds(generator, generator->exotic_odds))
        return permuted(generator, position);
    return generator_odds(generator, 0.3) ? shifted(generator, position) : position;
}

const Term *random_element(Generator *generator, const ScriptSymbol *symbol)
{
    const Term *positions[SCRIPT_DIMS] = {0};
    for (int d = 0; d < symbol->dims; d++)
        positions[d] = random_position(generator);
    return term_element(generator, symbol, positions);
}

const Term *random_condition(Generator *generator)
{
    static const NumberOperator comparisons[] = {NUMBER_LESS, NUMBER_AT_LEAST, NUMBER_EQUAL, NUMBER_UNEQUAL};
    const NumberOperator comparison = GENERATOR_PICK(generator, comparisons);
    const int bound = generator_between(generator, 1, 4);
    if (generator_odds(generator, 0.2)) {
        const NumberOperator op = (NumberOperator)generator_between(generator, NUMBER_AND, NUMBER_NOT);
        const Term *first = random_condition(generator);
        return term_apply(generator, op, first, op == NUMBER_NOT ? NULL : random_condition(generator));
    }
    if (generator_odds(generator, 2 * generator->data_odds))
        return term_with(generator, comparison, random_value(generator, NUMBER_DOUBLE, 0), bound);
    const Term *position = random_position(generator);
    if (generator_odds(generator, 0.5))
        return term_with(generator, comparison, term_with(generator, NUMBER_REMAINDER, position, bound + 1), 1);
    return term_with(generator, comparison, position, bound);
}

/* Makes the term fit where only integers, or only reals, may stand. */
static const Term *narrowed(Generator *generator, const Term *term, NumberType type)
{
    static const NumberOperator parts[] = {NUMBER_REAL, NUMBER_IMAG, NUMBER_ABS};
    if (number_type_is_complex(term->type) && !number_type_is_complex(type))
        term = term_apply(generator, GENERATOR_PICK(generator, parts), term, NULL);
    /* No complex type is as wide as an ldouble. */
    if (term->type == NUMBER_LDOUBLE && number_type_is_complex(type))
        return term_cast(generator, NUMBER_DOUBLE, term);
    if (number_type_is_integer(type) && !number_type_is_integer(term->type))
        return term_cast(generator, NUMBER_INT64, term);
    return term;
}

static const Term *random_leaf(Generator *generator, NumberType type)
{
    const ScriptSymbol *symbol =
        generator_symbol(generator, generator_odds(generator, 0.5) ? symbol_is_full_array : symbol_is_variable);
    if (symbol != NULL && generator_odds(generator, 0.75))
        return narrowed(generator, random_element(generator, symbol), type);
    if (generator_odds(generator, 0.6))
        return random_index(generator, is_index);
    const int digits = generator_between(generator, -300, 3000);
    return number_type_is_integer(type) ? term_integer(generator, digits) : term_real(generator, digits / 1000.0);
}

static const Term *random_integer_operation(Generator *generator, const Term *a, int depth)
{
    static const NumberOperator by_constant[] = {NUMBER_DIVIDE, NUMBER_REMAINDER, NUMBER_MOD, NUMBER_SHIFT_LEFT,
                                                 NUMBER_SHIFT_RIGHT};
    static const NumberOperator binary[] = {NUMBER_BIT_AND, NUMBER_BIT_OR, NUMBER_BIT_XOR, NUMBER_MIN, NUMBER_MAX};
    static const NumberOperator unary[] = {NUMBER_NEGATE, NUMBER_COMPLEMENT, NUMBER_ABS};
    switch (generator_between(generator, 0, 3)) {
    case 0:
        return term_apply(generator, GENERATOR_PICK(generator, unary), a, NULL);
    case 1:
        return term_cast(generator, (NumberType)generator_between(generator, NUMBER_INT8, NUMBER_UINT64), a);
    case 2: {
        const NumberOperator op = GENERATOR_PICK(generator, binary);
        return term_apply(generator, op, a, random_value(generator, NUMBER_INT64, depth));
    }
    default: {
        const NumberOperator op = GENERATOR_PICK(generator, by_constant);
        const bool negative = op != NUMBER_SHIFT_LEFT && op != NUMBER_SHIFT_RIGHT && generator_odds(generator, 0.2);
        return term_with(generator, op, a, generator_between(generator, 2, 9) * (negative ? -1 : 1));
    }
    }
}

static const Term *random_real_operation(Generator *generator, const Term *a, int depth)
{
    static const NumberOperator unary[] = {NUMBER_NEGATE, NUMBER_SIN, NUMBER_COS, NUMBER_FLOOR, NUMBER_CEIL};
    switch (generator_between(generator, 0, 4)) {
    case 0:
        return term_apply(generator, NUMBER_SQRT, term_apply(generator, NUMBER_ABS, a, NULL), NULL);
    case 1:
        return term_with(generator, NUMBER_DIVIDE, a, 3);
    case 2:
        return term_cast(generator, (NumberType)generator_between(generator, NUMBER_FLOAT, NUMBER_LDOUBLE), a);
    case 3: {
        const NumberOperator op = generator_odds(generator, 0.5) ? NUMBER_MIN : NUMBER_MAX;
        return term_apply(generator, op, a, random_value(generator, NUMBER_DOUBLE, depth));
    }
    default:
        return term_apply(generator, GENERATOR_PICK(generator, unary), a, NULL);
    }
}

const Term *random_value(Generator *generator, NumberType type, int depth)
{
    static const NumberOperator arithmetic[] = {NUMBER_ADD, NUMBER_ADD, NUMBER_SUBTRACT, NUMBER_MULTIPLY};
    if (depth == 0 || generator_odds(generator, 0.15))
        return random_leaf(generator, type);
    const Term *a = random_value(generator, type, depth - 1);
    if (generator_odds(generator, 0.65)) {
        const Term *b = random_value(generator, type, depth - 1);
        if (generator_odds(generator, 0.15))
            return term_choice(generator, random_condition(generator), a, b);
        return term_apply(generator, GENERATOR_PICK(generator, arithmetic), a, b);
    }
    if (number_type_is_integer(type))
        return random_integer_operation(generator, a, depth - 1);
    if (!number_type_is_complex(type))
        return random_real_operation(generator, a, depth - 1);
    const Term *imaginary = narrowed(generator, random_value(generator, type, depth - 1), NUMBER_DOUBLE);
    return term_apply(generator, NUMBER_COMPLEX, narrowed(generator, a, NUMBER_DOUBLE), imaginary);
}

const Term *random_value_for(Generator *generator, const ScriptSymbol *symbol)
{
    if (symbol->holds_positions)
        return random_position(generator);
    const bool converts = symbol->type < NUMBER_UINT64 && generator_odds(generator, 0.1);
    return random_value(generator, converts ? NUMBER_DOUBLE : symbol->type, 2);
}

ScriptRange random_range(Generator *generator)
{
    const ScriptSymbol index = {.type = NUMBER_INT64, .is_index = true, .holds_positions = true};
    ScriptRange range = {script_add_symbol(generator->script, "i", index), term_integer(generator, generator->margin),
                         term_plus(generator, generator->last, -generator->margin), 1};
    if (generator_odds(generator, generator->exotic_odds + 0.1)) {
        const Term **bound = generator_odds(generator, 0.5) ? &range.low : &range.high;
        *bound = random_position(generator);
    }
    if (generator_odds(generator, 0.2))
        range.step = generator_between(generator, 2, 3);
    if (generator_odds(generator, 0.12))
        return (ScriptRange){range.index, range.high, range.low, -range.step};
    return range;
}
