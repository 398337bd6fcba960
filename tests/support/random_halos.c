#include "tests/support/random_halos.h"

enum { ARRAYS = 3, WIDEST = 2 };

typedef struct {
    GRand *random;
    Script *script;
    const ScriptSymbol *arrays[ARRAYS], *total;
    ScriptSymbol shape;      /* of them all */
    bool wraps[SCRIPT_DIMS]; /* subscripts are taken modulo the size */
} HaloMaker;

static int below(const HaloMaker *maker, int limit)
{
    return g_rand_int_range(maker->random, 0, limit);
}

static bool one_in(const HaloMaker *maker, int count)
{
    return below(maker, count) == 0;
}

static const Term *literal(const HaloMaker *maker, int value)
{
    return script_add_term(maker->script, (Term){.kind = TERM_LITERAL, .type = NUMBER_INT64, .literal = value});
}

static const Term *named(const HaloMaker *maker, const ScriptSymbol *symbol)
{
    return script_add_term(maker->script, (Term){.kind = TERM_REFERENCE, .type = NUMBER_INT64, .symbol = symbol});
}

static const Term *apply(const HaloMaker *maker, NumberOperator op, const Term *a, const Term *b)
{
    return script_add_term(maker->script,
                           (Term){.kind = TERM_OPERATION, .type = NUMBER_INT64, .op = op, .operands = {a, b}});
}

static const Term *plus(const HaloMaker *maker, const Term *term, int offset)
{
    return offset == 0 ? term
                       : apply(maker, offset > 0 ? NUMBER_ADD : NUMBER_SUBTRACT, term, literal(maker, ABS(offset)));
}

static const ScriptSymbol *new_index(const HaloMaker *maker)
{
    return script_add_symbol(maker->script, "i", (ScriptSymbol){.type = NUMBER_INT64, .is_index = true});
}

static const Term *element(const HaloMaker *maker, const ScriptSymbol *array, const ScriptRange *ranges,
                           const int *offsets)
{
    Term term = {.kind = TERM_REFERENCE, .type = NUMBER_INT64, .symbol = array};
    for (int d = 0; d < array->dims; d++) {
        term.operands[d] = plus(maker, named(maker, ranges[d].index), offsets[d]);
        if (maker->wraps[d] && offsets[d] != 0)
            term.operands[d] = apply(maker, NUMBER_MOD, term.operands[d], named(maker, maker->script->parameter));
    }
    return script_add_term(maker->script, term);
}

static const Term *fixed_element(const HaloMaker *maker, const ScriptSymbol *array)
{
    Term term = {.kind = TERM_REFERENCE, .type = NUMBER_INT64, .symbol = array};
    for (int d = 0; d < array->dims; d++)
        term.operands[d] = literal(maker, below(maker, RANDOM_HALOS_LEAST_SIZE));
    return script_add_term(maker->script, term);
}

/* Where subscripts don't wrap, it keeps `margin` from the ends. */
static Statement loop_over_all(const HaloMaker *maker, StatementKind kind, int margin)
{
    Statement loop = {.kind = kind, .range_count = maker->shape.dims};
    for (int d = 0; d < loop.range_count; d++) {
        const int kept = maker->wraps[d] ? 0 : margin;
        loop.ranges[d] = (ScriptRange){.index = new_index(maker),
                                       .low = literal(maker, kept),
                                       .high = plus(maker, named(maker, maker->script->parameter), -1 - kept),
                                       .step = margin > 0 && one_in(maker, 12) ? 2 : 1};
    }
    return loop;
}

static ScriptGhosts part_of_shadow(const HaloMaker *maker)
{
    ScriptGhosts part = {.is_given = true};
    for (int d = 0; d < maker->shape.dims; d++) {
        part.below[d] = below(maker, maker->shape.shadow.below[d] + 1);
        part.above[d] = below(maker, maker->shape.shadow.above[d] + 1);
        part.periodic[d] = maker->wraps[d] && one_in(maker, 2);
    }
    return part;
}

/* An offset that the shadow has room for beside `expand`, but for a rare one; `needed` grows to hold it. */
static void choose_offsets(const HaloMaker *maker, const ScriptGhosts *expand, int *offsets, ScriptGhosts *needed)
{
    int leaving = 0;
    for (int d = 0; d < maker->shape.dims; d++) {
        const ScriptGhosts *shadow = &maker->shape.shadow;
        const bool is_whole = maker->shape.axes[d].spread == SPREAD_NONE;
        const bool is_free = is_whole || one_in(maker, 60);
        const int lowest = is_free ? -WIDEST : expand->below[d] - shadow->below[d];
        const int highest = is_free ? WIDEST : shadow->above[d] - expand->above[d];
        offsets[d] = lowest + below(maker, highest - lowest + 1);
        needed->below[d] = CLAMP(expand->below[d] - offsets[d], needed->below[d], shadow->below[d]);
        needed->above[d] = CLAMP(expand->above[d] + offsets[d], needed->above[d], shadow->above[d]);
        needed->periodic[d] = maker->wraps[d];
        leaving += !is_whole && (offsets[d] != 0 || expand->below[d] + expand->above[d] > 0);
    }
    needed->corners |= leaving > 1;
}

