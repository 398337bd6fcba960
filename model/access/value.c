/*
 * Integer arithmetic on what is known of values. isl's integers never wrap, so each result carries an interval, and
 * one that might leave its type stops being exact. The interval also bounds subscripts that depend on data.
 */
#include "model/access/walker.h"

enum { MAX_PIECES = 512 };

void value_clear(Value *value)
{
    value->exact = isl_pw_aff_free(value->exact);
}

void condition_clear(Condition *condition)
{
    condition->holds = isl_set_free(condition->holds);
    condition->fails = isl_set_free(condition->fails);
}

Value value_copy(const Value *value)
{
    return (Value){isl_pw_aff_copy(value->exact), value->lo, value->hi, value->by_iteration};
}

Value value_unknown(ElementType type)
{
    return (Value){NULL, element_info(type)->least, element_info(type)->greatest, false};
}

static __isl_give isl_val *val_of(const Walker *walker, Wide number)
{
    return val_from_wide(isl_set_get_ctx(walker->universe), number);
}

static __isl_give isl_pw_aff *constant_of(const Walker *walker, Wide number)
{
    return isl_pw_aff_val_on_domain(isl_set_copy(walker->universe), val_of(walker, number));
}

Value value_constant(const Walker *walker, Wide constant)
{
    return (Value){constant_of(walker, constant), constant, constant, false};
}

Value value_of_scalar(const Walker *walker, ElementType type, const void *scalar)
{
    const Scalar wide = element_convert(element_computed_type(type), type, scalar);
    return value_constant(walker, type == TYPE_UINT64 ? (Wide)wide.uint64 : (Wide)wide.int64);
}

static bool is_constant(const Value *value)
{
    return value->lo == value->hi;
}

static Value combine(Value a, Value b, isl_pw_aff *(*operation)(isl_pw_aff *, isl_pw_aff *), Wide lo, Wide hi)
{
    Value result = {NULL, lo, hi, a.by_iteration || b.by_iteration};
    if (a.exact != NULL && b.exact != NULL && operation != NULL)
        result.exact = operation(g_steal_pointer(&a.exact), g_steal_pointer(&b.exact));
    value_clear(&a);
    value_clear(&b);
    return result;
}

static Value add(Value a, Value b)
{
    return combine(a, b, isl_pw_aff_add, a.lo + b.lo, a.hi + b.hi);
}

static Value negate(Value a)
{
    return (Value){a.exact != NULL ? isl_pw_aff_neg(a.exact) : NULL, -a.hi, -a.lo, a.by_iteration};
}

static Wide saturated_product(Wide a, Wide b)
{
    const Wide huge = (Wide)1 << 100;
    Wide product = 0;
    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) != (b < 0) ? -huge : huge;
    return CLAMP(product, -huge, huge);
}

static Value multiply(Value a, Value b)
{
    const Wide corners[] = {saturated_product(a.lo, b.lo), saturated_product(a.lo, b.hi), saturated_product(a.hi, b.lo),
                            saturated_product(a.hi, b.hi)};
    const bool affine = a.exact != NULL && b.exact != NULL &&
                        (isl_pw_aff_is_cst(a.exact) == isl_bool_true || isl_pw_aff_is_cst(b.exact) == isl_bool_true);
    return combine(a, b, affine ? isl_pw_aff_mul : NULL, MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3])),
                   MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3])));
}

/* A quotient with few values, as in a periodic boundary, is written as cases: those need no division. */
static Value floor_quotient(const Walker *walker, Value a, Wide divisor)
{
    if (divisor < 0)
        return floor_quotient(walker, negate(a), -divisor);
    Value quotient = {NULL, quotient_rounded_down(a.lo, divisor), quotient_rounded_down(a.hi, divisor), a.by_iteration};
    if (a.exact == NULL)
        return quotient;
    if (quotient.hi - quotient.lo >= (divisor > 64 ? 16 : 3) || divisor == 1) {
        quotient.exact = isl_pw_aff_floor(isl_pw_aff_scale_down_val(a.exact, val_of(walker, divisor)));
        return quotient;
    }
    quotient.exact = constant_of(walker, quotient.lo);
    for (Wide next = quotient.lo + 1; next <= quotient.hi; next++) {
        isl_set *reaches = isl_pw_aff_ge_set(isl_pw_aff_copy(a.exact), constant_of(walker, next * divisor));
        quotient.exact = isl_pw_aff_add(quotient.exact, isl_set_indicator_function(reaches));
    }
    value_clear(&a);
    return quotient;
}

