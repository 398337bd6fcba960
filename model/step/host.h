/* What a launcher offers the ranks that it starts, beyond MPI. */
#pragma once

#include "model/cost/cost.h"
#include "model/step/nodes.h"

typedef void (*OffloadedWork)(char *const *data_by_node, int nodes, const void *argument);

typedef struct {
    double (*now)(void);
    CostModel *cost; /* NULL on a real MPI, where work takes its own time */

    /* Returns once every rank has called it, without any traffic that could disturb ranks still at work. */
    void (*meet)(void);

    /* 2 GiB of addresses for messages without values; NULL unless asked for. */
    char *nowhere;

    const Nodes *nodes;

    /* For one rank of each node. Once all have called it, it does the work once and lets `seconds` pass. */
    void (*offload)(int node, char *data, OffloadedWork work, const void *argument, double seconds);
} Host;
