#include "model/scenario/operator.h"

static const OperatorInfo table[OP_COUNT] = {
    [OP_NONE] = {"", FORM_HIDDEN, 0, 0, FAMILY_COMPLEX, OPERANDS_LEFT, RESULT_SAME},
    [OP_MUL] = {"*", FORM_INFIX, 2, 10, FAMILY_COMPLEX, OPERANDS_USUAL, RESULT_SAME},
    [OP_DIV] = {"/", FORM_INFIX, 2, 10, FAMILY_COMPLEX, OPERANDS_USUAL, RESULT_SAME},
    [OP_REM] = {"%", FORM_INFIX, 2, 10, FAMILY_INTEGER, OPERANDS_USUAL, RESULT_SAME},
    [OP_ADD] = {"+", FORM_INFIX, 2, 9, FAMILY_COMPLEX, OPERANDS_USUAL, RESULT_SAME},
    [OP_SUB] = {"-", FORM_INFIX, 2, 9, FAMILY_COMPLEX, OPERANDS_USUAL, RESULT_SAME},
    [OP_SHL] = {"<<", FORM_INFIX, 2, 8, FAMILY_INTEGER, OPERANDS_LEFT, RESULT_SAME},
    [OP_SHR] = {">>", FORM_INFIX, 2, 8, FAMILY_INTEGER, OPERANDS_LEFT, RESULT_SAME},
    [OP_LT] = {"<", FORM_INFIX, 2, 7, FAMILY_REAL, OPERANDS_USUAL, RESULT_TRUTH},
    [OP_LE] = {"<=", FORM_INFIX, 2, 7, FAMILY_REAL, OPERANDS_USUAL, RESULT_TRUTH},
    [OP_GT] = {">", FORM_INFIX, 2, 7, FAMILY_REAL, OPERANDS_USUAL, RESULT_TRUTH},
    [OP_GE] = {">=", FORM_INFIX, 2, 7, FAMILY_REAL, OPERANDS_USUAL, RESULT_TRUTH},
    [OP_EQ] = {"==", FORM_INFIX, 2, 6, FAMILY_COMPLEX, OPERANDS_USUAL, RESULT_TRUTH},
    [OP_NE] = {"!=", FORM_INFIX, 2, 6, FAMILY_COMPLEX, OPERANDS_USUAL, RESULT_TRUTH},
    [OP_BIT_AND] = {"&", FORM_INFIX, 2, 5, FAMILY_INTEGER, OPERANDS_USUAL, RESULT_SAME},
    [OP_BIT_XOR] = {"^", FORM_INFIX, 2, 4, FAMILY_INTEGER, OPERANDS_USUAL, RESULT_SAME},
    [OP_BIT_OR] = {"|", FORM_INFIX, 2, 3, FAMILY_INTEGER, OPERANDS_USUAL, RESULT_SAME},
    [OP_AND] = {"&&", FORM_INFIX, 2, 2, FAMILY_COMPLEX, OPERANDS_USUAL, RESULT_TRUTH},
    [OP_OR] = {"||", FORM_INFIX, 2, 1, FAMILY_COMPLEX, OPERANDS_USUAL, RESULT_TRUTH},
    [OP_NEG] = {"-", FORM_PREFIX, 1, 0, FAMILY_COMPLEX, OPERANDS_USUAL, RESULT_SAME},
    [OP_BIT_NOT] = {"~", FORM_PREFIX, 1, 0, FAMILY_INTEGER, OPERANDS_USUAL, RESULT_SAME},
    [OP_NOT] = {"!", FORM_PREFIX, 1, 0, FAMILY_COMPLEX, OPERANDS_USUAL, RESULT_TRUTH},
    [OP_TRUTH] = {"!!", FORM_HIDDEN, 1, 0, FAMILY_COMPLEX, OPERANDS_USUAL, RESULT_TRUTH},
    [OP_MIN] = {"min", FORM_FUNCTION, 2, 0, FAMILY_REAL, OPERANDS_KEEP_INTEGERS, RESULT_SAME},
    [OP_MAX] = {"max", FORM_FUNCTION, 2, 0, FAMILY_REAL, OPERANDS_KEEP_INTEGERS, RESULT_SAME},
    [OP_MOD] = {"mod", FORM_FUNCTION, 2, 0, FAMILY_REAL, OPERANDS_KEEP_INTEGERS, RESULT_SAME},
    [OP_ABS] = {"abs", FORM_FUNCTION, 1, 0, FAMILY_COMPLEX, OPERANDS_KEEP_INTEGERS, RESULT_REAL_PART},
    [OP_SQRT] = {"sqrt", FORM_FUNCTION, 1, 0, FAMILY_COMPLEX, OPERANDS_GENERIC, RESULT_SAME},
    [OP_EXP] = {"exp", FORM_FUNCTION, 1, 0, FAMILY_COMPLEX, OPERANDS_GENERIC, RESULT_SAME},
    [OP_LOG] = {"log", FORM_FUNCTION, 1, 0, FAMILY_COMPLEX, OPERANDS_GENERIC, RESULT_SAME},
    [OP_SIN] = {"sin", FORM_FUNCTION, 1, 0, FAMILY_COMPLEX, OPERANDS_GENERIC, RESULT_SAME},
    [OP_COS] = {"cos", FORM_FUNCTION, 1, 0, FAMILY_COMPLEX, OPERANDS_GENERIC, RESULT_SAME},
    [OP_POW] = {"pow", FORM_FUNCTION, 2, 0, FAMILY_COMPLEX, OPERANDS_GENERIC, RESULT_SAME},
    [OP_FLOOR] = {"floor", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_CEIL] = {"ceil", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_ROUND] = {"round", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_TRUNC] = {"trunc", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_TAN] = {"tan", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_ASIN] = {"asin", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_ACOS] = {"acos", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_ATAN] = {"atan", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_ATAN2] = {"atan2", FORM_FUNCTION, 2, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_SINH] = {"sinh", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_COSH] = {"cosh", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_TANH] = {"tanh", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_EXP2] = {"exp2", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_LOG2] = {"log2", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_LOG10] = {"log10", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_CBRT] = {"cbrt", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_ERF] = {"erf", FORM_FUNCTION, 1, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_HYPOT] = {"hypot", FORM_FUNCTION, 2, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_FMOD] = {"fmod", FORM_FUNCTION, 2, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_SAME},
    [OP_COMPLEX] = {"complex", FORM_FUNCTION, 2, 0, FAMILY_REAL, OPERANDS_GENERIC, RESULT_COMPLEX},
    [OP_REAL] = {"real", FORM_FUNCTION, 1, 0, FAMILY_COMPLEX, OPERANDS_GENERIC, RESULT_REAL_PART},
    [OP_IMAG] = {"imag", FORM_FUNCTION, 1, 0, FAMILY_COMPLEX, OPERANDS_GENERIC, RESULT_REAL_PART},
};