static Value truncated_quotient(const Walker *walker, Value a, Wide divisor)
{
    if (divisor < 0)
        return negate(truncated_quotient(walker, a, -divisor));
    g_auto(Condition) positive = value_compare(walker, OP_GE, value_copy(&a), value_constant(walker, 0));
    Value above = value_copy(&a);
    Value below = negate(a);
    above.lo = MAX(above.lo, MIN(above.hi, 0));
    below.lo = MAX(below.lo, MIN(below.hi, 0));
    Value quotient =
        value_choose(&positive, floor_quotient(walker, above, divisor), negate(floor_quotient(walker, below, divisor)));
    quotient.lo = a.lo / divisor;
    quotient.hi = a.hi / divisor;
    return quotient;
}

static Value remainder_of(const Walker *walker, Value a, Wide divisor, bool truncated)
{
    const Value quotient = (truncated ? truncated_quotient : floor_quotient)(walker, value_copy(&a), divisor);
    Value rest = add(a, multiply(quotient, value_constant(walker, -divisor)));
    const Wide largest = ABS(divisor) - 1;
    rest.lo = MAX(rest.lo, (truncated ? a.lo < 0 : divisor < 0) ? -largest : 0);
    rest.hi = MIN(rest.hi, (truncated ? a.hi > 0 : divisor > 0) ? largest : 0);
    return rest;
}

/* Sets `result` if `b` is a constant that makes the operation quasi-affine. */
static bool operate_by_constant(const Walker *walker, Operator op, const Value *a, const Value *b, Value *result)
{
    const Wide constant = b->lo;
    const bool is_shift = constant >= 0 && constant < 64;
    if (!is_constant(b))
        return false;
    if (op == OP_DIV && constant != 0)
        *result = truncated_quotient(walker, value_copy(a), constant);
    else if ((op == OP_REM || op == OP_MOD) && constant != 0)
        *result = remainder_of(walker, value_copy(a), constant, op == OP_REM);
    else if (op == OP_SHL && is_shift)
        *result = multiply(value_copy(a), value_constant(walker, (Wide)1 << constant));
    else if (op == OP_SHR && is_shift)
        *result = floor_quotient(walker, value_copy(a), (Wide)1 << constant);
    else if (op == OP_BIT_AND && constant >= 0 && (constant & (constant + 1)) == 0)
        *result = remainder_of(walker, value_copy(a), constant + 1, false);
    else
        return false;
    return true;
}

static Value operate_on_values(const Walker *walker, Operator op, ElementType type, Value a, Value b)
{
    switch (op) {
    case OP_ADD:
        return add(a, b);
    case OP_SUB:
        return add(a, negate(b));
    case OP_MUL:
        return multiply(a, b);
    case OP_MIN:
        return combine(a, b, isl_pw_aff_min, MIN(a.lo, b.lo), MIN(a.hi, b.hi));
    case OP_MAX:
        return combine(a, b, isl_pw_aff_max, MAX(a.lo, b.lo), MAX(a.hi, b.hi));
    case OP_NEG:
        return negate(a);
    case OP_BIT_NOT:
        return add(negate(a), value_constant(walker, -1));
    case OP_ABS:
        return combine(a, negate(value_copy(&a)), isl_pw_aff_max, MAX(0, MAX(a.lo, -a.hi)), MAX(-a.lo, a.hi));
    case OP_NONE:
    case OP_DIV:
    case OP_REM:
    case OP_SHL:
    case OP_SHR:
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
    case OP_LT:
    case OP_LE:
    case OP_GT:
    case OP_GE:
    case OP_EQ:
    case OP_NE:
    case OP_AND:
    case OP_OR:
    case OP_NOT:
    case OP_TRUTH:
    case OP_MOD:
    case OP_COUNT:
    CASE_FLOATING_FUNCTIONS:
        break;
    }
    Value result = value_unknown(type);
    if (!operate_by_constant(walker, op, &a, &b, &result) && op == OP_BIT_AND)
        operate_by_constant(walker, op, &b, &a, &result);
    value_clear(&a);
    value_clear(&b);
    return result;
}

