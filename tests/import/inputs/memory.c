/* Allocation, pointers and swaps. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 12
#define M (2 * 5)

typedef double Row[M];

static double *scratch;
static double fixed[N][M];

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (memory == NULL)
        abort();
    return memory;
}

static void exchange(double **x, double **y)
{
    double *t = *x;
    *x = *y;
    *y = t;
}

static void smooth(int n, double *from, double *to, int steps)
{
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            to[i] = (from[i - 1] + *(from + i + 1)) / 2 + t;
        exchange(&from, &to);
    }
}

static void fill(int rows, int columns, double matrix[rows][columns], double *total)
{
#pragma omp parallel for
    for (int i = 0; i < rows; i++) {
        double *row = matrix[i];
        for (int j = 0; j < columns; j++)
            row[j] = i * 3 + j;
    }
    *total += matrix[2][3];
}

static void show(const double *values, int count)
{
    for (int i = 0; i < count; i++)
        printf("%.17g\n", values[i]);
}

int main(int argc, char **argv)
{
    const int n = argc > 1 ? atoi(argv[1]) : 21;
    double *u = allocate(n * sizeof *u), *v = calloc(n, sizeof(double)), *w = malloc(sizeof(double[n])), total = 1;
    Row *rows = malloc(N * sizeof(Row));
    double(*whole)[N][M] = malloc(sizeof *whole);
    int **ragged = malloc(N * sizeof(int *));
    if (!u || !v || posix_memalign((void **)&scratch, 64, 4 * n * sizeof(double)) != 0)
        return 1;
    for (int i = 0; i < N; i++)
        ragged[i] = malloc(n * sizeof(int));
    for (int i = 0; i < n; i++)
        u[i] = w[i] = i * i;
    smooth(n, u, v, 3);
    show(u, n);
    show(v, n);

    for (int t = 0; t < 4; t++) {
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            w[i] = 2 * v[i] - u[n - 1 - i];
        double *oldest = u;
        u = v;
        v = w;
        w = oldest;
    }
    show(v + 2, 5);

    fill(N, M, fixed, &total);
    fill(N, M, *whole, &total);
    memcpy(rows, fixed, sizeof fixed);
    memset(rows[3], 0, sizeof rows[3]);
    memset(&fixed[1][2], 0, 3 * sizeof(double));
    memset(scratch, 0, 4 * n * sizeof *scratch);
    memcpy(scratch + n, *whole, 25 * sizeof(double));
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        memset(ragged[i], -1, n * sizeof(int));
        ragged[i][i] = rows[i][4] + (*whole)[i][1];
    }
    show(&fixed[0][0], 3 * M);
    show((double *)rows + 25, 20);
    show(scratch, 3 * n);
    printf("%.17g %d %d\n", total, ragged[5][5], ragged[3][4]);
    free(u);
    return 0;
}
