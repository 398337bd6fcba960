/* A report's critical path and its waiting, for people. */
#pragma once

#include "sim/record/cause.h"
#include "sim/report/table.h"

#include <jansson.h>

/* As "late sender". */
char *cause_words(Cause cause);
const char *cause_colour(Cause cause);

/* What stands for a cause in a saved report that has no critical path: a mean of its "time", or of a line. */
double mean_seconds_of_cause(const json_t *costs, Cause cause);

/* Of the whole critical path. */
double path_seconds(const json_t *report, Cause cause);

/* As "62% compute at line 9, 30% latency at line 12", and "80% latency, 20% late sender". NULL if there is none. */
char *path_summary(const json_t *report);
char *waiting_summary(const json_t *report);

Table *path_table(const json_t *report, size_t limit);
Table *waiting_table(const json_t *report, size_t limit);
