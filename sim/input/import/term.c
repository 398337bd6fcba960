#include "sim/input/import/term.h"

#include "model/eval/kernels.h"

enum { MAX_TERM_SIZE = 5000 };

CTerm *term_duplicate(Draft *draft, const CTerm *term)
{
    CTerm *copy = DRAFT_NEW(draft, CTerm);
    *copy = *term;
    copy->size = 1;
    for (int i = 0; i < term->count; i++)
        copy->size += term->operand[i]->size;
    if (copy->size > MAX_TERM_SIZE)
        draft_refuse(draft, "an expression has at most %d terms", MAX_TERM_SIZE);
    return copy;
}

const CTerm *term_number(Draft *draft, ElementType type, Scalar value)
{
    return term_duplicate(draft, &(CTerm){.kind = TERM_NUMBER, .type = type, .number = value});
}

/* A number is kept in its computed type. */
static const CTerm *number_as(Draft *draft, ElementType type, ElementType from, const Scalar *value)
{
    const Scalar stored = element_convert(type, from, value);
    return term_number(draft, type, element_convert(element_computed_type(type), type, &stored));
}

const CTerm *term_integer(Draft *draft, ElementType type, int64_t value)
{
    return number_as(draft, type, TYPE_INT64, &(Scalar){.int64 = value});
}

const CTerm *term_worded(Draft *draft, TermKind kind, ElementType type, const char *text)
{
    return term_duplicate(draft, &(CTerm){.kind = kind, .type = type, .text = text});
}

const CTerm *term_element(Draft *draft, Symbol *symbol, const CTerm *const *subscripts, int count)
{
    CTerm element = {.kind = TERM_REFERENCE, .type = symbol->type, .symbol = symbol, .count = count};
    for (int d = 0; d < count; d++)
        element.operand[d] = subscripts[d];
    return term_duplicate(draft, &element);
}

const CTerm *term_variable(Draft *draft, Symbol *symbol)
{
    return term_element(draft, symbol, NULL, 0);
}

const CTerm *term_cast(Draft *draft, const CTerm *value, ElementType type, bool is_implicit)
{
    if (value->type == type)
        return value;
    if (term_is_integer(value))
        return number_as(draft, type, element_computed_type(value->type), &value->number);
    return term_duplicate(
        draft, &(CTerm){.kind = TERM_CAST, .type = type, .count = 1, .operand = {value}, .is_implicit = is_implicit});
}

const CTerm *term_converted(Draft *draft, const CTerm *value, ElementType type)
{
    return term_cast(draft, value, type, true);
}

static bool is_truth(const CTerm *term)
{
    return operator_info(term->op)->result == RESULT_TRUTH;
}

static const CTerm *folded_logic(Draft *draft, Operator op, const CTerm *left, const CTerm *right)
{
    if (term_is(left, 0) == (op == OP_AND))
        return term_integer(draft, TYPE_INT32, op == OP_OR);
    return is_truth(right) ? right
                           : term_operation(draft, OP_NE, TYPE_INT32, right, term_integer(draft, right->type, 0));
}

/* NULL if it is not a constant. */
static const CTerm *folded(Draft *draft, Operator op, ElementType type, const CTerm *left, const CTerm *right)
{
    if (right != NULL && term_is_integer(left) && (op == OP_AND || op == OP_OR))
        return folded_logic(draft, op, left, right);
    if (right != NULL && term_is(right, 0) && (op == OP_ADD || op == OP_SUB) && left->type == type)
        return left;
    const CTerm *second = right != NULL ? right : left;
    if (!term_is_integer(left) || !term_is_integer(second) || ((op == OP_DIV || op == OP_REM) && term_is(second, 0)))
        return NULL;
    const ElementType computed = element_computed_type(left->type);
    Scalar result = {0};
    kernel_for(op, computed)(&result, &left->number, &second->number, 1, KERNEL_LANEWISE);
    return number_as(draft, type, operator_result_type(op, computed), &result);
}

const CTerm *term_operation(Draft *draft, Operator op, ElementType type, const CTerm *left, const CTerm *right)
{
    const CTerm *constant = folded(draft, op, type, left, right);
    const CTerm operation = {
        .kind = TERM_OPERATION, .type = type, .op = op, .count = right != NULL ? 2 : 1, .operand = {left, right}};
    return constant != NULL ? constant : term_duplicate(draft, &operation);
}

const CTerm *term_choice(Draft *draft, const CTerm *condition, const CTerm *then, const CTerm *otherwise)
{
    if (term_is_integer(condition))
        return term_is(condition, 0) ? otherwise : then;
    return term_duplicate(
        draft, &(CTerm){.kind = TERM_CHOICE, .type = then->type, .count = 3, .operand = {condition, then, otherwise}});
}

