/* Rows for numbers of ranks that were not run. */
#pragma once

#include "sim/report/table.h"

#include <jansson.h>

/* Runs on more than one rank that a series needs. */
enum { EXTRAPOLATION_LEAST_RUNS = 3 };

/*
 * Of compared rows, with more after each series for the `targets` (int64_t) that it has no figures for. They have the
 * verdict "extrapolated", and an "extrapolation" that is the same for all of a series. They are yet to be compared.
 */
json_t *rows_extrapolate(const json_t *rows, const GArray *targets);

/* For an extrapolated row: its laws that matter, and sentences on where scaling ends and how good the fit is. */
Table *extrapolation_table(const json_t *row);
GStrv extrapolation_remarks(const json_t *row);
