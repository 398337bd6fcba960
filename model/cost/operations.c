/*
 * The counts follow scalar code as an optimising compiler makes it. Scalars live in registers, an element that one
 * statement reads twice is loaded once, and a subscript's sums and products of scalars become the step of a pointer.
 * What doesn't change in the innermost loop is worked out ahead of it: in a subscript it is free, and elsewhere its
 * operators count as plain ones, so that there are never fewer operations than flops.
 */
#include "model/cost/operations.h"

#include "model/scenario/steering.h"

#include <math.h>

typedef struct {
    const OperationWeights *weights;
    GPtrArray *loaded; /* Expr */
} OperationCounter;

static double at_least_one(double weight)
{
    return fmax(weight, 1);
}

static bool is_division(Operator op)
{
    return op == OP_DIV || op == OP_REM || op == OP_MOD;
}

/* A compiler multiplies in place of dividing by an integer literal, or by a power of two. */
static double division_operations(const Expr *divisor, const OperationWeights *weights)
{
    const Expr *written = expr_unconverted(divisor);
    if (element_is_integer(divisor->type))
        return written->kind == EXPR_CONSTANT ? 1 : at_least_one(weights->integer_division);
    const double literal = written->kind != EXPR_CONSTANT ? 0
                           : written->type == TYPE_DOUBLE ? written->constant.real64
                           : written->type == TYPE_INT64  ? (double)written->constant.int64
                                                          : 0;
    return frexp(literal, &(int){0}) == 0.5 ? 1 : at_least_one(weights->division);
}

static double operator_operations(Operator op, const Expr *right, const OperationWeights *weights)
{
    if (op == OP_NONE || op == OP_TRUTH)
        return 0;
    if (is_division(op))
        return division_operations(right, weights);
    if (op == OP_SQRT)
        return at_least_one(weights->division);
    static const Operator cheap[] = {OP_MIN,   OP_MAX,   OP_ABS,     OP_FLOOR, OP_CEIL,
                                     OP_ROUND, OP_TRUNC, OP_COMPLEX, OP_REAL,  OP_IMAG};
    bool is_call = operator_info(op)->form == FORM_FUNCTION;
    for (size_t i = 0; i < G_N_ELEMENTS(cheap); i++)
        is_call &= op != cheap[i];
    return is_call ? at_least_one(weights->function) : 1;
}

static bool may_change(const Expr *reference, G_GNUC_UNUSED bool is_write, G_GNUC_UNUSED gpointer data)
{
    const Variable *variable = reference->variable;
    return variable_is_data(variable) ? variable->dims > 0 || variable->is_written : variable == reference->inner_index;
}

static bool is_invariant(const Expr *expr)
{
    return !expr_visit_references(expr, may_change, NULL);
}

static double own_operations(const Expr *operation, const OperationWeights *weights)
{
    if (operation->op == OP_NEG && expr_own_flops(operation) == 0)
        return 0;
    return operator_operations(operation->op, operation->operand[operation->count - 1],
                               is_invariant(operation) ? &(OperationWeights){0} : weights);
}

static bool uses_index(const Expr *expr, const Variable *index)
{
    return index != NULL && expr_find_reference(expr, index) != NULL;
}

static double access_operations(const Expr *reference, const OperationWeights *weights)
{
    const int fastest = reference->variable->column_major ? 0 : reference->count - 1;
    for (int d = 0; d < reference->count; d++)
        if (d != fastest && uses_index(reference->operand[d], reference->inner_index))
            return at_least_one(weights->stride);
    return reference->count > 0;
}

static double expr_operations(const OperationCounter *counter, const Expr *expr);

