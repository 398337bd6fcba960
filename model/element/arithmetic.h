/* The meaning of +, *, min and max in each family, shared by expressions and reductions. */
#pragma once

#include <math.h>
#include <stdint.h>

#define ADD_INTEGER(T, a, b) ((T)((uint64_t)(a) + (uint64_t)(b)))
#define MUL_INTEGER(T, a, b) ((T)((uint64_t)(a) * (uint64_t)(b)))
#define MIN_INTEGER(T, a, b) ((T)((b) < (a) ? (b) : (a)))
#define MAX_INTEGER(T, a, b) ((T)((b) > (a) ? (b) : (a)))

/* min and max skip a NaN and put -0 below 0, so that their result does not depend on the order of operands. */
#define ADD_REAL(T, a, b) ((a) + (b))
#define MUL_REAL(T, a, b) ((a) * (b))
#define MIN_REAL(T, a, b) (isnan(a) || (b) < (a) || ((b) == (a) && signbit(b)) ? (b) : (a))
#define MAX_REAL(T, a, b) (isnan(a) || (b) > (a) || ((b) == (a) && signbit(a)) ? (b) : (a))

#define ADD_COMPLEX ADD_REAL
#define MUL_COMPLEX MUL_REAL
