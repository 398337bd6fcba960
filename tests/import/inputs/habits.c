/* What programs do around their kernels: options, set-up in a region, timers, files and clean-up. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int n = 12, at = 1, done = 0, steps = 0;
    while (at < argc)
        if (strcmp(argv[at++], "large") == 0)
            n = 100;
    if (optind < argc)
        n = atoi(argv[optind]);

    double *block = calloc(2 * n, sizeof *block), **chain = malloc(2 * sizeof *chain);
    chain[0] = block;
    for (int i = 1; i < 2; i++)
        chain[i] = chain[i - 1] + n;
    double **pair = malloc(2 * sizeof *pair);
    pair[0] = calloc(n, sizeof(double));
    pair[1] = calloc(n, sizeof(double));
    double *old = calloc(n, sizeof *old), *new = calloc(n, sizeof *new), *weights;

#pragma omp parallel
    {
        double start = omp_get_wtime(), scratch[4];
#pragma omp single
        weights = malloc(n * sizeof *weights);
        for (int k = 0; k < 4; k++) {
#pragma omp for
            for (int i = 0; i < n; i++) {
                for (int j = 0; j < 4; j++)
                    scratch[j] = i * j;
                weights[i] = chain[1][i] = pair[k % 2][i] = scratch[k];
            }
        }
        while (!done) {
#pragma omp for
            for (int i = 1; i < n; i++)
                new[i] = old[i - 1] + weights[i];
#pragma omp single
            if (++steps == 4) {
                done = 1;
            } else {
                double *spare = old;
                old = new;
                new = spare;
            }
        }
        double end = omp_get_wtime();
#pragma omp master
        fprintf(stderr, "took %g\n", steps / (end - start));
    }

    FILE *file = fopen("habits.bin", "wb");
    if (fwrite(old, sizeof *old, n, file) != n) {
        perror("writing");
        return 1;
    }
    printf("%g %g %g %g %g\n", old[7], new[7], block[n + 3], pair[0][5], pair[1][5]);
    for (int i = 0; i < 2; i++) {
        free(pair[i]);
        pair[i] = NULL;
    }
    return 0;
}
