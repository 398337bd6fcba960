/* A script grows one statement at a time, and the oracle turns down each that gives it the wrong outcome. So the
 * makers of statements need only be right often. */
#include "tests/support/random_script.h"

#include "tests/support/generator.h"

enum { ATTEMPTS = 60, MAX_DEPTH = 2 };

typedef struct {
    Generator generator;
    double forall_odds;
    const ScriptSymbol *twins[2][2]; /* pairs that can be swapped */
} Grower;

static NumberType random_type(Generator *generator)
{
    return (NumberType)generator_between(generator, 0, NUMBER_TYPE_COUNT - 1);
}

static ScriptSymbol random_shape(Generator *generator, int dims, double spread_odds)
{
    static const int lowers[] = {0, 0, 0, 1, -2}, spreads[] = {SPREAD_BLOCK, SPREAD_BLOCK, SPREAD_BLOCK, 1, 2, 3};
    ScriptSymbol array = {.type = random_type(generator), .dims = dims};
    array.colmajor = dims > 1 && generator_odds(generator, 0.3);
    const bool distributed = generator_odds(generator, spread_odds);
    int spread_dims = 0;
    for (ScriptAxis *axis = array.axes; axis < array.axes + dims; axis++) {
        axis->lower = GENERATOR_PICK(generator, lowers);
        axis->extent = generator->size + generator_odds(generator, 0.15);
        axis->follows_size = true;
        if (distributed && (dims == 1 || generator_odds(generator, 0.7))) {
            axis->spread = GENERATOR_PICK(generator, spreads);
            spread_dims++;
        }
    }
    if (spread_dims > 1 && generator_odds(generator, 0.3))
        generator_grid(generator, spread_dims, array.onto);
    return array;
}

static void append_init(Generator *generator, const ScriptSymbol *array)
{
    Term left = {.kind = TERM_REFERENCE, .type = array->type, .symbol = array};
    const Term *value = term_integer(generator, generator_between(generator, 0, 9));
    for (int d = 0; d < array->dims; d++) {
        left.operands[d] =
            term_name(generator, script_add_symbol(generator->script, "i",
                                                   (ScriptSymbol){.type = NUMBER_INT64, .is_index = true}));
        value =
            term_apply(generator, NUMBER_ADD, value,
                       term_with(generator, NUMBER_MULTIPLY, left.operands[d], generator_between(generator, 1, 23)));
    }
    if (array->holds_positions)
        value = term_apply(generator, NUMBER_MOD, value, generator->period);
    else if (number_type_is_complex(array->type))
        value = term_apply(generator, NUMBER_COMPLEX, value, left.operands[0]);
    else if (!number_type_is_integer(array->type))
        value = term_apply(generator, NUMBER_DIVIDE, value, term_real(generator, generator_between(generator, 3, 4)));
    script_append(
        generator->script, generator->script->top,
        (Statement){.kind = STATEMENT_INIT, .left = script_add_term(generator->script, left), .value = value});
}

static const ScriptSymbol *declare(Generator *generator, const char *prefix, ScriptSymbol shape)
{
    ScriptSymbol *symbol = script_add_symbol(generator->script, prefix, shape);
    Statement *declaration = script_append(generator->script, generator->script->top,
                                           (Statement){.kind = STATEMENT_DECLARE, .symbol = symbol});
    if (symbol->dims == 0) {
        declaration->value = term_integer(generator, generator_between(generator, 0, 4));
    } else if (!symbol_is_full_array(symbol)) {
        for (int i = 0; i < script_symbol_size(symbol); i++)
            g_ptr_array_add(declaration->table, (gpointer)term_integer(generator, generator_between(generator, 0, 4)));
    } else if (generator_odds(generator, 0.9)) {
        append_init(generator, symbol);
    }
    g_ptr_array_add(generator->visible, symbol);
    /* Index arrays that nothing writes are the ones that can be inspected. */
    if (symbol->holds_positions && symbol->dims > 0 && generator_odds(generator, 0.7))
        g_ptr_array_add(generator->fixed, symbol);
    return symbol;
}

