/* Adds up a run's time, traffic and output from its events. */
#pragma once

#include "model/events/events.h"

typedef struct {
    int ranks, finished;
    double simulated_time;
    int64_t messages, bytes, control_bytes, reduction_bytes, collectives;
    GPtrArray *output;
} Tally;

Tally *tally_new(int ranks);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

/* An EventListener. */
void tally_listen(const Event *event, void *tally);

/* Adds the traffic of `from`, and empties that. */
void tally_take_traffic(Tally *tally, Tally *from);
