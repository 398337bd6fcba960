/* The variables of `expect same` at the end of a run, as JSON, and how those of two runs differ. */
#pragma once

#include "model/eval/frame.h"
#include "sim/json/json.h"

/* A list with an item for each. NULL, with an error, if a tolerance is no number from 0 up. */
json_t *final_values_new(const Instance *instance, const Frame *result, GError **error);

/* The name of one that a run with --no-values left out; NULL if there is none. */
const char *final_values_find_unknown(const json_t *values);

/*
 * For the lists of runs on those numbers of ranks: the first difference, as a violation in a report's form that points
 * at its `expect` line. NULL if the values that are known agree.
 */
json_t *final_values_compare(const json_t *first, int first_ranks, const json_t *second, int second_ranks);
