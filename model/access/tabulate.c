/*
 * An expression that is not affine may still be a function of a few cases: `cx[q]` or `1 << level` in a short loop,
 * or anything that stays constant. It is then evaluated for each case, which amounts to unrolling those loops.
 */
#include "model/access/walker.h"

#include <string.h>

enum { MAX_CASES = 32, MAX_CASES_WITH_A_TABLE = 128, MAX_UNKNOWNS = 4 };

typedef struct {
    const Walker *walker;
    int count;
    const Variable *variable[MAX_UNKNOWNS];
    const Value *value[MAX_UNKNOWNS];
    Box cases;
    bool has_table, by_iteration;
} CaseVariables;

static bool is_beyond_cases(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer data)
{
    CaseVariables *unknowns = data;
    const Variable *variable = reference->variable;
    unknowns->has_table |= variable->is_table;
    if (!instance_has_values(unknowns->walker->instance, variable))
        return true;
    if (variable->dims > 0)
        return variable->is_written;
    if (variable->role == ROLE_PARAMETER)
        return false;
    if (walker_has_input(unknowns->walker, variable))
        return input_is_symbol(unknowns->walker, variable);
    for (int i = 0; i < unknowns->count; i++)
        if (unknowns->variable[i] == variable)
            return false;
    const Value *value = g_hash_table_lookup(unknowns->walker->assigned, variable);
    if (value == NULL || value->exact == NULL || unknowns->count == MAX_UNKNOWNS || value->hi < value->lo ||
        value->hi - value->lo >= MAX_CASES_WITH_A_TABLE)
        return true;
    unknowns->by_iteration |= value->by_iteration;
    unknowns->variable[unknowns->count] = variable;
    unknowns->value[unknowns->count++] = value;
    unknowns->cases.range[unknowns->cases.dims++] = (Range){0, (int64_t)(value->hi - value->lo), 1};
    return false;
}

/* Puts the case's values where `frame` looks for them, and returns the instances that have those. */
static __isl_give isl_set *enter_case(const CaseVariables *unknowns, const Point *which, const Frame *frame)
{
    isl_set *instances = isl_set_copy(unknowns->walker->universe);
    for (int i = 0; i < unknowns->count; i++) {
        const Wide number = unknowns->value[i]->lo + which->at[i];
        const uint64_t bits = (uint64_t)number;
        *(Scalar *)frame->base[unknowns->variable[i]->id] =
            element_convert(unknowns->variable[i]->type, TYPE_UINT64, &bits);
        instances = isl_set_intersect(instances, isl_pw_aff_eq_set(isl_pw_aff_copy(unknowns->value[i]->exact),
                                                                   value_constant(unknowns->walker, number).exact));
    }
    return instances;
}

static bool evaluate_cases(const CaseVariables *unknowns, const Expr *expr, const Frame *frame, Value *result)
{
    const Walker *walker = unknowns->walker;
    const Layout order = {.bounds = unknowns->cases};
    Point which = box_first_point(&unknowns->cases);
    do {
        g_autoptr(isl_set) instances = enter_case(unknowns, &which, frame);
        Scalar scalar;
        Fault fault;
        if (!eval_expression(walker->evaluator, frame, expr, &scalar, &fault)) {
            if (isl_set_is_disjoint(instances, walker->reach.instances) != isl_bool_true)
                return false;
            continue;
        }
        Value value = value_of_scalar(walker, expr->type, &scalar);
        value.exact = isl_pw_aff_intersect_domain(value.exact, g_steal_pointer(&instances));
        *result = result->exact == NULL ? value
                                        : (Value){isl_pw_aff_union_add(result->exact, value.exact),
                                                  MIN(result->lo, value.lo), MAX(result->hi, value.hi), false};
    } while (layout_next_point(&order, &unknowns->cases, 0, &which));
    return result->exact != NULL;
}

bool value_by_cases(const Walker *walker, const Expr *expr, Value *value)
{
    CaseVariables unknowns = {.walker = walker};
    if (expr_visit_references(expr, is_beyond_cases, &unknowns))
        return false;
    /* Otherwise a loop would be planned one way while it is small, and another way at the size that matters. */
    if (unknowns.by_iteration && !unknowns.has_table)
        return false;
    if (box_volume(&unknowns.cases) > (unknowns.has_table ? MAX_CASES_WITH_A_TABLE : MAX_CASES))
        return false;

    Scalar storage[MAX_UNKNOWNS];
    g_autofree Frame *frame =
        g_memdup2(walker->frame, sizeof(Frame) + walker->instance->scenario->variables->len * sizeof(void *));
    for (int i = 0; i < unknowns.count; i++)
        frame->base[unknowns.variable[i]->id] = &storage[i];
    g_auto(Value) result = {NULL, 0, 0, false};
    if (!evaluate_cases(&unknowns, expr, frame, &result))
        return false;
    *value = (Value){function_coalesced(g_steal_pointer(&result.exact)), result.lo, result.hi, unknowns.by_iteration};
    return true;
}
