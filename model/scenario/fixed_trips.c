/*
 * Makes a loop that ends on computed data end after a given number of trips. A hidden counter takes over from each
 * condition that could end it. The condition is still read, so the traffic stays the same.
 */
#include "model/scenario/parser.h"
#include "model/scenario/steering.h"

#include <inttypes.h>

typedef struct {
    Parser *parser;
    const FixedTrips *fixed;
    const bool *computed;
    Stmt *loop;
    const Variable *counter; /* the trip that has begun, from 1 */
    bool applies, breaks;
} Fixing;

static const Expr *reading(Scenario *scenario, const Expr *ignored, const Expr *value)
{
    return build_choice(scenario, ignored->span, ignored, value, value);
}

static const Expr *counter_is(const Fixing *fixing, Operator op)
{
    Scenario *scenario = fixing->parser->scenario;
    const Span span = fixing->loop->span;
    return build_operation(scenario, span, op, build_reference(scenario, span, fixing->counter, NULL, 0),
                           build_integer(scenario, span, fixing->fixed->trips));
}

static bool is_computed(const Fixing *fixing, const Expr *expr)
{
    return !expr_ignores_condition(expr) && expr_find_member(expr, fixing->computed, true) != NULL;
}

static bool fix_break(const Stmt *stmt, gpointer data)
{
    Fixing *fixing = data;
    bool taken = false;
    if (stmt->kind == STMT_IF && loop_left_by(stmt, &taken) == fixing->loop && is_computed(fixing, stmt->value)) {
        ((Stmt *)stmt)->value =
            reading(fixing->parser->scenario, stmt->value, counter_is(fixing, taken ? OP_GE : OP_LT));
        fixing->breaks = true;
    }
    return false;
}

/* Returns whether there was anything to fix. */
static bool fix_header(const Fixing *fixing)
{
    Scenario *scenario = fixing->parser->scenario;
    Stmt *loop = fixing->loop;
    if (loop->kind == STMT_WHILE && is_computed(fixing, loop->value)) {
        loop->value = reading(scenario, loop->value, counter_is(fixing, OP_LT));
        return true;
    }
    if (loop->kind != STMT_FOR || !is_computed(fixing, loop->range.last))
        return false;
    const Span span = loop->range.last->span;
    const Expr *steps = build_operation(scenario, span, OP_MUL, build_integer(scenario, span, fixing->fixed->trips - 1),
                                        loop->range.step);
    loop->range.last =
        reading(scenario, loop->range.last, build_operation(scenario, span, OP_ADD, loop->range.first, steps));
    return true;
}

static void count_trips(const Fixing *fixing, GPtrArray *siblings, guint position)
{
    Scenario *scenario = fixing->parser->scenario;
    const Span span = fixing->loop->span;
    const Expr *counter = build_reference(scenario, span, fixing->counter, NULL, 0);
    const Expr *next = build_operation(scenario, span, OP_ADD, counter, build_integer(scenario, span, 1));
    g_ptr_array_insert(fixing->loop->body->items, 0, build_assignment(scenario, span, counter, OP_NONE, next));
    g_ptr_array_insert(siblings, (int)position,
                       build_assignment(scenario, span, counter, OP_NONE, build_integer(scenario, span, 0)));
    fixing->loop->endless = false;
}

static bool fix_loops_in(const Stmt *block, gpointer data)
{
    Fixing *fixing = data;
    Scenario *scenario = fixing->parser->scenario;
    for (guint i = 0; block->kind == STMT_BLOCK && i < block->items->len; i++) {
        Stmt *loop = block->items->pdata[i];
        if ((loop->kind != STMT_FOR && loop->kind != STMT_WHILE) ||
            source_line(scenario->source, loop->span) != fixing->fixed->line)
            continue;
        fixing->loop = loop;
        fixing->counter = build_variable(scenario, "(trip)", loop->span, ROLE_CONTROL, TYPE_INT64);
        fixing->breaks = false;
        stmt_visit(loop->body, fix_break, fixing);
        const bool by_header = fix_header(fixing);
        if (!by_header && fixing->breaks && fixing->fixed->trips == 0)
            parser_fail(fixing->parser, loop->span, "--trips: this loop ends by 'break', so it takes at least 1 trip");
        if (fixing->breaks || (by_header && loop->kind == STMT_WHILE))
            count_trips(fixing, block->items, i++);
        fixing->applies |= by_header || fixing->breaks;
    }
    return false;
}

void fix_trips(Parser *parser, const Stmt *program, const FixedTrips *fixed)
{
    Scenario *scenario = parser->scenario;
    bool *computed = computed_variables(scenario, program);
    g_ptr_array_add(scenario->owned_blocks, computed);
    Fixing fixing = {.parser = parser, .fixed = fixed, .computed = computed};
    stmt_visit(program, fix_loops_in, &fixing);
    if (fixing.applies)
        return;
    g_set_error(parser->error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                "--trips %d=%" PRId64 ": no loop that ends on computed data starts at line %d of %s", fixed->line,
                fixed->trips, fixed->line, scenario->source->name);
    longjmp(parser->failed, 1);
}
