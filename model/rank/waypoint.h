/* What all ranks have alike between two phases. A rank that takes it over is there, as if it had come all the way. */
#pragma once

#include "model/rank/rank.h"

/* A new reference. */
Waypoint *waypoint_of(const Rank *rank);
void waypoint_unref(Waypoint *waypoint);

/* None of the phases up to it may concern the rank. Sets the rank's fault if there is no memory for a temporary. */
void waypoint_arrive(const Waypoint *waypoint, Rank *rank);
