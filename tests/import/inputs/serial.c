/* No pragmas: for --parallelize. */
#include <stdio.h>

#define N 18

int main(void)
{
    int n = N, i, j, t, histogram[5] = {0};
    double A[N][N], flat[N * N], x[N], y[N] = {0}, s, top = -1, kept = 0, seen = 0;
    for (i = 0; i < n; i++) {
        x[i] = i % 5;
        for (j = 0; j < n; j++)
            flat[i * n + j] = A[i][j] = (i * 3 + j) % 8;
    }
    for (t = 0; t < 3; t++)
        for (i = 1; i < n; i++)
            for (j = 0; j < n; j++)
                A[i][j] += A[i - 1][j];
    for (i = 0; i < n; i++) {
        s = 0;
        for (j = 0; j < n; j++)
            s += A[i][j] * x[j];
        for (j = 0; j < n; j++)
            y[j] += A[i][j] * s;
        if (s > top)
            top = s;
        kept = s + 1;
    }
    for (i = 0; i < n * n; i++)
        histogram[(int)flat[i] % 5]++;
    for (i = 0; i < n; i++)
        if (x[i] > 3)
            seen = i;
    for (i = 1; i < n; i += 2)
        x[i] = x[i - 1] + 1;
    for (i = 1; i < n; i++)
        x[i] += x[i - 1];
    printf("%g %g %g %d %.17g %g\n", top, kept, seen, histogram[2], y[7], x[n - 1]);
    return 0;
}
