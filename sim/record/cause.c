#include "sim/record/cause.h"

const char *const cause_names[CAUSE_COUNT] = {"compute", "collective", "late_sender", "late_receiver",
                                              "latency", "transfer",   "contention",  "overhead"};
