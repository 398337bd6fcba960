/* Seeded scenarios whose arrays have shadows. Most of their exchanges suit the loop that follows; some don't. */
#pragma once

#include "tests/support/script.h"

enum { RANDOM_HALOS_LEAST_SIZE = 5 };

Script *random_halos(guint32 seed);
