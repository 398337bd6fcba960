/*
 * A sweep's rows: each a run's report, with a "sweep" object added. Rows that differ only in their ranks make a series,
 * and are compared with the one of them that has the fewest.
 */
#pragma once

#include "sim/study/jobs.h"

/* Gives the report its "sweep". `key` stands for all that decides the run. */
void row_label(json_t *report, const RunPoint *point, const char *key);

/* Names the series, and works out speed-up and efficiency, and the best variants. Left to itself, a series whose work
 * grows is weak. */
void rows_compare(const json_t *rows, Scaling scaling);

/* Whether a scenario's parameters, or a program's arguments, are the same in both. */
bool rows_share_problem(const json_t *a, const json_t *b);

/* Why the row has no figures, or doubtful ones; else NULL. */
char *row_failure(const json_t *row);

static inline json_t *row_sweep(const json_t *row)
{
    return json_object_get(row, "sweep");
}

bool row_is_extrapolated(const json_t *row);

/* A run that only misses an `expect` was still right, so its figures count. */
bool row_has_figures(const json_t *row);