static void declare_variables(Grower *grower, int dims)
{
    Generator *generator = &grower->generator;
    const ScriptSymbol *size =
        script_add_symbol(generator->script, "N", (ScriptSymbol){.type = NUMBER_INT64, .is_index = true});
    script_append(generator->script, generator->script->top, (Statement){.kind = STATEMENT_PARAM, .symbol = size});
    generator->script->parameter = size;
    generator->script->size = generator->size;
    generator->period =
        generator->size % 3 == 0 ? term_integer(generator, generator->size) : term_name(generator, size);
    generator->last = term_plus(generator, term_name(generator, size), -1);

    const double spread_odds = 0.15 + grower->forall_odds;
    for (size_t pair = 0; pair < G_N_ELEMENTS(grower->twins); pair++) {
        ScriptSymbol shape =
            random_shape(generator, pair == 0 ? dims : generator_between(generator, 1, dims), spread_odds);
        grower->twins[pair][0] = declare(generator, "A", shape);
        grower->twins[pair][1] = declare(generator, "A", shape);
        shape.type = random_type(generator);
        declare(generator, "A", shape);
    }
    ScriptSymbol indices = random_shape(generator, 1, spread_odds / 2);
    indices.type = (NumberType)generator_between(generator, NUMBER_INT8, NUMBER_UINT32);
    indices.holds_positions = true;
    declare(generator, "V", indices);
    ScriptSymbol table = {.type = NUMBER_INT32, .dims = 1, .axes = {{.extent = TABLE_LENGTH}}};
    declare(generator, "k", (ScriptSymbol){.type = NUMBER_INT32, .holds_positions = true});
    table.holds_positions = true;
    declare(generator, "T", table);
    table.holds_positions = false;
    table.type = random_type(generator);
    declare(generator, "H", table);
    for (int scalars = 0; scalars < 2; scalars++)
        declare(generator, "s", (ScriptSymbol){.type = random_type(generator)});
}

static void append_print(Generator *generator, GPtrArray *block)
{
    script_append(generator->script, block,
                  (Statement){.kind = STATEMENT_PRINT, .value = random_value(generator, NUMBER_INT64, 1)});
}

static void append_serial(Generator *generator, GPtrArray *block)
{
    if (generator_odds(generator, 0.45))
        block = script_append(generator->script, block, (Statement){.kind = STATEMENT_MASTER})->body;
    const bool loops = generator_odds(generator, 0.4);
    if (loops)
        block = append_for(generator, block, random_range(generator))->body;
    do {
        append_assignment(generator, block, random_element(generator, generator_target(generator, symbol_is_variable)));
    } while (generator_odds(generator, 0.3));
    if (loops && generator_odds(generator, 0.3))
        append_break(generator, block);
    if (generator_odds(generator, 0.1))
        append_print(generator, block);
}

static void append_candidate(Grower *grower, GPtrArray *block, int choice)
{
    Generator *generator = &grower->generator;
    const bool misdeclares = generator->flaw == FLAW_STALE_READ || generator->flaw == FLAW_UNDECLARED_WRITE;
    if (misdeclares || choice < 10) {
        append_declared_parallel(generator, block);
    } else if (choice < 25) {
        append_serial(generator, block);
    } else if (choice < 31) {
        const ScriptSymbol *const *pair = GENERATOR_PICK(generator, grower->twins);
        script_append(generator->script, block,
                      (Statement){.kind = STATEMENT_SWAP, .symbol = pair[0], .partner = pair[1]});
    } else if (choice < 35) {
        append_print(generator, block);
    } else if (choice < 37) {
        script_append(generator->script, block, (Statement){.kind = STATEMENT_BARRIER});
    } else if (generator_odds(generator, grower->forall_odds)) {
        append_forall(generator, block);
    } else {
        append_parallel(generator, block);
    }
}

/* Cuts the block back to `length` unless the script now has just the flaw that is wanted. */
static bool keep_if_wanted(const Generator *generator, GPtrArray *block, guint length)
{
    g_auto(Prediction) prediction = oracle_predict(generator->script);
    const bool wanted = !prediction.undecided && prediction.flaw == generator->flaw;
    if (!wanted)
        g_ptr_array_set_size(block, (gint)length);
    return wanted;
}

