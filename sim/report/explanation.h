/* What each line of a scenario does, as a part of the report. */
#pragma once

#include "model/commopt/program.h"
#include "sim/record/samples.h"

/* `lowered` is the same program without any pass. */
json_t *explanation_new(const Samples *samples, const CommProgram *lowered, const CommProgram *optimised);

char *explanation_to_text(const json_t *report);