const CTerm *term_negated(Draft *draft, const CTerm *condition)
{
    static const Operator opposite[OP_COUNT] = {
        [OP_LT] = OP_GE, [OP_LE] = OP_GT, [OP_GT] = OP_LE, [OP_GE] = OP_LT, [OP_EQ] = OP_NE, [OP_NE] = OP_EQ};
    if (condition->op == OP_NOT)
        return condition->operand[0];
    /* Not for reals, where NaN is neither less nor greater. */
    if (opposite[condition->op] != OP_NONE && element_is_integer(condition->operand[0]->type))
        return term_operation(draft, opposite[condition->op], TYPE_INT32, condition->operand[0], condition->operand[1]);
    return term_operation(draft, OP_NOT, TYPE_INT32, condition, NULL);
}

bool type_holds(ElementType wide, ElementType narrow)
{
    return element_is_integer(wide) && element_is_integer(narrow) &&
           element_info(wide)->least <= element_info(narrow)->least &&
           element_info(wide)->greatest >= element_info(narrow)->greatest;
}

bool term_is_widening(const CTerm *term)
{
    if (term->kind != TERM_CAST)
        return false;
    const ElementType from = term->operand[0]->type;
    return element_is_integer(term->type) ? type_holds(term->type, from)
                                          : element_info(term->type)->size > element_info(from)->size;
}

const CTerm *term_without_implicit_casts(const CTerm *term)
{
    while (term->kind == TERM_CAST && term->is_implicit)
        term = term->operand[0];
    return term;
}

bool term_equal(const CTerm *a, const CTerm *b)
{
    if (term_is_integer(a) && term_is_integer(b))
        return a->number.int64 == b->number.int64;
    if (a->kind != b->kind || a->type != b->type || a->op != b->op || a->count != b->count || a->symbol != b->symbol ||
        a->text != b->text || (a->kind == TERM_NUMBER && !element_same_value(a->type, &a->number, &b->number)))
        return false;
    for (int i = 0; i < a->count; i++)
        if (!term_equal(a->operand[i], b->operand[i]))
            return false;
    return true;
}

const CTerm *term_find(const CTerm *term, TermTest matches, gconstpointer data)
{
    for (int i = 0; term != NULL && i < term->count; i++) {
        const CTerm *found = term_find(term->operand[i], matches, data);
        if (found != NULL)
            return found;
    }
    return term != NULL && matches(term, data) ? term : NULL;
}

bool term_refers_to(const CTerm *term, gconstpointer symbol)
{
    return term->symbol == symbol;
}

bool term_mentions(const CTerm *term, const Symbol *symbol)
{
    return term_find(term, term_refers_to, symbol) != NULL;
}

static bool varies(const CTerm *term, G_GNUC_UNUSED gconstpointer data)
{
    return term->kind == TERM_UNKNOWN || (term->symbol != NULL && term->symbol->kind != SYMBOL_PARAMETER);
}

bool term_has_only_parameters(const CTerm *term)
{
    return term_find(term, varies, NULL) == NULL;
}

static const CTerm *rebuilt(Draft *draft, const CTerm *term)
{
    switch (term->kind) {
    case TERM_CAST:
        return term_cast(draft, term->operand[0], term->type, term->is_implicit);
    case TERM_OPERATION:
        return term_operation(draft, term->op, term->type, term->operand[0], term->operand[1]);
    case TERM_CHOICE:
        return term_choice(draft, term->operand[0], term->operand[1], term->operand[2]);
    case TERM_NUMBER:
    case TERM_TEXT:
    case TERM_UNKNOWN:
    case TERM_REFERENCE:
        break;
    }
    return term_duplicate(draft, term);
}

const CTerm *term_rewritten(Draft *draft, const CTerm *term, TermRule rule, gconstpointer data)
{
    if (term == NULL)
        return NULL;
    CTerm changed = *term;
    bool differs = false;
    for (int i = 0; i < term->count; i++) {
        changed.operand[i] = term_rewritten(draft, term->operand[i], rule, data);
        differs |= changed.operand[i] != term->operand[i];
    }
    return rule(draft, differs ? rebuilt(draft, &changed) : term, data);
}

const CTerm *term_substitute(Draft *draft, const CTerm *term, gconstpointer substitution)
{
    const Substitution *change = substitution;
    if (term->symbol != change->symbol)
        return term;
    return term->count == 0 ? change->value : term_element(draft, change->value->symbol, term->operand, term->count);
}

const CTerm *term_substituted(Draft *draft, const CTerm *term, const Symbol *symbol, const CTerm *value)
{
    return term_rewritten(draft, term, term_substitute, &(Substitution){symbol, value});
}

static const CTerm *default_value(Draft *draft, const CTerm *term, G_GNUC_UNUSED gconstpointer data)
{
    Symbol *symbol = term->symbol;
    if (symbol == NULL || symbol->kind != SYMBOL_PARAMETER)
        return term;
    if (symbol->folded_value == NULL)
        symbol->folded_value = term_at_defaults(draft, symbol->value);
    return symbol->folded_value;
}

const CTerm *term_at_defaults(Draft *draft, const CTerm *term)
{
    return term_rewritten(draft, term, default_value, NULL);
}
