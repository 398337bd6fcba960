#include "sim/launch/message_time.h"

#include <simgrid/host.h>

/* By these the SMPI model scales a message of more than `size` bytes. SimGrid's C interface doesn't tell them. */
static const struct {
    size_t size;
    double latency, bandwidth;
} factors[] = {{65472, 11.6436, 0.940694}, {15424, 3.48845, 0.697866}, {9376, 2.59299, 0.58729},
               {5776, 2.18796, 1.08739},   {3484, 1.88101, 0.77493},   {1426, 1.61075, 0.608902},
               {732, 1.9503, 0.341987},    {257, 1.95341, 0.338112},   {0, 2.01467, 0.812084}};

static struct {
    const_sg_host_t from, to;
    bool has_factors;
    double overhead;
    double latency, bandwidth; /* 0 until asked for */
} route;

void message_time_start(const GPtrArray *hosts, bool has_factors, double overhead)
{
    route.from = route.to = hosts->pdata[0];
    for (guint rank = hosts->len / 2; route.to == route.from && rank < hosts->len; rank++)
        route.to = hosts->pdata[rank];
    route.has_factors = has_factors;
    route.overhead = overhead;
}

/* One route across half of the machine stands for all. */
MessageTime message_time_estimate(size_t bytes)
{
    if (route.bandwidth == 0) {
        route.latency = sg_host_get_route_latency(route.from, route.to);
        route.bandwidth = sg_host_get_route_bandwidth(route.from, route.to);
    }
    MessageTime time = {route.latency, route.bandwidth > 0 ? (double)bytes / route.bandwidth : 0};
    size_t row = 0;
    while (row + 1 < G_N_ELEMENTS(factors) && bytes <= factors[row].size)
        row++;
    if (route.has_factors)
        time = (MessageTime){time.latency * factors[row].latency, time.transfer / factors[row].bandwidth};
    /* A sender's overheads add up as its transfers do. */
    return (MessageTime){time.latency + route.overhead, time.transfer + route.overhead};
}
