/* Arithmetic on subscripts, bounds and sizes. It is done in 64 bits, where nothing in memory can overflow. */
#pragma once

#include "sim/input/import/term.h"

const CTerm *size_from(Draft *draft, const CTerm *integer);
const CTerm *size_number(Draft *draft, int64_t value);
const CTerm *size_plus(Draft *draft, const CTerm *size, int64_t amount);
const CTerm *size_sum(Draft *draft, const CTerm *a, const CTerm *b);
const CTerm *size_difference(Draft *draft, const CTerm *a, const CTerm *b);
const CTerm *size_product(Draft *draft, const CTerm *a, const CTerm *b);

/* Without a division, if the divisor's factors all cancel. */
const CTerm *size_quotient(Draft *draft, const CTerm *dividend, const CTerm *divisor);

/* NULL unless they do. */
const CTerm *size_exact_quotient(Draft *draft, const CTerm *dividend, const CTerm *divisor);

/* What is left without the constant that is added last, which goes to `amount`. */
const CTerm *size_split(Draft *draft, const CTerm *size, int64_t *amount);
