/* Turns a stretch into steps: one, or with hand-overs a round for each link of the longest chain of them. */
#pragma once

#include "sim/input/openmp/observer/history.h"

void rounds_send(StretchOutcome *outcome, guint site);
