/*
 * Finds the scalars that decide which elements a phase touches. Every rank needs them before it can plan, so the list
 * is kept short: a scalar that is left out counts as data, which is safe.
 */
#include "model/access/walker.h"
#include "model/scenario/steering.h"

typedef struct {
    const Phase *phase;
    GPtrArray *wanted; /* the inputs, and the scalars that the phase assigns on the way to a subscript */
} InputSearch;

static bool want_scalar(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer data)
{
    const InputSearch *search = data;
    const Variable *variable = reference->variable;
    if (variable->dims == 0 && variable->role != ROLE_PARAMETER && !g_ptr_array_find(search->wanted, variable, NULL))
        g_ptr_array_add(search->wanted, (gpointer)variable);
    return false;
}

static bool is_data(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer data)
{
    const InputSearch *search = data;
    const Variable *variable = reference->variable;
    if (variable->dims > 0)
        return variable->is_written;
    return !element_is_integer(variable->type) && stmt_writes(search->phase->stmt, variable);
}

/* Of a condition that depends on data, the parts that don't still narrow where it can hold. */
static void want_known_parts(InputSearch *search, const Expr *expr)
{
    if (expr == NULL)
        return;
    if (!expr_visit_references(expr, is_data, search)) {
        expr_visit_references(expr, want_scalar, search);
        return;
    }
    const bool bounds_result = expr->op == OP_REM || expr->op == OP_MOD;
    for (int i = 0; (expr->kind == EXPR_CHOICE || expr->op == OP_NOT || bounds_result) && i < expr->count; i++)
        want_known_parts(search, expr->operand[i]);
}

static bool is_of_interest(const Expr *reference, bool is_write, G_GNUC_UNUSED gpointer data)
{
    const Variable *variable = reference->variable;
    return variable->is_tracked || variable->dims > 0 || variable->starts_unset || is_write;
}

static bool leaves_inner_loop(const Stmt *stmt, gpointer data)
{
    const InputSearch *search = data;
    return stmt->loop != NULL && stmt->loop->span.start >= search->phase->stmt->span.start;
}

static void search_expression(InputSearch *search, const Expr *expr)
{
    if (expr == NULL)
        return;
    for (int i = 0; i < expr->count; i++) {
        if (expr->kind == EXPR_REFERENCE)
            want_known_parts(search, expr->operand[i]);
        else if (expr->kind == EXPR_CHOICE && i > 0 && !choice_is_idle(expr) &&
                 expr_visit_references(expr->operand[i], is_of_interest, NULL))
            want_known_parts(search, expr->operand[0]);
        search_expression(search, expr->operand[i]);
    }
}

static void search_range(InputSearch *search, const LoopRange *range)
{
    const Expr *bounds[] = {range->first, range->last, range->step};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
        want_known_parts(search, bounds[i]);
        search_expression(search, bounds[i]);
    }
}

static bool matters(InputSearch *search, const Stmt *branch)
{
    return stmt_visit_references(branch, is_of_interest, NULL) || stmt_visit(branch, leaves_inner_loop, search);
}

static bool value_decides_accesses(InputSearch *search, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_FORALL:
        return true;
    case STMT_IF:
        return !if_is_idle(stmt) && (matters(search, stmt->body) || matters(search, stmt->otherwise));
    case STMT_ASSIGN:
        return g_ptr_array_find(search->wanted, stmt->target->variable, NULL);
    case STMT_BLOCK:
    case STMT_FILL:
    case STMT_LOAD:
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_BREAK:
    case STMT_WORK:
    case STMT_PRINT:
    case STMT_MASTER:
    case STMT_PARALLEL:
    case STMT_SWAP:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        break;
    }
    return false;
}

static bool search_statement(const Stmt *stmt, gpointer data)
{
    InputSearch *search = data;
    search_expression(search, stmt->target);
    search_expression(search, stmt->value);
    for (guint i = 0; stmt_lists_expressions(stmt) && i < stmt->items->len; i++)
        search_expression(search, stmt->items->pdata[i]);
    search_range(search, &stmt->range);
    for (int d = 0; stmt->parallel != NULL && d < stmt->parallel->dims; d++)
        search_range(search, &stmt->parallel->range[d]);

    if (value_decides_accesses(search, stmt))
        want_known_parts(search, stmt->value);
    return false;
}

static void search_clauses(InputSearch *search, const ParallelLoop *loop)
{
    expr_visit_references(loop->chunk_size, want_scalar, search);
    shadow_clause_visit_references(loop->expand, want_scalar, search);
    for (int d = 0; loop->home != NULL && d < loop->home->count; d++)
        want_known_parts(search, loop->home->operand[d]);
    for (int d = 0; d < loop->dims; d++) {
        expr_visit_references(loop->grid[d], want_scalar, search);
        expr_visit_references(loop->tile[d], want_scalar, search);
    }
    for (guint i = 0; i < loop->regions->len; i++) {
        const RegionClause *clause = loop->regions->pdata[i];
        for (int d = 0; d < clause->variable->dims; d++) {
            expr_visit_references(clause->dimension[d].lo, want_scalar, search);
            expr_visit_references(clause->dimension[d].hi, want_scalar, search);
            expr_visit_references(clause->dimension[d].step, want_scalar, search);
        }
    }
}

static bool sets_control(const Stmt *stmt, gpointer variable)
{
    const ParallelLoop *loop = stmt->parallel;
    for (int d = 0; loop != NULL && d < loop->dims; d++)
        if (loop->range[d].index == variable || loop->chunk_lo[d] == variable || loop->chunk_hi[d] == variable)
            return true;
    return stmt->range.index == variable;
}

GPtrArray *find_inputs(const Instance *instance, const Phase *phase)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    InputSearch search = {phase, wanted};
    for (guint before = G_MAXUINT; before != wanted->len;) {
        before = wanted->len;
        stmt_visit(phase->stmt, search_statement, &search);
    }
    if (phase_loop(phase) != NULL)
        search_clauses(&search, phase_loop(phase));

    GPtrArray *inputs = g_ptr_array_new();
    for (guint i = 0; i < wanted->len; i++)
        if (instance_has_values(instance, wanted->pdata[i]) && !stmt_writes(phase->stmt, wanted->pdata[i]) &&
            !stmt_visit(phase->stmt, sets_control, wanted->pdata[i]))
            g_ptr_array_add(inputs, wanted->pdata[i]);
    return inputs;
}
