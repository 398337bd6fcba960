/* The time between two barriers of the team of all ranks. */
#pragma once

#include "sim/input/openmp/observer/observer.h"

/* Ends the serial code, and begins the first stretch of the region whose body is at `code`, and takes `data`. */
void stretch_begin_region(uintptr_t code, const void *data);
uintptr_t stretch_region(void);

/* Sends it to regsim. After a barrier, at `code`, the next begins; after the region's end, at 0, serial code does. */
void stretch_end(uintptr_t code);

/* The operations along the slowest path through the program so far, as the running thread sees it. */
uint64_t stretch_elapsed(void);
