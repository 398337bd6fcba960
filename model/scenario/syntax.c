#include "model/scenario/syntax.h"

bool stmt_visit(const Stmt *stmt, StmtVisitor visit, gpointer data)
{
    if (stmt == NULL)
        return false;
    if (visit(stmt, data))
        return true;
    for (guint i = 0; stmt->kind == STMT_BLOCK && i < stmt->items->len; i++)
        if (stmt_visit(stmt->items->pdata[i], visit, data))
            return true;
    return stmt_visit(stmt->body, visit, data) || stmt_visit(stmt->otherwise, visit, data);
}

bool expr_visit_references(const Expr *expr, ReferenceVisitor visit, gpointer data)
{
    if (expr == NULL)
        return false;
    for (int i = 0; i < expr->count; i++)
        if (expr_visit_references(expr->operand[i], visit, data))
            return true;
    return expr->kind == EXPR_REFERENCE && visit(expr, false, data);
}

typedef struct {
    ReferenceVisitor visit;
    gpointer data;
} ReferenceWalk;

static bool walk_expr(const Expr *expr, const ReferenceWalk *walk)
{
    return expr_visit_references(expr, walk->visit, walk->data);
}

static bool walk_range(const LoopRange *range, const ReferenceWalk *walk)
{
    return walk_expr(range->first, walk) || walk_expr(range->last, walk) || walk_expr(range->step, walk);
}

static bool walk_target(const Stmt *stmt, const ReferenceWalk *walk)
{
    for (int i = 0; i < stmt->target->count; i++)
        if (walk_expr(stmt->target->operand[i], walk))
            return true;
    return (stmt->op != OP_NONE && walk->visit(stmt->target, false, walk->data)) ||
           walk->visit(stmt->target, true, walk->data);
}

static bool walk_own_references(const Stmt *stmt, gpointer data)
{
    const ReferenceWalk *walk = data;
    if (stmt->kind == STMT_SWAP)
        return walk->visit(stmt->target, true, walk->data) || walk->visit(stmt->value, true, walk->data);
    for (guint i = 0; stmt_lists_expressions(stmt) && i < stmt->items->len; i++)
        if (walk_expr(stmt->items->pdata[i], walk))
            return true;
    for (int d = 0; stmt->parallel != NULL && d < stmt->parallel->dims; d++)
        if (walk_range(&stmt->parallel->range[d], walk))
            return true;
    return walk_range(&stmt->range, walk) || walk_expr(stmt->value, walk) ||
           (stmt->target != NULL && walk_target(stmt, walk));
}

bool stmt_visit_references(const Stmt *stmt, ReferenceVisitor visit, gpointer data)
{
    return stmt_visit(stmt, walk_own_references, &(ReferenceWalk){visit, data});
}

bool shadow_clause_visit_references(const ShadowClause *clause, ReferenceVisitor visit, gpointer data)
{
    for (int d = 0; clause != NULL && d < BOX_MAX_DIMS; d++)
        if (expr_visit_references(clause->below[d], visit, data) ||
            expr_visit_references(clause->above[d], visit, data) ||
            expr_visit_references(clause->periodic[d], visit, data))
            return true;
    return false;
}

static bool assigns(const Stmt *stmt, gpointer variable)
{
    switch (stmt->kind) {
    case STMT_ASSIGN:
    case STMT_FILL:
    case STMT_LOAD:
        return stmt->target != NULL && stmt->target->variable == variable;
    case STMT_SWAP:
        return stmt->target->variable == variable || stmt->value->variable == variable;
    case STMT_BLOCK:
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_IF:
    case STMT_BREAK:
    case STMT_WORK:
    case STMT_PRINT:
    case STMT_MASTER:
    case STMT_PARALLEL:
    case STMT_FORALL:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        break;
    }
    return false;
}

bool stmt_writes(const Stmt *stmt, const Variable *variable)
{
    return stmt_visit(stmt, assigns, (gpointer)variable);
}

static bool names(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer variable)
{
    return reference->variable == variable;
}

bool stmt_mentions(const Stmt *stmt, const Variable *variable)
{
    return stmt_visit_references(stmt, names, (gpointer)variable);
}

static bool leaves(const Stmt *stmt, gpointer loop)
{
    return stmt->loop == loop;
}

bool loop_has_break(const Stmt *loop)
{
    return stmt_visit(loop, leaves, (gpointer)loop);
}

static bool is_no_parameter(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer found)
{
    *(const Expr **)found = reference;
    return reference->variable->role != ROLE_PARAMETER;
}

const Expr *expr_find_variable(const Expr *expr)
{
    const Expr *found = NULL;
    return expr_visit_references(expr, is_no_parameter, (gpointer)&found) ? found : NULL;
}

const Expr *expr_find_reference(const Expr *expr, const Variable *variable)
{
    const Expr *found = expr->variable == variable ? expr : NULL;
    for (int i = 0; found == NULL && i < expr->count; i++)
        found = expr_find_reference(expr->operand[i], variable);
    return found;
}

static bool list_reference(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer references)
{
    if (!g_ptr_array_find(references, reference, NULL))
        g_ptr_array_add(references, (gpointer)reference);
    return false;
}

void expr_list_references(const Expr *expr, GPtrArray *references)
{
    expr_visit_references(expr, list_reference, references);
}

/* -1 unless it is one of the loop's indices. */
static int index_position(const ParallelLoop *loop, const Variable *variable)
{
    for (int d = 0; loop != NULL && d < loop->dims; d++)
        if (loop->range[d].index == variable)
            return d;
    return -1;
}

bool expr_alike(const Expr *a, const ParallelLoop *a_loop, const Expr *b, const ParallelLoop *b_loop)
{
    if (a == NULL || b == NULL)
        return a == b;
    const int position = index_position(a_loop, a->variable);
    if (a->kind != b->kind || a->type != b->type || a->op != b->op || a->count != b->count ||
        position != index_position(b_loop, b->variable) || (position < 0 && a->variable != b->variable))
        return false;
    for (int i = 0; i < a->count; i++)
        if (!expr_alike(a->operand[i], a_loop, b->operand[i], b_loop))
            return false;
    return a->kind != EXPR_CONSTANT || element_same_value(a->type, &a->constant, &b->constant);
}

bool expr_equal(const Expr *a, const Expr *b)
{
    return expr_alike(a, NULL, b, NULL);
}

/* An added conversion covers the same text as its operand; a cast covers more. */
const Expr *expr_unconverted(const Expr *expr)
{
    while ((expr->kind == EXPR_CONVERT || expr->op == OP_TRUTH) && expr->span.start == expr->operand[0]->span.start)
        expr = expr->operand[0];
    return expr;
}

const Reduction *parallel_find_reduction(const ParallelLoop *loop, const Variable *variable)
{
    for (guint i = 0; i < loop->reductions->len; i++) {
        const Reduction *reduction = loop->reductions->pdata[i];
        if (reduction->variable == variable)
            return reduction;
    }
    return NULL;
}

bool parallel_declares_region(const ParallelLoop *loop, RegionClauseKind kind, const Variable *variable)
{
    for (guint i = 0; i < loop->regions->len; i++) {
        const RegionClause *clause = loop->regions->pdata[i];
        if (clause->kind == kind && clause->variable == variable)
            return true;
    }
    return false;
}

bool parallel_shares(const Stmt *stmt, const Variable *variable)
{
    const bool declared_outside = variable->span.start < stmt->span.start;
    return variable_is_data(variable) && declared_outside && parallel_find_reduction(stmt->parallel, variable) == NULL;
}
