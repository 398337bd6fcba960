/* Gives each thread RUNS short runs of one array in a scattered order, and then as many strided ones: runs RUNS. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 4, HEIGHT = 6 };

static long scattered(long i, long count, long round)
{
    return (i * 1000003 + round * 7919) % count * LENGTH;
}

int main(int argc, char **argv)
{
    const long count = (argc > 1 ? strtol(argv[1], NULL, 10) : 1000) * omp_get_max_threads();
    double *x = calloc((size_t)count * HEIGHT, sizeof *x);
    double *y = calloc((size_t)count * HEIGHT, sizeof *y);
    for (long round = 0; x != NULL && y != NULL && round < 2; round++) {
#pragma omp parallel for
        for (long i = 0; i < count; i++)
            for (long k = 0; k <= i % LENGTH; k++)
                x[scattered(i, count, round) + k] = y[scattered(i, count, round + 2) + k] + 1;
#pragma omp parallel for
        for (long i = 0; i < count; i++)
            for (long k = 0; k < HEIGHT - i % 3; k++)
                y[k * count + scattered(i, count, round) / LENGTH] = x[k * count + i];
    }
    printf("%g\n", y != NULL ? y[0] : 0);
    free(x);
    free(y);
    return 0;
}
