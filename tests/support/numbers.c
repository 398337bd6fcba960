#include "tests/support/numbers.h"

#include <glib.h>
#include <string.h>
#include <tgmath.h>

const NumberTypeInfo number_types[NUMBER_TYPE_COUNT] = {
    {"int8", 1},
    {"int16", 2},
    {"int", 4},
    {"long", 8},
    {"uint8", 1},
    {"uint16", 2},
    {"uint32", 4},
    {"uint64", 8},
    {"float", 4},
    {"double", 8},
    {"ldouble", sizeof(long double)},
    {"cfloat", 8},
    {"cdouble", 16},
};

const char *const number_spellings[NUMBER_OPERATOR_COUNT] = {
    "+", "-", "*", "/",   "%",   "&",   "|",   "^",    "<<",  ">>",  "<",     ">=",   "==",      "!=",   "&&",   "||",
    "!", "-", "~", "mod", "min", "max", "abs", "sqrt", "sin", "cos", "floor", "ceil", "complex", "real", "imag",
};

bool number_type_is_integer(NumberType type)
{
    return type < NUMBER_FLOAT;
}

bool number_type_is_complex(NumberType type)
{
    return type >= NUMBER_CFLOAT;
}

static NumberType real_part_type(NumberType type)
{
    return type == NUMBER_CFLOAT ? NUMBER_FLOAT : type == NUMBER_CDOUBLE ? NUMBER_DOUBLE : type;
}

static NumberType complex_type(NumberType part)
{
    return part == NUMBER_FLOAT ? NUMBER_CFLOAT : NUMBER_CDOUBLE;
}

static NumberType operand_type(NumberOperator op, NumberType a, NumberType b)
{
    if (number_type_is_integer(a) && number_type_is_integer(b) && op <= NUMBER_ABS)
        return a == NUMBER_UINT64 || b == NUMBER_UINT64 ? NUMBER_UINT64 : NUMBER_INT64;
    NumberType part = MAX(real_part_type(a), real_part_type(b));
    /* As in <tgmath.h>, a function takes an integer for a double. */
    if (op >= NUMBER_MOD && (number_type_is_integer(a) || number_type_is_integer(b)))
        part = MAX(part, NUMBER_DOUBLE);
    return number_type_is_complex(a) || number_type_is_complex(b) ? complex_type(part) : part;
}

static bool gives_truth(NumberOperator op)
{
    return op >= NUMBER_LESS && op <= NUMBER_NOT;
}

NumberType number_result_type(NumberOperator op, NumberType a, NumberType b)
{
    const NumberType type = operand_type(op, a, b);
    if (gives_truth(op))
        return NUMBER_INT64;
    if (op == NUMBER_COMPLEX)
        return complex_type(type);
    return op == NUMBER_ABS || op == NUMBER_REAL || op == NUMBER_IMAG ? real_part_type(type) : type;
}

Number number_from_integer(int64_t value)
{
    return (Number){.type = NUMBER_INT64, .integer = value};
}

static long double complex widen(Number number)
{
    if (number.type == NUMBER_UINT64)
        return (long double)(uint64_t)number.integer;
    return number_type_is_integer(number.type) ? (long double)number.integer : number.floating;
}

static int64_t saturate(long double value)
{
    return value >= 0x1p63L ? INT64_MAX : value <= -0x1p63L ? INT64_MIN : isnan(value) ? 0 : (int64_t)value;
}

Number number_convert(Number number, NumberType type)
{
    if (number_type_is_integer(type)) {
        const int64_t whole = number_type_is_integer(number.type) ? number.integer : saturate(creal(number.floating));
        const size_t spare = 64 - 8 * number_types[type].size;
        const uint64_t top = (uint64_t)whole << spare;
        return (Number){.type = type,
                        .integer = type >= NUMBER_UINT8 ? (int64_t)(top >> spare) : (int64_t)top >> spare};
    }
    long double complex value = widen(number);
    if (real_part_type(type) == NUMBER_FLOAT)
        value = (float complex)value;
    else if (real_part_type(type) == NUMBER_DOUBLE)
        value = (double complex)value;
    return (Number){.type = type, .floating = number_type_is_complex(type) ? value : creal(value)};
}

Number number_from_bytes(NumberType type, const void *bytes)
{
    union {
        long double extended;
        double complex doubles;
        float complex floats;
        int64_t integer;
    } stored;
    memset(&stored, 0, sizeof stored);
    memcpy(&stored, bytes, number_types[type].size);
    if (number_type_is_integer(type))
        return number_convert(number_from_integer(GINT64_FROM_LE(stored.integer)), type);
    if (type == NUMBER_LDOUBLE)
        return (Number){.type = type, .floating = stored.extended};
    return (Number){.type = type, .floating = real_part_type(type) == NUMBER_FLOAT ? stored.floats : stored.doubles};
}

bool number_is_true(Number number)
{
    return widen(number) != 0;
}

bool number_is_finite(Number number)
{
    return isfinite(creal(number.floating)) && isfinite(cimag(number.floating));
}

bool number_equal(Number a, Number b)
{
    return a.integer == b.integer && a.floating == b.floating;
}

char *number_to_text(Number number)
{
    if (number.type == NUMBER_UINT64)
        return g_strdup_printf("%" G_GUINT64_FORMAT, (uint64_t)number.integer);
    if (number_type_is_integer(number.type))
        return g_strdup_printf("%" G_GINT64_FORMAT, number.integer);
    return g_strdup_printf("%.21Lg%+.21Lgi", creal(number.floating), cimag(number.floating));
}