static const ScriptSymbol *other_than(const HaloMaker *maker, const ScriptSymbol *array)
{
    const int position = below(maker, ARRAYS);
    return maker->arrays[maker->arrays[position] == array ? (position + 1) % ARRAYS : position];
}

static void add_pointwise(const HaloMaker *maker, GPtrArray *block, const ScriptSymbol *array, int margin)
{
    Statement loop = loop_over_all(maker, STATEMENT_PARALLEL, margin);
    const Term *left = element(maker, array, loop.ranges, (int[SCRIPT_DIMS]){0});
    loop.clauses.on = one_in(maker, 4) ? NULL : left;
    const Term *value = plus(maker, named(maker, loop.ranges[0].index), below(maker, 9));
    script_append(maker->script, script_append(maker->script, block, loop)->body,
                  (Statement){.kind = STATEMENT_ASSIGN, .left = left, .value = value});
}

static void add_exchange(const HaloMaker *maker, GPtrArray *block, const ScriptSymbol *array, ScriptGhosts ghosts)
{
    ghosts.is_given = one_in(maker, 2);
    const Statement exchange = {.kind = STATEMENT_EXCHANGE,
                                .symbol = array,
                                .partner = one_in(maker, 5) ? other_than(maker, array) : NULL,
                                .clauses = {.ghosts = ghosts, .is_async = one_in(maker, 4)}};
    script_append(maker->script, block, exchange);
    if (!exchange.clauses.is_async)
        return;
    if (one_in(maker, 2))
        add_pointwise(maker, block, one_in(maker, 8) ? array : other_than(maker, array), WIDEST);
    const ScriptSymbol *swapped = one_in(maker, 5) ? other_than(maker, array) : NULL;
    const Statement swap = {.kind = STATEMENT_SWAP, .symbol = array, .partner = swapped};
    if (swapped != NULL)
        script_append(maker->script, block, swap);
    if (!one_in(maker, 12))
        script_append(maker->script, block,
                      (Statement){.kind = STATEMENT_WAIT, .symbol = swapped != NULL ? swapped : array});
    if (swapped != NULL)
        script_append(maker->script, block, swap);
    if (exchange.partner != NULL)
        script_append(maker->script, block, (Statement){.kind = STATEMENT_WAIT, .symbol = exchange.partner});
}

/* One loop reads `source` around each element of `target`, or adds it to the elements around. */
static void add_stencil(const HaloMaker *maker, GPtrArray *block)
{
    const ScriptSymbol *target = other_than(maker, NULL), *source = other_than(maker, target);
    Statement loop = loop_over_all(maker, one_in(maker, 5) ? STATEMENT_FORALL : STATEMENT_PARALLEL, WIDEST);
    const bool is_parallel = loop.kind == STATEMENT_PARALLEL, deposits = is_parallel && one_in(maker, 6);
    const Term *home = element(maker, target, loop.ranges, (int[SCRIPT_DIMS]){0});
    loop.clauses.on = is_parallel && !one_in(maker, 25) ? home : NULL;
    if (loop.clauses.on != NULL && one_in(maker, 3))
        loop.clauses.ghosts = part_of_shadow(maker);
    ScriptGhosts needed = {0};
    int offsets[SCRIPT_DIMS] = {0};
    const Term *sum = literal(maker, 1);
    for (int terms = 1 + below(maker, 3); terms > 0; terms--) {
        choose_offsets(maker, &loop.clauses.ghosts, offsets, &needed);
        sum = apply(maker, NUMBER_ADD, sum, element(maker, source, loop.ranges, offsets));
    }
    if (!one_in(maker, 10))
        add_exchange(maker, block, source, one_in(maker, 10) ? part_of_shadow(maker) : needed);
    loop.clauses.ghosts.corners = true;
    loop.clauses.reduced = deposits ? target : is_parallel && one_in(maker, 4) ? maker->total : NULL;
    GPtrArray *body = script_append(maker->script, block, loop)->body;
    const Term *value = apply(maker, NUMBER_BIT_AND, sum, literal(maker, 1023));
    choose_offsets(maker, &(ScriptGhosts){0}, offsets, &needed);
    script_append(maker->script, body,
                  (Statement){.kind = deposits ? STATEMENT_UPDATE : STATEMENT_ASSIGN,
                              .left = deposits ? element(maker, target, loop.ranges, offsets) : home,
                              .value = value});
    if (loop.clauses.reduced == maker->total)
        script_append(maker->script, body,
                      (Statement){.kind = STATEMENT_UPDATE, .left = named(maker, maker->total), .value = home});
}

