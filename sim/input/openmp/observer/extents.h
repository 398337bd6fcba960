/*
 * Which bytes of which array an address stands for. There is an array for each name. Variables and allocations of one
 * name lie end to end in it, and take the place of freed ones of their size, so that a time step's regions repeat.
 */
#pragma once

#include "sim/input/openmp/observer/observer.h"
#include "sim/input/openmp/observer/run_list.h"
#include "sim/input/openmp/observer/steps.h"

/* Adds the run to a coming step, but for private stacks. Memory gets its array here if it has none. */
void extents_add_stored(guint round, PartRole role, int rank, AddressRun run);

/* The same for only those parts that ranks may hold different versions of. Returns the first such address, or 0. */
uintptr_t extents_add_distributed(guint round, PartRole role, int rank, AddressRun run);

bool extents_any_distributed(uintptr_t start, uintptr_t end);

/* The memory is gone, and its bytes are fresh from the next step on. */
void extents_forget(uintptr_t start, uintptr_t end);

/* A place for a version of the run that is not its last, or for private data. extents_release gives it back. */
ArrayBytes extents_borrow(AddressRun run);
void extents_release(ArrayBytes bytes);

/* The lowest address on the stack that has an extent or a flag; else UINTPTR_MAX. */
extern uintptr_t extents_lowest_on_stack __attribute__((visibility("hidden")));
