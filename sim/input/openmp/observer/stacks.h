/* The threads' stacks. What rank 0 had on its own when a region began is shared; all else is private. */
#pragma once

#include "sim/input/openmp/observer/observer.h"

/* On the program's first thread. */
void stacks_start(void);

/* Starts a thread for each rank but 0, with its Thread for an argument. */
void stacks_start_threads(void *(*serve)(void *));

/* 0 once the region is over. */
void stacks_share_above(uintptr_t address);

/* Whose private stack holds the address; NULL if no one's. */
const Thread *stacks_owner(uintptr_t address);

/* Whose stack holds it, shared or private. */
const Thread *stacks_holder(uintptr_t address);

/* The lowest address of rank 0's. */
uintptr_t stacks_floor(void);

/* The activation of `thread` whose frame holds the address; NULL if none does. */
const Activation *stacks_frame_at(const Thread *thread, uintptr_t address);
