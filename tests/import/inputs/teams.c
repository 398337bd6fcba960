/* What OpenMP leaves in counters, directives outside a region, and loops that need no barrier. */
#include <omp.h>
#include <stdio.h>

#define N 20

static int a[N], b[N + 1], grid[N][N], total;

static void add(void)
{
#pragma omp for reduction(+ : total)
    for (int i = 0; i < N; i++) {
        a[i] += i;
        total += a[i];
    }
#pragma omp single
    a[0]++;
#pragma omp barrier
}

static void count_lanes(void)
{
    int i = 7, j = 7;
#pragma omp parallel for simd
    for (i = 0; i < N; i++)
        a[i] = i;
    printf("%d\n", i);
#pragma omp parallel
#pragma omp for simd collapse(2)
    for (i = N - 1; i > 0; i -= 4)
        for (j = 1; j <= 8; j += 3)
            grid[i][j] = i + j;
    printf("%d %d\n", i, j);
#pragma omp simd
    for (i = 2; i < N; i += 7)
        a[i]++;
    printf("%d\n", i);
#pragma omp parallel for private(j)
    for (i = 0; i < N; i++) {
        j = -1;
#pragma omp simd
        for (j = 0; j <= i; j += 2)
            grid[i][j] = 1;
        a[i] = j;
    }
    printf("%d %d %d\n", i, a[4], a[9]);
#pragma omp parallel for
    for (i = 0; i < N; i++)
#pragma omp simd
        for (j = 0; j < N; j++)
            grid[i][j] += i;
}

static void work_alone(void)
{
    static int i = 3, own = 5, last = 4;
#pragma omp for private(own) firstprivate(last) lastprivate(last)
    for (i = 1; i < N; i++) {
        own = a[i - 1];
        a[i] += own;
        last += 2;
    }
    printf("%d %d %d %d\n", i, own, last, a[N - 1]);
#pragma omp for lastprivate(i)
    for (i = 0; i < N; i += 3)
        b[i] = i;
#pragma omp single firstprivate(own)
    own++;
#pragma omp master
    printf("%d %d\n", i, own);
}

static void skip_barriers(void)
{
#pragma omp parallel
    {
        for (int t = 0; t < 3; t++) {
#pragma omp for schedule(static) nowait
            for (int k = 0; k < N; k++)
                a[k] += 3 * k;
#pragma omp for schedule(static) nowait
            for (int k = 1; k <= N; k++)
                b[k] = a[k - 1] - t;
        }
#pragma omp for schedule(static, 2) collapse(2) nowait
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++)
                grid[i][j] += j;
#pragma omp for schedule(static, 2) collapse(2)
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++)
                grid[i][j] *= 2;
    }
    printf("%d %d\n", b[9], grid[3][4]);
}

int main(void)
{
    int k, threads = 0;
    for (k = 0; k < 2; k++)
        add();
    for (int round = 0; round < 2; round++) {
#pragma omp parallel
#pragma omp master
        k = omp_get_num_threads();
        threads += k;
        for (k = 0; k < 3; k++) {
#pragma omp parallel
            add();
            a[k] += k;
        }
    }
#pragma omp parallel private(k)
    {
        k = omp_get_num_threads();
        for (k = 0; k < 2; k++)
            add();
    }
    printf("%d %d %d\n", k, a[2], total);
    count_lanes();
    work_alone();
    skip_barriers();
    return 0;
}
