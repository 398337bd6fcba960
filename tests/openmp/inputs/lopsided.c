/* A region of two loops, a serial sum, and a loop of uneven cost. With an argument, the last two are mended. */
#include <stdio.h>

enum { N = 40000, ROWS = 800 };
static double u[N], v[N], w[ROWS];

static double row(int i)
{
    double sum = 0;
    for (int j = 0; j < i; j++)
        sum += w[j] * j;
    return sum;
}

static double as_written(void)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += v[i];
#pragma omp parallel for
    for (int i = 0; i < ROWS; i++)
        u[i] = row(i);
    return sum;
}

static double mended(void)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++)
        sum += v[i];
#pragma omp parallel for schedule(static, 1)
    for (int i = 0; i < ROWS; i++)
        u[i] = row(i);
    return sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int step = 0; step < 3; step++) {
        w[step] = step;
#pragma omp parallel
        {
#pragma omp for
            for (int i = 0; i < N; i++)
                u[i] = i * w[step];
#pragma omp for
            for (int i = 0; i < N; i++)
                v[i] = u[i > 0 ? i - 1 : 0];
        }
    }
    printf("%g\n", argc > 1 ? mended() : as_written());
    return 0;
}
