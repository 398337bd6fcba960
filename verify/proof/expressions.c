/* The values of expressions, and the accesses that they make. */
#include "verify/proof/prover.h"

#define ON_REALS "depends on real numbers"

typedef struct {
    const Expr *expr;
    Term term;
} Constant;

static Term unknown(Prover *prover, const Expr *expr, ElementType type, const char *why)
{
    return (Term){element_is_integer(type) ? unknown_of_type(prover, type) : NULL, {expr->span, why}};
}

static Term touch(Prover *prover, const Expr *reference, bool is_write)
{
    const Variable *variable = reference->variable;
    Term subscripts[BOX_MAX_DIMS] = {{0}};
    for (int d = 0; d < reference->count; d++)
        subscripts[d] = evaluate_settled(prover, reference->operand[d]);
    claim_access(prover, reference, subscripts, is_write);
    const Term *bound = g_hash_table_lookup(prover->path.values, variable);
    Term value = bound != NULL ? term_copy(bound) : (Term){0};
    if (bound == NULL && !is_write && element_is_integer(variable->type) &&
        !initial_value(prover, reference, subscripts, &value))
        value = unknown(prover, reference, variable->type, "depends on data");
    for (int d = 0; d < reference->count; d++)
        term_clear(&subscripts[d]);
    return value;
}

void evaluate_store(Prover *prover, const Expr *target)
{
    Term old = touch(prover, target, true);
    term_clear(&old);
}

static Term evaluate_where(Prover *prover, isl_set *condition, Doubt doubt, const Expr *expr)
{
    isl_set *outer = prover->guard;
    const Doubt outer_doubt = prover->path.doubt;
    prover->guard = isl_set_intersect(isl_set_copy(outer), isl_set_copy(condition));
    prover->path.doubt = either_doubt(doubt, outer_doubt);
    Term term = evaluate(prover, expr);
    isl_set_free(prover->guard);
    prover->guard = outer;
    prover->path.doubt = outer_doubt;
    term.number = isl_pw_aff_intersect_domain(term.number, condition);
    return term;
}

static Term choose(Prover *prover, const Expr *expr)
{
    Doubt doubt;
    g_autoptr(isl_set) holds = evaluate_condition(prover, expr->operand[0], &doubt);
    const Term then = evaluate_where(prover, isl_set_copy(holds), doubt, expr->operand[1]);
    const Term otherwise = evaluate_where(prover, isl_set_complement(isl_set_copy(holds)), doubt, expr->operand[2]);
    return (Term){function_coalesced(isl_pw_aff_union_add(then.number, otherwise.number)),
                  either_doubt(doubt, either_doubt(then.doubt, otherwise.doubt))};
}

void evaluate_operands(Prover *prover, const Expr *expr)
{
    for (int i = 0; i < expr->count; i++) {
        Term operand = evaluate(prover, expr->operand[i]);
        term_clear(&operand);
    }
}

static bool is_truth(const Expr *expr)
{
    return expr->kind == EXPR_OPERATION && operator_info(expr->op)->result == RESULT_TRUTH;
}

isl_set *evaluate_condition(Prover *prover, const Expr *expr, Doubt *doubt)
{
    static isl_set *(*const where[OP_COUNT])(isl_pw_aff *, isl_pw_aff *) = {
        [OP_LT] = isl_pw_aff_lt_set,  [OP_LE] = isl_pw_aff_le_set,   [OP_GT] = isl_pw_aff_gt_set,
        [OP_GE] = isl_pw_aff_ge_set,  [OP_EQ] = isl_pw_aff_eq_set,   [OP_NE] = isl_pw_aff_ne_set,
        [OP_NOT] = isl_pw_aff_eq_set, [OP_TRUTH] = isl_pw_aff_ne_set};
    if (is_truth(expr) && !element_is_integer(expr->operand[0]->type)) {
        evaluate_operands(prover, expr);
        *doubt = (Doubt){expr->span, ON_REALS};
        return isl_pw_aff_nonneg_set(new_symbol(prover));
    }
    const Term left = evaluate_settled(prover, is_truth(expr) ? expr->operand[0] : expr);
    const Term right = is_truth(expr) && expr->count == 2 ? evaluate_settled(prover, expr->operand[1])
                                                          : (Term){.number = constant(prover, 0)};
    *doubt = either_doubt(left.doubt, right.doubt);
    return set_coalesced(where[is_truth(expr) ? expr->op : OP_NE](left.number, right.number));
}

