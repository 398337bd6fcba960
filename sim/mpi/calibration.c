/* Chooses the probes, and turns their times into the figures of the cost model. */
#include "sim/mpi/calibration.h"

#include "sim/mpi/commands.h"
#include "sim/mpi/core_probes.h"
#include "sim/mpi/message_probes.h"

#include <math.h>
#include <mpi.h>

enum {
    CORE_BYTES = 96000, /* beyond the innermost cache and within the next, as most work that fits is */
    STRIDED_BYTES = 4 * CORE_BYTES,
    LEAST_WORKING_SET = 128 << 10,
    FINE_WORKING_SETS = 32 << 20, /* below this they grow by half an octave */
    HOST_BYTES = 512 << 20,      /* far beyond a host's caches */
    LEAST_RANK_BYTES = 32 << 20,
    MOST_RANK_BYTES = 256 << 20,
    SPARE_BYTES = 1 << 20,
    LARGEST_EAGER = 1 << 20,
    LARGEST_MESSAGE = SMALLEST_MESSAGE << (MESSAGE_SIZES - 1)
};

typedef struct {
    const Probe *exchanges[MESSAGE_SIZES];
} RouteProbes;

typedef struct {
    GPtrArray *all;
    char *memory, *messages;
    const Probe *plain[PLAIN_LOOPS], *weighing[WEIGHING_LOOPS], *stride, *short_runs, *long_runs;
    const Probe *working_sets[MISS_CURVE_POINTS], *memory_alone;
    unsigned working_set_count;
    const Probe *touches[MESSAGE_SIZES], *burst;
    RouteProbes network, loopback;
} Probes;

/* The same on all ranks. */
typedef struct {
    int cores;     /* ranks on the first host */
    int neighbour; /* the last of them */
} FirstHost;

static FirstHost find_first_host(void)
{
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    int figures[2] = {0};
    MPI_Comm_size(host, &figures[0]);
    MPI_Allreduce(&(int){own_rank()}, &figures[1], 1, MPI_INT, MPI_MAX, host);
    MPI_Comm_free(&host);
    MPI_Bcast(figures, 2, MPI_INT, 0, MPI_COMM_WORLD);
    return (FirstHost){figures[0], figures[1]};
}

static const Probe *add_loop(const Probes *probes, void (*run)(const Probe *probe), size_t size)
{
    return probe_add(probes->all, (Probe){.run = run, .size = size, .memory = probes->memory, .is_local = true});
}

/* All ranks run them at once, as they would a program: cores share units, caches and a power budget. */
static void add_core_probes(Probes *probes, size_t largest)
{
    for (int i = 0; i < PLAIN_LOOPS; i++)
        probes->plain[i] = add_loop(probes, plain_loops[i].run, CORE_BYTES);
    for (int i = 0; i < WEIGHING_LOOPS; i++)
        probes->weighing[i] = add_loop(probes, weighing_loops[i].run, CORE_BYTES);
    probes->stride = add_loop(probes, stride_loop.run, STRIDED_BYTES);
    probes->short_runs = add_loop(probes, pack_short_runs, STRIDED_BYTES);
    probes->long_runs = add_loop(probes, pack_long_runs, CORE_BYTES);
    for (size_t size = LEAST_WORKING_SET; size <= largest; size *= 2) {
        probes->working_sets[probes->working_set_count++] = add_loop(probes, memory_loop.run, size);
        if (size < FINE_WORKING_SETS)
            probes->working_sets[probes->working_set_count++] = add_loop(probes, memory_loop.run, size / 2 * 3);
    }
    probes->memory_alone = add_loop(probes, own_rank() == 0 ? memory_loop.run : NULL, largest);
}

static Probe between_first_and(const Probes *probes, int other, void (*run)(const Probe *probe), size_t size)
{
    return (Probe){.run = own_rank() == 0 || own_rank() == other ? run : NULL,
                   .size = size,
                   .peer = own_rank() == 0 ? other : 0,
                   .memory = probes->messages,
                   .is_local = run == touch_messages};
}

