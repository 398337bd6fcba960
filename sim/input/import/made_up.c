/* A function's numbers are first made up as sizes. As a start, a radius or a tolerance, such a value would leave next
 * to nothing to verify, so how each is used decides. */
#include "sim/input/import/passes.h"

typedef enum {
    USE_START = 1 << 0,
    USE_STEP = 1 << 1,
    USE_TAKEN_OFF = 1 << 2, /* subtracted from a loop's end, or divides it */
    USE_END = 1 << 3,
    USE_SHIFT = 1 << 4,
    USE_SUBSCRIPT = 1 << 5, /* added, not multiplied */
    USE_COMPARED = 1 << 6
} Use;

typedef struct {
    const Symbol *symbol;
    unsigned uses;
} UseSurvey;

static bool is_symbol(const CTerm *term, const Symbol *symbol)
{
    return term != NULL && term_without_implicit_casts(term)->symbol == symbol;
}

static bool is_summand(const CTerm *term, const Symbol *symbol)
{
    term = term_without_implicit_casts(term);
    return term->op == OP_ADD || term->op == OP_SUB
               ? is_summand(term->operand[0], symbol) || is_summand(term->operand[1], symbol)
               : term->symbol == symbol;
}

static bool takes_off(const CTerm *term, gconstpointer symbol)
{
    return (term->op == OP_SUB || term->op == OP_DIV) && term_mentions(term->operand[1], symbol);
}

static bool note_term(const CTerm *term, gconstpointer data)
{
    UseSurvey *survey = (UseSurvey *)data;
    for (int i = 0; i < term->count; i++) {
        if (term->kind == TERM_REFERENCE && is_summand(term->operand[i], survey->symbol))
            survey->uses |= USE_SUBSCRIPT;
        if (term->kind == TERM_OPERATION && operator_info(term->op)->result == RESULT_TRUTH &&
            is_symbol(term->operand[i], survey->symbol))
            survey->uses |= USE_COMPARED;
    }
    if ((term->op == OP_SHL || term->op == OP_SHR) && term_mentions(term->operand[1], survey->symbol))
        survey->uses |= USE_SHIFT;
    return false;
}

static bool note_node(const Node *node, gconstpointer data)
{
    UseSurvey *survey = (UseSurvey *)data;
    const Symbol *symbol = survey->symbol;
    node_find_read(node, note_term, survey);
    term_find(node->target, note_term, survey);
    const bool rises = node->kind == NODE_FOR && step_rises(node->step);
    const CTerm *low = rises ? node->first : node->last, *high = rises ? node->last : node->first;
    /* A bound is often worked out first. */
    if (term_find(high, takes_off, symbol) != NULL ||
        (node->kind == NODE_ASSIGN && node->target->count == 0 && node->value->op == OP_DIV &&
         element_is_integer(node->value->type) && element_is_integer(symbol->type) && takes_off(node->value, symbol)))
        survey->uses |= USE_TAKEN_OFF;
    else if (term_mentions(high, symbol) || (node->kind == NODE_WHILE && term_mentions(node->value, symbol)))
        survey->uses |= USE_END;
    if (low != NULL && is_summand(low, symbol) && term_find(low, takes_off, symbol) == NULL)
        survey->uses |= USE_START;
    if (term_mentions(node->step, symbol))
        survey->uses |= USE_STEP;
    return false;
}

static bool sizes_an_array(const Draft *draft, const Symbol *symbol)
{
    for (guint i = 0; i < draft->symbols->len; i++) {
        const Symbol *array = draft->symbols->pdata[i];
        for (int d = 0; array->is_input && d < array->dims; d++)
            if (term_mentions(array->extent[d], symbol))
                return true;
    }
    return false;
}

/* NULL if it stays as it is. */
static const CTerm *suitable_value(Draft *draft, const Symbol *symbol, unsigned uses)
{
    if (!element_is_integer(symbol->type))
        return uses & USE_COMPARED
                   ? term_converted(draft, term_number(draft, TYPE_DOUBLE, (Scalar){.real64 = 0.5}), symbol->type)
                   : NULL;
    if (uses & (USE_TAKEN_OFF | USE_SHIFT | USE_STEP))
        return term_integer(draft, symbol->type, uses & USE_START ? 1 : uses & USE_STEP ? 2 : 4);
    const bool is_size = uses & USE_END || sizes_an_array(draft, symbol);
    return !is_size && uses & (USE_START | USE_SUBSCRIPT | USE_COMPARED) ? term_integer(draft, symbol->type, 1) : NULL;
}

void suit_made_up_numbers(Draft *draft)
{
    for (guint i = 0; i < draft->symbols->len; i++) {
        UseSurvey survey = {draft->symbols->pdata[i], 0};
        if (!survey.symbol->is_made_up)
            continue;
        block_find(draft->body, 0, note_node, &survey);
        const CTerm *value = suitable_value(draft, survey.symbol, survey.uses);
        if (value != NULL)
            block_find(draft->body, 0, node_writes, survey.symbol)->value = value;
    }
}
