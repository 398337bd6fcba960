/* What `regsim-mpi calibrate` finds out about a machine. */
#pragma once

#include "model/cost/fine_costs.h"
#include "sim/mpi/sampling.h"

/* From 8 bytes to 8 MiB, each twice the last. */
enum { MESSAGE_SIZES = 21, SMALLEST_MESSAGE = 8 };

typedef struct {
    Measurement exchanges[MESSAGE_SIZES];
    double latency, bandwidth; /* of the whole route, beyond the overheads: the least and the most */
} RouteFigures;

typedef struct {
    Sampling sampling;
    int cores;
    Measurement speed, memory_bandwidth, host_memory_bandwidth, pack_bandwidth, overhead;
    size_t cache, eager;
    FineCosts fine;
    RouteFigures network;  /* from the first rank to the last */
    RouteFigures loopback; /* to another on its host, if there is one; else as the network */
    bool spans_hosts;
} Calibration;

/* On all ranks, for about so many seconds. The result holds on rank 0. */
Calibration calibration_measure(double seconds);
