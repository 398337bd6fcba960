/* A sweep's series set against each other: rows on the same number of ranks are variants. */
#pragma once

#include "sim/report/table.h"

#include <jansson.h>
#include <stdbool.h>

/* Sets each row's "relative_time" and "best". The series must have their names. */
void variants_compare(const json_t *rows);

/* Whether there are several series; and whether each is also just one run, on the same ranks. */
bool variants_exist(const json_t *rows);
bool variants_are_all(const json_t *rows);

/* The keys of the settings that differ among the rows, "scenario" first if that does. */
GPtrArray *variants_settings(const json_t *rows);
const char *variant_setting(const json_t *row, const char *key);

/* Where variants are all there is: what they have in common, a row for each, and a line that names the best. */
char *variants_heading(const json_t *rows);
Table *variants_table(const json_t *rows);
char *variants_conclusion(const json_t *rows);

/* Otherwise: the best on each number of ranks. */
Table *variants_best_table(const json_t *rows);
