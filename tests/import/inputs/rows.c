/* Matrices that are cut from one block, with sizes from options. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double **matrix(int rows, int columns)
{
    double *block = calloc((size_t)rows * columns, sizeof *block);
    double **made = malloc(rows * sizeof *made);
    for (int i = 0; i < rows; i++)
        made[i] = &block[i * columns];
    return made;
}

enum { START = 40 };

static int halved(int count)
{
    while (count > 6)
        count /= 2;
    return count;
}

int main(int argc, char **argv)
{
    int n = 9, m = 6, steps = 3, option = 0;
    while ((option = getopt(argc, argv, "n:")) != -1)
        switch (option) {
        case 'n':
            n = atoi(optarg);
            break;
        default:
            return 2;
        }
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "more") == 0)
            steps = 5;

    double **u = matrix(n, m), **v = matrix(n, m);
    int **chained = malloc(n * sizeof *chained), **cut = malloc(n * sizeof *cut);
    int *flat = malloc(sizeof *flat * m * n);
    chained[0] = malloc(sizeof(int) * n * m);
    for (int i = 1; i < n; i++)
        chained[i] = chained[i - 1] + m;
    for (int i = 0; i < n; i++)
        cut[i] = flat + m * i;
    memset(chained[0], -1, sizeof(int) * n * m);
    for (int k = 0; k < n * m; k++)
        u[0][k] = flat[k] = k % 7;

    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < m; j++)
                v[i][j] = u[i - 1][j] + u[i + 1][j] * cut[i][j] + chained[i][j];
        double **spare = u;
        u = v;
        v = spare;
    }
    for (int i = 0; i < argc && i < 1; i++)
        u[0][0] += halved(START);
    char name[20];
    snprintf(name, sizeof name, "step-%d", steps);
    for (int i = 0; i < n; i++)
        printf("%.17g %d\n", u[i][i % m], flat[i * m + 1]);
    return 0;
}