static bool fits(const Value *value, ElementType type)
{
    return value->lo >= element_info(type)->least && value->hi <= element_info(type)->greatest;
}

Value value_operate(const Walker *walker, Operator op, ElementType type, Value a, Value b)
{
    g_auto(Value) result = operate_on_values(walker, op, type, a, b);
    if (!fits(&result, type))
        return value_unknown(type);
    if (is_constant(&result))
        return value_constant(walker, result.lo);
    if (result.exact != NULL && isl_pw_aff_n_piece(result.exact) > MAX_PIECES)
        value_clear(&result);
    return value_copy(&result);
}

Value value_wrap(const Walker *walker, Value value, ElementType type)
{
    if (fits(&value, type))
        return value;
    const ElementInfo *info = element_info(type);
    const Value from_least = add(value, value_constant(walker, -info->least));
    return add(remainder_of(walker, from_least, info->greatest - info->least + 1, false),
               value_constant(walker, info->least));
}

Value value_choose(const Condition *condition, Value then, Value otherwise)
{
    const bool always = isl_set_plain_is_empty(condition->fails) == isl_bool_true;
    if (always || isl_set_plain_is_empty(condition->holds) == isl_bool_true) {
        value_clear(always ? &otherwise : &then);
        return always ? then : otherwise;
    }
    const bool known = condition->exact && then.exact != NULL && otherwise.exact != NULL;
    if (known) {
        then.exact = isl_pw_aff_intersect_domain(then.exact, isl_set_copy(condition->holds));
        otherwise.exact = isl_pw_aff_intersect_domain(otherwise.exact, isl_set_copy(condition->fails));
    }
    Value chosen = combine(then, otherwise, known ? isl_pw_aff_union_add : NULL, MIN(then.lo, otherwise.lo),
                           MAX(then.hi, otherwise.hi));
    chosen.by_iteration |= condition->by_iteration;
    return chosen;
}

/* Whether "a op b" may hold, going by the intervals. */
static bool may_hold(Operator op, const Value *a, const Value *b)
{
    const bool less = a->lo < b->hi;
    const bool greater = a->hi > b->lo;
    const bool equal = a->lo <= b->hi && b->lo <= a->hi;
    return (less && (op == OP_LT || op == OP_LE || op == OP_NE)) ||
           (greater && (op == OP_GT || op == OP_GE || op == OP_NE)) ||
           (equal && (op == OP_EQ || op == OP_LE || op == OP_GE));
}

Condition value_compare(const Walker *walker, Operator op, Value a, Value b)
{
    static const struct {
        isl_set *(*where)(isl_pw_aff *, isl_pw_aff *);
        Operator opposite;
    } comparisons[OP_COUNT] = {
        [OP_LT] = {isl_pw_aff_lt_set, OP_GE}, [OP_LE] = {isl_pw_aff_le_set, OP_GT},
        [OP_GT] = {isl_pw_aff_gt_set, OP_LE}, [OP_GE] = {isl_pw_aff_ge_set, OP_LT},
        [OP_EQ] = {isl_pw_aff_eq_set, OP_NE}, [OP_NE] = {isl_pw_aff_ne_set, OP_EQ},
    };
    const Operator sides[] = {op, comparisons[op].opposite};
    const bool decided = !may_hold(sides[0], &a, &b) || !may_hold(sides[1], &a, &b);
    const bool known = a.exact != NULL && b.exact != NULL;
    isl_set *where[2];
    for (int i = 0; i < 2; i++) {
        if (!may_hold(sides[i], &a, &b))
            where[i] = isl_set_empty(isl_set_get_space(walker->universe));
        else if (known && !decided)
            where[i] = set_coalesced(comparisons[sides[i]].where(isl_pw_aff_copy(a.exact), isl_pw_aff_copy(b.exact)));
        else
            where[i] = isl_set_copy(walker->universe);
    }
    value_clear(&a);
    value_clear(&b);
    return (Condition){where[0], where[1], known || decided, a.by_iteration || b.by_iteration};
}
