#include "model/scenario/operator.h"

#define INFIX(text, binding) .spelling = (text), .form = FORM_INFIX, .arity = 2, .precedence = (binding)
#define PREFIX(text) .spelling = (text), .form = FORM_PREFIX, .arity = 1
#define FUNCTION(text, count) .spelling = (text), .form = FORM_FUNCTION, .arity = (count)
#define HIDDEN(text, count) .spelling = (text), .form = FORM_HIDDEN, .arity = (count)

/* A row without a `result` has RESULT_SAME. */
static const OperatorInfo table[OP_COUNT] = {
    [OP_NONE] = {HIDDEN("", 0), .widest = FAMILY_COMPLEX, .operands = OPERANDS_LEFT},
    [OP_MUL] = {INFIX("*", 10), .widest = FAMILY_COMPLEX, .operands = OPERANDS_USUAL},
    [OP_DIV] = {INFIX("/", 10), .widest = FAMILY_COMPLEX, .operands = OPERANDS_USUAL},
    [OP_REM] = {INFIX("%", 10), .widest = FAMILY_INTEGER, .operands = OPERANDS_USUAL},
    [OP_ADD] = {INFIX("+", 9), .widest = FAMILY_COMPLEX, .operands = OPERANDS_USUAL},
    [OP_SUB] = {INFIX("-", 9), .widest = FAMILY_COMPLEX, .operands = OPERANDS_USUAL},
    [OP_SHL] = {INFIX("<<", 8), .widest = FAMILY_INTEGER, .operands = OPERANDS_LEFT},
    [OP_SHR] = {INFIX(">>", 8), .widest = FAMILY_INTEGER, .operands = OPERANDS_LEFT},
    [OP_LT] = {INFIX("<", 7), .widest = FAMILY_REAL, .operands = OPERANDS_USUAL, .result = RESULT_TRUTH},
    [OP_LE] = {INFIX("<=", 7), .widest = FAMILY_REAL, .operands = OPERANDS_USUAL, .result = RESULT_TRUTH},
    [OP_GT] = {INFIX(">", 7), .widest = FAMILY_REAL, .operands = OPERANDS_USUAL, .result = RESULT_TRUTH},
    [OP_GE] = {INFIX(">=", 7), .widest = FAMILY_REAL, .operands = OPERANDS_USUAL, .result = RESULT_TRUTH},
    [OP_EQ] = {INFIX("==", 6), .widest = FAMILY_COMPLEX, .operands = OPERANDS_USUAL, .result = RESULT_TRUTH},
    [OP_NE] = {INFIX("!=", 6), .widest = FAMILY_COMPLEX, .operands = OPERANDS_USUAL, .result = RESULT_TRUTH},
    [OP_BIT_AND] = {INFIX("&", 5), .widest = FAMILY_INTEGER, .operands = OPERANDS_USUAL},
    [OP_BIT_XOR] = {INFIX("^", 4), .widest = FAMILY_INTEGER, .operands = OPERANDS_USUAL},
    [OP_BIT_OR] = {INFIX("|", 3), .widest = FAMILY_INTEGER, .operands = OPERANDS_USUAL},
    [OP_AND] = {INFIX("&&", 2), .widest = FAMILY_COMPLEX, .operands = OPERANDS_USUAL, .result = RESULT_TRUTH},
    [OP_OR] = {INFIX("||", 1), .widest = FAMILY_COMPLEX, .operands = OPERANDS_USUAL, .result = RESULT_TRUTH},
    [OP_NEG] = {PREFIX("-"), .widest = FAMILY_COMPLEX, .operands = OPERANDS_USUAL},
    [OP_BIT_NOT] = {PREFIX("~"), .widest = FAMILY_INTEGER, .operands = OPERANDS_USUAL},
    [OP_NOT] = {PREFIX("!"), .widest = FAMILY_COMPLEX, .operands = OPERANDS_USUAL, .result = RESULT_TRUTH},
    [OP_TRUTH] = {HIDDEN("!!", 1), .widest = FAMILY_COMPLEX, .operands = OPERANDS_USUAL, .result = RESULT_TRUTH},
    [OP_MIN] = {FUNCTION("min", 2), .widest = FAMILY_REAL, .operands = OPERANDS_KEEP_INTEGERS},
    [OP_MAX] = {FUNCTION("max", 2), .widest = FAMILY_REAL, .operands = OPERANDS_KEEP_INTEGERS},
    [OP_MOD] = {FUNCTION("mod", 2), .widest = FAMILY_REAL, .operands = OPERANDS_KEEP_INTEGERS},
    [OP_ABS] = {FUNCTION("abs", 1), .widest = FAMILY_COMPLEX, .operands = OPERANDS_KEEP_INTEGERS,
                .result = RESULT_REAL_PART},
    [OP_SQRT] = {FUNCTION("sqrt", 1), .widest = FAMILY_COMPLEX, .operands = OPERANDS_GENERIC},
    [OP_EXP] = {FUNCTION("exp", 1), .widest = FAMILY_COMPLEX, .operands = OPERANDS_GENERIC},
    [OP_LOG] = {FUNCTION("log", 1), .widest = FAMILY_COMPLEX, .operands = OPERANDS_GENERIC},
    [OP_SIN] = {FUNCTION("sin", 1), .widest = FAMILY_COMPLEX, .operands = OPERANDS_GENERIC},
    [OP_COS] = {FUNCTION("cos", 1), .widest = FAMILY_COMPLEX, .operands = OPERANDS_GENERIC},
    [OP_POW] = {FUNCTION("pow", 2), .widest = FAMILY_COMPLEX, .operands = OPERANDS_GENERIC},
    [OP_FLOOR] = {FUNCTION("floor", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_CEIL] = {FUNCTION("ceil", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_ROUND] = {FUNCTION("round", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_TRUNC] = {FUNCTION("trunc", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_TAN] = {FUNCTION("tan", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_ASIN] = {FUNCTION("asin", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_ACOS] = {FUNCTION("acos", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_ATAN] = {FUNCTION("atan", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_ATAN2] = {FUNCTION("atan2", 2), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_SINH] = {FUNCTION("sinh", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_COSH] = {FUNCTION("cosh", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_TANH] = {FUNCTION("tanh", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_EXP2] = {FUNCTION("exp2", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_LOG2] = {FUNCTION("log2", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_LOG10] = {FUNCTION("log10", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_CBRT] = {FUNCTION("cbrt", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_ERF] = {FUNCTION("erf", 1), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_HYPOT] = {FUNCTION("hypot", 2), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_FMOD] = {FUNCTION("fmod", 2), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC},
    [OP_COMPLEX] = {FUNCTION("complex", 2), .widest = FAMILY_REAL, .operands = OPERANDS_GENERIC,
                    .result = RESULT_COMPLEX},
    [OP_REAL] = {FUNCTION("real", 1), .widest = FAMILY_COMPLEX, .operands = OPERANDS_GENERIC,
                 .result = RESULT_REAL_PART},
    [OP_IMAG] = {FUNCTION("imag", 1), .widest = FAMILY_COMPLEX, .operands = OPERANDS_GENERIC,
                 .result = RESULT_REAL_PART},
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

/* The more general family wins; among integers an unsigned one; then the larger. */
static bool outranks(const ElementInfo *a, const ElementInfo *b)
{
    if (a->family != b->family)
        return family_includes(a->family, b->family);
    if (a->family == FAMILY_INTEGER && (a->least == 0) != (b->least == 0))
        return a->least == 0;
    return a->size > b->size;
}

/* A cfloat outranks a double, but is too narrow for it. */
ElementType common_type(ElementType left, ElementType right)
{
    const bool left_wins = outranks(element_info(left), element_info(right));
    const ElementType narrower = left_wins ? right : left;
    const ElementType wider = left_wins ? left : right;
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
    if (rule == OPERANDS_USUAL ||
        (rule == OPERANDS_KEEP_INTEGERS && element_is_integer(left) && element_is_integer(right)))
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
    case RESULT_SAME:
        break;
    }
    return operands;
}
