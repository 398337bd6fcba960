#include "model/scenario/steering.h"

typedef struct {
    bool (*visit)(const Steering *steering, gpointer data);
    gpointer data;
} SteeringWalk;

enum { VARIES = -1 };

static int add_flops(int a, int b)
{
    return a == VARIES || b == VARIES ? VARIES : a + b;
}

/* As the evaluator charges them. */
static int expr_flops(const Expr *expr)
{
    if (expr->kind == EXPR_REFERENCE || (expr->kind == EXPR_CHOICE && expr->op != OP_NONE))
        return 0;
    if (expr->kind == EXPR_CHOICE)
        return expr_flops(expr->operand[1]) == expr_flops(expr->operand[2]) ? expr_flops(expr->operand[1]) : VARIES;
    int flops = expr_own_flops(expr);
    for (int i = 0; i < expr->count; i++)
        flops = add_flops(flops, expr_flops(expr->operand[i]));
    return flops;
}

/* VARIES also for any statement but an assignment. */
static int branch_flops(const Stmt *block)
{
    int flops = 0;
    if (block != NULL && block->kind != STMT_BLOCK)
        return VARIES;
    for (guint i = 0; block != NULL && i < block->items->len; i++) {
        const Stmt *stmt = block->items->pdata[i];
        flops = add_flops(
            flops, stmt->kind == STMT_ASSIGN ? add_flops(expr_flops(stmt->value), operator_flops(stmt->op)) : VARIES);
    }
    return flops;
}

static bool always_reads(const Expr *expr, const Expr *reference)
{
    bool reads = expr_equal(expr, reference);
    for (int i = 0; !reads && i < (expr->kind == EXPR_CHOICE ? 1 : expr->count); i++)
        reads = always_reads(expr->operand[i], reference);
    return reads;
}

static bool goes_beyond(const Expr *reference, bool is_write, gpointer condition)
{
    const Variable *variable = reference->variable;
    return (variable->dims > 0 || variable->is_tracked || variable->starts_unset) &&
           (is_write || !always_reads(condition, reference));
}

bool choice_is_idle(const Expr *choice)
{
    gpointer condition = (gpointer)choice->operand[0];
    return expr_flops(choice) != VARIES && !expr_visit_references(choice->operand[1], goes_beyond, condition) &&
           !expr_visit_references(choice->operand[2], goes_beyond, condition);
}

bool if_is_idle(const Stmt *stmt)
{
    return branch_flops(stmt->body) != VARIES && branch_flops(stmt->body) == branch_flops(stmt->otherwise) &&
           !stmt_visit_references(stmt->body, goes_beyond, (gpointer)stmt->value) &&
           !stmt_visit_references(stmt->otherwise, goes_beyond, (gpointer)stmt->value);
}

static bool walk_steering(const SteeringWalk *walk, Steering steering);

static bool walk_expr(const SteeringWalk *walk, const Expr *expr)
{
    for (int i = 0; expr != NULL && i < expr->count; i++) {
        const Expr *operand = expr->operand[i];
        const bool stopped =
            expr->kind == EXPR_REFERENCE ? walk_steering(walk, (Steering){STEERS_SUBSCRIPT, operand, .reference = expr})
            : expr->kind == EXPR_CHOICE && i == 0
                ? walk_steering(walk, (Steering){STEERS_BRANCH, operand, .is_idle = choice_is_idle(expr)})
                : walk_expr(walk, operand);
        if (stopped)
            return true;
    }
    return false;
}

static bool walk_steering(const SteeringWalk *walk, Steering steering)
{
    return steering.expr != NULL && (walk->visit(&steering, walk->data) || walk_expr(walk, steering.expr));
}

static bool walk_range(const SteeringWalk *walk, const LoopRange *range, const Stmt *loop)
{
    return walk_steering(walk, (Steering){STEERS_BOUND, range->first, .loop = NULL}) ||
           walk_steering(walk, (Steering){STEERS_BOUND, range->last, .loop = loop}) ||
           walk_steering(walk, (Steering){STEERS_BOUND, range->step, .loop = NULL});
}

