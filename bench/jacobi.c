/* The baseline for runs with values: jacobi2d.scn as sequential C. */
#include <stdio.h>
#include <stdlib.h>

static void sweep(long n, const double *from, double *to)
{
    for (long i = 1; i < n - 1; i++)
        for (long j = 1; j < n - 1; j++)
            to[i * n + j] = 0.2 * (from[i * n + j] + from[i * n + j - 1] + from[i * n + j + 1] + from[(i + 1) * n + j] +
                                   from[(i - 1) * n + j]);
}

int main(int argc, char **argv)
{
    const long n = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    double *a = n > 2 ? calloc((size_t)(2 * n * n), sizeof *a) : NULL;
    if (a == NULL) {
        (void)fputs("usage: jacobi N T\n", stderr);
        return 2;
    }
    double *b = a + n * n;
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            a[i * n + j] = b[i * n + j] = ((double)(i * i * (j + 2)) + 2.0) / (double)n;
    for (long t = strtol(argv[2], NULL, 10); t > 0; t--) {
        sweep(n, a, b);
        sweep(n, b, a);
    }
    printf("%g\n", a[n * (n / 2) + n / 2]);
    free(a);
    return 0;
}
