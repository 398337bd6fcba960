#include "model/element/element.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static inline uint64_t truncate_real(long double value)
{
    if (isnan(value))
        return 0;
    if (value < 0)
        return (uint64_t)(value <= (long double)INT64_MIN ? INT64_MIN : (int64_t)value);
    return value >= (long double)UINT64_MAX ? UINT64_MAX : (uint64_t)value;
}

static inline uint64_t truncate_real_signed(long double value)
{
    return value >= (long double)INT64_MAX ? INT64_MAX : truncate_real(value);
}

#define IS_SIGNED(T) ((T)-1 < (T)1)
#define FROM_REAL_INTEGER(T, x) (T)(IS_SIGNED(T) ? truncate_real_signed(x) : truncate_real(x))
#define FROM_REAL_REAL(T, x) (T)(x)
#define FROM_REAL_COMPLEX(T, x) (T)(x)
#define FROM_COMPLEX_INTEGER(T, x) FROM_REAL_INTEGER(T, creal(x))
#define FROM_COMPLEX_REAL(T, x) (T) creal(x)
#define FROM_COMPLEX_COMPLEX(T, x) (T)(x)

typedef int64_t WideINT64;
typedef uint64_t WideUINT64;
typedef double WideDOUBLE;
typedef long double WideLDOUBLE;
typedef double complex WideCDOUBLE;

#define CONVERTER(name, To, From, converted)                  \
    static void name(void *out, const void *in, size_t count) \
    {                                                         \
        for (size_t i = 0; i < count; i++) {                  \
            const From x = ((const From *)in)[i];             \
            ((To *)out)[i] = converted;                       \
        }                                                     \
    }

#define CONVERTERS(id, name, T, family, wide, ...)                         \
    CONVERTER(widen_##id, Wide##wide, T, (Wide##wide)x)                    \
    CONVERTER(id##_from_int64, T, int64_t, (T)x)                           \
    CONVERTER(id##_from_uint64, T, uint64_t, (T)x)                         \
    CONVERTER(id##_from_double, T, double, FROM_REAL_##family(T, x))       \
    CONVERTER(id##_from_ldouble, T, long double, FROM_REAL_##family(T, x)) \
    CONVERTER(id##_from_cdouble, T, double complex, FROM_COMPLEX_##family(T, x))

ELEMENT_TYPES(CONVERTERS)

#define INTEGER_SPAN(T) ((__int128)1 << (8 * sizeof(T) - IS_SIGNED(T)))
#define BY_PRECISION(T, limit) \
    _Generic((T)0, float : FLT_##limit, float complex : FLT_##limit, long double : LDBL_##limit, default : DBL_##limit)
#define LIMITS_INTEGER(T) .least = IS_SIGNED(T) ? -INTEGER_SPAN(T) : 0, .greatest = INTEGER_SPAN(T) - 1
#define LIMITS_REAL(T) \
    .epsilon = BY_PRECISION(T, EPSILON), .smallest_normal = BY_PRECISION(T, MIN), .largest = BY_PRECISION(T, MAX)
#define LIMITS_COMPLEX(T) LIMITS_REAL(T)

/* The x87 format fills 10 bytes of its 16. */
#define VALUE_SIZE(id, T) (TYPE_##id == TYPE_LDOUBLE && LDBL_MANT_DIG == 64 ? 10 : sizeof(T))

#define ROW(id, type_name, T, type_family, wide_id, code, ...)        \
    [TYPE_##id] = {.name = (type_name),                               \
                   .numpy_code = (code),                              \
                   .size = sizeof(T),                                 \
                   .value_size = VALUE_SIZE(id, T),                   \
                   .family = FAMILY_##type_family,                    \
                   .wide = TYPE_##wide_id,                            \
                   .widen = widen_##id,                               \
                   .from_wide = {[TYPE_INT64] = id##_from_int64,      \
                                 [TYPE_UINT64] = id##_from_uint64,    \
                                 [TYPE_DOUBLE] = id##_from_double,    \
                                 [TYPE_LDOUBLE] = id##_from_ldouble,  \
                                 [TYPE_CDOUBLE] = id##_from_cdouble}, \
                   LIMITS_##type_family(T)},

static const ElementInfo table[TYPE_COUNT] = {ELEMENT_TYPES(ROW)};

const ElementInfo *element_info(ElementType type)
{
    return &table[type];
}

bool element_type_from_name(const char *name, ElementType *type)
{
    if (g_ascii_strcasecmp(name, "int") == 0)
        name = "int32";
    else if (g_ascii_strcasecmp(name, "long") == 0)
        name = "int64";
    for (ElementType candidate = 0; candidate < TYPE_COUNT; candidate++) {
        if (g_ascii_strcasecmp(name, table[candidate].name) == 0) {
            *type = candidate;
            return true;
        }
    }
    return false;
}

ElementType element_computed_type(ElementType type)
{
    return element_is_integer(type) ? table[type].wide : type;
}

Scalar element_convert(ElementType to, ElementType from, const void *value)
{
    Scalar narrow;
    Scalar wide;
    Scalar result = {.complex128 = 0};
    memcpy(&narrow, value, table[from].size);
    table[from].widen(&wide, &narrow, 1);
    table[to].from_wide[table[from].wide](&result, &wide, 1);
    return result;
}

long double complex element_to_complex(ElementType type, const void *value)
{
    if (table[type].family == FAMILY_COMPLEX)
        return element_convert(TYPE_CDOUBLE, type, value).complex128;
    return element_convert(TYPE_LDOUBLE, type, value).extended;
}

static bool same_part(long double a, long double b)
{
    return (isnan(a) && isnan(b)) || (a == b && !signbit(a) == !signbit(b));
}

bool element_same_value(ElementType type, const void *a, const void *b)
{
    if (memcmp(a, b, table[type].value_size) == 0)
        return true;
    const long double complex left = element_to_complex(type, a);
    const long double complex right = element_to_complex(type, b);
    return same_part(creall(left), creall(right)) && same_part(cimagl(left), cimagl(right));
}

static char *real_to_string(ElementType type, long double value)
{
    if (isnan(value))
        return g_strdup("nan");
    char text[64];
    for (int digits = FLT_DIG; digits <= LDBL_DECIMAL_DIG; digits++) {
        g_snprintf(text, sizeof text, "%.*Lg", digits, value);
        const long double read_back = strtold(text, NULL);
        const Scalar rounded = element_convert(type, TYPE_LDOUBLE, &read_back);
        if (creall(element_to_complex(type, &rounded)) == value)
            break;
    }
    return g_strdup(text);
}

char *element_to_string(ElementType type, const void *value)
{
    if (table[type].wide == TYPE_INT64)
        return g_strdup_printf("%" PRId64, element_convert(TYPE_INT64, type, value).int64);
    if (type == TYPE_UINT64)
        return g_strdup_printf("%" PRIu64, element_convert(type, type, value).uint64);
    const long double complex number = element_to_complex(type, value);
    if (table[type].family == FAMILY_REAL)
        return real_to_string(type, creall(number));
    g_autofree char *real = real_to_string(type, creall(number));
    g_autofree char *imaginary = real_to_string(type, cimagl(number));
    return g_strdup_printf("complex(%s, %s)", real, imaginary);
}
