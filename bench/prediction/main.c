/* kernels NAME N M: prints the quartiles of a step's time, in seconds. */
#include "kernel.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BATCHES = 401, FEWEST_BATCHES = 9, WARM_UP_STEPS = 3 };

#define BATCH_SECONDS 1e-3
#define ALL_SECONDS 0.4

static double *new_array(long elements)
{
    double *array = malloc((size_t)elements * sizeof *array);
    for (long i = 0; array != NULL && i < elements; i++)
        array[i] = 1 + (double)(i % 89) / 89;
    return array;
}

/* Of a step, on the slowest rank. */
static double time_steps(const Kernel *kernel, Problem *problem, int steps)
{
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < steps; i++)
        kernel->step(problem);
    const double own = (MPI_Wtime() - start) / steps;
    double slowest = 0;
    MPI_Allreduce(&own, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return slowest;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const Kernel *kernel, Problem *problem)
{
    double seconds[MOST_BATCHES], spent = 0;
    double last = time_steps(kernel, problem, WARM_UP_STEPS);
    int count = 0;
    while (count < MOST_BATCHES && (count < FEWEST_BATCHES || spent < ALL_SECONDS)) {
        const int steps = 1 + (int)(BATCH_SECONDS / last);
        seconds[count++] = last = time_steps(kernel, problem, steps);
        spent += last * steps;
    }
    qsort(seconds, (size_t)count, sizeof *seconds, compare_times);
    if (problem->rank == 0)
        printf("%g %g %g\n", seconds[count / 4], seconds[count / 2], seconds[3 * count / 4]);
}

int main(int argc, char **argv)
{
    const Kernel *kernel = kernels;
    while (argc == 4 && kernel->name != NULL && strcmp(kernel->name, argv[1]) != 0)
        kernel++;
    if (argc != 4 || kernel->name == NULL) {
        (void)fputs("usage: kernels NAME N M\n", stderr);
        return 2;
    }
    Problem problem = {.n = strtol(argv[2], NULL, 10), .m = strtol(argv[3], NULL, 10)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &problem.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &problem.ranks);
    const long elements = kernel->elements(&problem);
    double **const arrays[] = {&problem.a, &problem.b, &problem.c, &problem.out, &problem.in};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = new_array(elements);
    problem.index = malloc((size_t)elements * sizeof(int));
    for (long k = 0; problem.index != NULL && k < elements; k++)
        problem.index[k] = (int)(k * 7 % problem.n);
    measure(kernel, &problem);
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(*arrays[i]);
    free(problem.index);
    MPI_Finalize();
    return 0;
}
