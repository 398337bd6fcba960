/* What is known to happen before what, within a stretch. */
#pragma once

#include "sim/input/openmp/observer/observer.h"

/* Whether all that the stamp's rank did up to then comes before what the running thread does now. */
bool ordering_knows(Stamp stamp);

/* From now on it does. This also holds for the open segment. */
void ordering_learn(Stamp stamp);

/* The same for what follows the open segment, which it closes if the stamp is news. */
void ordering_acquire(Stamp stamp);

void ordering_end_stretch(void);
