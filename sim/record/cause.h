/* Why a rank's time passes. */
#pragma once

typedef enum {
    CAUSE_COMPUTE,
    CAUSE_COLLECTIVE,
    /* The rest make up ACTIVITY_WAIT. */
    CAUSE_LATE_SENDER,
    CAUSE_LATE_RECEIVER,
    CAUSE_LATENCY,
    CAUSE_TRANSFER,   /* at the route's full bandwidth */
    CAUSE_CONTENTION, /* what a message takes beyond that */
    CAUSE_OVERHEAD,   /* the processor's own part in an exchange */
    CAUSE_COUNT
} Cause;

enum { FIRST_CAUSE_OF_WAITING = CAUSE_LATE_SENDER };

/* As in the report. */
extern const char *const cause_names[CAUSE_COUNT];
