/* Written as a user would, for any number of ranks. None of them shares code with regsim's calibration. */
#include "kernel.h"

#include <math.h>
#include <mpi.h>

static long part(const Problem *p, long whole)
{
    return whole / p->ranks;
}

static void swap(Problem *p)
{
    double *a = p->a;
    p->a = p->b;
    p->b = a;
}

static void trade_with_neighbours(const Problem *p, const double *down, const double *up, double *from_below,
                                  double *from_above, long count)
{
    const int below = p->rank > 0 ? p->rank - 1 : MPI_PROC_NULL;
    const int above = p->rank + 1 < p->ranks ? p->rank + 1 : MPI_PROC_NULL;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(from_below, (int)count, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(from_above, (int)count, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(down, (int)count, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(up, (int)count, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

/* Of `layers` layers of `size` elements, with a ghost layer at each end. */
static void trade_layers(const Problem *p, long layers, long size)
{
    trade_with_neighbours(p, p->a + size, p->a + layers * size, p->a, p->a + (layers + 1) * size, size);
}

static long part_of_vector(const Problem *p)
{
    return part(p, p->n) + 2;
}

static void triad(Problem *p)
{
    const long n = part(p, p->n);
    double *a = p->a, *b = p->b, *c = p->c;
    for (long i = 0; i < n; i++)
        a[i] = b[i] + 3.0 * c[i];
}

static void strided(Problem *p)
{
    const long n = part(p, p->n), step = p->m;
    double *a = p->a, *b = p->b;
    for (long i = 0; i < n; i += step)
        a[i] = 2.0 * b[i];
}

static void dot(Problem *p)
{
    const long n = part(p, p->n);
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += p->a[i] * p->b[i];
    MPI_Allreduce(&sum, &p->result, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void rod(Problem *p)
{
    const long n = part(p, p->n);
    trade_layers(p, n, 1);
    double *a = p->a, *b = p->b;
    for (long i = 1; i <= n; i++)
        b[i] = a[i] + 0.25 * (a[i - 1] - 2.0 * a[i] + a[i + 1]);
    swap(p);
}

static void shift(Problem *p)
{
    const long n = part(p, p->n);
    MPI_Sendrecv(p->a, (int)n, MPI_DOUBLE, (p->rank + p->ranks - 1) % p->ranks, 0, p->in, (int)n, MPI_DOUBLE,
                 (p->rank + 1) % p->ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    double *b = p->b, *in = p->in;
    for (long i = 0; i < n; i++)
        b[i] = in[i] + 1.0;
    swap(p);
}

static void relax(Problem *p, long rows, long columns)
{
    const long width = columns + 2;
    double *a = p->a, *b = p->b;
    for (long i = 1; i <= rows; i++)
        for (long j = 1; j <= columns; j++)
            b[i * width + j] =
                0.25 * (a[(i - 1) * width + j] + a[(i + 1) * width + j] + a[i * width + j - 1] + a[i * width + j + 1]);
    swap(p);
}

static long part_of_rows(const Problem *p)
{
    return (part(p, p->n) + 2) * (p->m + 2);
}

static void rows(Problem *p)
{
    trade_layers(p, part(p, p->n), p->m + 2);
    relax(p, part(p, p->n), p->m);
}

static long part_of_columns(const Problem *p)
{
    return (p->n + 2) * (part(p, p->m) + 2);
}

static void columns(Problem *p)
{
    const long n = p->n, last = part(p, p->m), width = last + 2;
    const int has_below = p->rank > 0, has_above = p->rank + 1 < p->ranks;
    double *a = p->a + width, *out = p->out, *in = p->in;
    for (long i = 0; has_below && i < n; i++)
        out[i] = a[i * width + 1];
    for (long i = 0; has_above && i < n; i++)
        out[n + i] = a[i * width + last];
    trade_with_neighbours(p, out, out + n, in, in + n, n);
    for (long i = 0; has_below && i < n; i++)
        a[i * width] = in[i];
    for (long i = 0; has_above && i < n; i++)
        a[i * width + last + 1] = in[n + i];
    relax(p, n, last);
}

static long part_of_cube(const Problem *p)
{
    return (part(p, p->n) + 2) * (p->n + 2) * (p->n + 2);
}

static void cube(Problem *p)
{
    const long n = p->n, row = n + 2, plane = row * row, planes = part(p, n);
    trade_layers(p, planes, plane);
    double *a = p->a, *b = p->b;
    for (long i = 1; i <= planes; i++)
        for (long j = 1; j <= n; j++)
            for (long k = i * plane + j * row + 1; k <= i * plane + j * row + n; k++)
                b[k] = 0.4 * a[k] + 0.1 * (a[k - 1] + a[k + 1] + a[k - row] + a[k + row] + a[k - plane] + a[k + plane]);
    swap(p);
}

static long square(const Problem *p)
{
    return p->n * p->n;
}

static void transpose(Problem *p)
{
    const long n = p->n, side = part(p, n);
    double *a = p->a, *b = p->b, *out = p->out, *in = p->in;
    for (long turn = 0; turn < p->ranks; turn++) {
        const long to = (p->rank + turn) % p->ranks, from = (p->rank + p->ranks - turn) % p->ranks;
        for (long i = 0; turn > 0 && i < side; i++)
            for (long j = 0; j < side; j++)
                out[i * side + j] = a[i * n + to * side + j];
        if (turn > 0)
            MPI_Sendrecv(out, (int)(side * side), MPI_DOUBLE, (int)to, 0, in, (int)(side * side), MPI_DOUBLE, (int)from,
                         0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        const double *block = turn > 0 ? in : a + from * side;
        const long pitch = turn > 0 ? side : n;
        for (long i = 0; i < side; i++)
            for (long j = 0; j < side; j++)
                b[i * n + from * side + j] = block[j * pitch + i];
    }
    swap(p);
}

static void product(Problem *p)
{
    const long n = p->n, own = part(p, n);
    double *a = p->a, *b = p->b, *c = p->c;
    for (long i = 0; i < own; i++)
        for (long k = 0; k < n; k++) {
            const double factor = a[i * n + k];
            for (long j = 0; j < n; j++)
                c[i * n + j] += factor * b[k * n + j];
        }
}

static long entries(const Problem *p)
{
    return p->n * p->m;
}

static void sparse(Problem *p)
{
    const long own = part(p, p->n), m = p->m;
    MPI_Allgather(p->b, (int)own, MPI_DOUBLE, p->in, (int)own, MPI_DOUBLE, MPI_COMM_WORLD);
    const double *a = p->a, *x = p->in;
    const int *column = p->index;
    for (long i = 0; i < own; i++) {
        double sum = 0;
        for (long k = i * m; k < (i + 1) * m; k++)
            sum += a[k] * x[column[k]];
        p->b[i] = 1.0 + 0.01 * sum;
    }
}

static long vector(const Problem *p)
{
    return p->n;
}

static void bodies(Problem *p)
{
    const long n = p->n, own = part(p, n);
    MPI_Allgather(p->b, (int)own, MPI_DOUBLE, p->in, (int)own, MPI_DOUBLE, MPI_COMM_WORLD);
    const double *x = p->in, *mass = p->a;
    for (long i = 0; i < own; i++) {
        double force = 0;
        for (long j = 0; j < n; j++) {
            const double d = x[j] - x[p->rank * own + i], squared = d * d + 0.01;
            force += mass[j] * d / (squared * sqrt(squared));
        }
        p->b[i] += 1e-9 * force;
    }
}

static void primes(Problem *p)
{
    const int own = (int)part(p, p->n);
    long found = 0, all = 0;
    for (int c = 2 + p->rank * own; c < 2 + (p->rank + 1) * own; c++) {
        int is_prime = 1;
        for (int d = 2; d < c; d++)
            if (c % d == 0) {
                is_prime = 0;
                break;
            }
        found += is_prime;
    }
    MPI_Allreduce(&found, &all, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    p->result = (double)all;
}

const Kernel kernels[] = {{"triad", part_of_vector, triad},
                          {"strided", part_of_vector, strided},
                          {"dot", part_of_vector, dot},
                          {"rod", part_of_vector, rod},
                          {"shift", part_of_vector, shift},
                          {"rows", part_of_rows, rows},
                          {"columns", part_of_columns, columns},
                          {"cube", part_of_cube, cube},
                          {"transpose", square, transpose},
                          {"product", square, product},
                          {"sparse", entries, sparse},
                          {"bodies", vector, bodies},
                          {"primes", vector, primes},
                          {NULL, NULL, NULL}};
