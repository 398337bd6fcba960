/* Turns the times of a calibration's probes into the figures of the cost model. */
#pragma once

#include "sim/mpi/calibration.h"
#include "sim/mpi/core_probes.h"

typedef struct {
    const Probe *exchanges[MESSAGE_SIZES];
} RouteProbes;

typedef struct {
    GPtrArray *all;
    char *memory, *messages;
    const Probe *plain[PLAIN_LOOPS], *weighing[WEIGHING_LOOPS], *stride, *short_runs, *long_runs;
    const Probe *working_sets[MISS_CURVE_POINTS], *memory_alone, *busy_in_memory, *stride_in_memory;
    unsigned working_set_count;
    const Probe *touches[MESSAGE_SIZES], *burst;
    RouteProbes network, loopback;
} Probes;

/* `found` has its cores already. */
void calibration_fit(const Probes *probes, Calibration *found);