static double subscript_operations(const OperationCounter *counter, const Expr *expr)
{
    if (is_invariant(expr))
        return 0;
    const bool is_free =
        expr->kind == EXPR_CONVERT ||
        (expr->kind == EXPR_OPERATION && (expr->op == OP_ADD || expr->op == OP_SUB || expr->op == OP_MUL));
    if (!is_free)
        return expr_operations(counter, expr);
    double operands = 0;
    for (int i = 0; i < expr->count; i++)
        operands += subscript_operations(counter, expr->operand[i]);
    return operands + (operands > 0 && expr->kind == EXPR_OPERATION);
}

static gboolean is_same_element(gconstpointer a, gconstpointer b)
{
    return expr_equal(a, b);
}

static bool is_loaded(const OperationCounter *counter, const Expr *reference)
{
    return g_ptr_array_find_with_equal_func(counter->loaded, reference, is_same_element, NULL);
}

static double load_operations(const OperationCounter *counter, const Expr *reference)
{
    if (reference->count == 0 || is_loaded(counter, reference))
        return 0;
    g_ptr_array_add(counter->loaded, (gpointer)reference);
    double operations = access_operations(reference, counter->weights);
    for (int d = 0; d < reference->count; d++)
        operations += subscript_operations(counter, reference->operand[d]);
    return operations;
}

static double expr_operations(const OperationCounter *counter, const Expr *expr)
{
    double operations = 0;
    switch (expr->kind) {
    case EXPR_CONSTANT:
    case EXPR_TEXT:
        break;
    case EXPR_REFERENCE:
        return load_operations(counter, expr);
    case EXPR_CHOICE: {
        operations = expr_operations(counter, expr->operand[0]);
        const double then = expr_operations(counter, expr->operand[1]);
        return operations + fmax(then, expr_operations(counter, expr->operand[2]));
    }
    case EXPR_CONVERT:
        return expr_operations(counter, expr->operand[0]);
    case EXPR_OPERATION:
        operations = own_operations(expr, counter->weights);
        for (int i = 0; i < expr->count; i++)
            operations += expr_operations(counter, expr->operand[i]);
        break;
    }
    return operations;
}

static double value_operations(const Expr *expr, const OperationWeights *weights)
{
    g_autoptr(GPtrArray) loaded = g_ptr_array_new();
    return expr != NULL ? expr_operations(&(OperationCounter){weights, loaded}, expr) : 0;
}

/* A store to an element that has just been loaded finds its address and its line ready. */
static double assignment_operations(const Stmt *stmt, const OperationWeights *weights)
{
    g_autoptr(GPtrArray) loaded = g_ptr_array_new();
    const OperationCounter counter = {weights, loaded};
    double operations = expr_operations(&counter, stmt->value) + operator_operations(stmt->op, stmt->value, weights);
    if (stmt->op != OP_NONE)
        operations += load_operations(&counter, stmt->target);
    return operations + (is_loaded(&counter, stmt->target) ? 1 : load_operations(&counter, stmt->target));
}

static double range_operations(const LoopRange *range, const OperationWeights *weights)
{
    return value_operations(range->first, weights) + value_operations(range->last, weights) +
           value_operations(range->step, weights);
}

double stmt_operations(const Stmt *stmt, const OperationWeights *weights)
{
    if (stmt == NULL)
        return 0;
    double operations = 0;
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (guint i = 0; i < stmt->items->len; i++)
            operations += stmt_operations(stmt->items->pdata[i], weights);
        break;
    case STMT_FILL:
        for (guint i = 0; i < stmt->items->len; i++)
            operations += 1 + value_operations(stmt->items->pdata[i], weights);
        break;
    case STMT_ASSIGN:
        return assignment_operations(stmt, weights);
    case STMT_IF:
        if (if_is_idle(stmt))
            operations = fmax(stmt_operations(stmt->body, weights), stmt_operations(stmt->otherwise, weights));
        return operations + at_least_one(value_operations(stmt->value, weights));
    case STMT_FOR:
        return range_operations(&stmt->range, weights);
    case STMT_WHILE:
        return value_operations(stmt->value, weights);
    case STMT_MASTER:
        return stmt_operations(stmt->body, weights);
    case STMT_PARALLEL:
    case STMT_FORALL:
    case STMT_LOAD:
    case STMT_BREAK:
    case STMT_WORK:
    case STMT_PRINT:
    case STMT_SWAP:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        break;
    }
    return operations;
}

