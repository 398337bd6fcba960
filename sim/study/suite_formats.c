#include "sim/study/suite_formats.h"

#include "sim/report/words.h"

#include <string.h>

static char *details_and_command(const json_t *test)
{
    const char *command = text_of(test, "command");
    return g_strconcat(text_of(test, "details"), command != NULL ? "\nreplay: " : NULL, command, NULL);
}

/* Runs that fail alike are spelled out once. */
static void append_failures(GString *text, const json_t *suite)
{
    const char *last_message = NULL;
    size_t i = 0;
    const json_t *test = NULL;
    json_array_foreach (json_object_get(suite, "tests"), i, test) {
        if (test_result(test) == TEST_PASSED || test_result(test) == TEST_SKIPPED)
            continue;
        g_autofree char *whole = details_and_command(test);
        g_auto(GStrv) lines = g_strsplit(whole, "\n", -1);
        g_string_append_printf(text, "  %s: %s", text_of(test, "name"), text_of(test, "result"));
        const bool repeats = g_strcmp0(last_message, text_of(test, "message")) == 0;
        g_string_append(text, repeats ? " likewise\n" : "\n");
        for (char **line = lines; *line != NULL; line++)
            if (!repeats || line[1] == NULL)
                g_string_append_printf(text, "    %s\n", *line);
        last_message = text_of(test, "message");
    }
}

char *suite_to_text(const json_t *suite)
{
    const size_t tests = json_array_size(json_object_get(suite, "tests"));
    const size_t passed = suite_count(suite, TEST_PASSED);
    const size_t skipped = suite_count(suite, TEST_SKIPPED);
    GString *text = g_string_new(passed + skipped == tests ? "ok    " : "FAIL  ");
    g_string_append_printf(text, "%s: %zu of %zu passed", text_of(suite, "scenario"), passed, tests - skipped);
    if (skipped > 0)
        g_string_append_printf(text, ", %zu skipped by 'assume'", skipped);
    g_string_append_c(text, '\n');
    append_failures(text, suite);
    return g_string_free(text, FALSE);
}

char *suites_summary(const json_t *report)
{
    static const char *const totals[] = {"passed", "failed", "refused", "inconclusive", "skipped"};
    GString *text = g_string_new("\n");
    append_count(text, (json_int_t)json_array_size(json_object_get(report, "scenarios")), "scenario");
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++)
        if (i < 2 || integer_of(report, totals[i]) > 0)
            g_string_append_printf(text, "%s %d %s", i == 0 ? ":" : ",", (int)integer_of(report, totals[i]), totals[i]);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

/* XML 1.0 has no way to write most control characters, not even as references. */
G_GNUC_PRINTF(2, 3) static void append_markup(GString *xml, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_autoptr(GRegex) forbidden = g_regex_new("&#x1?[0-9a-f];|[\\x{fffe}\\x{ffff}]", 0, 0, NULL);
    g_autofree char *allowed = g_regex_replace_literal(forbidden, markup, -1, 0, "\uFFFD", 0, NULL);
    g_string_append(xml, allowed);
}

static void append_test_case(GString *xml, const char *scenario, const json_t *test)
{
    static const char *const tags[TEST_RESULT_COUNT] = {
        [TEST_SKIPPED] = "skipped", [TEST_INCONCLUSIVE] = "error", [TEST_REFUSED] = "error", [TEST_FAILED] = "failure"};
    const char *tag = tags[test_result(test)];
    append_markup(xml, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">", scenario, text_of(test, "name"),
                  real_of(test, "seconds"));
    g_autofree char *body = details_and_command(test);
    if (tag != NULL)
        append_markup(xml, "<%s message=\"%s\">%s</%s>", tag, text_of(test, "message"), body, tag);
    g_string_append(xml, "</testcase>\n");
}

char *suites_to_junit(const json_t *report)
{
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    const json_int_t errors = integer_of(report, "refused") + integer_of(report, "inconclusive");
    const json_int_t failures = integer_of(report, "failed");
    append_markup(xml, "<testsuites name=\"regsim\" tests=\"%d\" failures=\"%d\" errors=\"%d\">\n",
                  (int)(errors + failures + integer_of(report, "passed") + integer_of(report, "skipped")),
                  (int)failures, (int)errors);
    size_t i = 0;
    const json_t *suite = NULL;
    json_array_foreach (json_object_get(report, "scenarios"), i, suite) {
        const json_t *tests = json_object_get(suite, "tests");
        append_markup(xml, "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
                      text_of(suite, "scenario"), json_array_size(tests), suite_count(suite, TEST_FAILED),
                      suite_count(suite, TEST_REFUSED) + suite_count(suite, TEST_INCONCLUSIVE),
                      suite_count(suite, TEST_SKIPPED));
        for (size_t k = 0; k < json_array_size(tests); k++)
            append_test_case(xml, text_of(suite, "scenario"), json_array_get(tests, k));
        g_string_append(xml, "  </testsuite>\n");
    }
    return g_string_free(g_string_append(xml, "</testsuites>\n"), FALSE);
}
