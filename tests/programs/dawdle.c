/* Rank 0 takes long after its third barrier, without using the processor. */
#include <poll.h>
#include <stdio.h>
#include <step_api.h>

int main(void)
{
    STEP_ARG rank = 0;
    STEP_INIT_C_ORDER();
    STEP_GET_RANK(&rank);
    for (int trip = 1; trip <= 3; trip++)
        STEP_BARRIER();
    if (rank == 0) {
        puts("before");
        poll(NULL, 0, 2600);
        puts("after");
    }
    STEP_FINALIZE();
    return 0;
}
