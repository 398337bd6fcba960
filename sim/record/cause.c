#include "sim/record/cause.h"

const char *const cause_names[CAUSE_COUNT] = {
    [CAUSE_COMPUTE] = "compute",         [CAUSE_COLLECTIVE] = "collective",
    [CAUSE_LATE_SENDER] = "late_sender", [CAUSE_LATE_RECEIVER] = "late_receiver",
    [CAUSE_LATENCY] = "latency",         [CAUSE_TRANSFER] = "transfer",
    [CAUSE_CONTENTION] = "contention",   [CAUSE_OVERHEAD] = "overhead"};

bool cause_is_waiting(Cause cause)
{
    return cause != CAUSE_COMPUTE && cause != CAUSE_COLLECTIVE;
}
