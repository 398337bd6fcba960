/* Arithmetic on subscripts, bounds and sizes. It is done in 64 bits, where nothing in memory can overflow. */
#pragma once

#include "sim/input/import/term.h"

const Term *size_from(Draft *draft, const Term *integer);
const Term *size_number(Draft *draft, int64_t value);
const Term *size_plus(Draft *draft, const Term *size, int64_t amount);
const Term *size_sum(Draft *draft, const Term *a, const Term *b);
const Term *size_difference(Draft *draft, const Term *a, const Term *b);
const Term *size_product(Draft *draft, const Term *a, const Term *b);

/* Without a division, if the divisor's factors all cancel. */
const Term *size_quotient(Draft *draft, const Term *dividend, const Term *divisor);

/* NULL unless they do. */
const Term *size_exact_quotient(Draft *draft, const Term *dividend, const Term *divisor);

/* What is left without the constant that is added last, which goes to `amount`. */
const Term *size_split(Draft *draft, const Term *size, int64_t *amount);
