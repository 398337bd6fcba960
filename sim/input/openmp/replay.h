/* Takes one rank through an observed program's steps, on the STEP runtime and without values. */
#pragma once

#include "model/step/step.h"
#include "sim/input/openmp/inbox.h"

typedef struct {
    Inbox *inbox;
    Planner *planner;
    const Events *events;
    bool is_checked;
    double seconds_per_operation; /* if above 0, the time of work, in place of the machine's */
} ObservedRun;

/* As the cost model counts them. */
double replay_operations(const StreamWork *work);

void replay_rank(const ObservedRun *replay, int rank, const Host *host);
