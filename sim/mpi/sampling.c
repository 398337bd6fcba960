#include "sim/mpi/sampling.h"

#include <mpi.h>

/* Long enough for the clock and the barrier, and short enough that most samples escape the scheduler. */
#define SAMPLE_SECONDS 0.5e-3

/* On a machine so busy that ranks take turns on a core, a round takes seconds. */
#define PATIENCE_SECONDS 15.0

enum { FEWEST_ROUNDS = 3, MOST_REPETITIONS = 1 << 16, WARM_UP_RUNS = 2 };

Probe *probe_add(GPtrArray *probes, Probe probe)
{
    probe.repetitions = 1;
    probe.seconds = g_array_new(FALSE, FALSE, sizeof(double));
    g_ptr_array_add(probes, g_memdup2(&probe, sizeof probe));
    return probes->pdata[probes->len - 1];
}

void probe_free(Probe *probe)
{
    g_array_unref(probe->seconds);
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

static void sample(Probe *probe)
{
    repeat(probe, WARM_UP_RUNS);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    repeat(probe, probe->repetitions);
    const double each = slowest(MPI_Wtime() - start) / probe->repetitions;
    g_array_append_val(probe->seconds, each);
    probe->repetitions = (int)CLAMP(SAMPLE_SECONDS / MAX(each, 1e-9), 1, MOST_REPETITIONS);
}

static void sample_each(const GPtrArray *probes)
{
    for (guint i = 0; i < probes->len; i++)
        sample(probes->pdata[i]);
}

/* The first round only touches the memory, and finds how many runs make a sample. */
void probes_sample(const GPtrArray *probes, double seconds)
{
    const double start = MPI_Wtime();
    sample_each(probes);
    for (guint i = 0; i < probes->len; i++)
        g_array_set_size(((Probe *)probes->pdata[i])->seconds, 0);
    double spent = 0;
    for (int round = 0; spent < (round < FEWEST_ROUNDS ? MAX(seconds, PATIENCE_SECONDS) : seconds); round++) {
        sample_each(probes);
        spent = slowest(MPI_Wtime() - start);
    }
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
    g_array_sort(probe->seconds, compare_times);
    const double median = MAX(quantile(probe->seconds, 0.5), 1e-12);
    return (Measurement){median, (quantile(probe->seconds, 0.75) - quantile(probe->seconds, 0.25)) / 2 / median};
}
