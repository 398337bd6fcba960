/* The values of expressions, and the accesses that they make. */
#include "verify/proof/prover.h"

#define ON_REALS "depends on real numbers"

typedef struct {
    const Expr *expr;
    SymbolicValue term;
} Constant;

static SymbolicValue unknown(Prover *prover, const Expr *expr, ElementType type, const char *why)
{
    return (SymbolicValue){.number = element_is_integer(type) ? prover_new_unknown(prover, type) : NULL,
                           .doubt = {.span = expr->span, .why = why}};
}

/* Returns the element's value if that is wanted. */
static SymbolicValue touch(Prover *prover, const Expr *reference, bool is_write, bool wants_value)
{
    const Variable *variable = reference->variable;
    SymbolicValue subscripts[BOX_MAX_DIMS] = {{0}};
    /* The search for an invariant walks nested loops many times over, and makes no claim that a subscript is part of.
     */
    const bool is_located = prover->silent == 0 || (wants_value && prover_sees_initial_value(prover, variable));
    for (int d = 0; is_located && d < reference->count; d++)
        subscripts[d] = symbolic_settled_value(prover, reference->operand[d]);
    claim_access(prover, reference, subscripts, is_write);
    const SymbolicValue *bound = wants_value ? g_hash_table_lookup(prover->path.values, variable) : NULL;
    SymbolicValue value = bound != NULL ? symbolic_copy(bound) : (SymbolicValue){.number = NULL};
    if (bound == NULL && wants_value && element_is_integer(variable->type) &&
        !symbolic_initial_value(prover, reference, subscripts, &value))
        value = unknown(prover, reference, variable->type, "depends on data");
    for (int d = 0; d < reference->count; d++)
        symbolic_clear(&subscripts[d]);
    return value;
}

void claim_store(Prover *prover, const Expr *target)
{
    touch(prover, target, true, false);
}

typedef struct {
    isl_set *guard;
    Doubt doubt;
} Guarding;

/* Returns what to go back to. */
static Guarding enter_guard(Prover *prover, __isl_take isl_set *condition, Doubt doubt)
{
    const Guarding outer = {.guard = prover->guard, .doubt = prover->path.doubt};
    prover->guard = isl_set_intersect(isl_set_copy(outer.guard), condition);
    prover->path.doubt = either_doubt(doubt, outer.doubt);
    return outer;
}

static void leave_guard(Prover *prover, Guarding outer)
{
    isl_set_free(prover->guard);
    prover->guard = outer.guard;
    prover->path.doubt = outer.doubt;
}

static SymbolicValue evaluate_where(Prover *prover, __isl_take isl_set *condition, Doubt doubt, const Expr *expr)
{
    const Guarding outer = enter_guard(prover, isl_set_copy(condition), doubt);
    SymbolicValue term = symbolic_value(prover, expr);
    leave_guard(prover, outer);
    term.number = isl_pw_aff_intersect_domain(term.number, condition);
    return term;
}

static SymbolicValue choose(Prover *prover, const Expr *expr)
{
    Doubt doubt;
    g_autoptr(isl_set) holds = symbolic_condition(prover, expr->operand[0], &doubt);
    const SymbolicValue then = evaluate_where(prover, isl_set_copy(holds), doubt, expr->operand[1]);
    const SymbolicValue otherwise =
        evaluate_where(prover, isl_set_complement(isl_set_copy(holds)), doubt, expr->operand[2]);
    return (SymbolicValue){.number = function_coalesced(isl_pw_aff_union_add(then.number, otherwise.number)),
                           .doubt = either_doubt(doubt, either_doubt(then.doubt, otherwise.doubt))};
}

static void claim_choice_reads(Prover *prover, const Expr *choice)
{
    Doubt doubt;
    g_autoptr(isl_set) holds = symbolic_condition(prover, choice->operand[0], &doubt);
    for (int branch = 1; branch <= 2; branch++) {
        isl_set *taken = branch == 1 ? isl_set_copy(holds) : isl_set_complement(isl_set_copy(holds));
        const Guarding outer = enter_guard(prover, taken, doubt);
        claim_reads(prover, choice->operand[branch]);
        leave_guard(prover, outer);
    }
}

void claim_operand_reads(Prover *prover, const Expr *expr)
{
    for (int i = 0; i < expr->count; i++)
        claim_reads(prover, expr->operand[i]);
}

static void claim_operation_reads(Prover *prover, const Expr *expr)
{
    if (!element_is_integer(expr->type) || (expr->op != OP_DIV && expr->op != OP_REM && expr->op != OP_MOD)) {
        claim_operand_reads(prover, expr);
        return;
    }
    claim_reads(prover, expr->operand[0]);
    const SymbolicValue divisor = symbolic_settled_value(prover, expr->operand[1]);
    prover_note_run_error(prover, isl_pw_aff_zero_set(divisor.number), divisor.doubt);
}

/* The cases of a value multiply with each operation, so one that steers nothing is not worked out. */
void claim_reads(Prover *prover, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_REFERENCE:
        touch(prover, expr, false, false);
        break;
    case EXPR_CHOICE:
        claim_choice_reads(prover, expr);
        break;
    case EXPR_CONVERT:
    case EXPR_OPERATION:
        claim_operation_reads(prover, expr);
        break;
    case EXPR_CONSTANT:
    case EXPR_TEXT:
        break;
    }
}

