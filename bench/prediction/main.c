/*
 * kernels NAME N M: prints the quartiles of a step's time in seconds, and the share of its batches that were
 * undisturbed. A batch in which a rank lost its core is left out, unless all did.
 */
#include "kernel.h"

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { MOST_BATCHES = 401, FEWEST_BATCHES = 9, WARM_UP_STEPS = 3 };

#define BATCH_SECONDS 0.5e-3
#define ALL_SECONDS 0.3

static double *new_array(long elements)
{
    double *array = malloc((size_t)elements * sizeof *array);
    for (long i = 0; array != NULL && i < elements; i++)
        array[i] = 1 + (double)(i % 89) / 89;
    return array;
}

static long times_preempted(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

typedef struct {
    double seconds; /* of a step, on the slowest rank */
    int is_disturbed;
} Batch;

static Batch time_steps(const Kernel *kernel, Problem *problem, int steps)
{
    const long preempted = times_preempted();
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < steps; i++)
        kernel->step(problem);
    const double seconds = (MPI_Wtime() - start) / steps;
    const double own[] = {seconds, times_preempted() != preempted};
    double most[2] = {0};
    MPI_Allreduce(own, most, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return (Batch){most[0], most[1] > 0};
}

static int compare_batches(const void *a, const void *b)
{
    const Batch *left = a, *right = b;
    if (left->is_disturbed != right->is_disturbed)
        return left->is_disturbed - right->is_disturbed;
    return (left->seconds > right->seconds) - (left->seconds < right->seconds);
}

static void measure(const Kernel *kernel, Problem *problem)
{
    Batch batches[MOST_BATCHES];
    double fastest = time_steps(kernel, problem, WARM_UP_STEPS).seconds, spent = 0;
    int count = 0, undisturbed = 0;
    for (; count < MOST_BATCHES && (count < FEWEST_BATCHES || spent < ALL_SECONDS); count++) {
        const int steps = 1 + (int)(BATCH_SECONDS / fastest);
        batches[count] = time_steps(kernel, problem, steps);
        fastest = fmin(fastest, batches[count].seconds);
        spent += batches[count].seconds * steps;
        undisturbed += !batches[count].is_disturbed;
    }
    qsort(batches, (size_t)count, sizeof *batches, compare_batches);
    const int used = undisturbed > 0 ? undisturbed : count;
    if (problem->rank == 0)
        printf("%g %g %g %g\n", batches[used / 4].seconds, batches[used / 2].seconds, batches[3 * used / 4].seconds,
               (double)undisturbed / count);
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
