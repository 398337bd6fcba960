/* Seeded scenarios that range over the whole language. */
#pragma once

#include "tests/support/oracle.h"

/* The oracle can decide it. It has that flaw, or none if no way to plant one turned up. */
Script *random_script(GRand *random, Flaw flaw);
