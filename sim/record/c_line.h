/* The C line of a report's entry, for a scenario that was imported. */
#pragma once

#include "model/scenario/source.h"

#include <jansson.h>

/* Sets "c_file" and "c_line" if the span has them. Returns the entry. */
json_t *c_line_add(json_t *entry, const Source *source, Span span);
