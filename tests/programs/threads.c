/* The calls that generated code makes from all threads. */
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <step_api.h>

static void *meet(void *nothing)
{
    STEP_BARRIER();
    return nothing;
}

/* With an argument, the program starts MPI itself, for one thread. */
int main(int argc, char **argv)
{
    if (argc > 1)
        MPI_Init(&argc, &argv);
    atomic_int arrived = 0;
    atomic_int agreed = 0;
    STEP_ARG own = 0;
    STEP_INIT_C_ORDER();
    STEP_GET_RANK(&own);
    STEP_CONSTRUCT_BEGIN(STEP_PARALLEL_DO);
    STEP_COMPUTE_LOOPSLICES(0, 9, 1, 2);
#pragma omp parallel
    {
        STEP_ARG rank = -1;
        STEP_ARG first = 0;
        STEP_ARG last = 0;
        STEP_GET_RANK(&rank);
        STEP_GET_LOOPBOUNDS(rank, &first, &last);
        arrived++;
        step_barrier_();
        agreed += rank == own && first == 5 * rank && arrived == 3;
    }
    STEP_CONSTRUCT_END(STEP_PARALLEL_DO);
    pthread_t other;
    pthread_create(&other, NULL, meet, NULL);
    pthread_join(other, NULL);
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    STEP_FINALIZE();
    if (argc > 1)
        MPI_Finalize();
    if (own == 1)
        printf("%d threads of rank 1, %s\n", agreed, level >= MPI_THREAD_SERIALIZED ? "any may call" : "one may call");
    return 0;
}
