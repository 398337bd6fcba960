/* The C line of a report's entry, for a scenario that was imported. */
#pragma once

#include "model/scenario/source.h"

#include <jansson.h>

/* Sets "c_file" and "c_line" if the span has them. Returns the entry. */
json_t *c_line_add(json_t *entry, const Source *source, Span span);

/* As "heat.c:7"; NULL if the entry has none. */
char *c_line_words(const json_t *entry);

/* As " (from heat.c:7)", or "". */
char *c_line_remark(const json_t *entry);
