/* A report's advice, for people. */
#pragma once

#include "sim/report/table.h"

#include <jansson.h>

Table *advice_table(const json_t *report);

/* A paragraph for each entry, under the label "advice". */
void advice_append_text(const json_t *report, GString *text);
