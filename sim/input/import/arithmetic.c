#include "sim/input/import/arithmetic.h"

typedef struct {
    const CTerm *term;
    bool may_overflow; /* it is only congruent to C's value, and needs a cast to be it */
} Lowered;

static Lowered lower(Draft *draft, const CTerm *term);

static const CTerm *cast(Draft *draft, const CTerm *value, ElementType type)
{
    return term_duplicate(draft, &(CTerm){.kind = TERM_CAST, .type = type, .count = 1, .operand = {value}});
}

static ElementType computed(const CTerm *lowered)
{
    return element_computed_type(lowered->type);
}

const CTerm *arithmetic_exact(Draft *draft, const CTerm *term)
{
    const Lowered lowered = lower(draft, term);
    return lowered.may_overflow ? cast(draft, lowered.term, term->type) : lowered.term;
}

const CTerm *arithmetic_stored(Draft *draft, const CTerm *term)
{
    if (term->kind != TERM_CAST || !term->is_implicit)
        return lower(draft, term).term;
    const CTerm *value = term->operand[0];
    const bool keeps_low_bits = element_is_integer(term->type) && element_is_integer(value->type) &&
                                element_info(term->type)->size <= element_info(value->type)->size;
    return keeps_low_bits ? arithmetic_stored(draft, value) : arithmetic_exact(draft, value);
}

static Lowered lower_cast(Draft *draft, const CTerm *term)
{
    const CTerm *value = term->operand[0];
    if (!element_is_integer(term->type) || !element_is_integer(value->type))
        return (Lowered){cast(draft, arithmetic_exact(draft, value), term->type), false};
    const bool is_size = value->symbol != NULL && value->symbol->kind == SYMBOL_PARAMETER && term->is_implicit &&
                         term_at_defaults(draft, value)->number.int64 >= 0 &&
                         element_info(term->type)->size >= element_info(value->type)->size;
    if (type_holds(term->type, value->type) || is_size)
        return (Lowered){arithmetic_exact(draft, value), false};
    const bool widens = element_info(term->type)->size > element_info(value->type)->size;
    const CTerm *bits = widens ? arithmetic_exact(draft, value) : lower(draft, value).term;
    return term->is_implicit ? (Lowered){bits, true} : (Lowered){cast(draft, bits, term->type), false};
}

static bool is_data(const CTerm *term, G_GNUC_UNUSED gconstpointer data)
{
    return term->symbol != NULL && term->symbol->kind == SYMBOL_VARIABLE;
}

static bool is_large(const CTerm *term, G_GNUC_UNUSED gconstpointer data)
{
    return term_is_integer(term) && (term->number.int64 > INT16_MAX || term->number.int64 < INT16_MIN);
}

/* Signed overflow is undefined, but hashes and generators count on it wrapping as it does on the machine. */
static bool looks_like_a_hash(const CTerm *term)
{
    if (term->op == OP_MUL && !term_is_integer(term->operand[0]) && !term_is_integer(term->operand[1]) &&
        term_find(term, is_data, NULL) != NULL)
        return true;
    return term->op == OP_SHL || term_find(term, is_large, NULL) != NULL;
}

/* These give the right low bits from the right low bits. */
static Lowered lower_modular(Draft *draft, const CTerm *term)
{
    CTerm result = *term;
    bool may_overflow = false;
    for (int i = 0; i < term->count; i++) {
        const bool is_count = term->op == OP_SHL && i == 1;
        const Lowered operand =
            is_count ? (Lowered){arithmetic_exact(draft, term->operand[i]), false} : lower(draft, term->operand[i]);
        result.operand[i] = operand.term;
        may_overflow |= operand.may_overflow;
    }
    result.type =
        operator_operand_type(term->op, computed(result.operand[0]), computed(result.operand[term->count - 1]));
    const bool is_bitwise = term->op == OP_BIT_AND || term->op == OP_BIT_OR || term->op == OP_BIT_XOR;
    if (element_info(term->type)->size == sizeof(int64_t))
        may_overflow = result.type != term->type;
    else if (!is_bitwise)
        may_overflow |= type_is_unsigned(term->type) || looks_like_a_hash(term);
    return (Lowered){term_duplicate(draft, &result), may_overflow};
}

static const CTerm *unless_converted_to_real(Draft *draft, const CTerm *term)
{
    const bool converts = term->kind == TERM_CAST && term->is_implicit && !element_is_integer(term->type);
    return arithmetic_exact(draft, converts ? term->operand[0] : term);
}

/* Conversions of the two operands are left out where a scenario makes the same ones. */
static ElementType lower_pair(Draft *draft, Operator op, const CTerm *const *pair, const CTerm **lowered)
{
    for (int kept = 0;; kept++) {
        lowered[0] = (kept > 0 ? arithmetic_exact : unless_converted_to_real)(draft, pair[0]);
        lowered[1] =
            pair[1] == pair[0] ? lowered[0] : (kept > 1 ? arithmetic_exact : unless_converted_to_real)(draft, pair[1]);
        const ElementType type = operator_operand_type(op, computed(lowered[0]), computed(lowered[1]));
        if (kept == 2 || type == pair[0]->type || element_is_integer(pair[0]->type))
            return type;
    }
}

static Lowered lower_operation(Draft *draft, const CTerm *term)
{
    static const bool is_modular[OP_COUNT] = {
        [OP_ADD] = true,     [OP_SUB] = true,     [OP_MUL] = true,    [OP_SHL] = true,    [OP_NEG] = true,
        [OP_BIT_NOT] = true, [OP_BIT_AND] = true, [OP_BIT_OR] = true, [OP_BIT_XOR] = true};
    if (is_modular[term->op] && element_is_integer(term->type))
        return lower_modular(draft, term);
    CTerm result = *term;
    const CTerm *const pair[] = {term->operand[0], term->operand[term->count - 1]};
    if (term->op == OP_AND || term->op == OP_OR) {
        result.operand[0] = arithmetic_exact(draft, pair[0]);
        result.operand[1] = arithmetic_exact(draft, pair[1]);
        result.type = TYPE_INT64;
    } else {
        result.type = operator_result_type(term->op, lower_pair(draft, term->op, pair, result.operand));
    }
    return (Lowered){term_duplicate(draft, &result), false};
}

static Lowered lower(Draft *draft, const CTerm *term)
{
    CTerm result = *term;
    if (term->kind == TERM_CAST)
        return lower_cast(draft, term);
    if (term->kind == TERM_OPERATION)
        return lower_operation(draft, term);
    if (term->kind == TERM_CHOICE) {
        result.operand[0] = arithmetic_exact(draft, term->operand[0]);
        result.type = lower_pair(draft, OP_ADD, term->operand + 1, result.operand + 1);
    }
    for (int d = 0; term->kind == TERM_REFERENCE && d < term->count; d++)
        result.operand[d] = arithmetic_stored(draft, term->operand[d]);
    /* Indices, parameters and plain numbers are int64, whatever they were in C. */
    if ((term->symbol != NULL && term->symbol->kind != SYMBOL_VARIABLE && element_is_integer(term->type)) ||
        (term_is_integer(term) && term->number.int64 >= 0))
        result.type = TYPE_INT64;
    return (Lowered){term_duplicate(draft, &result), false};
}
