/* regsim test */
#include "sim/cli/cli.h"
#include "sim/files/output_file.h"
#include "sim/report/words.h"
#include "sim/study/baseline.h"
#include "sim/study/run_lists.h"
#include "sim/study/scenario_paths.h"
#include "sim/study/suite_formats.h"

#include <string.h>

#define USUAL_RANKS "1,2,3,4,7,16"
enum { USUAL_SECONDS = 60 };

typedef struct {
    json_t *json; /* borrowed */
    unsigned expected;
    guint unfinished;
} Suite;

/* Where a run's result goes. */
typedef struct {
    guint suite, test;
} Slot;

typedef struct {
    const RunOptions *options;
    json_t *results;
    GArray *suites, *slots;
    GPtrArray *points, *to_run; /* the second borrows, and goes with `slots` */
    guint concluded;
    Baseline *baseline; /* or NULL */
} Testing;

static void testing_clear(Testing *testing)
{
    json_decref(testing->results);
    g_clear_pointer(&testing->baseline, baseline_free);
    g_array_unref(testing->suites);
    g_array_unref(testing->slots);
    g_ptr_array_unref(testing->points);
    g_ptr_array_unref(testing->to_run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Testing, testing_clear)

static Suite *suite_at(const Testing *testing, guint position)
{
    return &g_array_index(testing->suites, Suite, position);
}

static bool is_checked(const RunOptions *options, G_GNUC_UNUSED gpointer data, GError **error)
{
    if (options->unchecked)
        g_set_error_literal(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "a test can't pass with --no-verify");
    return !options->unchecked;
}

static bool can_bind(const RunOptions *options, gpointer scenario, GError **error)
{
    g_autoptr(Instance) instance = instance_new(scenario, options->ranks, options->definitions, error);
    return instance != NULL;
}

static void add_test(const Testing *testing, Scenario *scenario, RunPoint *point)
{
    Suite *suite = suite_at(testing, testing->suites->len - 1);
    json_t *tests = json_object_get(suite->json, "tests");
    const Slot slot = {.suite = testing->suites->len - 1, .test = (guint)json_array_size(tests)};
    g_autoptr(GError) error = NULL;
    if (scenario != NULL && !run_point_use_options(point, can_bind, scenario, &error)) {
        const TestResult result =
            g_error_matches(error, REGSIM_ERROR, REGSIM_ERROR_EXCLUDED) ? TEST_SKIPPED : TEST_REFUSED;
        json_array_append_new(tests, test_of_error(point, result, error->message));
        return;
    }
    json_array_append_new(tests, test_of_error(point, TEST_INCONCLUSIVE, "interrupted"));
    g_array_append_val(testing->slots, slot);
    g_ptr_array_add(testing->to_run, point);
    suite->unfinished++;
}

/* A scenario that doesn't load is one failure among the results, and the others still run. */
static bool add_suite(const Testing *testing, RunLists *lists, const char *path, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    g_autoptr(GError) broken = NULL;
    g_autoptr(Scenario) scenario = lists->has_program ? NULL : run_lists_load(lists, path, &broken);
    const Suite suite = {.json = json_pack("{ss s[]}", "scenario", name, "tests"),
                         .expected = scenario != NULL ? scenario->expected_violations : 0};
    json_array_append_new(testing->results, suite.json);
    g_array_append_val(testing->suites, suite);
    if (broken != NULL) {
        json_array_append_new(json_object_get(suite.json, "tests"), test_of_error(NULL, TEST_REFUSED, broken->message));
        return true;
    }
    const bool has_own_ranks =
        scenario != NULL && scenario->default_ranks != 0 && scenario->default_ranks <= CLUSTER_MAX_RANKS;
    g_autofree char *ranks = g_strdup_printf(USUAL_RANKS ",%d", has_own_ranks ? scenario->default_ranks : 1);
    const guint first = testing->points->len;
    if (!run_lists_expand(lists, scenario, ranks, testing->points, error) ||
        !run_point_use_options(testing->points->pdata[first], is_checked, NULL, error))
        return false;
    for (guint i = first; i < testing->points->len; i++)
        add_test(testing, scenario, testing->points->pdata[i]);
    return true;
}

static bool add_suites(const Testing *testing, RunLists *lists, GError **error)
{
    if (lists->has_program)
        return add_suite(testing, lists, lists->line.operands[0], error) && run_lists_check_parameters(lists, error);
    g_autoptr(GPtrArray) files = scenario_paths_find(lists->line.operands, error);
    for (guint i = 0; files != NULL && i < files->len; i++)
        if (!add_suite(testing, lists, files->pdata[i], error))
            return false;
    return files != NULL && (testing->points->len == 0 || run_lists_check_parameters(lists, error));
}

/* Scenarios are printed in their order, each as soon as it can be. */
static void conclude_suites(Testing *testing, bool even_unfinished)
{
    for (; testing->concluded < testing->suites->len; testing->concluded++) {
        const Suite *suite = suite_at(testing, testing->concluded);
        if (suite->unfinished > 0 && !even_unfinished)
            return;
        suite_conclude(suite->json, suite->expected);
        g_autofree char *text = suite_to_text(suite->json);
        if (!testing->options->as_json && suite->unfinished == 0)
            cli_print_result(text, 0);
    }
}

static void keep_result(guint job, json_t *taken, double wall_seconds, gpointer data)
{
    g_autoptr(json_t) report = taken;
    Testing *testing = data;
    const Slot slot = g_array_index(testing->slots, Slot, job);
    Suite *suite = suite_at(testing, slot.suite);
    const RunPoint *point = testing->to_run->pdata[job];
    g_autofree char *growth = NULL;
    const TestResult compared = testing->baseline != NULL && strcmp(text_of(report, "verdict"), "ok") == 0
                                    ? baseline_judge(testing->baseline, point, report, &growth)
                                    : TEST_PASSED;
    json_array_set_new(json_object_get(suite->json, "tests"), slot.test,
                       compared == TEST_PASSED ? test_of_run(point, report, suite->expected, wall_seconds)
                                               : test_of_point(point, compared, growth, wall_seconds));
    suite->unfinished--;
    conclude_suites(testing, false);
}

static int run_tests(Testing *testing, Batch batch)
{
    batch.finished = keep_result;
    batch.data = testing;
    batch.wants_final_values = true;
    if (!batch_run(&batch, testing->to_run))
        cli_say("interrupted", "the runs that were left count as inconclusive");
    conclude_suites(testing, true);
    g_autoptr(json_t) report = suites_report(json_incref(testing->results));
    g_autofree char *summary = testing->options->as_json ? report_to_json(report) : suites_summary(report);
    g_autofree char *text = g_strconcat(summary, testing->options->as_json ? "\n" : NULL, NULL);
    const int status = cli_print_result(text, suites_exit_status(report));
    g_autofree char *xml = testing->options->junit != NULL ? suites_to_junit(report) : NULL;
    g_autoptr(GError) error = NULL;
    const bool is_written =
        (xml == NULL || output_write("--junit", testing->options->junit, xml, strlen(xml), &error)) &&
        (testing->baseline == NULL || baseline_save(testing->baseline, &error));
    if (is_written && testing->options->updates_baseline)
        cli_say("baseline written", testing->options->baseline);
    return is_written ? status : cli_fail(error);
}

int command_test(char **arguments)
{
    static const Syntax syntax = {
        .name = "regsim test",
        .summary =
            "Runs the scenarios, and those in the folders, with every combination of the lists.\n"
            "The ranks are " USUAL_RANKS " unless given. A run has 60 seconds unless told otherwise.\n"
            "After --, a compiled program and its arguments stand in for PATH; there {64*P} is replaced by its value.",
        .examples = "  regsim test kernels --junit results.xml\n"
                    "  regsim test kernels -n 64 --no-values --baseline baseline.json\n"
                    "  regsim test -n 2,3,8 -- ./heat 64 2",
        .operands = "PATH...",
        .command = IN_TEST,
        .subject = FOR_SCENARIOS};
    g_auto(Testing) testing = {.results = json_array(),
                               .suites = g_array_new(FALSE, FALSE, sizeof(Suite)),
                               .slots = g_array_new(FALSE, FALSE, sizeof(Slot)),
                               .points = g_ptr_array_new_with_free_func((GDestroyNotify)run_point_free),
                               .to_run = g_ptr_array_new()};
    g_autoptr(GError) error = NULL;
    g_autoptr(RunLists) lists = run_lists_new(&syntax, arguments, &error);
    if (lists == NULL)
        return cli_fail(error);
    testing.options = &lists->line.options;
    if (!output_check("--junit", testing.options->junit, &error) ||
        !baseline_open(testing.options, &testing.baseline, &error) || !add_suites(&testing, lists, &error) ||
        !outputs_spare_inputs(&error))
        return cli_fail(error);
    return run_tests(&testing, run_lists_batch(lists, USUAL_SECONDS));
}
