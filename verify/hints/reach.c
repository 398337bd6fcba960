#include "verify/hints/reach.h"

enum { MAX_RANGES = 8, MAX_EFFORT = 5000, MAX_TABLE = 128 };

static const GArray *reaches_at(Reaches *reaches, const Expr *expr);

static GArray *list_new(Reaches *reaches)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Reach));
    g_ptr_array_add(reaches->lists, list);
    return list;
}

static bool add(GArray *list, const Formula *lo, const Formula *hi)
{
    g_array_append_vals(list, &(Reach){.lo = lo, .hi = hi}, 1);
    return lo != NULL && hi != NULL && list->len <= MAX_RANGES;
}

static bool add_all(GArray *list, const GArray *more)
{
    return more != NULL && g_array_append_vals(list, more->data, more->len)->len <= MAX_RANGES;
}

static const GArray *only(Reaches *reaches, const Formula *lo, const Formula *hi)
{
    GArray *list = list_new(reaches);
    return add(list, lo, hi) ? list : NULL;
}

static const Stmt *loop_of(const Reaches *reaches)
{
    return reaches->judgement->phase->stmt;
}

static const Frame *frame_of(const Reaches *reaches)
{
    return reference_frame(reaches->judgement->verifier->scenario->reference);
}

/* What a clause may not read. */
static bool changes_in_loop(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer reaches)
{
    const Variable *variable = reference->variable;
    return !instance_has_values(((const Reaches *)reaches)->judgement->verifier->scenario->instance, variable) ||
           variable->span.start > loop_of(reaches)->span.start || (variable->dims > 0 && variable->is_written) ||
           stmt_writes(loop_of(reaches), variable);
}

/* An expression that is the same throughout the loop stands for itself. */
static const GArray *as_written(Reaches *reaches, const Expr *expr)
{
    const Verifier *verifier = reaches->judgement->verifier;
    Scalar value;
    Fault fault;
    if (!eval_expression(verifier->scenario->evaluator, frame_of(reaches), expr, &value, &fault) ||
        formula_constant(reaches, value.int64) == NULL)
        return NULL;
    g_autofree char *text = source_text(verifier->listing->source, expr->span);
    Formula *formula = formula_named(reaches,
                                     expr->kind == EXPR_REFERENCE && expr->count == 0 ? g_strdup(expr->variable->name)
                                                                                      : g_strdup_printf("(%s)", text),
                                     expr_find_variable(expr) != NULL);
    for (guint s = 0; s < reaches->samples->len; s++)
        formula->value[s] = value.int64;
    return only(reaches, formula, formula);
}

static const GArray *of_chunk(Reaches *reaches, int d)
{
    const char *index = reaches->loop->range[d].index->name;
    Formula *lo = formula_named(reaches, g_strconcat(index, ".lo", NULL), false);
    Formula *hi = formula_named(reaches, g_strconcat(index, ".hi", NULL), false);
    for (guint s = 0; s < reaches->samples->len; s++) {
        lo->value[s] = g_array_index(reaches->samples, SampleChunk, s).lo[d];
        hi->value[s] = g_array_index(reaches->samples, SampleChunk, s).hi[d];
    }
    return only(reaches, lo, hi);
}

/* The one value that it has throughout the loop, or NULL. */
static const Formula *fixed_value(const GArray *list)
{
    const Reach *reach = list != NULL && list->len == 1 ? &g_array_index(list, Reach, 0) : NULL;
    return reach != NULL && formulas_differ_by_constant(reach->lo, reach->hi) &&
                   reach->lo->constant == reach->hi->constant
               ? reach->lo
               : NULL;
}

static const GArray *of_inner_index(Reaches *reaches, const LoopRange *range)
{
    const Formula *step = fixed_value(reaches_at(reaches, range->step));
    const GArray *from = step != NULL ? reaches_at(reaches, step->value[0] > 0 ? range->first : range->last) : NULL;
    const GArray *to = from != NULL ? reaches_at(reaches, step->value[0] > 0 ? range->last : range->first) : NULL;
    GArray *list = list_new(reaches);
    for (guint pair = 0; to != NULL && pair < from->len * to->len; pair++)
        if (!add(list, g_array_index(from, Reach, pair / to->len).lo, g_array_index(to, Reach, pair % to->len).hi))
            return NULL;
    return to != NULL ? list : NULL;
}

