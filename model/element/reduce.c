#include "model/element/reduce.h"

#include "model/element/arithmetic.h"

#define COMBINER(name, T, combined)                             \
    static void name(void *inout, const void *in, size_t count) \
    {                                                           \
        for (size_t i = 0; i < count; i++) {                    \
            const T a = ((const T *)inout)[i];                  \
            const T b = ((const T *)in)[i];                     \
            ((T *)inout)[i] = combined;                         \
        }                                                       \
    }

#define SAME_BITS(a, b) \
    (((a) == (b) && !signbit((double)(a)) == !signbit((double)(b))) || (isnan((double)(a)) && isnan((double)(b))))

#define WHEN_INTEGER_INTEGER(...) __VA_ARGS__
#define WHEN_INTEGER_REAL(...)
#define WHEN_INTEGER_COMPLEX(...)
#define WHEN_ORDERED_INTEGER(...) __VA_ARGS__
#define WHEN_ORDERED_REAL(...) __VA_ARGS__
#define WHEN_ORDERED_COMPLEX(...)

/*
 * An element that no rank touched keeps its value: equal operands stay as they are under && and ||, and a product
 * skips its identity, by which an infinite complex number would become NaN.
 */
#define COMBINERS(id, name, T, family, ...)                                                                   \
    COMBINER(sum_##id, T, ADD_##family(T, a, b))                                                              \
    COMBINER(product_##id, T, (T)(b == 1 ? a : a == 1 ? b : MUL_##family(T, a, b)))                           \
    WHEN_ORDERED_##family(COMBINER(min_##id, T, MIN_##family(T, a, b)))                                       \
        WHEN_ORDERED_##family(COMBINER(max_##id, T, MAX_##family(T, a, b)))                                   \
            WHEN_ORDERED_##family(COMBINER(and_##id, T, (T)(SAME_BITS(a, b) ? a : (T)(a != 0 && b != 0))))    \
                WHEN_ORDERED_##family(COMBINER(or_##id, T, (T)(SAME_BITS(a, b) ? a : (T)(a != 0 || b != 0)))) \
                    WHEN_INTEGER_##family(COMBINER(bit_and_##id, T, (T)(a & b)))                              \
                        WHEN_INTEGER_##family(COMBINER(bit_or_##id, T, (T)(a | b)))                           \
                            WHEN_INTEGER_##family(COMBINER(bit_xor_##id, T, (T)(a ^ b)))

ELEMENT_TYPES(COMBINERS)

#define SUMS(id, ...) [TYPE_##id] = sum_##id,
#define PRODUCTS(id, ...) [TYPE_##id] = product_##id,
#define MINIMA(id, name, T, family, ...) WHEN_ORDERED_##family([TYPE_##id] = min_##id, )
#define MAXIMA(id, name, T, family, ...) WHEN_ORDERED_##family([TYPE_##id] = max_##id, )
#define ANDS(id, name, T, family, ...) WHEN_ORDERED_##family([TYPE_##id] = and_##id, )
#define ORS(id, name, T, family, ...) WHEN_ORDERED_##family([TYPE_##id] = or_##id, )
#define BIT_ANDS(id, name, T, family, ...) WHEN_INTEGER_##family([TYPE_##id] = bit_and_##id, )
#define BIT_ORS(id, name, T, family, ...) WHEN_INTEGER_##family([TYPE_##id] = bit_or_##id, )
#define BIT_XORS(id, name, T, family, ...) WHEN_INTEGER_##family([TYPE_##id] = bit_xor_##id, )

static const ReduceInfo table[REDUCE_COUNT] = {
    [REDUCE_SUM] = {"+", {ELEMENT_TYPES(SUMS)}},         [REDUCE_PRODUCT] = {"*", {ELEMENT_TYPES(PRODUCTS)}},
    [REDUCE_MIN] = {"min", {ELEMENT_TYPES(MINIMA)}},     [REDUCE_MAX] = {"max", {ELEMENT_TYPES(MAXIMA)}},
    [REDUCE_BIT_AND] = {"&", {ELEMENT_TYPES(BIT_ANDS)}}, [REDUCE_BIT_OR] = {"|", {ELEMENT_TYPES(BIT_ORS)}},
    [REDUCE_BIT_XOR] = {"^", {ELEMENT_TYPES(BIT_XORS)}}, [REDUCE_AND] = {"&&", {ELEMENT_TYPES(ANDS)}},
    [REDUCE_OR] = {"||", {ELEMENT_TYPES(ORS)}},
};

const ReduceInfo *reduce_info(ReduceOp op)
{
    return &table[op];
}

bool reduce_has_identity(ReduceOp op)
{
    return op != REDUCE_AND && op != REDUCE_OR;
}

static uint64_t integer_identity(ReduceOp op, const ElementInfo *info)
{
    switch (op) {
    case REDUCE_PRODUCT:
        return 1;
    case REDUCE_MIN:
        return (uint64_t)info->greatest;
    case REDUCE_MAX:
        return (uint64_t)info->least;
    case REDUCE_BIT_AND:
        return UINT64_MAX;
    case REDUCE_SUM:
    case REDUCE_BIT_OR:
    case REDUCE_BIT_XOR:
    case REDUCE_AND:
    case REDUCE_OR:
    case REDUCE_COUNT:
        break;
    }
    return 0;
}

Scalar reduce_identity(ReduceOp op, ElementType type)
{
    if (element_is_integer(type)) {
        const uint64_t identity = integer_identity(op, element_info(type));
        return element_convert(type, TYPE_UINT64, &identity);
    }
    /* Adding 0 would turn -0 into 0, and an infinity would replace a NaN under min and max. */
    const double complex identity = op == REDUCE_SUM ? __builtin_complex(-0.0, -0.0) : op == REDUCE_PRODUCT ? 1.0 : NAN;
    return element_convert(type, TYPE_CDOUBLE, &identity);
}

bool reduce_rounds(ReduceOp op, ElementType type)
{
    return (op == REDUCE_SUM || op == REDUCE_PRODUCT) && !element_is_integer(type);
}

bool reduce_can_offload(ReduceOp op, ElementType type)
{
    return (op != REDUCE_AND && op != REDUCE_OR) || element_is_integer(type);
}
