#include "sim/launch/switches.h"

#include <simgrid/actor.h>
#include <simgrid/barrier.h>

static struct {
    int nodes, arrived;
    char **data;
    sg_bar_t meeting;
} switches;

void switches_start(int nodes)
{
    switches.nodes = nodes;
    switches.data = g_new(char *, (size_t)nodes);
    switches.meeting = sg_barrier_init((unsigned)nodes);
}

void switches_offload(int node, char *data, OffloadedWork work, const void *argument, double seconds)
{
    switches.data[node] = data;
    if (++switches.arrived == switches.nodes) {
        work(switches.data, switches.nodes, argument);
        switches.arrived = 0;
    }
    sg_barrier_wait(switches.meeting);
    sg_actor_sleep_for(seconds);
}