static const GArray *of_table(Reaches *reaches, const Variable *table)
{
    const Layout *layout = &reaches->judgement->verifier->scenario->instance->layout[table->id];
    const char *values = frame_of(reaches)->base[table->id];
    if (!table->is_table || table->is_written || values == NULL || box_volume(&layout->bounds) > MAX_TABLE)
        return NULL;
    int64_t least = INT64_MAX;
    int64_t greatest = INT64_MIN;
    for (size_t at = 0; at < layout_bytes(layout); at += layout->element_size) {
        least = MIN(least, element_convert(TYPE_INT64, table->type, values + at).int64);
        greatest = MAX(greatest, element_convert(TYPE_INT64, table->type, values + at).int64);
    }
    return only(reaches, formula_constant(reaches, least), formula_constant(reaches, greatest));
}

static const GArray *of_operation(Reaches *reaches, Operator op, const GArray *left, const GArray *right);

typedef struct {
    Reaches *reaches;
    const Expr *reference;
    GArray *values;
} Assignments;

/* Stops at one that it can't follow, such as any in a loop that the variable outlives. */
static bool add_assigned(const Stmt *stmt, gpointer data)
{
    const Assignments *assignments = data;
    const Variable *variable = assignments->reference->variable;
    switch (stmt->kind) {
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_PARALLEL:
    case STMT_FORALL:
        return stmt->span.start > variable->span.start && stmt_writes(stmt, variable);
    case STMT_ASSIGN:
    case STMT_FILL:
        break;
    case STMT_BLOCK:
    case STMT_IF:
    case STMT_MASTER:
    case STMT_LOAD:
    case STMT_SWAP:
    case STMT_BREAK:
    case STMT_WORK:
    case STMT_PRINT:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        return false;
    }
    if (stmt->target->variable != variable ||
        MAX(stmt->span.end, stmt->value != NULL ? stmt->value->span.end : 0) > assignments->reference->span.start)
        return false;
    Reaches *reaches = assignments->reaches;
    if (stmt->kind == STMT_FILL)
        return !add(assignments->values, formula_constant(reaches, 0), formula_constant(reaches, 0));
    const GArray *value = reaches_at(reaches, stmt->value);
    return !add_all(assignments->values,
                    stmt->op == OP_NONE ? value : of_operation(reaches, stmt->op, assignments->values, value));
}

static const GArray *of_reference(Reaches *reaches, const Expr *reference)
{
    const Variable *variable = reference->variable;
    for (int d = 0; d < reaches->loop->dims; d++)
        if (variable == reaches->loop->range[d].index)
            return of_chunk(reaches, d);
    if (variable->dims > 0)
        return of_table(reaches, variable);
    if (variable->range != NULL)
        return of_inner_index(reaches, variable->range);
    if (variable->role != ROLE_PRIVATE || element_info(variable->type)->size < sizeof(int32_t))
        return NULL;
    Assignments assignments = {.reaches = reaches, .reference = reference, .values = list_new(reaches)};
    return !stmt_visit(loop_of(reaches)->body, add_assigned, &assignments) && assignments.values->len > 0
               ? assignments.values
               : NULL;
}

