/* Element types: the one table that sizes, names, conversions and reductions come from. */
#pragma once

#include <complex.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* X(id, name, C type, family, the type it widens to without loss, NumPy code, UPC's letters for it or its parts) */
#define ELEMENT_TYPES(X)                                           \
    X(INT8, "int8", int8_t, INTEGER, INT64, "|i1", C)              \
    X(INT16, "int16", int16_t, INTEGER, INT64, "<i2", S)           \
    X(INT32, "int32", int32_t, INTEGER, INT64, "<i4", I)           \
    X(INT64, "int64", int64_t, INTEGER, INT64, "<i8", L)           \
    X(UINT8, "uint8", uint8_t, INTEGER, INT64, "|u1", UC)          \
    X(UINT16, "uint16", uint16_t, INTEGER, INT64, "<u2", US)       \
    X(UINT32, "uint32", uint32_t, INTEGER, INT64, "<u4", UI)       \
    X(UINT64, "uint64", uint64_t, INTEGER, UINT64, "<u8", UL)      \
    X(FLOAT, "float", float, REAL, DOUBLE, "<f4", F)               \
    X(DOUBLE, "double", double, REAL, DOUBLE, "<f8", D)            \
    X(LDOUBLE, "ldouble", long double, REAL, LDOUBLE, "<f16", LD)  \
    X(CFLOAT, "cfloat", float complex, COMPLEX, CDOUBLE, "<c8", F) \
    X(CDOUBLE, "cdouble", double complex, COMPLEX, CDOUBLE, "<c16", D)

#define ELEMENT_ENUMERATOR(id, ...) TYPE_##id,
typedef enum { ELEMENT_TYPES(ELEMENT_ENUMERATOR) TYPE_COUNT } ElementType;

typedef enum { FAMILY_INTEGER, FAMILY_REAL, FAMILY_COMPLEX } ElementFamily;

/* Whether every number of the family `inner` is one of `outer` too. */
static inline bool family_includes(ElementFamily outer, ElementFamily inner)
{
    switch (outer) {
    case FAMILY_INTEGER:
        return inner == FAMILY_INTEGER;
    case FAMILY_REAL:
        return inner == FAMILY_INTEGER || inner == FAMILY_REAL;
    case FAMILY_COMPLEX:
        break;
    }
    return true;
}

/* Room for one element of any type. */
typedef union {
    int64_t int64;
    uint64_t uint64;
    float real32;
    double real64;
    long double extended;
    double complex complex128;
} Scalar;

typedef void (*Converter)(void *out, const void *in, size_t count);

typedef struct {
    const char *name;
    const char *numpy_code;
    size_t size;
    size_t value_size; /* without long double's padding */
    ElementFamily family;
    ElementType wide;
    Converter widen;
    Converter from_wide[TYPE_COUNT];
    __int128 least, greatest;                      /* of an integer type */
    long double epsilon, smallest_normal, largest; /* of a floating type's parts */
} ElementInfo;

const ElementInfo *element_info(ElementType type);

/* Knows the aliases `int` and `long`, and ignores case. */
bool element_type_from_name(const char *name, ElementType *type);

/* The type that arithmetic on such an element is done in. */
ElementType element_computed_type(ElementType type);

static inline bool element_is_integer(ElementType type)
{
    return element_info(type)->family == FAMILY_INTEGER;
}

/* Whether collective offload has a code for it. */
static inline bool element_can_offload(ElementType type)
{
    return element_info(type)->family != FAMILY_COMPLEX;
}

/* As C does; but integers wrap, a real beyond 64 bits saturates first, and NaN becomes 0. */
Scalar element_convert(ElementType to, ElementType from, const void *value);

long double complex element_to_complex(ElementType type, const void *value);

/* Bit for bit, except that one NaN is as good as another. */
bool element_same_value(ElementType type, const void *a, const void *b);

/* The shortest text that reads back as the same value. */
char *element_to_string(ElementType type, const void *value);