static bool walk_clause(const SteeringWalk *walk, const Expr *expr)
{
    return walk_steering(walk, (Steering){STEERS_CLAUSE, .expr = expr});
}

static bool walk_width(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer walk)
{
    return walk_clause(walk, reference);
}

static bool walk_ghosts(const SteeringWalk *walk, const ShadowClause *clause)
{
    return shadow_clause_visit_references(clause, walk_width, (gpointer)walk);
}

static bool walk_parallel(const SteeringWalk *walk, const ParallelLoop *loop)
{
    bool stopped =
        walk_clause(walk, loop->chunk_size) || walk_expr(walk, loop->home) || walk_ghosts(walk, loop->expand);
    for (int d = 0; !stopped && d < loop->dims; d++)
        stopped = walk_range(walk, &loop->range[d], NULL) || walk_clause(walk, loop->grid[d]) ||
                  walk_clause(walk, loop->tile[d]);
    for (guint i = 0; i < loop->regions->len; i++) {
        const RegionClause *clause = loop->regions->pdata[i];
        for (int d = 0; !stopped && d < clause->variable->dims; d++)
            stopped = walk_clause(walk, clause->dimension[d].lo) || walk_clause(walk, clause->dimension[d].hi) ||
                      walk_clause(walk, clause->dimension[d].step);
    }
    return stopped;
}

const Stmt *loop_left_by(const Stmt *choice, bool *taken)
{
    const Stmt *branches[] = {choice->otherwise, choice->body};
    for (int i = 1; i >= 0; i--) {
        const GPtrArray *items = branches[i] != NULL ? branches[i]->items : NULL;
        const Stmt *last = items != NULL && items->len > 0 ? items->pdata[items->len - 1] : NULL;
        *taken = i == 1;
        if (last != NULL && last->kind == STMT_BREAK)
            return last->loop;
    }
    return NULL;
}

static bool walk_value(const SteeringWalk *walk, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_IF: {
        const Stmt *ended = loop_left_by(stmt, &(bool){false});
        return walk_steering(walk, ended != NULL ? (Steering){STEERS_ENDING, stmt->value, .loop = ended}
                                                 : (Steering){STEERS_BRANCH, stmt->value, .is_idle = if_is_idle(stmt)});
    }
    case STMT_WHILE:
        return walk_steering(walk, (Steering){STEERS_ENDING, stmt->value, .loop = stmt});
    case STMT_FORALL:
        return walk_steering(walk, (Steering){STEERS_BRANCH, .expr = stmt->value});
    case STMT_WORK:
        return walk_steering(walk, (Steering){STEERS_WORK, .expr = stmt->value});
    case STMT_BLOCK:
    case STMT_ASSIGN:
    case STMT_FILL:
    case STMT_LOAD:
    case STMT_FOR:
    case STMT_BREAK:
    case STMT_PRINT:
    case STMT_MASTER:
    case STMT_PARALLEL:
    case STMT_SWAP:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        break;
    }
    return walk_expr(walk, stmt->value);
}

static bool walk_stmt(const Stmt *stmt, gpointer data)
{
    const SteeringWalk *walk = data;
    for (guint i = 0; stmt_lists_expressions(stmt) && i < stmt->items->len; i++)
        if (walk_expr(walk, stmt->items->pdata[i]))
            return true;
    return walk_range(walk, &stmt->range, stmt) || (stmt->parallel != NULL && walk_parallel(walk, stmt->parallel)) ||
           walk_ghosts(walk, stmt->ghosts) || walk_value(walk, stmt) || walk_expr(walk, stmt->target);
}

bool stmt_visit_steering(const Stmt *stmt, bool (*visit)(const Steering *steering, gpointer data), gpointer data)
{
    return stmt_visit(stmt, walk_stmt, &(SteeringWalk){visit, data});
}
