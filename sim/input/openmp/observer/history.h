/* What the ranks have done in the open stretch: who needs what, who wrote what last, and what races. */
#pragma once

#include "sim/input/openmp/observer/records.h"
#include "sim/input/openmp/observer/run_list.h"

/* Bytes that one rank wrote and another then read. */
typedef struct {
    Stamp producer; /* the end of the segment that wrote them */
    Stamp consumer; /* the start of the one that read them */
    uintptr_t start, end;
} Handover;

/* Each list of runs is normalised. */
typedef struct {
    GArray **read;    /* by rank: what it takes from before the stretch */
    GArray **written; /* by rank: what it wrote last, with the clock of that if there are hand-overs */
    GArray *reduced;
    GArray *handovers; /* in the order in which they were read */
    ShortCode typical; /* an access of the largest segment; or 0 */
} StretchOutcome;

/* The lock that the compiler takes for an atomic operation that the processor lacks. */
extern const char history_atomic_lock;

/* Takes in the running thread's marks. `is_last` says that it will not run again in this stretch. */
void history_fold(bool is_last);

/* The last write to the byte in this stretch; its clock is 0 if there is none. */
Stamp history_last_write(uintptr_t address);

/* For memory that is freed. */
void history_erase(Block *block, Bits bits);

/* Ends the stretch. The outcome lasts until history_begin. */
StretchOutcome *history_end(void);
void history_begin(void);