double branch_operations(const Stmt *stmt, const Stmt *branch, const OperationWeights *weights)
{
    return if_is_idle(stmt) ? 0 : stmt_operations(branch, weights);
}

typedef struct {
    const Stmt *loop;
    const LoopRange *range; /* its innermost */
    const Expr *target;     /* of the assignment in hand */
    int longest;            /* of the chains so far, in operators */
} ChainSearch;

/* Whether it is the target's subscript of the trip before. */
static bool lags_behind(const Expr *subscript, const Expr *written, const LoopRange *range)
{
    const bool ascends = range->step->kind == EXPR_CONSTANT && range->step->constant.int64 > 0;
    return subscript->kind == EXPR_OPERATION && subscript->op == (ascends ? OP_SUB : OP_ADD) &&
           expr_equal(subscript->operand[0], written) && subscript->operand[1]->kind == EXPR_CONSTANT &&
           subscript->operand[1]->constant.int64 == (ascends ? range->step->constant.int64 : 1);
}

/* Whether it reads what the assignment stored on the trip before. */
static bool is_carried(const ChainSearch *search, const Expr *reference)
{
    bool carried = reference->variable == search->target->variable;
    for (int d = 0; carried && d < reference->count; d++) {
        const Expr *written = search->target->operand[d];
        carried = uses_index(written, search->range->index) ? lags_behind(reference->operand[d], written, search->range)
                                                            : expr_equal(reference->operand[d], written);
    }
    return carried;
}

/* The operators between a carried value and the result; -1 if there is none in it. */
static int chain_length(const ChainSearch *search, const Expr *expr)
{
    if (expr->kind == EXPR_REFERENCE)
        return is_carried(search, expr) ? 0 : -1;
    int length = -1;
    for (int i = 0; i < expr->count; i++) {
        const int below = chain_length(search, expr->operand[i]);
        length = MAX(length, below);
    }
    return length + (length >= 0 && expr->kind == EXPR_OPERATION);
}

static bool note_chain(const Stmt *stmt, gpointer data)
{
    ChainSearch *search = data;
    if (stmt->kind != STMT_ASSIGN || element_is_integer(stmt->target->variable->type) ||
        stmt->target->variable->span.start > search->loop->span.start)
        return false;
    search->target = stmt->target;
    int length = chain_length(search, stmt->value);
    if (stmt->op != OP_NONE && (length >= 0 || is_carried(search, stmt->target)))
        length = MAX(length, 0) + 1;
    search->longest = MAX(search->longest, length);
    return false;
}

static bool is_loop(const Stmt *stmt, G_GNUC_UNUSED gpointer data)
{
    return stmt->kind == STMT_WHILE || stmt_range_count(stmt) > 0;
}

TripOperations trip_operations(const Stmt *loop, const OperationWeights *weights)
{
    if (loop->kind == STMT_FORALL)
        return (TripOperations){.each = 1 + value_operations(loop->value, weights)};
    const double body = stmt_operations(loop->body, weights);
    if (loop->kind == STMT_WHILE)
        return (TripOperations){.each = body + at_least_one(value_operations(loop->value, weights))};
    ChainSearch search = {.loop = loop,
                          .range =
                              loop->parallel != NULL ? &loop->parallel->range[loop->parallel->dims - 1] : &loop->range};
    if (weights->chain > 0 && !stmt_visit(loop->body, is_loop, NULL))
        stmt_visit(loop->body, note_chain, &search);
    return (TripOperations){
        .start = weights->loop, .each = 1 + body, .waiting = fmax(search.longest * weights->chain - 1 - body, 0)};
}
