/*
 * The results of `regsim test`. A suite is a JSON object with "scenario" and "tests"; a test has "name", "result",
 * "message", "details", "command" and "seconds".
 */
#pragma once

#include "sim/study/jobs.h"

typedef enum { TEST_SKIPPED, TEST_PASSED, TEST_INCONCLUSIVE, TEST_REFUSED, TEST_FAILED, TEST_RESULT_COUNT } TestResult;

/* As "4 ranks, N=8". */
char *test_name(const RunPoint *point);

/* Its message is the first line of the text. */
json_t *test_of_point(const RunPoint *point, TestResult result, const char *text, double seconds);

/* `expected` has a bit for each ViolationKind that the scenario is meant to show. */
json_t *test_of_run(const RunPoint *point, const json_t *report, unsigned expected, double seconds);

/* One that was not run. `point` may be NULL. */
json_t *test_of_error(const RunPoint *point, TestResult result, const char *message);

/* Adds what only all the tests together can show: that none ran, that an expected violation never came, or that values
 * depend on the ranks. */
void suite_conclude(json_t *suite, unsigned expected);

TestResult test_result(const json_t *test);
size_t suite_count(const json_t *suite, TestResult result);

/* Takes the suites, and adds the totals and the verdict. */
json_t *suites_report(json_t *suites);
int suites_exit_status(const json_t *report);
