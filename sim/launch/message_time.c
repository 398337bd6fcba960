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
    GPtrArray *hosts;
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
    route.hosts = g_ptr_array_copy((GPtrArray *)hosts, NULL, NULL);
    route.has_factors = has_factors;
    route.overhead = overhead;
}

MessageTime message_time_factors(double bytes)
{
    size_t row = 0;
    while (row + 1 < G_N_ELEMENTS(factors) && bytes <= (double)factors[row].size)
        row++;
    return (MessageTime){factors[row].latency, 1 / factors[row].bandwidth};
}

static MessageTime time_on_route(double latency, double bandwidth, size_t bytes)
{
    const MessageTime factor = route.has_factors ? message_time_factors((double)bytes) : (MessageTime){1, 1};
    const double transfer = bandwidth > 0 ? (double)bytes / bandwidth : 0;
    /* A sender's overheads add up as its transfers do. */
    return (MessageTime){latency * factor.latency + route.overhead, transfer * factor.transfer + route.overhead};
}

/* One route across half of the machine stands for all. */
MessageTime message_time_estimate(size_t bytes)
{
    if (route.bandwidth == 0) {
        route.latency = sg_host_get_route_latency(route.from, route.to);
        route.bandwidth = sg_host_get_route_bandwidth(route.from, route.to);
    }
    return time_on_route(route.latency, route.bandwidth, bytes);
}

/* SimGrid works a route out anew each time, so the latest are kept. */
MessageTime message_time_between(int from, int to, size_t bytes)
{
    enum { KEPT = 1 << 16 };
    static struct {
        const_sg_host_t from, to;
        double latency, bandwidth;
    } kept[KEPT];
    const_sg_host_t source = route.hosts->pdata[from];
    const_sg_host_t destination = route.hosts->pdata[to];
    __typeof__(*kept) *known = &kept[((guint)from * 8 + (guint)(to - from) * 2654435761U / (G_MAXUINT / KEPT)) % KEPT];
    if (known->from != source || known->to != destination)
        *known = (__typeof__(*kept)){.from = source,
                                     .to = destination,
                                     .latency = sg_host_get_route_latency(source, destination),
                                     .bandwidth = sg_host_get_route_bandwidth(source, destination)};
    return time_on_route(known->latency, known->bandwidth, bytes + ENVELOPE_BYTES);
}
