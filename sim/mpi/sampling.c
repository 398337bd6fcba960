#include "sim/mpi/sampling.h"

#include <mpi.h>
#include <sys/resource.h>
#include <time.h>

/* Long enough for the clock and the barrier, and short enough that most samples escape the scheduler. */
#define SAMPLE_SECONDS 0.5e-3
#define LONG_RUN_SECONDS 3e-3

enum { MOST_REPETITIONS = 1 << 16, WARM_UP_RUNS = 2, MOST_TRIES = 3, ROUNDS_A_LONG_RUN = 4 };

Probe *probe_add(GPtrArray *probes, Probe probe)
{
    probe.repetitions = 1;
    probe.seconds = g_array_new(FALSE, FALSE, sizeof(double));
    probe.disturbed = g_array_new(FALSE, FALSE, sizeof(double));
    g_ptr_array_add(probes, g_memdup2(&probe, sizeof probe));
    return probes->pdata[probes->len - 1];
}

void probe_free(Probe *probe)
{
    g_array_unref(probe->seconds);
    g_array_unref(probe->disturbed);
    g_free(probe);
}

static double slowest(double seconds)
{
    double most = 0;
    MPI_Allreduce(&seconds, &most, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return most;
}

static void repeat(const Probe *probe, int times)
{
    for (int i = 0; probe->run != NULL && i < times; i++)
        probe->run(probe);
}

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static long times_preempted(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

/* Of this rank's local probes. */
typedef struct {
    double elapsed, on_core;
} CoreTime;

/* False if a rank lost its core, and may have kept another waiting. */
static bool try_sample(Probe *probe, CoreTime *all)
{
    const long preempted = times_preempted();
    MPI_Barrier(MPI_COMM_WORLD);
    const CoreTime start = {.on_core = processor_seconds(), .elapsed = MPI_Wtime()};
    repeat(probe, probe->repetitions);
    const double elapsed = MPI_Wtime() - start.elapsed, on_core = processor_seconds() - start.on_core;
    const bool was_preempted = probe->run != NULL && times_preempted() != preempted;
    if (probe->is_local)
        *all = (CoreTime){all->elapsed + elapsed, all->on_core + MIN(on_core, elapsed)};
    const double own[] = {probe->is_local && was_preempted ? on_core : elapsed, was_preempted && !probe->is_local};
    double most[2] = {0};
    MPI_Allreduce(own, most, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    const double each = most[0] / probe->repetitions;
    g_array_append_val(most[1] > 0 ? probe->disturbed : probe->seconds, each);
    probe->repetitions = (int)CLAMP(SAMPLE_SECONDS / MAX(each, 1e-9), 1, MOST_REPETITIONS);
    return most[1] == 0;
}

static bool is_long(const Probe *probe)
{
    const GArray *seconds = probe->seconds->len > 0 ? probe->seconds : probe->disturbed;
    return seconds->len > 0 && g_array_index(seconds, double, seconds->len - 1) > LONG_RUN_SECONDS;
}

/* A long run evens out by itself, so most rounds leave it out and give the short ones more samples. */
static void sample_each(const GPtrArray *probes, int round, CoreTime *all)
{
    for (guint i = 0; i < probes->len; i++) {
        Probe *probe = probes->pdata[i];
        if (is_long(probe) && round % ROUNDS_A_LONG_RUN != 0)
            continue;
        repeat(probe, is_long(probe) ? 1 : WARM_UP_RUNS);
        for (int tries = 1; !try_sample(probe, all) && tries < MOST_TRIES;)
            tries++;
    }
}

/* The first round only touches the memory, and finds how many runs make a sample. */
Sampling probes_sample(const GPtrArray *probes, double seconds)
{
    const double start = MPI_Wtime();
    sample_each(probes, 0, &(CoreTime){0});
    for (guint i = 0; i < probes->len; i++) {
        const Probe *probe = probes->pdata[i];
        g_array_set_size(probe->seconds, 0);
        g_array_set_size(probe->disturbed, 0);
    }
    CoreTime all = {0};
    int rounds = 0;
    do {
        sample_each(probes, rounds++, &all);
    } while (slowest(MPI_Wtime() - start) < seconds);
    return (Sampling){rounds, slowest(1 - all.on_core / all.elapsed)};
}

static gint compare_times(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const GArray *sorted, double share)
{
    const double position = share * (sorted->len - 1);
    const guint below = (guint)position;
    const double *values = (const double *)sorted->data;
    return values[below] + (position - below) * (values[MIN(below + 1, sorted->len - 1)] - values[below]);
}

Measurement probe_measurement(const Probe *probe)
{
    GArray *seconds = probe->seconds->len > 0 ? probe->seconds : probe->disturbed;
    g_array_sort(seconds, compare_times);
    const double median = MAX(quantile(seconds, 0.5), 1e-12);
    return (Measurement){median, (quantile(seconds, 0.75) - quantile(seconds, 0.25)) / 2 / median};
}
