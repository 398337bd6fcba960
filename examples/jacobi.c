/* Jacobi sweeps by rows, written against the STEP API. Arguments: the size and the steps. */
#include <stdio.h>
#include <stdlib.h>
#include <step_api.h>

typedef STEP_ARG Table[STEP_MAX_NB_LOOPSLICES][2][2];

static void rows_with_halo(Table table, STEP_ARG chunks, int size, int halo)
{
    for (STEP_ARG chunk = 0; chunk < chunks; chunk++) {
        STEP_ARG first = 0;
        STEP_ARG last = 0;
        STEP_GET_LOOPBOUNDS(chunk, &first, &last);
        const int width = first <= last ? halo : 0;
        table[chunk][0][0] = first - width;
        table[chunk][0][1] = last + width;
        table[chunk][1][0] = 1;
        table[chunk][1][1] = size - 2;
    }
}

static void sweep(int size, double from[size][size], double to[size][size])
{
    static Table table;
    STEP_ARG ranks = 0;
    STEP_ARG rank = 0;
    STEP_GET_COMMSIZE(&ranks);
    STEP_GET_RANK(&rank);

    STEP_CONSTRUCT_BEGIN(STEP_PARALLEL_DO);
    STEP_COMPUTE_LOOPSLICES(1, size - 2, 1, ranks);
    rows_with_halo(table, ranks, size, 1);
    STEP_SET_RECVREGIONS(from, ranks, (STEP_ARG *)table);
    STEP_REGISTER_ALLTOALL_PARTIAL(from, STEP_NBLOCKING_ALG, STEP_TAG_DEFAULT);
    STEP_FLUSH();
    rows_with_halo(table, ranks, size, 0);
    STEP_SET_SENDREGIONS(to, ranks, (STEP_ARG *)table);

    STEP_ARG first = 0;
    STEP_ARG last = 0;
    STEP_GET_LOOPBOUNDS(rank, &first, &last);
    for (int i = first; i <= last; i++)
        for (int j = 1; j < size - 1; j++)
            to[i][j] = (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) / 4;

    STEP_REGISTER_ALLTOALL_PARTIAL(to, STEP_NBLOCKING_ALG, STEP_TAG_DEFAULT);
    STEP_FLUSH();
    STEP_CONSTRUCT_END(STEP_PARALLEL_DO);
}

static void print_sum(int size, double grid[size][size])
{
    const STEP_ARG whole[2][2] = {{0, size - 1}, {0, size - 1}};
    STEP_CONSTRUCT_BEGIN(STEP_MASTER);
    STEP_SET_RECVREGIONS(grid, 1, (const STEP_ARG *)whole);
    STEP_ALLTOALL_PARTIAL(grid, STEP_NBLOCKING_ALG, STEP_TAG_DEFAULT);
    STEP_ARG rank = 0;
    STEP_GET_RANK(&rank);
    double sum = 0;
    for (int i = 0; rank == 0 && i < size; i++)
        for (int j = 0; j < size; j++)
            sum += grid[i][j];
    if (rank == 0)
        printf("sum %.17g\n", sum);
    STEP_CONSTRUCT_END(STEP_MASTER);
}

int main(int argc, char **argv)
{
    const int size = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 64;
    const int steps = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 3;
    STEP_INIT_C_ORDER();
    double(*a)[size] = calloc((size_t)size, sizeof *a);
    double(*b)[size] = calloc((size_t)size, sizeof *b);
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++)
            a[i][j] = (double)i * i * (j + 2) / size;
    STEP_INIT_ARRAYREGIONS(a, STEP_REAL8, 2, 0, size - 1, 0, size - 1);
    STEP_INIT_ARRAYREGIONS(b, STEP_REAL8, 2, 0, size - 1, 0, size - 1);
    for (int step = 0; step < steps; step++) {
        sweep(size, a, b);
        sweep(size, b, a);
    }
    print_sum(size, a);
    free(a);
    free(b);
    STEP_FINALIZE();
    return 0;
}
