/*
 * The baseline for runs without values: a stencil's messages and flops written by hand, on the same simulated cluster.
 * "rows" does what jacobi2d.scn does, and "tiles" what tiles-star.scn does. "wave" does what skewed-rows.scn does
 * with M = N and T columns after the first. Prints the simulated time.
 * It takes SMPI as it comes. With TUNED, it has the heap and the spared clock that regsim gives SMPI.
 */
#include "sim/launch/isolate.h"
#include "sim/launch/smpi_launch.h"
#include "sim/launch/thread_clock.h"
#include "sim/run/heap.h"

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    int rows, columns; /* of the grid of ranks */
    int size, sweeps;
    double flops_a_point;
    bool is_wave;
    double end;
} Stencil;

static int part_of(int count, int parts, int part)
{
    return count / parts + (part < count % parts);
}

static void run_stencil(int rank, const Host *host, gpointer data)
{
    Stencil *stencil = data;
    const int row = rank / stencil->columns;
    const int column = rank % stencil->columns;
    const int height = part_of(stencil->size - 2, stencil->rows, row);
    const int width = part_of(stencil->size - 2, stencil->columns, column);
    const struct {
        bool exists;
        int rank, length;
    } neighbours[] = {{row > 0, rank - stencil->columns, width},
                      {column > 0, rank - 1, height},
                      {column < stencil->columns - 1, rank + 1, height},
                      {row < stencil->rows - 1, rank + stencil->columns, width}};
    for (int sweep = 0; sweep < stencil->sweeps; sweep++) {
        MPI_Request requests[2 * G_N_ELEMENTS(neighbours)];
        int posted = 0;
        for (size_t i = 0; sweep > 0 && i < G_N_ELEMENTS(requests); i++) {
            const size_t side = i % G_N_ELEMENTS(neighbours);
            if (neighbours[side].exists && i == side)
                MPI_Irecv(host->nowhere, neighbours[side].length, MPI_DOUBLE, neighbours[side].rank, 0, MPI_COMM_WORLD,
                          &requests[posted++]);
            else if (neighbours[side].exists)
                MPI_Isend(host->nowhere, neighbours[side].length, MPI_DOUBLE, neighbours[side].rank, 0, MPI_COMM_WORLD,
                          &requests[posted++]);
        }
        for (int i = 0; i < posted; i++)
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        cost_spend_work(host->cost, rank, &(WorkRecord){.flops = stencil->flops_a_point * height * width});
    }
    stencil->end = fmax(stencil->end, host->now());
}

static void run_wave(int rank, const Host *host, gpointer data)
{
    Stencil *stencil = data;
    const int height = stencil->size / stencil->rows - (rank == 0);
    /* A column goes on while the next comes in. */
    for (int column = 0; column <= stencil->sweeps; column++) {
        MPI_Request requests[2];
        int posted = 0;
        if (rank > 0 && column < stencil->sweeps)
            MPI_Irecv(host->nowhere, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, &requests[posted++]);
        if (rank < stencil->rows - 1 && column > 0)
            MPI_Isend(host->nowhere, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD, &requests[posted++]);
        for (int i = 0; i < posted; i++)
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        if (column < stencil->sweeps)
            cost_spend_work(host->cost, rank, &(WorkRecord){.flops = stencil->flops_a_point * height});
    }
    stencil->end = fmax(stencil->end, host->now());
}

static void start_rank(int rank, const Host *host, gpointer stencil)
{
#ifdef TUNED
    heap_use_huge_pages();
#endif
    (((const Stencil *)stencil)->is_wave ? run_wave : run_stencil)(rank, host, stencil);
}

static char *simulate(gpointer data, GError **error)
{
    const Stencil *stencil = data;
    const Cluster cluster = {
        .options =
            &(RunOptions){.ranks = stencil->rows * stencil->columns, .platform = "flat", .without_values = true}};
#ifdef TUNED
    thread_clock_spare();
#endif
    bool deadlocked = false;
    if (!smpi_launch(&cluster, start_rank, data, NULL, &deadlocked, error))
        return NULL;
    return g_strdup_printf("{\"simulated_time\": %.17g}", stencil->end);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        g_printerr("usage: halo rows|tiles|wave RANKS N T, with a square number of ranks for tiles\n");
        return 2;
    }
    const int ranks = (int)g_ascii_strtoll(argv[2], NULL, 10);
    const int size = (int)g_ascii_strtoll(argv[3], NULL, 10);
    const int steps = (int)g_ascii_strtoll(argv[4], NULL, 10);
    const int side = (int)lround(sqrt(ranks));
    Stencil stencil = {.rows = side, .columns = side, .size = size, .sweeps = steps, .flops_a_point = 4};
    if (strcmp(argv[1], "rows") == 0)
        stencil = (Stencil){.rows = ranks, .columns = 1, .size = size, .sweeps = 2 * steps, .flops_a_point = 5};
    else if (strcmp(argv[1], "wave") == 0)
        stencil =
            (Stencil){.rows = ranks, .columns = 1, .size = size, .sweeps = steps, .flops_a_point = 2, .is_wave = true};
    g_autoptr(GError) error = NULL;
    g_autofree char *answer = isolate(simulate, &stencil, &error);
    g_print("%s\n", answer != NULL ? answer : error->message);
    return answer == NULL;
}
