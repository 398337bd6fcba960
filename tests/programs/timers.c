/* Times a barrier, and then nothing. */
#include <step_api.h>

int main(int argc, char **argv)
{
    (void)argv;
    size_t timer = 0;
    STEP_ARG rank = 0;
    STEP_API(step_timer_init)(&timer);
    STEP_INIT_C_ORDER();
    STEP_GET_RANK(&rank);
    STEP_BARRIER();
    step_timer_event_(&timer);
    step_timer_dump_(&timer, "times.and more", &rank, 6);
    step_timer_reset_(&timer);
    step_timer_dump_(&timer, "times.", &rank, 6);
    step_timer_finalize_(&timer);
    if (argc > 1)
        step_timer_event_(&timer);
    STEP_FINALIZE();
    return 0;
}