static void grow_simple(Grower *grower, GPtrArray *block)
{
    Generator *generator = &grower->generator;
    const guint length = block->len, scope = generator->visible->len;
    int choice = 0;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        /* Each kind gets several tries, or the kinds that can't fail would crowd out the rest. */
        if (attempt % 10 == 0)
            choice = generator_between(generator, 0, 99);
        append_candidate(grower, block, choice);
        g_ptr_array_set_size(generator->visible, (gint)scope);
        g_ptr_array_set_size(generator->busy, 0);
        if (keep_if_wanted(generator, block, length))
            return;
    }
}

static Statement *append_control(Generator *generator, GPtrArray *block)
{
    if (generator_odds(generator, 0.25))
        return script_append(generator->script, block,
                             (Statement){.kind = STATEMENT_IF, .condition = random_condition(generator)});
    if (generator_odds(generator, 0.25))
        return append_while(generator, block);
    ScriptRange steps = {random_range(generator).index, term_integer(generator, 2), term_integer(generator, 4), 1};
    if (generator_odds(generator, 0.25))
        steps.high = term_with(generator, NUMBER_MIN, random_position(generator), 4);
    return append_for(generator, block, steps);
}

/* Adds a statement. If there is a flaw to plant, it comes last. */
static void grow(Grower *grower, GPtrArray *block, int depth, Flaw flaw)
{
    Generator *generator = &grower->generator;
    if (depth == MAX_DEPTH || !generator_odds(generator, depth == 0 ? 0.35 : 0.15)) {
        generator->flaw = flaw;
        grow_simple(grower, block);
        generator->flaw = FLAW_NONE;
        return;
    }
    const guint length = block->len, scope = generator->visible->len;
    const Statement *control = append_control(generator, block);
    if (keep_if_wanted(generator, block, length)) {
        for (int count = generator_between(generator, 0, 2); count > 0; count--)
            grow(grower, control->body, depth + 1, FLAW_NONE);
        if (control->kind == STATEMENT_IF && generator_odds(generator, 0.5)) {
            grow(grower, control->otherwise, depth + 1, FLAW_NONE);
        } else if (control->kind != STATEMENT_IF && generator_odds(generator, 0.2)) {
            append_break(generator, control->body);
            keep_if_wanted(generator, control->body, control->body->len - 1);
        }
        grow(grower, control->body, depth + 1, flaw);
    }
    g_ptr_array_set_size(generator->visible, (gint)scope);
}

Script *random_script(GRand *random, Flaw flaw)
{
    static const int ranks[] = {1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 12, SCRIPT_MAX_RANKS};
    static const int dimensions[] = {1, 1, 1, 2, 2, 2, 3}, largest_sizes[] = {0, 30, 10, 6};
    static const double rare[] = {0, 0.05, 0.15, 0.3}, forall_odds[] = {0, 0.2, 0.5, 0.85};
    g_autoptr(GPtrArray) visible = g_ptr_array_new();
    g_autoptr(GPtrArray) busy = g_ptr_array_new();
    g_autoptr(GPtrArray) fixed = g_ptr_array_new();
    Grower grower = {.generator = {.random = random, .visible = visible, .busy = busy, .fixed = fixed}};
    Generator *generator = &grower.generator;
    const int dims = GENERATOR_PICK(generator, dimensions);
    generator->script = script_new(GENERATOR_PICK(generator, ranks));
    generator->size = generator_between(generator, RANDOM_SCRIPT_LEAST_SIZE, largest_sizes[dims]);
    generator->margin = generator_between(generator, 0, generator->size > 7 ? 2 : 1);
    generator->exotic_odds = GENERATOR_PICK(generator, rare);
    generator->data_odds = GENERATOR_PICK(generator, rare) * 0.7;
    grower.forall_odds = GENERATOR_PICK(generator, forall_odds);

    declare_variables(&grower, dims);
    for (int count = generator_between(generator, 1, 5); count > 0; count--)
        grow(&grower, generator->script->top, 0, FLAW_NONE);
    grow(&grower, generator->script->top, 0, flaw);
    return generator->script;
}
