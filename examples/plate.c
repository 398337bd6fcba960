/* Heat flow on a square plate, in plain OpenMP. Its arguments are the side and the number of steps. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    const long n = argc > 1 ? strtol(argv[1], NULL, 10) : 256;
    const long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 10;
    double(*plate)[n] = calloc((size_t)n, sizeof *plate);
    double(*next)[n] = calloc((size_t)n, sizeof *next);
    for (long j = 0; j < n; j++)
        plate[0][j] = 100;

    for (long step = 0; step < steps; step++) {
#pragma omp parallel for
        for (long i = 1; i < n - 1; i++)
            for (long j = 1; j < n - 1; j++)
                next[i][j] = (plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] + plate[i][j + 1]) / 4;
#pragma omp parallel for
        for (long i = 1; i < n - 1; i++)
            for (long j = 1; j < n - 1; j++)
                plate[i][j] = next[i][j];
    }

    double heat = 0;
#pragma omp parallel for reduction(+ : heat)
    for (long i = 1; i < n - 1; i++)
        for (long j = 1; j < n - 1; j++)
            heat += plate[i][j];
    printf("heat %.6g\n", heat);
    free(plate);
    free(next);
    return 0;
}
