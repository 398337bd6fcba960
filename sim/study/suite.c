#include "sim/study/suite.h"

#include "sim/report/final_values.h"
#include "sim/report/words.h"
#include "sim/study/scaling.h"

#include <string.h>

/* A test keeps its run's final values under this key until the suite concludes. */
#define ENDING "ending"

static const char *const result_names[TEST_RESULT_COUNT] = {[TEST_SKIPPED] = "skipped",
                                                            [TEST_PASSED] = "passed",
                                                            [TEST_INCONCLUSIVE] = "inconclusive",
                                                            [TEST_REFUSED] = "refused",
                                                            [TEST_FAILED] = "failed"};

char *test_name(const RunPoint *point)
{
    GString *name = g_string_new(NULL);
    append_count(name, point->ranks, "rank");
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (point->settings, key, value)
        g_string_append_printf(name, ", %s=%s", key, json_string_value(value));
    return g_string_free(name, FALSE);
}

/* The message is the first line of the details. */
static json_t *test_new(const char *name, const char *command, TestResult result, const char *text, double seconds)
{
    g_autofree char *details = g_strchomp(g_utf8_make_valid(text, -1));
    return json_pack("{ss ss ss# ss ss? sf s[]}", "name", name, "result", result_names[result], "message", details,
                     (int)strcspn(details, "\n"), "details", details, "command", command, "seconds", seconds, "kinds");
}

json_t *test_of_point(const RunPoint *point, TestResult result, const char *text, double seconds)
{
    g_autofree char *name = test_name(point);
    g_autofree char *command = run_point_command(point);
    return test_new(name, command, result, text, seconds);
}

json_t *test_of_error(const RunPoint *point, TestResult result, const char *message)
{
    return point != NULL ? test_of_point(point, result, message, 0) : test_new("loads", NULL, result, message, 0);
}

static bool is_among(const json_t *violation, unsigned kinds)
{
    for (ViolationKind kind = 0; kind < VIOLATION_KIND_COUNT; kind++)
        if (strcmp(text_of(violation, "kind"), violation_kind_name(kind)) == 0)
            return (kinds >> kind & 1) != 0;
    return false;
}

/* The position of the violation that fails the run, or the count. Only an `expect` is no effect of the first. */
static size_t find_failure(const json_t *violations, unsigned expected)
{
    for (size_t i = 0; i < json_array_size(violations); i++) {
        const json_t *violation = json_array_get(violations, i);
        if ((i == 0 || is_among(violation, 1U << VIOLATION_EXPECTATION)) && !is_among(violation, expected))
            return i;
    }
    return json_array_size(violations);
}

json_t *test_of_run(const RunPoint *point, const json_t *report, unsigned expected, double seconds)
{
    const json_t *violations = json_object_get(report, "violations");
    if (report_exit_status(report) == EXIT_NO_VERDICT)
        return test_of_point(point, json_is_true(json_object_get(report, "refused")) ? TEST_REFUSED : TEST_INCONCLUSIVE,
                             text_of(report, "unfinished"), seconds);
    const size_t failure = find_failure(violations, expected);
    const bool failed = failure < json_array_size(violations);
    g_autofree char *text = failed ? report_violation_text(report, failure, false) : g_strdup("");
    json_t *test = test_of_point(point, failed ? TEST_FAILED : TEST_PASSED, text, seconds);
    for (ViolationKind kind = 0; kind < VIOLATION_KIND_COUNT; kind++) {
        size_t i = 0;
        while (i < json_array_size(violations) && !is_among(json_array_get(violations, i), 1U << kind))
            i++;
        if (i < json_array_size(violations))
            json_array_append_new(json_object_get(test, "kinds"), json_string(violation_kind_name(kind)));
    }
    json_t *values = json_object_get(report, "final_values");
    if (json_array_size(values) > 0 && row_has_figures(report))
        json_object_set_new(
            test, ENDING,
            json_pack("{si sO sO}", "ranks", point->ranks, "settings", point->settings, "values", values));
    return test;
}

TestResult test_result(const json_t *test)
{
    for (TestResult result = 0; result < TEST_RESULT_COUNT; result++)
        if (strcmp(text_of(test, "result"), result_names[result]) == 0)
            return result;
    g_assert_not_reached();
}

size_t suite_count(const json_t *suite, TestResult result)
{
    size_t count = 0;
    size_t i = 0;
    const json_t *test = NULL;
    json_array_foreach (json_object_get(suite, "tests"), i, test)
        count += test_result(test) == result;
    return count;
}

static bool found(const json_t *tests, const char *kind)
{
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *kinds = json_object_get(json_array_get(tests, i), "kinds");
        for (size_t k = 0; k < json_array_size(kinds); k++)
            if (strcmp(json_string_value(json_array_get(kinds, k)), kind) == 0)
                return true;
    }
    return false;
}

