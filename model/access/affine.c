/*
 * What is known of an expression at each instance. An integer becomes a piecewise quasi-affine function of the
 * counters if it can, and an interval in any case. A condition becomes two sets, where it may hold and where it may
 * fail. They overlap where it depends on data, so both branches are taken there.
 */
#include "model/access/walker.h"
#include "model/scenario/steering.h"

bool walker_has_input(const Walker *walker, const Variable *variable)
{
    return walker->inputs == NULL ? variable->dims == 0 : g_ptr_array_find((GPtrArray *)walker->inputs, variable, NULL);
}

static Value reference_value(const Walker *walker, const Variable *variable)
{
    if (variable->role == ROLE_PARAMETER)
        return value_of_scalar(walker, variable->type, &walker->instance->parameter[variable->id]);
    if (walker_has_input(walker, variable))
        return input_is_symbol(walker, variable)
                   ? symbol_value(walker, variable)
                   : value_of_scalar(walker, variable->type, walker->frame->base[variable->id]);
    const Value *assigned = g_hash_table_lookup(walker->assigned, variable);
    return assigned != NULL ? value_copy(assigned) : value_unknown(variable->type);
}

static bool on_integers(const Expr *expr)
{
    return expr->count == 0 || element_is_integer(expr->operand[0]->type);
}

static Value truth_value(const Walker *walker, const Expr *expr)
{
    g_auto(Condition) condition = affine_condition(walker, expr);
    return value_choose(&condition, value_constant(walker, 1), value_constant(walker, 0));
}

static Value choice_value(const Walker *walker, const Expr *expr)
{
    if (expr_ignores_condition(expr))
        return affine_value(walker, expr->operand[1]);
    g_auto(Condition) condition = affine_condition(walker, expr->operand[0]);
    return value_choose(&condition, affine_value(walker, expr->operand[1]), affine_value(walker, expr->operand[2]));
}

static Value structural_value(const Walker *walker, const Expr *expr)
{
    if (expr->kind == EXPR_CONSTANT)
        return value_of_scalar(walker, expr->type, &expr->constant);
    if (expr->kind == EXPR_REFERENCE)
        return reference_value(walker, expr->variable);
    if (expr->kind == EXPR_CHOICE)
        return choice_value(walker, expr);
    const bool is_truth = operator_info(expr->op)->result == RESULT_TRUTH;
    if (!on_integers(expr))
        return is_truth ? (Value){NULL, 0, 1, false} : value_unknown(expr->type);
    if (is_truth)
        return truth_value(walker, expr);
    if (expr->kind == EXPR_CONVERT)
        return value_wrap(walker, affine_value(walker, expr->operand[0]), expr->type);
    return value_operate(walker, expr->op, expr->type, affine_value(walker, expr->operand[0]),
                         expr->count == 2 ? affine_value(walker, expr->operand[1]) : value_unknown(expr->type));
}

Value affine_value(const Walker *walker, const Expr *expr)
{
    Value value = structural_value(walker, expr);
    if (value.exact == NULL)
        value_by_cases(walker, expr, &value);
    return value;
}

static __isl_give isl_set *either_way(const Condition *test, __isl_keep isl_set *after_holding,
                                      __isl_keep isl_set *after_failing)
{
    return set_coalesced(isl_set_union(isl_set_intersect(isl_set_copy(test->holds), isl_set_copy(after_holding)),
                                       isl_set_intersect(isl_set_copy(test->fails), isl_set_copy(after_failing))));
}

static Condition choice_condition(const Walker *walker, const Expr *expr)
{
    g_auto(Condition) test = affine_condition(walker, expr->operand[0]);
    g_auto(Condition) then = affine_condition(walker, expr->operand[1]);
    g_auto(Condition) otherwise = affine_condition(walker, expr->operand[2]);
    Condition result = {either_way(&test, then.holds, otherwise.holds), either_way(&test, then.fails, otherwise.fails),
                        test.exact && then.exact && otherwise.exact,
                        test.by_iteration || then.by_iteration || otherwise.by_iteration};
    result.exact = result.exact || isl_set_is_disjoint(result.holds, result.fails) == isl_bool_true;
    return result;
}

Condition affine_condition(const Walker *walker, const Expr *expr)
{
    if (expr->kind == EXPR_CHOICE)
        return choice_condition(walker, expr);
    if (operator_info(expr->op)->result != RESULT_TRUTH || !on_integers(expr))
        return value_compare(walker, OP_NE, affine_value(walker, expr), value_constant(walker, 0));
    if (expr->count == 2)
        return value_compare(walker, expr->op, affine_value(walker, expr->operand[0]),
                             affine_value(walker, expr->operand[1]));
    const Condition inner = affine_condition(walker, expr->operand[0]);
    return expr->op == OP_NOT ? (Condition){inner.fails, inner.holds, inner.exact, inner.by_iteration} : inner;
}
