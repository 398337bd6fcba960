#include "sim/mpi/fit.h"

#include "sim/mpi/message_probes.h"

#include <math.h>
#include <stdlib.h>

static Measurement rate(double amount, const Probe *probe)
{
    const Measurement time = probe_measurement(probe);
    return (Measurement){amount / time.median, time.spread};
}

static double trips_of(const CoreLoop *loop, const Probe *probe)
{
    return (double)probe->size / (double)loop->bytes_a_trip;
}

static double weight_of(const CoreLoop *loop, const Probe *probe, double speed)
{
    return fmax(probe_measurement(probe).median * speed / trips_of(loop, probe) - loop->operations, 1);
}

static int compare_measurements(const void *a, const void *b)
{
    const double left = ((const Measurement *)a)->median, right = ((const Measurement *)b)->median;
    return (left > right) - (left < right);
}

/* The median of the loops, since on any core one of them meets a limit that most code doesn't. */
static Measurement plain_speed(const Probes *probes)
{
    Measurement speeds[PLAIN_LOOPS];
    for (int i = 0; i < PLAIN_LOOPS; i++)
        speeds[i] = rate(plain_loops[i].operations * trips_of(&plain_loops[i], probes->plain[i]), probes->plain[i]);
    qsort(speeds, PLAIN_LOOPS, sizeof *speeds, compare_measurements);
    const Measurement low = speeds[(PLAIN_LOOPS - 1) / 2], high = speeds[PLAIN_LOOPS / 2];
    return (Measurement){(low.median + high.median) / 2, (low.spread + high.spread) / 2};
}

static void fit_core(const Probes *probes, Calibration *found)
{
    found->speed = plain_speed(probes);
    const double speed = found->speed.median;
    double weights[WEIGHING_LOOPS];
    for (int i = 0; i < WEIGHING_LOOPS; i++)
        weights[i] = weight_of(&weighing_loops[i], probes->weighing[i], speed);
    found->fine.weights = (OperationWeights){.division = weights[OF_DIVISION],
                                             .integer_division = weights[OF_INTEGER_DIVISION],
                                             .loop = weights[OF_SHORT_LOOP],
                                             .function = weights[OF_FUNCTION],
                                             .chain = weights[OF_CHAIN],
                                             .stride = weight_of(&stride_loop, probes->stride, speed)};
}

/* The long runs give the time of a byte, and the short ones what a run adds. */
static void fit_packing(const Probes *probes, Calibration *found)
{
    found->pack_bandwidth = rate((double)probes->long_runs->size, probes->long_runs);
    const double runs = 2 * (double)probes->short_runs->size / SHORT_RUN_PITCH;
    found->fine.pack_run_seconds =
        fmax(probe_measurement(probes->short_runs).median / runs - SHORT_RUN_BYTES / found->pack_bandwidth.median, 0);
}

static double byte_seconds(const Probe *probe)
{
    return probe_measurement(probe).median / (double)probe->size;
}

/* Of the memory loop. Much follows from it, so it is the best of the smallest working sets. */
static double byte_seconds_in_cache(const Probes *probes)
{
    const Probe *const *sets = probes->working_sets;
    return fmin(byte_seconds(sets[0]), fmin(byte_seconds(sets[1]), byte_seconds(sets[2])));
}

/* The memory's part of a time that is the longer of it and the core's, and an unhidden share of the shorter. */
static double memory_part(double whole, double core, double unhidden_share)
{
    return whole >= (1 + unhidden_share) * core ? whole - unhidden_share * core
                                                : fmax(whole - core, 0) / fmax(unhidden_share, 1e-9);
}

/* The share at which a loop with little work and one with much agree on the memory's time. */
static double find_unhidden_share(const Probes *probes)
{
    enum { STEPS = 90 }; /* up to 0.9 */
    const double idle = byte_seconds(probes->working_sets[probes->working_set_count - 1]);
    const double idle_core = byte_seconds_in_cache(probes);
    const double busy = byte_seconds(probes->busy_in_memory), busy_core = byte_seconds(probes->plain[PLAIN_LOOPS - 1]);
    int step = 0;
    for (; step < STEPS; step++) {
        const double share = step / 100.0, memory = memory_part(idle, idle_core, share);
        if (fmax(memory, busy_core) + share * fmin(memory, busy_core) >= busy)
            break;
    }
    return step / 100.0;
}

