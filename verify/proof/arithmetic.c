/* Integer operations on terms. What isl can't express gets a new symbol, held within the bounds that are sure. */
#include "verify/proof/prover.h"

#define NOT_AFFINE "is not quasi-affine"

enum { MAX_PIECES = 64, MAX_SHIFT = 63 };

typedef struct {
    Prover *prover;
    ElementType type;
    const SymbolicValue *a, *b;
    isl_pw_aff *result; /* of the cases so far */
    isl_set *rest;      /* where none of them applies */
    bool guessed;
} Operation;

static bool is_constant(const SymbolicValue *term)
{
    return isl_pw_aff_is_cst(term->number) == isl_bool_true;
}

/* Whether it can be outside the type while the sizes are small. Beyond those, the proof takes it not to be. */
static bool may_leave(const Prover *prover, __isl_keep isl_pw_aff *number, ElementType type)
{
    const ElementInfo *info = element_info(type);
    isl_set *outside =
        isl_set_union(isl_pw_aff_lt_set(isl_pw_aff_copy(number), prover_constant(prover, info->least)),
                      isl_pw_aff_gt_set(isl_pw_aff_copy(number), prover_constant(prover, info->greatest)));
    if (isl_set_plain_is_empty(outside) == isl_bool_true)
        return isl_set_free(outside) != NULL;
    /* A path that small sizes never take is no reason to ignore what overflows on it. */
    if (prover_may_hold(prover, isl_set_copy(prover->small)))
        outside = isl_set_intersect(outside, isl_set_copy(prover->small));
    return prover_may_hold(prover, outside);
}

SymbolicValue symbolic_settle(Prover *prover, SymbolicValue term, ElementType type, Span span)
{
    if (term.number == NULL || !may_leave(prover, term.number, type))
        return term;
    const ElementInfo *info = element_info(type);
    if (info->size < sizeof(int64_t) || is_constant(&term)) {
        isl_pw_aff *offset = isl_pw_aff_sub(term.number, prover_constant(prover, info->least));
        isl_val *modulus = val_from_wide(prover->proof->isl, info->greatest - info->least + 1);
        return (SymbolicValue){
            .number = isl_pw_aff_add(isl_pw_aff_mod_val(offset, modulus), prover_constant(prover, info->least)),
            .doubt = term.doubt};
    }
    const Doubt doubt = either_doubt(term.doubt, (Doubt){.span = span, .why = "may overflow"});
    if (isl_pw_aff_n_piece(term.number) > 1) {
        symbolic_clear(&term);
        return (SymbolicValue){.number = prover_new_unknown(prover, type), .doubt = doubt};
    }
    isl_pw_aff *fits = isl_set_indicator_function(fits_type(prover, symbolic_number(&term), type));
    return (SymbolicValue){.number = isl_pw_aff_cond(fits, term.number, prover_new_unknown(prover, type)),
                           .doubt = doubt};
}

/* The value where the condition holds and no earlier case did. Cases that can't occur here are left out. */
static bool add_case(Operation *operation, __isl_take isl_set *condition, __isl_take isl_pw_aff *value)
{
    isl_set *where = isl_set_intersect(isl_set_copy(operation->rest), isl_set_copy(condition));
    operation->rest = set_coalesced(isl_set_subtract(operation->rest, condition));
    const bool occurs = prover_may_hold(operation->prover, isl_set_copy(where));
    value = isl_pw_aff_intersect_domain(value, where);
    if (occurs)
        operation->result = isl_pw_aff_union_add(operation->result, value);
    else
        isl_pw_aff_free(value);
    return occurs;
}

/* Any value between the bounds. They must leave room for one wherever the case applies. */
static void add_guess(Operation *operation, __isl_take isl_set *condition, __isl_take isl_pw_aff *lo,
                      __isl_take isl_pw_aff *hi)
{
    Prover *prover = operation->prover;
    isl_pw_aff *guess = prover_new_symbol(prover);
    isl_set *bounded = lies_between(lo, isl_pw_aff_copy(guess), hi);
    /* Leaving the value undefined outside the bounds spares the path a disjunction. */
    operation->guessed |= add_case(operation, condition, isl_pw_aff_intersect_domain(guess, bounded));
}

static __isl_give isl_pw_aff *plus(const Operation *operation, const SymbolicValue *term, int64_t number)
{
    return isl_pw_aff_add(symbolic_number(term), prover_constant(operation->prover, number));
}

static __isl_give isl_set *at_least(const Operation *operation, const SymbolicValue *term, int64_t number)
{
    return isl_pw_aff_nonneg_set(plus(operation, term, -number));
}

static __isl_give isl_set *both_at_least(const Operation *operation, int64_t a, int64_t b)
{
    return isl_set_intersect(at_least(operation, operation->a, a), at_least(operation, operation->b, b));
}