const OperatorInfo *operator_info(Operator op)
{
    return &table[op];
}

Operator operator_find(OperatorForm form, const char *spelling)
{
    for (Operator op = OP_NONE; op < OP_COUNT; op++)
        if (table[op].form == form && g_ascii_strcasecmp(table[op].spelling, spelling) == 0)
            return op;
    return OP_NONE;
}

/* The computed types are listed from narrowest to widest, but a cfloat is too narrow for a double. */
ElementType common_type(ElementType left, ElementType right)
{
    const ElementType narrower = MIN(left, right);
    const ElementType wider = MAX(left, right);
    return wider == TYPE_CFLOAT && (narrower == TYPE_DOUBLE || narrower == TYPE_LDOUBLE) ? TYPE_CDOUBLE : wider;
}

static ElementType floating(ElementType type)
{
    return element_is_integer(type) ? TYPE_DOUBLE : type;
}

ElementType operator_operand_type(Operator op, ElementType left, ElementType right)
{
    const OperandRule rule = table[op].operands;
    if (rule == OPERANDS_LEFT)
        return left;
    if (rule == OPERANDS_USUAL || (rule == OPERANDS_KEEP_INTEGERS && element_is_integer(MAX(left, right))))
        return common_type(left, right);
    return common_type(floating(left), floating(right));
}

ElementType operator_result_type(Operator op, ElementType operands)
{
    switch (table[op].result) {
    case RESULT_TRUTH:
        return TYPE_INT64;
    case RESULT_REAL_PART:
        return operands == TYPE_CFLOAT ? TYPE_FLOAT : operands == TYPE_CDOUBLE ? TYPE_DOUBLE : operands;
    case RESULT_COMPLEX:
        return operands == TYPE_FLOAT ? TYPE_CFLOAT : TYPE_CDOUBLE;
    default:
        return operands;
    }
}
