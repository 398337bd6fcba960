/* Heat in a plate with one hot edge, as an ordinary OpenMP program: an input for `regsim import`. */
#include <stdio.h>

#define N 256
#define STEPS 10

static double now[N][N], later[N][N];

int main(void)
{
    for (int j = 0; j < N; j++)
        now[0][j] = 100;
    for (int t = 0; t < STEPS; t++) {
#pragma omp parallel for
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                later[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
#pragma omp parallel for
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                now[i][j] = later[i][j];
    }
    printf("near the edge: %g\n", now[2][N / 2]);
    return 0;
}
