/* A report's lines and arrays as tables: the `limit` costliest, in the order of the text. */
#pragma once

#include "sim/report/table.h"

#include <jansson.h>

Table *breakdown_by_line(const json_t *report, size_t limit, int text_width);
Table *breakdown_by_array(const json_t *report, size_t limit);

/* As "72% compute, 28% wait; rank 3 computes 1.04 times the mean". NULL if no time passed. */
char *breakdown_of_time(const json_t *report);

/* Empty where collectives are flat, since there is no choice of path. */
Table *breakdown_of_collectives(const json_t *report);
