/* Loops that measure a core and its memory. Each goes over the probe's `size` bytes of doubles between 1 and 2. */
#pragma once

#include "sim/mpi/sampling.h"

typedef struct {
    void (*run)(const Probe *probe);
    size_t bytes_a_trip;
    double
        operations; /* of a trip, as model/cost/operations.c counts them; without the one that it is there to weigh */
} CoreLoop;

enum { PLAIN_LOOPS = 4 };

/* From few operations for each byte to many. */
extern const CoreLoop plain_loops[PLAIN_LOOPS];

/* Each measures one of the OperationWeights. */
typedef enum { OF_DIVISION, OF_INTEGER_DIVISION, OF_SHORT_LOOP, OF_FUNCTION, OF_CHAIN, WEIGHING_LOOPS } WeighingLoop;
extern const CoreLoop weighing_loops[WEIGHING_LOOPS];

/* Does so too, but needs a matrix. */
extern const CoreLoop stride_loop;

/* Does little but load and store. */
extern const CoreLoop memory_loop;

/* Each gathers runs into the memory past `size`, and scatters them again. Long runs are as far apart as they are long.
 */
enum { SHORT_RUN_BYTES = 8, SHORT_RUN_PITCH = 200, LONG_RUN_BYTES = 1024 };
void pack_short_runs(const Probe *probe);
void pack_long_runs(const Probe *probe);