static bool is_truth(const Expr *expr)
{
    return expr->kind == EXPR_OPERATION && operator_info(expr->op)->result == RESULT_TRUTH;
}

__isl_give isl_set *symbolic_condition(Prover *prover, const Expr *expr, Doubt *doubt)
{
    static isl_set *(*const where[OP_COUNT])(isl_pw_aff *, isl_pw_aff *) = {
        [OP_LT] = isl_pw_aff_lt_set,  [OP_LE] = isl_pw_aff_le_set,   [OP_GT] = isl_pw_aff_gt_set,
        [OP_GE] = isl_pw_aff_ge_set,  [OP_EQ] = isl_pw_aff_eq_set,   [OP_NE] = isl_pw_aff_ne_set,
        [OP_NOT] = isl_pw_aff_eq_set, [OP_TRUTH] = isl_pw_aff_ne_set};
    if (is_truth(expr) && !element_is_integer(expr->operand[0]->type)) {
        claim_operand_reads(prover, expr);
        *doubt = (Doubt){.span = expr->span, .why = ON_REALS};
        return isl_pw_aff_nonneg_set(prover_new_symbol(prover));
    }
    const SymbolicValue left = symbolic_settled_value(prover, is_truth(expr) ? expr->operand[0] : expr);
    const SymbolicValue right = is_truth(expr) && expr->count == 2
                                    ? symbolic_settled_value(prover, expr->operand[1])
                                    : (SymbolicValue){.number = prover_constant(prover, 0)};
    *doubt = either_doubt(left.doubt, right.doubt);
    return set_coalesced(where[is_truth(expr) ? expr->op : OP_NE](left.number, right.number));
}

static SymbolicValue compute(Prover *prover, const Expr *expr)
{
    if (is_truth(expr)) {
        Doubt doubt;
        isl_set *holds = symbolic_condition(prover, expr, &doubt);
        return (SymbolicValue){.number = isl_set_indicator_function(holds), .doubt = doubt};
    }
    if (!element_is_integer(expr->type) || !element_is_integer(expr->operand[0]->type)) {
        claim_operand_reads(prover, expr);
        return unknown(prover, expr, expr->type, ON_REALS);
    }
    const SymbolicValue left = symbolic_value(prover, expr->operand[0]);
    if (expr->kind == EXPR_CONVERT)
        return element_info(expr->type)->size < sizeof(int64_t) ? symbolic_settle(prover, left, expr->type, expr->span)
                                                                : left;
    return symbolic_operate(
        prover, expr->op, expr->type, left,
        expr->count == 2 ? symbolic_value(prover, expr->operand[1]) : (SymbolicValue){.number = NULL}, expr->span);
}

static void constant_clear(gpointer constant)
{
    symbolic_clear(&((Constant *)constant)->term);
}

/* N * N must be one number wherever it stands, so it is worked out once, as if before the program. */
static SymbolicValue compute_once(Prover *prover, const Expr *expr)
{
    if (prover->constants == NULL) {
        prover->constants = g_array_new(FALSE, FALSE, sizeof(Constant));
        g_array_set_clear_func(prover->constants, constant_clear);
    }
    for (guint i = 0; i < prover->constants->len; i++)
        if (expr_equal(g_array_index(prover->constants, Constant, i).expr, expr))
            return symbolic_copy(&g_array_index(prover->constants, Constant, i).term);
    Prover outside = *prover;
    outside.path.known = prover_universe(prover);
    outside.guard = prover_universe(prover);
    outside.makes_constants = true;
    const Constant worked_out = {.expr = expr, .term = compute(&outside, expr)};
    isl_set_free(outside.guard);
    prover->context = isl_set_intersect(outside.context, outside.path.known);
    prover->refused = outside.refused;
    prover->symbols = outside.symbols;
    g_array_append_val(prover->constants, worked_out);
    return symbolic_copy(&worked_out.term);
}

SymbolicValue symbolic_value(Prover *prover, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_REFERENCE:
        return touch(prover, expr, false, true);
    case EXPR_CHOICE:
        return choose(prover, expr);
    case EXPR_TEXT:
        return (SymbolicValue){.number = NULL};
    case EXPR_CONSTANT:
        if (!element_is_integer(expr->type))
            return (SymbolicValue){.number = NULL};
        return (SymbolicValue){.number =
                                   prover_constant(prover, expr->type == TYPE_UINT64 ? (__int128)expr->constant.uint64
                                                                                     : (__int128)expr->constant.int64)};
    case EXPR_CONVERT:
    case EXPR_OPERATION:
        break;
    }
    const bool is_fixed = element_is_integer(expr->type) && expr_find_variable(expr) == NULL;
    return is_fixed ? compute_once(prover, expr) : compute(prover, expr);
}

SymbolicValue symbolic_settled_value(Prover *prover, const Expr *expr)
{
    const SymbolicValue term = symbolic_value(prover, expr);
    return expr->kind == EXPR_REFERENCE || expr->kind == EXPR_CONSTANT
               ? term
               : symbolic_settle(prover, term, expr->type, expr->span);
}
