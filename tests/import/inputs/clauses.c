/* Every directive and clause that is translated. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define N 23
#define CHUNK 3
#define EACH _Pragma("omp parallel for")

static double a[N], b[N], c[N][N];

static void scale(double factor)
{
#pragma omp for schedule(dynamic, 2)
    for (int i = 0; i < N; i++)
        b[i] *= factor;
}

static void relax(double *now, double *later)
{
    double change = 100;
#pragma omp parallel
    {
        double *window = malloc(2 * sizeof(double));
        for (int t = 0; t < 5 && change > 1; t++) {
#pragma omp barrier
#pragma omp single
            change = 0;
#pragma omp for reduction(max : change)
            for (int i = 1; i < N - 1; i++) {
                window[0] = now[i - 1];
                window[1] = now[i + 1];
                later[i] = (window[0] + window[1]) / 2;
                if (later[i] - now[i] > change)
                    change = later[i] - now[i];
            }
#pragma omp single
            {
                double *t = now;
                now = later;
                later = t;
            }
        }
        free(window);
    }
    printf("%.17g\n", change);
}

static double larger(double x, double y)
{
    return x > y ? x : y;
}

static void idioms(int stride)
{
    double *u = a, *v = b, t = 5, widest = 0, began = 0;
    int any = 0, j = 42, table[2][2] = {{0}};
#pragma omp parallel firstprivate(u, v)
    for (int round = 0; round < 3; round++) {
#pragma omp master
        began = omp_get_wtime();
#pragma omp for
        for (int i = N - 1; i >= 1; i += stride)
            v[i] = u[i - 1] + 1;
        double *spare = u;
        u = v;
        v = spare;
    }
#pragma omp parallel for reduction(max : widest) reduction(|| : any) reduction(+ : table[:2][:2])
    for (int i = 0; i < N; i++) {
        widest = larger(widest, u[i] * 2 - 1);
        if (v[i] > 3)
            any = 1;
#pragma omp simd private(t)
        for (j = 0; j < 2; j++) {
            t = i + j;
            c[i][j] = t;
        }
        table[i % 2][1] += i;
    }
    printf("%.17g %d %d %*g\n", widest, any, table[1][1], 8, c[5][1] + t);
}

int main(void)
{
    const double start = omp_get_wtime();
    int i, j, last = -1, offset = 4, counts[4] = {0}, all = 1, bits = 0;
    double t = 99, sum = 0.5, least = 1e9;
    omp_set_num_threads(3);
    EACH for (i = 0; i < N; i++) a[i] = i * i % 7 * 8;
#pragma omp parallel for private(t) firstprivate(offset) lastprivate(last, i) /* a comment */ \
    schedule(static, CHUNK) default(none) shared(a, b)
    for (i = 1; i < N; i += 3) {
        t = a[i] + offset;
        b[i] = t * t;
        last = i * 2;
    }
    printf("%g %d %d\n", t, last, i);

#pragma omp parallel for collapse(2) reduction(+ : sum, counts[:4]) reduction(min : least) lastprivate(last)
    for (i = 0; i < N; i++)
        for (j = 0; j < N; j++) {
            c[i][j] = a[i] - b[j];
            sum = sum + c[i][j] - 1;
            counts[(i * j) % 4]++;
            least = c[i][j] < least ? c[i][j] : least;
            last = i + j;
        }
#pragma omp parallel for collapse(2) reduction(&& : all) reduction(^ : bits)
    for (i = 0; i < N; i++)
        for (j = 0; j <= i; j++) {
            all = all && c[i][j] < 1000;
            bits ^= i * j;
        }
#pragma omp parallel private(t) reduction(- : sum)
    {
        t = offset * 0.5;
#pragma omp for nowait
        for (i = 0; i < 10; i++)
            a[i] += t;
#pragma omp for
        for (i = 10; i < N; i++)
            sum -= a[i];
        scale(t);
#pragma omp master
        printf("%g\n", b[4]);
    }
#if 0
#pragma omp task
#endif
#pragma omp simd
    for (i = 0; i < N; i++)
        b[i] += a[i];
    relax(a, b);
    idioms(-2);
    printf("%.17g %g %d %d %d %d %d\n", sum, least, counts[0], counts[3], all, bits, last);
    for (i = 0; i < N; i++)
        printf("%.17g %.17g\n", a[i], b[i]);
    const double elapsed = omp_get_wtime() - start;
    return elapsed < 0;
}
