#include "sim/input/import/write.h"

#include <string.h>

enum { CHOICE = 0, PREFIX = 11, PRIMARY = 12 };

static const char *write_number(Draft *draft, const CTerm *term)
{
    const char *digits = draft_own(draft, element_to_string(element_computed_type(term->type), &term->number));
    if (element_is_integer(term->type))
        return term->type == TYPE_INT64 && term->number.int64 == INT64_MIN ? "(-9223372036854775807 - 1)" : digits;
    if (strpbrk(digits, "n") != NULL)
        return term->type == TYPE_DOUBLE ? digits : draft_text(draft, "%s(%s)", element_info(term->type)->name, digits);
    return draft_text(draft, "%s%s%s", digits, strpbrk(digits, ".e") != NULL ? "" : ".0",
                      term->type == TYPE_FLOAT     ? "f"
                      : term->type == TYPE_LDOUBLE ? "L"
                                                   : "");
}

static const char *write_text(Draft *draft, const char *text)
{
    char beyond_ascii[129] = {0};
    for (int i = 0; i < 128; i++)
        beyond_ascii[i] = (char)(128 + i);
    const char *valid = draft_own(draft, g_utf8_make_valid(text, -1));
    return draft_text(draft, "\"%s\"", (const char *)draft_own(draft, g_strescape(valid, beyond_ascii)));
}

static int precedence(const CTerm *term)
{
    const OperatorInfo *info = operator_info(term->op);
    return term->kind == TERM_CHOICE   ? CHOICE
           : info->form == FORM_INFIX  ? info->precedence
           : info->form == FORM_PREFIX ? PREFIX
                                       : PRIMARY;
}

/* Parentheses also go where C's readers expect them: round mixed shifts, masks and logic. */
static const char *write_operand(Draft *draft, const CTerm *parent, int which, int least)
{
    const CTerm *operand = parent->operand[which];
    const char *text = write_term(draft, operand);
    const bool is_bitwise = operator_info(parent->op)->widest == FAMILY_INTEGER && parent->op != OP_REM;
    const bool is_unclear = (is_bitwise && operand->op != parent->op && precedence(operand) < PREFIX) ||
                            (parent->op == OP_OR && operand->op == OP_AND) || (parent->op == OP_NEG && *text == '-');
    return precedence(operand) < least || is_unclear ? draft_text(draft, "(%s)", text) : text;
}

static const char *write_operation(Draft *draft, const CTerm *term)
{
    const OperatorInfo *info = operator_info(term->op);
    if (info->form == FORM_PREFIX)
        return draft_text(draft, "%s%s", info->spelling, write_operand(draft, term, 0, PREFIX));
    if (info->form == FORM_INFIX)
        return draft_text(draft, "%s %s %s", write_operand(draft, term, 0, info->precedence), info->spelling,
                          write_operand(draft, term, 1, info->precedence + 1));
    return draft_text(draft, "%s(%s%s%s)", info->spelling, write_term(draft, term->operand[0]),
                      term->count > 1 ? ", " : "", term->count > 1 ? write_term(draft, term->operand[1]) : "");
}

const char *write_term(Draft *draft, const CTerm *term)
{
    switch (term->kind) {
    case TERM_NUMBER:
        return write_number(draft, term);
    case TERM_CAST:
        return draft_text(draft, "%s(%s)", element_info(term->type)->name, write_term(draft, term->operand[0]));
    case TERM_OPERATION:
        return write_operation(draft, term);
    case TERM_CHOICE:
        return draft_text(draft, "%s ? %s : %s", write_operand(draft, term, 0, CHOICE + 1),
                          write_operand(draft, term, 1, CHOICE + 1), write_operand(draft, term, 2, CHOICE));
    case TERM_REFERENCE: {
        const char *text = term->symbol->name;
        for (int d = 0; d < term->count; d++)
            text = draft_text(draft, "%s[%s]", text, write_term(draft, term->operand[d]));
        return text;
    }
    case TERM_TEXT:
    case TERM_UNKNOWN:
        break;
    }
    return write_text(draft, term->text);
}