/* Where a lies from `multiple` times b up to the next multiple. Empty unless b is positive. */
static __isl_give isl_set *in_period(const Operation *operation, int multiple)
{
    isl_pw_aff *start = isl_pw_aff_mul(symbolic_number(operation->b), prover_constant(operation->prover, multiple));
    isl_pw_aff *end = isl_pw_aff_add(isl_pw_aff_copy(start), plus(operation, operation->b, -1));
    return lies_between(start, symbolic_number(operation->a), end);
}

static void multiply(Operation *operation)
{
    Prover *prover = operation->prover;
    const SymbolicValue *a = operation->a;
    const SymbolicValue *b = operation->b;
    if (may_leave(prover, a->number, TYPE_INT32) || may_leave(prover, b->number, TYPE_INT32))
        return;
    for (int64_t factor = 0; factor <= 1; factor++) {
        add_case(operation, isl_pw_aff_zero_set(plus(operation, a, -factor)),
                 isl_pw_aff_mul(symbolic_number(b), prover_constant(prover, factor)));
        add_case(operation, isl_pw_aff_zero_set(plus(operation, b, -factor)),
                 isl_pw_aff_mul(symbolic_number(a), prover_constant(prover, factor)));
    }
    add_guess(operation, isl_set_complement(both_at_least(operation, 2, 2)),
              prover_constant(prover, -(INT64_C(1) << 62)), prover_constant(prover, INT64_C(1) << 62));
    /* (a - 2)(b - 2) is not negative. */
    isl_pw_aff *least =
        isl_pw_aff_mul(isl_pw_aff_add(plus(operation, a, -2), symbolic_number(b)), prover_constant(prover, 2));
    add_guess(operation, both_at_least(operation, 2, 2), least, prover_constant(prover, INT64_C(1) << 62));
}

static void divide(Operation *operation)
{
    const Prover *prover = operation->prover;
    add_case(operation, in_period(operation, 0), prover_constant(prover, 0));
    add_case(operation, isl_pw_aff_zero_set(plus(operation, operation->b, -1)), symbolic_number(operation->a));
    add_guess(operation, both_at_least(operation, 0, 1), prover_constant(prover, 1), symbolic_number(operation->a));
}

/* A periodic boundary goes at most a few times round. */
static void take_remainder(Operation *operation, bool truncates)
{
    const Prover *prover = operation->prover;
    for (int multiple = truncates ? 0 : -2; multiple <= 2; multiple++)
        add_case(operation, in_period(operation, multiple),
                 isl_pw_aff_sub(symbolic_number(operation->a),
                                isl_pw_aff_mul(symbolic_number(operation->b), prover_constant(prover, multiple))));
    if (truncates)
        add_case(operation,
                 lies_between(isl_pw_aff_neg(plus(operation, operation->b, -1)), symbolic_number(operation->a),
                              prover_constant(prover, 0)),
                 symbolic_number(operation->a));
    add_guess(operation, truncates ? both_at_least(operation, 0, 1) : at_least(operation, operation->b, 1),
              prover_constant(prover, 0), plus(operation, operation->b, -1));
    add_guess(operation, at_least(operation, operation->b, 1), isl_pw_aff_neg(plus(operation, operation->b, -1)),
              prover_constant(prover, 0));
}

static void divide_by_constant(Operation *operation, Operator op)
{
    isl_set *defined = isl_pw_aff_non_zero_set(symbolic_number(operation->b));
    g_autoptr(isl_pw_aff) divisor = isl_pw_aff_intersect_domain(symbolic_number(operation->b), isl_set_copy(defined));
    const bool floors =
        op == OP_MOD || !prover_may_hold(operation->prover, isl_set_complement(both_at_least(operation, 0, 0)));
    isl_pw_aff *quotient =
        floors ? isl_pw_aff_floor(isl_pw_aff_div(symbolic_number(operation->a), isl_pw_aff_copy(divisor)))
               : isl_pw_aff_tdiv_q(symbolic_number(operation->a), isl_pw_aff_copy(divisor));
    add_case(operation, defined,
             op == OP_DIV
                 ? quotient
                 : isl_pw_aff_sub(symbolic_number(operation->a), isl_pw_aff_mul(quotient, isl_pw_aff_copy(divisor))));
}

static void shift(Operation *operation, Operator op)
{
    const Prover *prover = operation->prover;
    for (int count = 0; count <= MAX_SHIFT && prover_may_hold(prover, isl_set_copy(operation->rest)); count++) {
        isl_pw_aff *power = prover_constant(prover, (__int128)1 << count);
        add_case(operation, isl_pw_aff_zero_set(plus(operation, operation->b, -count)),
                 op == OP_SHL ? isl_pw_aff_mul(symbolic_number(operation->a), power)
                              : isl_pw_aff_floor(isl_pw_aff_div(symbolic_number(operation->a), power)));
    }
}

