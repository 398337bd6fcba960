/* The scenario language's arithmetic, written again from its manual so that tests can judge the evaluator. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of two floating types, the later is the wider. */
typedef enum {
    NUMBER_INT8,
    NUMBER_INT16,
    NUMBER_INT32,
    NUMBER_INT64,
    NUMBER_UINT8,
    NUMBER_UINT16,
    NUMBER_UINT32,
    NUMBER_UINT64,
    NUMBER_FLOAT,
    NUMBER_DOUBLE,
    NUMBER_LDOUBLE,
    NUMBER_CFLOAT,
    NUMBER_CDOUBLE,
    NUMBER_TYPE_COUNT,
} NumberType;

typedef struct {
    const char *name;
    size_t size;
} NumberTypeInfo;

extern const NumberTypeInfo number_types[NUMBER_TYPE_COUNT];

/* Infix up to NUMBER_OR, and written like calls from there on. */
typedef enum {
    NUMBER_ADD,
    NUMBER_SUBTRACT,
    NUMBER_MULTIPLY,
    NUMBER_DIVIDE,
    NUMBER_REMAINDER,
    NUMBER_BIT_AND,
    NUMBER_BIT_OR,
    NUMBER_BIT_XOR,
    NUMBER_SHIFT_LEFT,
    NUMBER_SHIFT_RIGHT,
    NUMBER_LESS,
    NUMBER_AT_LEAST,
    NUMBER_EQUAL,
    NUMBER_UNEQUAL,
    NUMBER_AND,
    NUMBER_OR,
    NUMBER_NOT,
    NUMBER_NEGATE,
    NUMBER_COMPLEMENT,
    NUMBER_MOD,
    NUMBER_MIN,
    NUMBER_MAX,
    NUMBER_ABS,
    NUMBER_SQRT,
    NUMBER_SIN,
    NUMBER_COS,
    NUMBER_FLOOR,
    NUMBER_CEIL,
    NUMBER_COMPLEX,
    NUMBER_REAL,
    NUMBER_IMAG,
    NUMBER_OPERATOR_COUNT,
} NumberOperator;

extern const char *const number_spellings[NUMBER_OPERATOR_COUNT];

typedef struct {
    NumberType type;
    int64_t integer;               /* the bits, for a uint64 */
    long double _Complex floating; /* holds each floating type exactly */
} Number;

bool number_type_is_integer(NumberType type);
bool number_type_is_complex(NumberType type);

/* An operator of one operand takes it twice. */
NumberType number_result_type(NumberOperator op, NumberType a, NumberType b);
Number number_apply(NumberOperator op, Number a, Number b);

Number number_from_integer(int64_t value);
Number number_from_bytes(NumberType type, const void *bytes);
Number number_convert(Number number, NumberType type);
bool number_is_true(Number number);
bool number_is_finite(Number number);

/* For numbers of one type. The two zeros are equal. */
bool number_equal(Number a, Number b);
char *number_to_text(Number number);