static void add_other(const HaloMaker *maker, GPtrArray *block)
{
    const ScriptSymbol *array = other_than(maker, NULL);
    const Statement store = {.kind = STATEMENT_ASSIGN,
                             .left = fixed_element(maker, array),
                             .value = plus(maker, fixed_element(maker, other_than(maker, NULL)), 1)};
    switch (below(maker, 7)) {
    case 0:
        script_append(maker->script, block, store);
        break;
    case 1:
        script_append(maker->script, script_append(maker->script, block, (Statement){.kind = STATEMENT_MASTER})->body,
                      store);
        break;
    case 2:
        script_append(maker->script, block, (Statement){.kind = STATEMENT_PRINT, .value = store.left});
        break;
    case 3:
        add_exchange(maker, block, array, part_of_shadow(maker));
        break;
    case 4:
        add_pointwise(maker, block, array, below(maker, WIDEST + 1));
        break;
    default:
        script_append(maker->script, block,
                      (Statement){.kind = STATEMENT_SWAP, .symbol = array, .partner = other_than(maker, array)});
    }
}

static void add_steps(const HaloMaker *maker, GPtrArray *block, int count)
{
    for (; count > 0; count--) {
        add_stencil(maker, block);
        if (one_in(maker, 2))
            add_other(maker, block);
    }
}

static void choose_shape(HaloMaker *maker)
{
    ScriptSymbol *shape = &maker->shape;
    *shape = (ScriptSymbol){.type = NUMBER_INT64, .dims = one_in(maker, 3) ? 1 : 2, .shadow = {.is_given = true}};
    shape->colmajor = one_in(maker, 4);
    const int odd_one = one_in(maker, 3) && shape->dims > 1 ? below(maker, shape->dims) : -1;
    for (int d = 0; d < shape->dims; d++) {
        const int spread = d != odd_one ? SPREAD_BLOCK : below(maker, 3);
        shape->axes[d] = (ScriptAxis){.extent = maker->script->size, .spread = spread, .follows_size = true};
        shape->shadow.below[d] = d != odd_one ? (one_in(maker, 2) ? WIDEST : below(maker, WIDEST)) : 0;
        shape->shadow.above[d] = d != odd_one ? 1 + below(maker, WIDEST) : 0;
        maker->wraps[d] = one_in(maker, 3);
    }
}

static void declare_array(HaloMaker *maker, int position)
{
    ScriptSymbol shape = maker->shape;
    shape.starts_unset = one_in(maker, 8);
    const ScriptSymbol *array = maker->arrays[position] = script_add_symbol(maker->script, "a", shape);
    script_append(maker->script, maker->script->top, (Statement){.kind = STATEMENT_DECLARE, .symbol = array});
    if (shape.starts_unset) {
        add_pointwise(maker, maker->script->top, array, one_in(maker, 3));
        return;
    }
    const Statement all = loop_over_all(maker, STATEMENT_INIT, 0);
    const Term *row = apply(maker, NUMBER_MULTIPLY, named(maker, all.ranges[0].index), literal(maker, 7 + position));
    script_append(maker->script, maker->script->top,
                  (Statement){.kind = STATEMENT_INIT,
                              .left = element(maker, array, all.ranges, (int[SCRIPT_DIMS]){0}),
                              .value = apply(maker, NUMBER_ADD, row, named(maker, all.ranges[shape.dims - 1].index))});
}

Script *random_halos(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    HaloMaker maker = {.random = random, .script = script_new(g_rand_int_range(random, 2, 10))};
    Script *script = maker.script;
    script->size = RANDOM_HALOS_LEAST_SIZE + below(&maker, 7);
    script->parameter = script_add_symbol(script, "N", (ScriptSymbol){.type = NUMBER_INT64, .is_index = true});
    script_append(script, script->top, (Statement){.kind = STATEMENT_PARAM, .symbol = script->parameter});
    maker.total = script_add_symbol(script, "total", (ScriptSymbol){.type = NUMBER_INT64});
    script_append(script, script->top, (Statement){.kind = STATEMENT_DECLARE, .symbol = maker.total});
    choose_shape(&maker);
    for (int position = 0; position < ARRAYS; position++)
        declare_array(&maker, position);

    add_steps(&maker, script->top, below(&maker, 2));
    const ScriptRange time = {.index = new_index(&maker),
                              .low = literal(&maker, 1),
                              .high = literal(&maker, 1 + below(&maker, 3)),
                              .step = 1};
    GPtrArray *trip =
        script_append(script, script->top, (Statement){.kind = STATEMENT_FOR, .ranges = {time}, .range_count = 1})
            ->body;
    add_steps(&maker, trip, 1 + below(&maker, 2));
    const Statement sometimes = {
        .kind = STATEMENT_IF, .condition = apply(&maker, NUMBER_EQUAL, named(&maker, time.index), literal(&maker, 2))};
    if (one_in(&maker, 4))
        add_other(&maker, script_append(script, trip, sometimes)->body);
    add_steps(&maker, script->top, below(&maker, 2));
    return script;
}
