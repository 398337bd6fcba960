#pragma once

#include "sim/tune/trials.h"

/* A candidate has to be this much faster than a plainer one to count as better. */
#define WORTHWHILE_GAIN 0.01

/*
 * Adds candidates to the trials, and simulates the promising ones. The first is the original, which has been simulated.
 * `points` has the combinations of the lists.
 */
void search_arrangements(Trials *trials, const GPtrArray *points, bool tries_overlap);

/* The candidates that were simulated and passed, the best first. */
GPtrArray *search_ranking(const Trials *trials);
