/* The results of `regsim test`, for people and for CI servers. */
#pragma once

#include "sim/study/suite.h"

/* A line for the scenario, and each of its failures. */
char *suite_to_text(const json_t *suite);
char *suites_summary(const json_t *report);

char *suites_to_junit(const json_t *report);
