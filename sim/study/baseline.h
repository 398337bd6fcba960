/* The figures that a test's runs once had, in a file for version control. */
#pragma once

#include "sim/study/suite.h"

typedef struct Baseline Baseline;

/* From --baseline, --tolerance and --update-baseline. It is NULL if there is none. */
bool baseline_open(const RunOptions *options, Baseline **baseline, GError **error);
void baseline_free(Baseline *baseline);

/*
 * For a run whose verdict is "ok". Unless it gives TEST_PASSED, `details` says why. A baseline that is being updated
 * takes the run's figures instead.
 */
TestResult baseline_judge(const Baseline *baseline, const RunPoint *point, const json_t *report, char **details);

/* Does nothing unless it is being updated. */
bool baseline_save(const Baseline *baseline, GError **error);
