/*
 * The baselines for regsim's traffic: patterns as one would write them in MPI, on the same simulated cluster. Each
 * does what the scenario of its name does. Prints the simulated time.
 */
#include "sim/launch/isolate.h"
#include "sim/launch/smpi_launch.h"

#include <math.h>
#include <mpi.h>
#include <string.h>

typedef struct Pattern Pattern;

struct Pattern {
    void (*run)(Pattern *pattern, int rank, const Host *host);
    int ranks, size, width; /* the last is of a panel or a tile */
    double start, end;
};

static void compute(const Host *host, int rank, double flops)
{
    cost_spend_work(host->cost, rank, &(WorkRecord){.flops = flops});
}

/* The time for making communicators is left out. */
static void summa(Pattern *pattern, int rank, const Host *host)
{
    const int side = (int)lround(sqrt(pattern->ranks));
    const int block = pattern->size / side;
    MPI_Comm row = MPI_COMM_NULL;
    MPI_Comm column = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank / side, rank, &row);
    MPI_Comm_split(MPI_COMM_WORLD, rank % side, rank, &column);
    host->meet();
    pattern->start = host->now();
    for (int first = 0; first < pattern->size; first += pattern->width) {
        MPI_Bcast(host->nowhere, block * pattern->width, MPI_DOUBLE, first / block, row);
        MPI_Bcast(host->nowhere, block * pattern->width, MPI_DOUBLE, first / block, column);
        compute(host, rank, 2.0 * block * block * pattern->width);
    }
    MPI_Comm_free(&row);
    MPI_Comm_free(&column);
}

static void transpose(Pattern *pattern, int rank, const Host *host)
{
    const int ranks = pattern->ranks;
    const int count = (pattern->size / ranks) * (pattern->size / ranks);
    for (int step = 1; step < ranks; step++)
        MPI_Sendrecv(host->nowhere, count, MPI_DOUBLE, (rank + step) % ranks, 0,
                     host->nowhere + (size_t)count * sizeof(double), count, MPI_DOUBLE, (rank - step + ranks) % ranks,
                     0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* The same by Bruck's algorithm, for a power of two: each round passes on half of the blocks. */
static void bruck(Pattern *pattern, int rank, const Host *host)
{
    const int ranks = pattern->ranks;
    const int count = ranks / 2 * (pattern->size / ranks) * (pattern->size / ranks);
    for (int step = 1; step < ranks; step *= 2)
        MPI_Sendrecv(host->nowhere, count, MPI_DOUBLE, (rank + step) % ranks, 0,
                     host->nowhere + (size_t)count * sizeof(double), count, MPI_DOUBLE, (rank - step + ranks) % ranks,
                     0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void reduction(Pattern *pattern, int rank, const Host *host)
{
    g_autofree double *own = g_new0(double, (size_t)pattern->size);
    g_autofree double *sum = g_new(double, (size_t)pattern->size);
    compute(host, rank, pattern->size);
    MPI_Allreduce(own, sum, pattern->size, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/* The next tile's edge is on its way while this one is computed. */
static void sweep(Pattern *pattern, int rank, const Host *host)
{
    const int tiles = pattern->size / pattern->width;
    const int rows = pattern->size / pattern->ranks;
    const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    const int below = rank + 1 < pattern->ranks ? rank + 1 : MPI_PROC_NULL;
    g_autofree MPI_Request *receives = g_new(MPI_Request, (size_t)tiles);
    g_autofree MPI_Request *sends = g_new(MPI_Request, (size_t)tiles);
    for (int tile = 0, posted = 0; tile < tiles; tile++) {
        for (; posted <= tile + 1 && posted < tiles; posted++)
            MPI_Irecv(host->nowhere, pattern->width, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &receives[posted]);
        MPI_Wait(&receives[tile], MPI_STATUS_IGNORE);
        compute(host, rank, 1.0 * rows * pattern->width);
        MPI_Isend(host->nowhere, pattern->width, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &sends[tile]);
    }
    for (int tile = 0; tile < tiles; tile++)
        MPI_Wait(&sends[tile], MPI_STATUS_IGNORE);
}

static void run_rank(int rank, const Host *host, gpointer data)
{
    Pattern *pattern = data;
    pattern->run(pattern, rank, host);
    pattern->end = fmax(pattern->end, host->now());
}

/* MPICH's choice for a large reduction. The cores are fast, so that messages decide the time. */
static char *simulate(gpointer data, GError **error)
{
    const Pattern *pattern = data;
    const RunOptions options = {.ranks = pattern->ranks,
                                .platform = "flat",
                                .without_values = true,
                                .speed = 100e9,
                                .given.speed = true,
                                .settings = (const char *const[]){"smpi/allreduce:rab_rdb", NULL}};
    bool deadlocked = false;
    if (!smpi_launch(&(Cluster){.options = &options}, run_rank, data, NULL, &deadlocked, error))
        return NULL;
    return g_strdup_printf("{\"simulated_time\": %.17g}", pattern->end - pattern->start);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(Pattern *pattern, int rank, const Host *host);
    } patterns[] = {
        {"summa", summa}, {"transpose", transpose}, {"bruck", bruck}, {"reduction", reduction}, {"sweep", sweep}};
    Pattern pattern = {0};
    for (size_t i = 0; argc == 5 && i < G_N_ELEMENTS(patterns); i++)
        if (strcmp(argv[1], patterns[i].name) == 0)
            pattern = (Pattern){.run = patterns[i].run,
                                .ranks = (int)g_ascii_strtoll(argv[2], NULL, 10),
                                .size = (int)g_ascii_strtoll(argv[3], NULL, 10),
                                .width = (int)g_ascii_strtoll(argv[4], NULL, 10)};
    if (pattern.ranks < 1 || pattern.size < 1 || pattern.width < 1) {
        g_printerr(
            "usage: by-hand summa|transpose|bruck|reduction|sweep RANKS N WIDTH, with sizes that divide evenly\n");
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *answer = isolate(simulate, &pattern, &error);
    g_print("%s\n", answer != NULL ? answer : error->message);
    return answer == NULL;
}