static void add_for_each_size(const Probes *probes, int other, void (*run)(const Probe *probe), const Probe **added)
{
    for (int i = 0; i < MESSAGE_SIZES; i++)
        added[i] = probe_add(probes->all, between_first_and(probes, other, run, (size_t)SMALLEST_MESSAGE << i));
}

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

static void fit_core(const Probes *probes, Calibration *found)
{
    found->speed = (Measurement){.median = 1};
    for (int i = 0; i < PLAIN_LOOPS; i++) {
        const Measurement speed =
            rate(plain_loops[i].operations * trips_of(&plain_loops[i], probes->plain[i]), probes->plain[i]);
        found->speed.median *= pow(speed.median, 1.0 / PLAIN_LOOPS);
        found->speed.spread += speed.spread / PLAIN_LOOPS;
    }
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

/* The cache ends where the loop slows down for good. Beyond it, each working set pays a share of the largest's time. */
static void fit_memory(const Probes *probes, Calibration *found)
{
    const double noticeable = 1.15;
    const unsigned count = probes->working_set_count;
    const Measurement together = rate((double)probes->working_sets[count - 1]->size, probes->working_sets[count - 1]);
    const Measurement alone = rate((double)probes->memory_alone->size, probes->memory_alone);
    found->memory_bandwidth = (Measurement){fmax(alone.median, together.median), alone.spread};
    found->host_memory_bandwidth =
        (Measurement){fmax(together.median * found->cores, found->memory_bandwidth.median), together.spread};

    double shares[MISS_CURVE_POINTS] = {0};
    for (unsigned i = count; i-- > 0;) {
        const double share =
            together.median / rate((double)probes->working_sets[i]->size, probes->working_sets[i]).median;
        shares[i] = fmin(share, i + 1 < count ? shares[i + 1] : 1);
    }
    unsigned fitting = 1;
    while (fitting + 1 < count && shares[fitting] < noticeable * shares[0])
        fitting++;
    found->cache = probes->working_sets[fitting - 1]->size;
    for (unsigned i = fitting; i < count; i++)
        found->fine.misses[found->fine.miss_count++] = (MissPoint){(double)probes->working_sets[i]->size, shares[i]};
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

static char *new_doubles(size_t bytes)
{
    double *values = g_malloc(bytes);
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        values[i] = 1 + (double)(i % 1021) / 1021;
    return (char *)values;
}

Calibration calibration_measure(double seconds)
{
    const FirstHost host = find_first_host();
    const int last = rank_count() - 1;
    size_t largest = MOST_RANK_BYTES;
    while (largest > LEAST_RANK_BYTES && largest * (size_t)host.cores > HOST_BYTES)
        largest /= 2;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)probe_free);
    g_autofree char *memory = new_doubles(largest + SPARE_BYTES);
    g_autofree char *messages = g_malloc0(2 * (size_t)LARGEST_MESSAGE);
    Probes probes = {.all = all, .memory = memory, .messages = messages};
    add_core_probes(&probes, largest);
    add_for_each_size(&probes, last, touch_messages, probes.touches);
    add_for_each_size(&probes, last, exchange_once, probes.network.exchanges);
    probes.burst = probe_add(all, between_first_and(&probes, last, exchange_burst, 0));
    probes.loopback = probes.network;
    if (host.neighbour != 0 && host.neighbour != last)
        add_for_each_size(&probes, host.neighbour, exchange_once, probes.loopback.exchanges);
    const Sampling sampling = probes_sample(all, seconds);

    Calibration found = {.sampling = sampling, .cores = host.cores, .spans_hosts = host.cores < rank_count()};
    const Probe eager = between_first_and(&probes, last, exchange_once, LARGEST_EAGER);
    found.eager = eager.run != NULL ? find_eager_limit(&eager, own_rank() == 0) : 0;
    fit_core(&probes, &found);
    fit_packing(&probes, &found);
    fit_memory(&probes, &found);
    fit_messages(&probes, &found);
    return found;
}
