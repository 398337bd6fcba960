/* Seeded scenarios that range over the whole language. */
#pragma once

#include "tests/support/oracle.h"

/* Below this size, the constants that a script uses as subscripts may be out of bounds. */
enum { RANDOM_SCRIPT_LEAST_SIZE = 6 };

/* The oracle can decide it. It has that flaw, or none if no way to plant one turned up. */
Script *random_script(GRand *random, Flaw flaw);

/* It can plant the flaws before this one. */
enum { PLANTABLE_FLAWS = FLAW_UNSET_READ };
