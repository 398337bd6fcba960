/* What a launcher offers the ranks that it starts, beyond MPI. */
#pragma once

#include "model/cost/cost.h"
#include "model/step/nodes.h"

typedef void (*OffloadedWork)(char *const *data_by_node, int nodes, const void *argument);

/* Seconds that one message takes between two hosts, if it has the links to itself. */
typedef struct {
    double latency;  /* passes for all messages at once */
    double transfer; /* adds up over those that share a link */
} MessageTime;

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

    /* An estimate to choose algorithms by, the same on all ranks. NULL if nothing is known of the network. */
    MessageTime (*message_time)(size_t bytes);
    bool has_chosen_allreduce; /* the user has named MPI's algorithm */
} Host;

/* `host` may be NULL. An unknown network is taken to be a cluster's. */
static inline MessageTime host_message_time(const Host *host, size_t bytes)
{
    return host != NULL && host->message_time != NULL ? host->message_time(bytes)
                                                      : (MessageTime){2e-6, (double)bytes / 10e9};
}
