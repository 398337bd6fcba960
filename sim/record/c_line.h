/* Where a report's entry comes from, if that isn't the scenario itself. */
#pragma once

#include "model/scenario/source.h"

#include <jansson.h>

/* Sets "c_file" and "c_line" for an imported scenario, and "file" for a compiled program. Returns the entry. */
json_t *c_line_add(json_t *entry, const Source *source, Span span);