static void mask(Operation *operation, const SymbolicValue *bits, const SymbolicValue *masked)
{
    const Prover *prover = operation->prover;
    for (int count = 0;
         is_constant(bits) && count <= MAX_SHIFT && prover_may_hold(prover, isl_set_copy(operation->rest)); count++) {
        const __int128 power = (__int128)1 << count;
        add_case(operation, isl_pw_aff_zero_set(plus(operation, bits, (int64_t)(1 - power))),
                 isl_pw_aff_mod_val(symbolic_number(masked), val_from_wide(prover->proof->isl, power)));
    }
    add_guess(operation, at_least(operation, bits, 0), prover_constant(prover, 0), symbolic_number(bits));
}

static void add_cases(Operation *operation, Operator op)
{
    const SymbolicValue *a = operation->a;
    const SymbolicValue *b = operation->b;
    if (op == OP_DIV || op == OP_REM || op == OP_MOD) {
        prover_note_run_error(operation->prover, isl_pw_aff_zero_set(symbolic_number(b)), b->doubt);
        operation->rest = isl_set_subtract(operation->rest, isl_pw_aff_zero_set(symbolic_number(b)));
        if (is_constant(b))
            divide_by_constant(operation, op);
        else if (op == OP_DIV)
            divide(operation);
        else
            take_remainder(operation, op == OP_REM);
    } else if (op == OP_MUL) {
        multiply(operation);
    } else if (op == OP_SHL || op == OP_SHR) {
        shift(operation, op);
    } else if (op == OP_BIT_AND) {
        mask(operation, is_constant(a) ? a : b, is_constant(a) ? b : a);
    }
    add_guess(operation, prover_universe(operation->prover),
              prover_constant(operation->prover, element_info(operation->type)->least),
              prover_constant(operation->prover, element_info(operation->type)->greatest));
}

/* These commute with wrapping, so their operands need not be settled. NULL for any other. */
static __isl_give isl_pw_aff *operate_in_ring(const Prover *prover, Operator op, const SymbolicValue *a,
                                              const SymbolicValue *b)
{
    if (op == OP_ADD || op == OP_SUB)
        return (op == OP_ADD ? isl_pw_aff_add : isl_pw_aff_sub)(symbolic_number(a), symbolic_number(b));
    if (op == OP_NEG || op == OP_BIT_NOT)
        return isl_pw_aff_sub(prover_constant(prover, op == OP_NEG ? 0 : -1), symbolic_number(a));
    return op == OP_MUL && (is_constant(a) || is_constant(b)) ? isl_pw_aff_mul(symbolic_number(a), symbolic_number(b))
                                                              : NULL;
}

static SymbolicValue operate_settled(Prover *prover, Operator op, ElementType type, const SymbolicValue *a,
                                     const SymbolicValue *b, Span span)
{
    const Doubt doubt = either_doubt(a->doubt, b->doubt);
    if (op == OP_MIN || op == OP_MAX)
        return (SymbolicValue){
            .number = (op == OP_MIN ? isl_pw_aff_min : isl_pw_aff_max)(symbolic_number(a), symbolic_number(b)),
            .doubt = doubt};
    if (op == OP_ABS)
        return (SymbolicValue){.number = isl_pw_aff_max(symbolic_number(a), isl_pw_aff_neg(symbolic_number(a))),
                               .doubt = doubt};
    isl_pw_aff *nowhere = isl_pw_aff_subtract_domain(prover_constant(prover, 0), prover_universe(prover));
    Operation operation = {.prover = prover,
                           .type = type,
                           .a = a,
                           .b = b,
                           .result = nowhere,
                           .rest = prover_universe(prover),
                           .guessed = false};
    add_cases(&operation, op);
    isl_set_free(operation.rest);
    return (SymbolicValue){
        .number = operation.result,
        .doubt = either_doubt(doubt, (Doubt){.span = span, .why = operation.guessed ? NOT_AFFINE : NULL})};
}

SymbolicValue symbolic_operate(Prover *prover, Operator op, ElementType type, SymbolicValue a, SymbolicValue b,
                               Span span)
{
    SymbolicValue result = {.number = operate_in_ring(prover, op, &a, &b), .doubt = either_doubt(a.doubt, b.doubt)};
    if (result.number == NULL) {
        a = symbolic_settle(prover, a, type, span);
        b = symbolic_settle(prover, b, type, span);
        result = operate_settled(prover, op, type, &a, &b, span);
    }
    symbolic_clear(&a);
    symbolic_clear(&b);
    if (isl_pw_aff_n_piece(result.number) <= MAX_PIECES)
        return result;
    symbolic_clear(&result);
    return (SymbolicValue){.number = prover_new_unknown(prover, type),
                           .doubt = either_doubt(result.doubt, (Doubt){.span = span, .why = "has too many cases"})};
}