/* Where no cache's end shows, as in a loop that is slow anyway, some time is still put down to the memory. */
static Measurement memory_rate(const Probes *probes, const Probe *probe, double unhidden_share)
{
    const double whole = byte_seconds(probe);
    const double memory = memory_part(whole, byte_seconds_in_cache(probes), unhidden_share);
    return (Measurement){1 / fmax(memory, whole / 10), probe_measurement(probe).spread};
}

/* The cache ends where the loop slows down for good. Beyond it, each working set pays a share of the largest's time. */
static void fit_caches(const Probes *probes, double largest_rate, Calibration *found)
{
    const double noticeable = 1.15;
    const unsigned count = probes->working_set_count;
    double seconds[MISS_CURVE_POINTS] = {0};
    for (unsigned i = count; i-- > 0;)
        seconds[i] = fmin(byte_seconds(probes->working_sets[i]), i + 1 < count ? seconds[i + 1] : INFINITY);
    const double core = byte_seconds_in_cache(probes);
    unsigned fitting = 1;
    while (fitting + 1 < count && seconds[fitting] < noticeable * core)
        fitting++;
    found->cache = probes->working_sets[fitting - 1]->size;
    for (unsigned i = fitting; i < count; i++)
        found->fine.misses[found->fine.miss_count++] =
            (MissPoint){(double)probes->working_sets[i]->size,
                        fmin(memory_part(seconds[i], core, found->fine.unhidden_share) * largest_rate, 1)};
}

/* Half of that loop's bytes are scattered, and the others are a stream. */
static double find_scatter_factor(const Probes *probes, double unhidden_share)
{
    unsigned alike = 0;
    while (probes->working_sets[alike]->size < probes->stride_in_memory->size)
        alike++;
    const double mixed =
        memory_part(byte_seconds(probes->stride_in_memory), byte_seconds(probes->stride), unhidden_share);
    return fmax(2 * mixed * memory_rate(probes, probes->working_sets[alike], unhidden_share).median - 1, 1);
}

static void fit_memory(const Probes *probes, Calibration *found)
{
    const double unhidden_share = found->fine.unhidden_share = find_unhidden_share(probes);
    const Measurement together =
        memory_rate(probes, probes->working_sets[probes->working_set_count - 1], unhidden_share);
    const Measurement alone = memory_rate(probes, probes->memory_alone, unhidden_share);
    found->memory_bandwidth = (Measurement){fmax(alone.median, together.median), alone.spread};
    found->host_memory_bandwidth =
        (Measurement){fmax(together.median * found->cores, found->memory_bandwidth.median), together.spread};
    fit_caches(probes, together.median, found);
    found->fine.scatter_factor = find_scatter_factor(probes, unhidden_share);
}

/* A larger message is taken to be no faster, which leaves out the sizes that noise has hit. */
static void measure_exchanges(const Probes *probes, const RouteProbes *route, Measurement exchanges[MESSAGE_SIZES])
{
    for (int i = MESSAGE_SIZES; i-- > 0;) {
        exchanges[i] = probe_measurement(route->exchanges[i]);
        const double whole = exchanges[i].median;
        exchanges[i].median = fmax(whole - probe_measurement(probes->touches[i]).median, whole / 4);
        if (i + 1 < MESSAGE_SIZES)
            exchanges[i].median = fmin(exchanges[i].median, exchanges[i + 1].median);
    }
}

static void fit_route(RouteFigures *route, double overhead)
{
    route->latency = route->exchanges[0].median - 2 * overhead;
    for (int i = 0; i < MESSAGE_SIZES; i++)
        route->bandwidth =
            fmax(route->bandwidth, (double)(SMALLEST_MESSAGE << i) / (route->exchanges[i].median - 2 * overhead));
}

/* Each further message of a burst costs a rank a send and a receive. Some time has to be left for the latency. */
static void fit_messages(const Probes *probes, Calibration *found)
{
    const double most_of_exchange = 0.45;
    measure_exchanges(probes, &probes->network, found->network.exchanges);
    measure_exchanges(probes, &probes->loopback, found->loopback.exchanges);
    const Measurement burst = probe_measurement(probes->burst);
    const double single = found->network.exchanges[0].median;
    const double overhead = fmax(burst.median - single, 0) / (BURST_MESSAGES - 1) / 2;
    found->overhead = (Measurement){
        fmin(overhead, most_of_exchange * fmin(single, found->loopback.exchanges[0].median)), burst.spread};
    fit_route(&found->network, found->overhead.median);
    fit_route(&found->loopback, found->overhead.median);
}

void calibration_fit(const Probes *probes, Calibration *found)
{
    fit_core(probes, found);
    fit_packing(probes, found);
    fit_memory(probes, found);
    fit_messages(probes, found);
}
