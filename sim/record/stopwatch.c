#include "sim/record/stopwatch.h"

const char *const activity_names[ACTIVITY_COUNT] = {
    [ACTIVITY_COMPUTE] = "compute", [ACTIVITY_WAIT] = "wait", [ACTIVITY_COLLECTIVE] = "collectives"};

bool stopwatch_advance(Stopwatch *stopwatch, const Event *event, Clock clock, Stretch *past)
{
    if (stopwatch->finished)
        return false;
    Stretch *current = &stopwatch->current;
    current->end = clock();
    *past = *current;
    current->start = current->end;
    stopwatch->finished = event->kind == EVENT_FINISH;
    if (event->kind == EVENT_PHASE_BEGIN || event->kind == EVENT_WORK)
        current->site = event->site;
    current->activity = event->kind == EVENT_WORK                                       ? ACTIVITY_COMPUTE
                        : event->kind == EVENT_WAIT && wait_is_collective(&event->wait) ? ACTIVITY_COLLECTIVE
                                                                                        : ACTIVITY_WAIT;
    return true;
}
