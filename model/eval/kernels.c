#include "model/eval/kernels.h"

#include "model/element/arithmetic.h"

#include <tgmath.h>

#define UNARY(op, id, T, Result, result)                                                                       \
    static void op##_##id(void *restrict out, const void *left, G_GNUC_UNUSED const void *right, size_t count, \
                          G_GNUC_UNUSED KernelMode mode)                                                       \
    {                                                                                                          \
        for (size_t i = 0; i < count; i++) {                                                                   \
            const T a = ((const T *)left)[i];                                                                  \
            ((Result *)out)[i] = (Result)(result);                                                             \
        }                                                                                                      \
    }

#define LANES(T, Result, result, left_lane, right_lane) \
    for (size_t i = 0; i < count; i++) {                \
        const T a = ((const T *)left)[left_lane];       \
        const T b = ((const T *)right)[right_lane];     \
        ((Result *)out)[i] = (Result)(result);          \
    }

#define BINARY(op, id, T, Result, result)                                                                       \
    WIDEST_VECTORS static void op##_##id(void *restrict out, const void *left, const void *right, size_t count, \
                                         KernelMode mode)                                                       \
    {                                                                                                           \
        if (mode == KERNEL_LANEWISE) {                                                                          \
            LANES(T, Result, result, i, i)                                                                      \
        } else if (mode == KERNEL_LEFT_UNIFORM) {                                                               \
            LANES(T, Result, result, 0, i)                                                                      \
        } else if (mode == KERNEL_RIGHT_UNIFORM) {                                                              \
            LANES(T, Result, result, i, 0)                                                                      \
        } else {                                                                                                \
            T a = *(T *)out;                                                                                    \
            for (size_t i = 0; i < count; i++) {                                                                \
                const T b = ((const T *)right)[i];                                                              \
                a = (T)(result);                                                                                \
            }                                                                                                   \
            *(T *)out = a;                                                                                      \
        }                                                                                                       \
    }

