/* Two ranks swap halves of an array through the STEP API. Prints the median microseconds of an exchange of so many
 * bytes. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <step_api.h>
#include <string.h>

enum { ROUNDS = 201 };

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    const STEP_ARG bytes = (STEP_ARG)strtol(argv[argc - 1], NULL, 10);
    const STEP_ARG own[2][2] = {{0, bytes - 1}, {bytes, 2 * bytes - 1}};
    const STEP_ARG others[2][2] = {{bytes, 2 * bytes - 1}, {0, bytes - 1}};
    char *array = calloc(2, (size_t)bytes);
    double seconds[ROUNDS];
    STEP_ARG rank = 0;
    STEP_INIT_C_ORDER();
    STEP_GET_RANK(&rank);
    STEP_INIT_ARRAYREGIONS(array, STEP_INTEGER1, 1, 0, 2 * bytes - 1);
    for (int round = 0; round < ROUNDS; round++) {
        STEP_CONSTRUCT_BEGIN(STEP_PARALLEL_DO);
        STEP_SET_SENDREGIONS(array, 2, own[0]);
        memset(array + own[rank][0], round, (size_t)bytes);
        STEP_SET_RECVREGIONS(array, 2, others[0]);
        STEP_REGISTER_ALLTOALL_PARTIAL(array, STEP_NBLOCKING_ALG, STEP_TAG_DEFAULT);
        STEP_BARRIER();
        const double start = MPI_Wtime();
        STEP_FLUSH();
        seconds[round] = MPI_Wtime() - start;
        STEP_CONSTRUCT_END(STEP_PARALLEL_DO);
    }
    qsort(seconds, ROUNDS, sizeof *seconds, compare);
    if (rank == 0)
        printf("%.2f\n", seconds[ROUNDS / 2] * 1e6);
    STEP_FINALIZE();
    free(array);
    return 0;
}
