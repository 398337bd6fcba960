/*
 * The condition compares a counter with a fixed bound, and each trip adds a fixed step to the counter. If nothing that
 * one trip leaves to the next steers the body, all trips take the same path, and so none breaks or leaves an array.
 */
#include "model/eval/drift.h"

#include "model/scenario/steering.h"

static bool is_written_by(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer loop)
{
    return stmt_writes(loop, reference->variable);
}

static bool read_fixed(Evaluator *evaluator, const Frame *frame, const Stmt *loop, const Expr *expr,
                       long double *number)
{
    Scalar value;
    Fault fault;
    if (element_info(expr->type)->family == FAMILY_COMPLEX ||
        expr_visit_references(expr, is_written_by, (gpointer)loop) ||
        !eval_expression(evaluator, frame, expr, &value, &fault))
        return false;
    *number = creall(element_to_complex(expr->type, &value));
    return true;
}

/* The one statement that changes the counter, if that adds to it or subtracts in every trip; else NULL. */
static const Stmt *find_step(const Stmt *loop, const Variable *counter)
{
    const Stmt *found = NULL;
    for (guint i = 0; i < loop->body->items->len; i++) {
        const Stmt *stmt = loop->body->items->pdata[i];
        if (!stmt_writes(stmt, counter))
            continue;
        if (found != NULL || (stmt->op != OP_ADD && stmt->op != OP_SUB) ||
            element_is_integer(stmt->value->type) != element_is_integer(counter->type))
            return NULL;
        found = stmt;
    }
    return found;
}

static bool trips_take_one_path(const Scenario *scenario, const Stmt *loop)
{
    g_autofree bool *none = g_new0(bool, scenario->variables->len);
    g_autofree bool *steers = g_new0(bool, scenario->variables->len);
    gather_needed(loop->body, none, steers);
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        if (steers[id] && variable->span.start <= loop->span.start && stmt_writes(loop, variable))
            return false;
    }
    return true;
}

static bool stays_within(ElementType type, long double last)
{
    return !element_is_integer(type) ||
           (last >= (long double)element_info(type)->least && last <= (long double)element_info(type)->greatest);
}

/* With the counter on that side of the condition. */
static bool counts_away(Evaluator *evaluator, const Frame *frame, const Stmt *loop, int side, int64_t trips)
{
    const Expr *compared = loop->value->operand[side];
    const Variable *counter = expr_unconverted(compared)->variable;
    const Stmt *update = counter != NULL && counter->dims == 0 ? find_step(loop, counter) : NULL;
    long double step = 0;
    long double bound = 0;
    if (update == NULL || !read_fixed(evaluator, frame, loop, update->value, &step) ||
        !read_fixed(evaluator, frame, loop, loop->value->operand[1 - side], &bound))
        return false;
    step = update->op == OP_SUB ? -step : step;
    const long double now = creall(element_to_complex(counter->type, frame->base[counter->id]));
    const long double last = now + step * (long double)trips;
    const Operator op = loop->value->op;
    const bool is_above = op == OP_NE ? now > bound : (op == OP_GT || op == OP_GE) == (side == 0);
    return (is_above ? step > 0 : step < 0) && stays_within(counter->type, last) && stays_within(compared->type, now) &&
           stays_within(compared->type, last);
}

bool loop_drifts(Evaluator *evaluator, const Scenario *scenario, const Frame *frame, const Stmt *loop, int64_t trips)
{
    const Operator op = loop->value->op;
    return (op == OP_LT || op == OP_LE || op == OP_GT || op == OP_GE || op == OP_NE) &&
           (counts_away(evaluator, frame, loop, 0, trips) || counts_away(evaluator, frame, loop, 1, trips)) &&
           trips_take_one_path(scenario, loop);
}