static const char *last_command(const json_t *tests)
{
    for (size_t i = json_array_size(tests); i-- > 0;)
        if (test_result(json_array_get(tests, i)) != TEST_SKIPPED)
            return text_of(json_array_get(tests, i), "command");
    return NULL;
}

/* The first that differs from this one only in its ranks, which may be this one. */
static const json_t *first_like(const json_t *tests, const json_t *ending)
{
    for (size_t i = 0;; i++) {
        const json_t *other = json_object_get(json_array_get(tests, i), ENDING);
        if (json_equal(json_object_get(other, "settings"), json_object_get(ending, "settings")))
            return other;
    }
}

static void revise(json_t *test, TestResult result, char *taken)
{
    g_autofree char *text = taken;
    if (test_result(test) != TEST_PASSED)
        return;
    json_t *revised = test_new(text_of(test, "name"), text_of(test, "command"), result, text, real_of(test, "seconds"));
    json_object_del(revised, "kinds");
    json_object_update_new(test, revised);
}

static void compare_endings(json_t *test, const json_t *first, const json_t *own, unsigned expected)
{
    const json_t *values = json_object_get(own, "values");
    json_t *violation = final_values_compare(json_object_get(first, "values"), (int)integer_of(first, "ranks"), values,
                                             (int)integer_of(own, "ranks"));
    const char *unknown = final_values_find_unknown(values);
    if (violation == NULL && unknown != NULL)
        revise(test, TEST_INCONCLUSIVE,
               g_strdup_printf("'expect same %s' needs values, so --no-values can't check it", unknown));
    if (violation == NULL)
        return;
    g_autoptr(json_t) report = json_pack("{s[o]}", "violations", violation);
    json_t *kinds = json_object_get(test, "kinds");
    if (json_array_size(kinds) == 0)
        json_array_append(kinds, json_object_get(violation, "kind"));
    if (!is_among(violation, expected))
        revise(test, TEST_FAILED, report_violation_text(report, 0, false));
}

static void check_same_values(const json_t *tests, unsigned expected)
{
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *own = json_object_get(json_array_get(tests, i), ENDING);
        if (own != NULL && first_like(tests, own) != own)
            compare_endings(json_array_get(tests, i), first_like(tests, own), own, expected);
    }
    for (size_t i = 0; i < json_array_size(tests); i++)
        json_object_del(json_array_get(tests, i), ENDING);
}

void suite_conclude(json_t *suite, unsigned expected)
{
    json_t *tests = json_object_get(suite, "tests");
    check_same_values(tests, expected);
    if (suite_count(suite, TEST_SKIPPED) == json_array_size(tests)) {
        json_array_append_new(tests,
                              test_new("runs", NULL, TEST_REFUSED,
                                       "its assumptions exclude every run; give other ranks with -n or 'ranks'", 0));
        return;
    }
    const bool all_answered = suite_count(suite, TEST_INCONCLUSIVE) + suite_count(suite, TEST_REFUSED) == 0;
    for (ViolationKind kind = 0; all_answered && kind < VIOLATION_KIND_COUNT; kind++) {
        if ((expected >> kind & 1) == 0 || found(tests, violation_kind_name(kind)))
            continue;
        g_autofree char *name = g_strdup_printf("finds %s", violation_kind_name(kind));
        g_autofree char *text =
            g_strdup_printf("no run found the expected violation \"%s\"", violation_kind_name(kind));
        json_array_append_new(tests, test_new(name, last_command(tests), TEST_FAILED, text, 0));
    }
}

json_t *suites_report(json_t *suites)
{
    json_t *report = json_pack("{si sn}", "format", REPORT_FORMAT, "verdict");
    for (TestResult result = 0; result < TEST_RESULT_COUNT; result++) {
        size_t total = 0;
        for (size_t i = 0; i < json_array_size(suites); i++)
            total += suite_count(json_array_get(suites, i), result);
        json_object_set_new(report, result_names[result], json_integer((json_int_t)total));
    }
    const int status = suites_exit_status(report);
    json_object_set_new(report, "verdict",
                        json_string(status == 0                ? "ok"
                                    : status == EXIT_VIOLATION ? "violation"
                                                               : "inconclusive"));
    json_object_set_new(report, "scenarios", suites);
    return report;
}

int suites_exit_status(const json_t *report)
{
    if (integer_of(report, "failed") > 0)
        return EXIT_VIOLATION;
    return integer_of(report, "refused") > 0        ? EXIT_BAD_INPUT
           : integer_of(report, "inconclusive") > 0 ? EXIT_NO_VERDICT
                                                    : 0;
}
