/* Chooses the probes, and runs them. */
#include "sim/mpi/commands.h"
#include "sim/mpi/fit.h"
#include "sim/mpi/message_probes.h"

#include <mpi.h>

enum {
    CORE_BYTES = 96000, /* beyond the innermost cache and within the next, as most work that fits is */
    STRIDED_BYTES = 4 * CORE_BYTES,
    LEAST_WORKING_SET = 128 << 10,
    FINE_WORKING_SETS = 32 << 20, /* below this they grow by half an octave */
    HOST_BYTES = 512 << 20,       /* far beyond a host's caches */
    LEAST_RANK_BYTES = 32 << 20,
    MOST_RANK_BYTES = 256 << 20,
    SPARE_BYTES = 1 << 20,
    LARGEST_EAGER = 1 << 20,
    LARGEST_MESSAGE = SMALLEST_MESSAGE << (MESSAGE_SIZES - 1)
};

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
    probes->stride_in_memory = add_loop(probes, stride_loop.run, LEAST_RANK_BYTES);
    probes->busy_in_memory = add_loop(probes, plain_loops[PLAIN_LOOPS - 1].run, largest);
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
    calibration_fit(&probes, &found);
    return found;
}
