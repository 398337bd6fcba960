/* Reduction operators over the element types. */
#pragma once

#include "model/element/element.h"

typedef enum {
    REDUCE_SUM,
    REDUCE_PRODUCT,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_BIT_AND,
    REDUCE_BIT_OR,
    REDUCE_BIT_XOR,
    REDUCE_AND,
    REDUCE_OR,
    REDUCE_COUNT
} ReduceOp;

/* Combines `in` into `inout`, element by element. */
typedef void (*Combiner)(void *inout, const void *in, size_t count);

typedef struct {
    const char *symbol;
    Combiner combine[TYPE_COUNT]; /* NULL where the operator does not apply */
} ReduceInfo;

const ReduceInfo *reduce_info(ReduceOp op);

/*
 * && and || turn any true value into 1, so they have no identity that leaves an untouched element as it was.
 * Every rank starts from the old value instead, which counting twice does not change.
 */
bool reduce_has_identity(ReduceOp op);
Scalar reduce_identity(ReduceOp op, ElementType type);

/* Whether MPI has the operator for this type, as offload needs. Its && and || take only integers. */
bool reduce_can_offload(ReduceOp op, ElementType type);

/* Whether the result depends on how the terms are grouped. */
bool reduce_rounds(ReduceOp op, ElementType type);
