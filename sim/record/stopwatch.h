/* Follows what a rank is busy with, from its events. */
#pragma once

#include "model/events/events.h"

typedef enum { ACTIVITY_COMPUTE, ACTIVITY_WAIT, ACTIVITY_COLLECTIVE, ACTIVITY_COUNT } Activity;

/* As in the report. */
extern const char *const activity_names[ACTIVITY_COUNT];

typedef double (*Clock)(void);

typedef struct {
    Activity activity;
    const struct Site *site;
    double start, end;
} Stretch;

/* Starts out as zeros. */
typedef struct {
    Stretch current;
    bool finished;
} Stopwatch;

/* Moves on to an event, and gives the stretch since the last. False for one that takes no part in the timing. */
bool stopwatch_advance(Stopwatch *stopwatch, const Event *event, Clock clock, Stretch *past);
