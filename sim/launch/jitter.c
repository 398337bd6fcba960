#include "sim/launch/jitter.h"

#include <mpi.h>
#include <simgrid/actor.h>
#include <simgrid/host.h>

#define LEAST_LATENCY 1e-6

static struct {
    GRand *random;
    double *slowdown; /* by rank */
    double longest_pause;
} jitter;

void jitter_start(guint32 seed, const GPtrArray *hosts)
{
    jitter.random = g_rand_new_with_seed(seed);
    jitter.slowdown = g_new(double, hosts->len);
    for (guint rank = 0; rank < hosts->len; rank++)
        jitter.slowdown[rank] = g_rand_double_range(jitter.random, 1, 2);
    const_sg_host_t first = hosts->pdata[0];
    const_sg_host_t last = hosts->pdata[hosts->len - 1];
    const double latency = first != last ? sg_host_get_route_latency(first, last) : 0;
    jitter.longest_pause = 4 * MAX(latency, LEAST_LATENCY);
}

void jitter_compute(double flops)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    smpi_execute_flops(flops * jitter.slowdown[rank] * g_rand_double_range(jitter.random, 1, 1.25));
}

void jitter_pause(void)
{
    sg_actor_sleep_for(jitter.longest_pause * g_rand_double_range(jitter.random, 0.001, 1));
}
