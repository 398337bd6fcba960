/* The running thread's open segment, and its count of operations. */
#pragma once

#include "sim/input/openmp/observer/observer.h"

/* The hooks count here, and segment_clock collects it. */
typedef struct {
    uint64_t reads, writes;
    int64_t blocks_left; /* of the thread's turn */
} Counters;

extern Counters counters __attribute__((visibility("hidden")));

enum { BLOCKS_PER_TURN = 1 << 24 };

/* Brings the running thread's clock up to date. */
uint64_t segment_clock(void);

/* An access of any size, with all that it may set off. */
void segment_access(uintptr_t address, size_t size, bool is_write, uintptr_t code);

/* The same for a library call, whose bytes also count as operations. */
void segment_access_range(const void *start, size_t size, bool is_write, uintptr_t code);

/* A write that can race but is no work, in a segment of its own. */
void segment_claim(uintptr_t start, uintptr_t end, uintptr_t code);
/* Returns the moment of its end. */
Stamp segment_close(void);

/* For the thread's last in a stretch. */
void segment_close_last(void);

/* When the turn's basic blocks are used up. */
void segment_expire(void);
