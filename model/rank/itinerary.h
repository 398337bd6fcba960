/*
 * In a wavefront or a factorisation, most ranks are bystanders of most constructs: they have no iteration, no region
 * and no message there. The first rank to finish a phase notes who had a part in it. Whoever had none is away from
 * there on, and leaps to the waypoint before the next phase that does concern it, or else to the furthest that any rank
 * has reached. So a phase costs its bystanders nothing, and none needs the plans on the way. No simulated time passes
 * in a leap, since a phase that would take a bystander any concerns everyone.
 */
#pragma once

#include "model/eval/instance.h"

typedef struct Itinerary Itinerary;
typedef struct Waypoint Waypoint;

/* For ranks that share a process. */
Itinerary *itinerary_new(const Instance *instance);
void itinerary_free(Itinerary *itinerary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Itinerary, itinerary_free)

/* A listener has to see every rank begin that phase, and go on to the next. */
void itinerary_watch(Itinerary *itinerary, guint phase);
