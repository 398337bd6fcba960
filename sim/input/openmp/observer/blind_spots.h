/* The uninstrumented code that the program calls. */
#pragma once

#include "sim/input/openmp/observer/observer.h"

enum { RECENT_FUNCTIONS = 1021 };
extern uintptr_t blind_spots_recent[2][RECENT_FUNCTIONS] __attribute__((visibility("hidden")));

void blind_spots_remember(uintptr_t code);

/* The function around `code` runs. */
static inline void blind_spots_add(uintptr_t code)
{
    if (blind_spots_recent[observer.is_parallel][code % RECENT_FUNCTIONS] != code)
        blind_spots_remember(code);
}

/* At the program's end. */
void blind_spots_report(void);
