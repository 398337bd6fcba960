/*
 * isl answers most questions in a time that doesn't depend on the sizes, but for some, such as a hashed subscript's, it
 * would take far longer than going through the elements does. So it gets about as long as that would take, and if that
 * is not enough, the asker goes through the elements. Either way the answer is exact. Effort is counted in isl's
 * operations and not in seconds, so that a run takes the same way each time. A context without a limit on those gets no
 * allowance either.
 */
#pragma once

#include <isl/map_type.h>
#include <math.h>
#include <stdbool.h>

typedef struct {
    isl_ctx *isl;
    unsigned long usual;
    bool is_binding;
} Allowance;

/* `elements` is INFINITY if there is no other way. isl then has its usual limit, and passing that stays a failure. */
Allowance allowance_open(isl_ctx *isl, double elements);

/* For a question about that relation. If there is another way, a hashed one gets little and a tangled one nothing. */
Allowance allowance_open_on(__isl_keep isl_map *relation, double elements);

/* Whether it was enough. If not, all that isl gave meanwhile is to be thrown away, and isl can be used again. */
bool allowance_close(Allowance allowance);

/* Whether the elements are too few to be worth asking isl, given for how many its allowance last fell short (or 0). */
bool allowance_is_futile(double elements, double shortfall);