static bool is_less(Number a, Number b)
{
    if (number_type_is_integer(a.type))
        return a.type == NUMBER_UINT64 ? (uint64_t)a.integer < (uint64_t)b.integer : a.integer < b.integer;
    return creal(a.floating) < creal(b.floating);
}

static bool apply_truth(NumberOperator op, Number a, Number b)
{
    switch (op) {
    case NUMBER_LESS:
        return is_less(a, b);
    case NUMBER_AT_LEAST:
        return !is_less(a, b);
    case NUMBER_EQUAL:
        return number_equal(a, b);
    case NUMBER_UNEQUAL:
        return !number_equal(a, b);
    case NUMBER_AND:
        return number_is_true(a) && number_is_true(b);
    case NUMBER_OR:
        return number_is_true(a) || number_is_true(b);
    default:
        return !number_is_true(a);
    }
}

/* Divisors are neither 0 nor -1, and shifts are by 0 to 63. */
static uint64_t apply_integer(NumberOperator op, uint64_t a, uint64_t b, bool is_signed)
{
    const int64_t left = (int64_t)a, right = (int64_t)b;
    switch (op) {
    case NUMBER_ADD:
        return a + b;
    case NUMBER_SUBTRACT:
        return a - b;
    case NUMBER_MULTIPLY:
        return a * b;
    case NUMBER_DIVIDE:
        return is_signed ? (uint64_t)(left / right) : a / b;
    case NUMBER_REMAINDER:
        return is_signed ? (uint64_t)(left % right) : a % b;
    case NUMBER_MOD:
        return is_signed ? (uint64_t)((left % right + right) % right) : a % b;
    case NUMBER_BIT_AND:
        return a & b;
    case NUMBER_BIT_OR:
        return a | b;
    case NUMBER_BIT_XOR:
        return a ^ b;
    case NUMBER_SHIFT_LEFT:
        return a << b;
    case NUMBER_SHIFT_RIGHT:
        return is_signed ? (uint64_t)(left >> right) : a >> b;
    case NUMBER_NEGATE:
        return -a;
    case NUMBER_COMPLEMENT:
        return ~a;
    case NUMBER_ABS:
        return is_signed && left < 0 ? -a : a;
    default:
        g_error("%s takes no integers", number_spellings[op]);
    }
}

/* The operations that round, each in the precision of its own type. */
#define DEFINE_ROUNDING(name, Type)                                                                         \
    static long double complex name(NumberOperator op, long double complex left, long double complex right) \
    {                                                                                                       \
        const Type a = (Type)left, b = (Type)right;                                                         \
        switch (op) {                                                                                       \
        case NUMBER_ADD:                                                                                    \
            return a + b;                                                                                   \
        case NUMBER_SUBTRACT:                                                                               \
            return a - b;                                                                                   \
        case NUMBER_MULTIPLY:                                                                               \
            return a * b;                                                                                   \
        case NUMBER_DIVIDE:                                                                                 \
            return a / b;                                                                                   \
        case NUMBER_ABS:                                                                                    \
            return fabs(a);                                                                                 \
        case NUMBER_SQRT:                                                                                   \
            return sqrt(a);                                                                                 \
        case NUMBER_SIN:                                                                                    \
            return sin(a);                                                                                  \
        case NUMBER_COS:                                                                                    \
            return cos(a);                                                                                  \
        default:                                                                                            \
            g_error("%s takes only integers", number_spellings[op]);                                        \
        }                                                                                                   \
    }

DEFINE_ROUNDING(apply_float, float)
DEFINE_ROUNDING(apply_double, double)
DEFINE_ROUNDING(apply_ldouble, long double)
DEFINE_ROUNDING(apply_cfloat, float complex)
DEFINE_ROUNDING(apply_cdouble, double complex)

static long double complex apply_floating(NumberOperator op, NumberType type, long double complex a,
                                          long double complex b)
{
    static __typeof__(apply_float) *const rounding[] = {apply_float, apply_double, apply_ldouble, apply_cfloat,
                                                        apply_cdouble};
    switch (op) {
    case NUMBER_NEGATE:
        return -a;
    case NUMBER_FLOOR:
        return floor(creal(a));
    case NUMBER_CEIL:
        return ceil(creal(a));
    case NUMBER_COMPLEX:
        return a + b * I;
    case NUMBER_REAL:
        return creal(a);
    case NUMBER_IMAG:
        return cimag(a);
    default:
        return rounding[type - NUMBER_FLOAT](op, a, b);
    }
}

Number number_apply(NumberOperator op, Number a, Number b)
{
    const NumberType type = operand_type(op, a.type, b.type);
    const Number left = number_convert(a, type), right = number_convert(b, type);
    if (gives_truth(op))
        return number_from_integer(apply_truth(op, left, right));
    if (op == NUMBER_MIN || op == NUMBER_MAX)
        return is_less(left, right) == (op == NUMBER_MIN) ? left : right;
    Number result = {.type = number_result_type(op, a.type, b.type)};
    if (number_type_is_integer(type))
        result.integer =
            (int64_t)apply_integer(op, (uint64_t)left.integer, (uint64_t)right.integer, type == NUMBER_INT64);
    else
        result.floating = apply_floating(op, type, left.floating, right.floating);
    return result;
}
