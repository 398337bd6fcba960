/* Why a rank's time passes. */
#pragma once

#include <stdbool.h>

typedef enum {
    CAUSE_COMPUTE,
    CAUSE_COLLECTIVE,
    CAUSE_LATE_SENDER,
    CAUSE_LATE_RECEIVER,
    CAUSE_LATENCY,
    CAUSE_TRANSFER,   /* at the route's full bandwidth */
    CAUSE_CONTENTION, /* what a message takes beyond that */
    CAUSE_OVERHEAD,   /* the processor's own part in an exchange */
    CAUSE_COUNT
} Cause;

/* Whether it is a part of ACTIVITY_WAIT. */
bool cause_is_waiting(Cause cause);

/* As in the report. */
extern const char *const cause_names[CAUSE_COUNT];
