/* A receive of the program's own that would match any message waits while the runtime exchanges an array. */
#include "cases.h"

#include <mpi.h>

static void a_wildcard_takes_only_the_programs_message(void)
{
    static int a[STEP_MAX_NB_LOOPSLICES];
    int note = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    MPI_Irecv(&note, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, ranks - 1);
    write_own(a);
    gather(a);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % ranks, 5, MPI_COMM_WORLD);
    MPI_Wait(&request, &status);
    CHECK(note == (rank + ranks - 1) % ranks && status.MPI_SOURCE == note && status.MPI_TAG == 5);
    CHECK(a[note] == 100 + note);
}

int main(void)
{
    static const Case cases[] = {CASE(a_wildcard_takes_only_the_programs_message)};
    return run_cases(cases, 1, "all");
}