/* Each list below is expanded twice: into the kernels, then into their table. */
#define ON_ALL(U, B, id, T, family)         \
    B(ADD, id, T, T, ADD_##family(T, a, b)) \
    B(MUL, id, T, T, MUL_##family(T, a, b)) \
    B(EQ, id, T, int64_t, a == b)           \
    B(NE, id, T, int64_t, a != b)           \
    U(NOT, id, T, int64_t, a == 0)          \
    U(TRUTH, id, T, int64_t, a != 0)

#define ON_ORDERED(U, B, id, T, family)     \
    ON_ALL(U, B, id, T, family)             \
    B(MIN, id, T, T, MIN_##family(T, a, b)) \
    B(MAX, id, T, T, MAX_##family(T, a, b)) \
    B(LT, id, T, int64_t, a < b)            \
    B(LE, id, T, int64_t, a <= b)           \
    B(GT, id, T, int64_t, a > b)            \
    B(GE, id, T, int64_t, a >= b)

#define ON_INTEGERS(U, B, id, T)                               \
    ON_ORDERED(U, B, id, T, INTEGER)                           \
    B(SUB, id, T, T, (uint64_t)a - (uint64_t)b)                \
    B(BIT_AND, id, T, T, (a & b))                              \
    B(BIT_OR, id, T, T, a | b)                                 \
    B(BIT_XOR, id, T, T, a ^ b)                                \
    B(SHL, id, T, T, (uint64_t)b < 64 ? (uint64_t)a << b : 0)  \
    B(SHR, id, T, T, (uint64_t)b < 64 ? a >> b : a >> 63 >> 1) \
    U(NEG, id, T, T, 0 - (uint64_t)a)                          \
    U(BIT_NOT, id, T, T, ~a)

#define ON_FLOATING(U, B, id, T, Part) \
    B(SUB, id, T, T, a - b)            \
    B(DIV, id, T, T, a / b)            \
    B(POW, id, T, T, pow(a, b))        \
    U(NEG, id, T, T, -a)               \
    U(SQRT, id, T, T, sqrt(a))         \
    U(EXP, id, T, T, exp(a))           \
    U(LOG, id, T, T, log(a))           \
    U(SIN, id, T, T, sin(a))           \
    U(COS, id, T, T, cos(a))           \
    U(ABS, id, T, Part, fabs(a))       \
    U(REAL, id, T, Part, creal(a))     \
    U(IMAG, id, T, Part, cimag(a))

#define ON_REALS(U, B, id, T, Pair, PairPart)                            \
    ON_ORDERED(U, B, id, T, REAL)                                        \
    ON_FLOATING(U, B, id, T, T)                                          \
    B(MOD, id, T, T, REAL_MOD(fmod(a, b), b))                            \
    B(COMPLEX, id, T, Pair, __builtin_complex((PairPart)a, (PairPart)b)) \
    U(FLOOR, id, T, T, floor(a))                                         \
    U(CEIL, id, T, T, ceil(a))                                           \
    U(ROUND, id, T, T, round(a))                                         \
    U(TRUNC, id, T, T, trunc(a))                                         \
    U(TAN, id, T, T, tan(a))                                             \
    U(ASIN, id, T, T, asin(a))                                           \
    U(ACOS, id, T, T, acos(a))                                           \
    U(ATAN, id, T, T, atan(a))                                           \
    B(ATAN2, id, T, T, atan2(a, b))                                      \
    U(SINH, id, T, T, sinh(a))                                           \
    U(COSH, id, T, T, cosh(a))                                           \
    U(TANH, id, T, T, tanh(a))                                           \
    U(EXP2, id, T, T, exp2(a))                                           \
    U(LOG2, id, T, T, log2(a))                                           \
    U(LOG10, id, T, T, log10(a))                                         \
    U(CBRT, id, T, T, cbrt(a))                                           \
    U(ERF, id, T, T, erf(a))                                             \
    B(HYPOT, id, T, T, hypot(a, b))                                      \
    B(FMOD, id, T, T, fmod(a, b))

#define REAL_MOD(rest, b) ((rest) == 0 ? copysign(rest, b) : ((rest) < 0) != ((b) < 0) ? (rest) + (b) : (rest))

/* The least integer divided by -1 would trap. */
static inline int64_t signed_remainder(int64_t a, int64_t b)
{
    return b == -1 ? 0 : a % b;
}

static inline int64_t signed_mod(int64_t a, int64_t b)
{
    const int64_t rest = signed_remainder(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

#define KERNELS(U, B)                                                             \
    ON_INTEGERS(U, B, INT64, int64_t)                                             \
    B(DIV, INT64, int64_t, int64_t, b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b) \
    B(REM, INT64, int64_t, int64_t, signed_remainder(a, b))                       \
    B(MOD, INT64, int64_t, int64_t, signed_mod(a, b))                             \
    U(ABS, INT64, int64_t, int64_t, a < 0 ? 0 - (uint64_t)a : (uint64_t)a)        \
    ON_INTEGERS(U, B, UINT64, uint64_t)                                           \
    B(DIV, UINT64, uint64_t, uint64_t, a / b)                                     \
    B(REM, UINT64, uint64_t, uint64_t, a % b)                                     \
    B(MOD, UINT64, uint64_t, uint64_t, a % b)                                     \
    U(ABS, UINT64, uint64_t, uint64_t, a)                                         \
    ON_REALS(U, B, FLOAT, float, float complex, float)                            \
    ON_REALS(U, B, DOUBLE, double, double complex, double)                        \
    ON_REALS(U, B, LDOUBLE, long double, double complex, double)                  \
    ON_ALL(U, B, CFLOAT, float complex, COMPLEX)                                  \
    ON_FLOATING(U, B, CFLOAT, float complex, float)                               \
    ON_ALL(U, B, CDOUBLE, double complex, COMPLEX)                                \
    ON_FLOATING(U, B, CDOUBLE, double complex, double)

KERNELS(UNARY, BINARY)

#define ENTRY(op, id, ...) [OP_##op][TYPE_##id] = op##_##id,

Kernel kernel_for(Operator op, ElementType operands)
{
    static const Kernel table[OP_COUNT][TYPE_COUNT] = {KERNELS(ENTRY, ENTRY)};
    return table[op][operands];
}
