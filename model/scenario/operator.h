/* Operators and functions: how each is written, typed and priced. */
#pragma once

#include "model/element/element.h"

typedef enum {
    OP_NONE,
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_REM,
    OP_SHL,
    OP_SHR,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_EQ,
    OP_NE,
    OP_AND,
    OP_OR,
    OP_NEG,
    OP_BIT_NOT,
    OP_NOT,
    OP_TRUTH,
    OP_MIN,
    OP_MAX,
    OP_MOD,
    OP_ABS,
    OP_SQRT,
    OP_EXP,
    OP_LOG,
    OP_SIN,
    OP_COS,
    OP_POW,
    OP_FLOOR,
    OP_CEIL,
    OP_ROUND,
    OP_TRUNC,
    OP_TAN,
    OP_ASIN,
    OP_ACOS,
    OP_ATAN,
    OP_ATAN2,
    OP_SINH,
    OP_COSH,
    OP_TANH,
    OP_EXP2,
    OP_LOG2,
    OP_LOG10,
    OP_CBRT,
    OP_ERF,
    OP_HYPOT,
    OP_FMOD,
    OP_COMPLEX,
    OP_REAL,
    OP_IMAG,
    OP_COUNT
} Operator;

/* Labels for a switch: the functions that give no integer, and that no analysis looks into. */
#define CASE_FLOATING_FUNCTIONS \
    case OP_SQRT:               \
    case OP_EXP:                \
    case OP_LOG:                \
    case OP_SIN:                \
    case OP_COS:                \
    case OP_POW:                \
    case OP_FLOOR:              \
    case OP_CEIL:               \
    case OP_ROUND:              \
    case OP_TRUNC:              \
    case OP_TAN:                \
    case OP_ASIN:               \
    case OP_ACOS:               \
    case OP_ATAN:               \
    case OP_ATAN2:              \
    case OP_SINH:               \
    case OP_COSH:               \
    case OP_TANH:               \
    case OP_EXP2:               \
    case OP_LOG2:               \
    case OP_LOG10:              \
    case OP_CBRT:               \
    case OP_ERF:                \
    case OP_HYPOT:              \
    case OP_FMOD:               \
    case OP_COMPLEX:            \
    case OP_REAL:               \
    case OP_IMAG

typedef enum { FORM_HIDDEN, FORM_INFIX, FORM_PREFIX, FORM_FUNCTION } OperatorForm;

typedef enum {
    OPERANDS_USUAL,        /* C's usual arithmetic conversions */
    OPERANDS_LEFT,         /* the type of the left one */
    OPERANDS_GENERIC,      /* as in <tgmath.h>: an integer counts as a double */
    OPERANDS_KEEP_INTEGERS /* as OPERANDS_GENERIC, unless all are integers */
} OperandRule;

typedef enum { RESULT_SAME, RESULT_TRUTH, RESULT_REAL_PART, RESULT_COMPLEX } ResultRule;

typedef struct {
    const char *spelling;
    OperatorForm form;
    int arity;
    int precedence;       /* of an infix operator; higher binds tighter */
    ElementFamily widest; /* it takes the families that this includes */
    OperandRule operands;
    ResultRule result;
} OperatorInfo;

const OperatorInfo *operator_info(Operator op);

/* OP_NONE if there is none. Ignores case. */
Operator operator_find(OperatorForm form, const char *spelling);

/* The type that both operands are converted to. Pass the same type twice for one operand. */
ElementType operator_operand_type(Operator op, ElementType left, ElementType right);
ElementType operator_result_type(Operator op, ElementType operands);

/* C's usual arithmetic conversions, between computed types. */
ElementType common_type(ElementType left, ElementType right);

static inline int operator_flops(Operator op)
{
    return op != OP_NONE && operator_info(op)->result != RESULT_TRUTH;
}