static int64_t floor_quotient(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

/* As a hash does. */
static bool always_goes_round(const Reaches *reaches, const Reach *reach, int64_t size)
{
    for (guint s = 0; s < reaches->samples->len; s++)
        if (g_array_index(reaches->samples, SampleChunk, s).is_typical &&
            reach->hi->value[s] - reach->lo->value[s] < size)
            return false;
    return true;
}

/*
 * Each turn round the modulus gives a shifted copy of the range, of which the array's bounds keep the right part. A
 * turn that only the loop's first or last iteration makes is one element. If the turns aren't known for good, the two
 * around the chunk's start serve.
 */
static bool add_wrapped(Reaches *reaches, GArray *list, const Reach *reach, const Formula *modulus)
{
    const int64_t size = modulus->value[0];
    if (size <= 0)
        return false;
    if (always_goes_round(reaches, reach, size))
        return add(list, formula_constant(reaches, 0), formula_moved(reaches, modulus, -1));
    const int64_t least = reach->lo->value[0];
    const int64_t greatest = reach->hi->value[0];
    const int64_t first = floor_quotient(least, size);
    const int64_t last = floor_quotient(greatest, size);
    const Formula *start = formula_applied(reaches, OP_MOD, reach->lo, modulus);
    if (reach->lo->varies || reach->hi->varies || modulus->varies || last - first > 2) {
        const Formula *end = formula_plus(reaches, start, 1, formula_plus(reaches, reach->hi, -1, reach->lo));
        return add(list, start, end) &&
               add(list, formula_plus(reaches, start, -1, modulus), formula_plus(reaches, end, -1, modulus));
    }
    bool fits = true;
    for (int64_t turn = first; fits && turn <= last; turn++) {
        const Formula *single = first == last                                     ? NULL
                                : turn == first && least == (turn + 1) * size - 1 ? start
                                : turn == last && greatest == turn * size
                                    ? formula_applied(reaches, OP_MOD, reach->hi, modulus)
                                    : NULL;
        fits = single != NULL ? add(list, single, single)
                              : add(list, formula_plus(reaches, reach->lo, -turn, modulus),
                                    formula_plus(reaches, reach->hi, -turn, modulus));
    }
    return fits;
}

/* With a right operand that is the same throughout the loop. */
static bool add_with_fixed(Reaches *reaches, GArray *list, Operator op, const Reach *a, const Formula *b)
{
    const int64_t value = b->value[0];
    if (op == OP_MOD || (op == OP_REM && a->lo->value[0] >= 0))
        return add_wrapped(reaches, list, a, b);
    if (op == OP_BIT_AND)
        return (value & (value + 1)) == 0 && formula_moved(reaches, b, 1) != NULL &&
               add_wrapped(reaches, list, a, formula_moved(reaches, b, 1));
    if (op == OP_SHL)
        return b->count == 0 && value >= 0 && value < 32 &&
               add_with_fixed(reaches, list, OP_MUL, a, formula_constant(reaches, INT64_C(1) << value));
    return (op == OP_MUL || op == OP_DIV || op == OP_SHR) &&
           add(list, formula_applied(reaches, op, value >= 0 ? a->lo : a->hi, b),
               formula_applied(reaches, op, value >= 0 ? a->hi : a->lo, b));
}

static const GArray *of_operation(Reaches *reaches, Operator op, const GArray *left, const GArray *right)
{
    if (left == NULL || right == NULL)
        return NULL;
    if (op == OP_MUL && fixed_value(right) == NULL && fixed_value(left) != NULL)
        return of_operation(reaches, op, right, left);
    GArray *list = list_new(reaches);
    bool fits = true;
    for (guint pair = 0; fits && pair < left->len * right->len; pair++) {
        const Reach *a = &g_array_index(left, Reach, pair / right->len);
        const Reach *b = &g_array_index(right, Reach, pair % right->len);
        if (op == OP_ADD)
            fits = add(list, formula_plus(reaches, a->lo, 1, b->lo), formula_plus(reaches, a->hi, 1, b->hi));
        else if (op == OP_SUB)
            fits = add(list, formula_plus(reaches, a->lo, -1, b->hi), formula_plus(reaches, a->hi, -1, b->lo));
        else if (op == OP_MIN || op == OP_MAX)
            fits = add(list, formula_applied(reaches, op, a->lo, b->lo), formula_applied(reaches, op, a->hi, b->hi));
        else
            fits = fixed_value(right) != NULL && add_with_fixed(reaches, list, op, a, b->lo);
    }
    return fits ? list : NULL;
}

static const GArray *of_either(Reaches *reaches, const GArray *one, const GArray *other)
{
    GArray *list = list_new(reaches);
    return add_all(list, one) && add_all(list, other) ? list : NULL;
}

static const GArray *of_negated(Reaches *reaches, const GArray *list)
{
    return of_operation(reaches, OP_SUB, only(reaches, formula_constant(reaches, 0), formula_constant(reaches, 0)),
                        list);
}

static const GArray *reaches_at(Reaches *reaches, const Expr *expr)
{
    if (!element_is_integer(expr->type) || element_info(expr->type)->size < sizeof(int32_t) ||
        ++reaches->effort > MAX_EFFORT)
        return NULL;
    const bool is_sum = expr->kind == EXPR_OPERATION &&
                        (expr->op == OP_ADD || expr->op == OP_SUB || expr->op == OP_MUL || expr->op == OP_NEG);
    if (expr->kind != EXPR_CONSTANT && !is_sum && !expr_visit_references(expr, changes_in_loop, reaches))
        return as_written(reaches, expr);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return only(reaches, formula_constant(reaches, expr->constant.int64),
                    formula_constant(reaches, expr->constant.int64));
    case EXPR_REFERENCE:
        return of_reference(reaches, expr);
    case EXPR_CONVERT:
        return reaches_at(reaches, expr->operand[0]);
    case EXPR_CHOICE:
        return of_either(reaches, reaches_at(reaches, expr->operand[1]), reaches_at(reaches, expr->operand[2]));
    case EXPR_OPERATION: {
        const GArray *first = reaches_at(reaches, expr->operand[0]);
        if (expr->count == 2)
            return of_operation(reaches, expr->op, first, reaches_at(reaches, expr->operand[1]));
        return expr->op == OP_NEG   ? of_negated(reaches, first)
               : expr->op == OP_ABS ? of_either(reaches, first, of_negated(reaches, first))
                                    : NULL;
    }
    case EXPR_TEXT:
        break;
    }
    return NULL;
}

const GArray *reaches_of(Reaches *reaches, const Expr *subscript)
{
    reaches->effort = 0;
    return reaches_at(reaches, subscript);
}
