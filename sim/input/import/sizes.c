#include "sim/input/import/sizes.h"

const CTerm *size_number(Draft *draft, int64_t value)
{
    return term_integer(draft, TYPE_INT64, value);
}

/* A uint32 really wraps; for the others that is undefined, or far beyond any array. */
static bool is_plain(ElementType type)
{
    return type == TYPE_INT32 || type == TYPE_INT64 || type == TYPE_UINT64;
}

const CTerm *size_from(Draft *draft, const CTerm *integer)
{
    const CTerm *left = integer->operand[0];
    if (integer->kind == TERM_CAST && element_is_integer(left->type) &&
        (type_holds(integer->type, left->type) || element_info(integer->type)->size == sizeof(int64_t)))
        return size_from(draft, left);
    if (!is_plain(integer->type) || (integer->op != OP_ADD && integer->op != OP_SUB && integer->op != OP_MUL))
        return term_converted(draft, integer, TYPE_INT64);
    return (integer->op == OP_ADD ? size_sum
            : integer->op == OP_SUB
                ? size_difference
                : size_product)(draft, size_from(draft, left), size_from(draft, integer->operand[1]));
}

static bool is_small(const CTerm *term)
{
    return term_is_integer(term) && term->number.int64 > INT32_MIN && term->number.int64 < INT32_MAX;
}

const CTerm *size_split(Draft *draft, const CTerm *size, int64_t *amount)
{
    const bool has_amount = (size->op == OP_ADD || size->op == OP_SUB) && is_small(size->operand[1]);
    const CTerm *number = has_amount ? size->operand[1] : size;
    *amount = !is_small(number) ? 0 : size->op == OP_SUB ? -number->number.int64 : number->number.int64;
    return has_amount ? size->operand[0] : is_small(size) ? size_number(draft, 0) : size;
}

const CTerm *size_plus(Draft *draft, const CTerm *size, int64_t amount)
{
    int64_t own = 0;
    const CTerm *rest = size_split(draft, size, &own);
    const int64_t total = own + amount;
    return term_operation(draft, total < 0 ? OP_SUB : OP_ADD, TYPE_INT64, rest, size_number(draft, ABS(total)));
}

const CTerm *size_sum(Draft *draft, const CTerm *a, const CTerm *b)
{
    if (is_small(b))
        return size_plus(draft, a, b->number.int64);
    return term_is(a, 0) ? b : term_operation(draft, OP_ADD, TYPE_INT64, a, b);
}

const CTerm *size_difference(Draft *draft, const CTerm *a, const CTerm *b)
{
    return is_small(b) ? size_plus(draft, a, -b->number.int64) : term_operation(draft, OP_SUB, TYPE_INT64, a, b);
}

const CTerm *size_product(Draft *draft, const CTerm *a, const CTerm *b)
{
    if (term_is(a, 1) || (term_is(b, 0) && term_has_only_parameters(a)))
        return b;
    if (term_is(b, 1) || (term_is(a, 0) && term_has_only_parameters(b)))
        return a;
    return term_operation(draft, OP_MUL, TYPE_INT64, a, b);
}

/* Returns the product of the constant ones, which it leaves out. */
static const CTerm *list_factors(Draft *draft, const CTerm *size, GPtrArray *factors)
{
    if (size->op == OP_MUL) {
        const CTerm *left = list_factors(draft, size->operand[0], factors);
        return size_product(draft, left, list_factors(draft, size->operand[1], factors));
    }
    if (term_is_integer(size))
        return size;
    g_ptr_array_add(factors, (gpointer)size);
    return size_number(draft, 1);
}

const CTerm *size_exact_quotient(Draft *draft, const CTerm *dividend, const CTerm *divisor)
{
    GPtrArray *above = draft_list(draft), *below = draft_list(draft);
    const int64_t number = list_factors(draft, size_from(draft, dividend), above)->number.int64;
    const int64_t unit = list_factors(draft, size_from(draft, divisor), below)->number.int64;
    bool cancels = unit > 0 && number % unit == 0;
    for (guint i = 0, position = 0; cancels && i < below->len; i++) {
        cancels = g_ptr_array_find_with_equal_func(above, below->pdata[i], terms_are_equal, &position);
        if (cancels)
            g_ptr_array_remove_index(above, position);
    }
    if (!cancels)
        return NULL;
    const CTerm *quotient = size_number(draft, number / unit);
    for (guint i = 0; i < above->len; i++)
        quotient = size_product(draft, quotient, above->pdata[i]);
    return quotient;
}

const CTerm *size_quotient(Draft *draft, const CTerm *dividend, const CTerm *divisor)
{
    const CTerm *exact = size_exact_quotient(draft, dividend, divisor);
    return exact != NULL ? exact : term_operation(draft, OP_DIV, TYPE_INT64, dividend, divisor);
}
