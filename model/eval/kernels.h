/* Each operator on each computed type, over a strip of values. */
#pragma once

#include "model/scenario/operator.h"

/* The loader picks the wider version where the processor has it. Neither fuses operations. */
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

typedef enum {
    KERNEL_LANEWISE,
    KERNEL_LEFT_UNIFORM, /* one value serves every lane */
    KERNEL_RIGHT_UNIFORM,
    KERNEL_FOLD /* *out = *out op right[i], lane by lane */
} KernelMode;

/* `out` overlaps neither operand. Integer divisors are not zero. */
typedef void (*Kernel)(void *out, const void *left, const void *right, size_t count, KernelMode mode);

Kernel kernel_for(Operator op, ElementType operands);
