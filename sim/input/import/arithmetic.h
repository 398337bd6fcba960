/* From C's arithmetic to a scenario's, which has only 64-bit integers. A result's type is the one that a scenario
 * computes it in, and it has just the casts that make a difference. */
#pragma once

#include "sim/input/import/term.h"

/* With the value that it has in C. */
const CTerm *arithmetic_exact(Draft *draft, const CTerm *term);

/* With that value once it is stored in a variable of its type. */
const CTerm *arithmetic_stored(Draft *draft, const CTerm *term);
