/* A sweep's rows, once they are compared, as tables. */
#pragma once

#include "sim/report/table.h"

#include <jansson.h>

/* The rows from `*position` on that make one series, for people. Moves `*position` past them. */
Table *series_table(const json_t *rows, size_t *position);

/* As "platform=torus: strong scaling, N = 64". For the series that starts at `position`. */
char *series_heading(const json_t *rows, size_t position);

char *sweep_to_text(const json_t *rows);
char *sweep_to_csv(const json_t *rows);
char *sweep_to_json_lines(const json_t *rows);

/* Of the series that begins at `first`: the run with figures on the most ranks, or NULL. */
const json_t *series_largest_run(const json_t *rows, size_t first);
