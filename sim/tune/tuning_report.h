/* The result of `regsim tune`, as JSON and as text drawn from that. */
#pragma once

#include "sim/tune/winner.h"

/* `output` is where the winner's text lies, or NULL. */
json_t *tuning_report_new(const Trials *trials, const Winner *winner, const char *output);
char *tuning_report_text(const json_t *report);
