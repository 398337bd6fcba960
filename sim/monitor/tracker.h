/* Keeps a run's whereabouts from its events, whatever kind of program announces them. */
#pragma once

#include "model/events/events.h"
#include "model/listing/listing.h"
#include "sim/monitor/monitor.h"

typedef struct Tracker Tracker;

/* Borrows both. */
Tracker *tracker_new(Whereabouts *whereabouts, const Listing *listing);
void tracker_free(Tracker *tracker);

/* Two EventListeners, for before the verifier and after it. The second wants details. */
void tracker_listen_first(const Event *event, void *tracker);
void tracker_listen_last(const Event *event, void *tracker);