static Term compute(Prover *prover, const Expr *expr)
{
    if (is_truth(expr)) {
        Doubt doubt;
        isl_set *holds = evaluate_condition(prover, expr, &doubt);
        return (Term){isl_set_indicator_function(holds), doubt};
    }
    if (!element_is_integer(expr->type) || !element_is_integer(expr->operand[0]->type)) {
        evaluate_operands(prover, expr);
        return unknown(prover, expr, expr->type, ON_REALS);
    }
    const Term left = evaluate(prover, expr->operand[0]);
    if (expr->kind == EXPR_CONVERT)
        return element_info(expr->type)->size < sizeof(int64_t) ? settle(prover, left, expr->type, expr->span) : left;
    return operate(prover, expr->op, expr->type, left,
                   expr->count == 2 ? evaluate(prover, expr->operand[1]) : (Term){0}, expr->span);
}

static bool varies(const Expr *reference, G_GNUC_UNUSED bool is_write, G_GNUC_UNUSED gpointer data)
{
    return reference->variable->role != ROLE_PARAMETER;
}

static void constant_clear(gpointer constant)
{
    term_clear(&((Constant *)constant)->term);
}

/* N * N must be one number wherever it stands, so it is worked out once, as if before the program. */
static Term compute_once(Prover *prover, const Expr *expr)
{
    if (prover->constants == NULL) {
        prover->constants = g_array_new(FALSE, FALSE, sizeof(Constant));
        g_array_set_clear_func(prover->constants, constant_clear);
    }
    for (guint i = 0; i < prover->constants->len; i++)
        if (expr_equal(g_array_index(prover->constants, Constant, i).expr, expr))
            return term_copy(&g_array_index(prover->constants, Constant, i).term);
    Prover outside = *prover;
    outside.path.known = everything(prover);
    outside.guard = everything(prover);
    outside.makes_constants = true;
    const Constant worked_out = {expr, compute(&outside, expr)};
    isl_set_free(outside.guard);
    prover->context = isl_set_intersect(outside.context, outside.path.known);
    prover->refused = outside.refused;
    prover->symbols = outside.symbols;
    g_array_append_val(prover->constants, worked_out);
    return term_copy(&worked_out.term);
}

Term evaluate(Prover *prover, const Expr *expr)
{
    if (expr->kind == EXPR_REFERENCE)
        return touch(prover, expr, false);
    if (expr->kind == EXPR_CHOICE)
        return choose(prover, expr);
    if (expr->kind == EXPR_TEXT || (expr->kind == EXPR_CONSTANT && !element_is_integer(expr->type)))
        return (Term){0};
    if (expr->kind == EXPR_CONSTANT)
        return (Term){.number = constant(prover, expr->type == TYPE_UINT64 ? (__int128)expr->constant.uint64
                                                                           : (__int128)expr->constant.int64)};
    const bool is_fixed = element_is_integer(expr->type) && !expr_visit_references(expr, varies, NULL);
    return is_fixed ? compute_once(prover, expr) : compute(prover, expr);
}

Term evaluate_settled(Prover *prover, const Expr *expr)
{
    const Term term = evaluate(prover, expr);
    return expr->kind == EXPR_REFERENCE || expr->kind == EXPR_CONSTANT ? term
                                                                       : settle(prover, term, expr->type, expr->span);
}
