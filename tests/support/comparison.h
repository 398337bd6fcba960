/* A run against what the oracle predicts. */
#pragma once

#include "tests/support/command.h"
#include "tests/support/oracle.h"

/* How they differ, or NULL. With values, the run must have had `--dump out`. */
char *compare_run(const Command *run, const Script *script, const Prediction *prediction, bool has_values);
