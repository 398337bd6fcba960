/* An error as a run hands it to the study that started it: {"error": {"code", "line", "column"}, "message"}. */
#pragma once

#include "model/support/error.h"
#include "sim/json/json.h"

#include <stdbool.h>

json_t *error_to_json(const GError *error);

/* Whether the "error" of this object, which may have none, has that code and position. */
bool error_json_matches(const json_t *object, RegsimError code, ErrorPosition position);
