/* regsim test */
#include "tests/support/command.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define GOOD "param N = 8; int A[N]; parallel for i in 0 .. N-1 { A[i] = i }\n"
#define RACE "int s; parallel for i in 0 .. 7 { s = i }\n"
#define STALE \
    "int A[8], B[8]; parallel for i in 0 .. 7 { A[i] = i } parallel for i in 0 .. 6 recv A[i.lo] { B[i] = A[i+1] }\n"
#define ENDLESS "long k; for i in 1 .. 1000000 { for j in 1 .. 1000000 { k = k * 3 + 1 } }\n"

TEST(the_status_follows_the_runs_and_what_the_scenario_expects)
{
    static const struct {
        const char *text, *options;
        int status;
        const char *shown;
    } cases[] = {
        {GOOD, "", 0, "6 of 6 passed"},
        {GOOD "ranks 5", "", 0, "7 of 7 passed"},
        {GOOD, "-n 1..3 --protocol step,step-full -j 2", 0, "6 of 6 passed"},
        {GOOD "expect messages == 1", "-n 2", 1, "replay: regsim run s.scn -n 2\n"},
        {GOOD "assume P <= 3", "", 0, "3 of 3 passed, 3 skipped"},
        {GOOD "assume P == 5", "", 2, "exclude every run"},
        {RACE, "-n 1,2", 1, "[race]"},
        {RACE "expect violation \"race\"", "-n 1,2", 0, "2 of 2 passed"},
        {RACE "expect violation \"stale-read\"", "-n 2", 1, "[race]"},
        {GOOD "expect violation \"race\"", "-n 2", 1, "no run found the expected violation \"race\""},
        {STALE "expect violation \"stale-read\"", "-n 1,2", 0, "2 of 2 passed"},
        {STALE "expect violation \"wrong-value\"", "-n 1,2", 1, "[stale-read]"},
        {STALE "expect violation \"stale-read\" expect violation \"race\"", "-n 2", 1, "finds race: failed"},
        {ENDLESS, "-n 1 --time-limit 0.2", 3, "no answer within the time limit of 0.2 s"},
        {ENDLESS "expect violation \"race\"", "-n 1 --time-limit 0.2", 3, "1 inconclusive"},
        {"int x = ", "", 2, "s.scn:1:8: error: expected a value"},
        {"int x; x = 1 / (P - 2)", "-n 1,2", 2, "division by zero"},
    };
    FOR_EACH (row, cases) {
        scratch_write("s.scn", row->text);
        g_auto(Command) test = regsim("test s.scn %s", row->options);
        assert_contains(test.out, row->shown);
        assert_int_equal(test.status, row->status);
    }
}

TEST(folders_are_searched_and_must_hold_a_scenario)
{
    scratch_write("my tests/a.scn", GOOD);
    scratch_write("my tests/deep/it's.SCN", RACE);
    scratch_write("my tests/deep/broken.scn", "for");
    scratch_write("my tests/.hidden/b.scn", RACE);
    scratch_write("empty/notes.txt", "");
    g_auto(Command) test = regsim("test 'my tests' 'my tests/a.scn' -n 2 --json");
    assert_int_equal(test.status, 1);
    assert_int_equal(json_array_size(report_at(&test, "scenarios")), 3);
    assert_string_equal(report_text(&test, "scenarios.1.tests.0.result"), "refused");
    g_auto(Command) replay = regsim("%s", report_text(&test, "scenarios.2.tests.0.command") + strlen("regsim "));
    assert_contains(replay.out, "[race]");

    g_auto(Command) empty = regsim("test 'my tests/a.scn' empty");
    assert_refused(&empty, "there is no scenario (*.scn) in 'empty'");
    g_auto(Command) missing = regsim("test nowhere");
    assert_refused(&missing, "cannot read 'nowhere'");
    g_auto(Command) unchecked = regsim("test 'my tests' --no-verify");
    assert_refused(&unchecked, "can't pass with --no-verify");
}

static void count_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *name, G_GNUC_UNUSED const char **keys,
                          G_GNUC_UNUSED const char **values, gpointer names, G_GNUC_UNUSED GError **error)
{
    g_string_append_printf(names, "%s ", name);
}

TEST(junit_keeps_any_text_as_text)
{
    scratch_write("odd/<a&\"b\x01\">.scn", "assume P < 3; int s; parallel for i in 1 .. P { s = 1 } # ]]> \x1b <x>");
    g_auto(Command) test = regsim("test odd -n 1..3 --junit out.xml");
    assert_int_equal(test.status, 1);
    g_autofree char *xml = scratch_read_text("out.xml");
    g_autoptr(GString) names = g_string_new(NULL);
    static const GMarkupParser parser = {.start_element = count_element};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, names, NULL);
    assert_true(g_markup_parse_context_parse(context, xml, -1, NULL) &&
                g_markup_parse_context_end_parse(context, NULL));
    assert_string_equal(names->str, "testsuites testsuite testcase testcase failure testcase skipped ");
    assert_contains(xml, "tests=\"3\" failures=\"1\" errors=\"0\" skipped=\"1\"");
    assert_false(g_regex_match_simple("&#x1b?;|[\\x01\\x1b]", xml, 0, 0));
}

static bool has_child(GPid process, GPid *child)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/children", process, process);
    g_autofree char *children = NULL;
    *child = g_file_get_contents(path, &children, NULL, NULL) ? (GPid)g_ascii_strtoll(children, NULL, 10) : 0;
    return *child != 0;
}

/* Orphans come to this process, so one that went on running would keep the last wait from returning. */
TEST(an_interrupt_leaves_no_child_running)
{
    static const char *const commands[] = {"run", "test"};
    scratch_write("endless.scn", ENDLESS);
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    FOR_EACH (command, commands) {
        char *arguments[] = {REGSIM_BINARY, (char *)*command, "endless.scn", NULL};
        GPid process = 0;
        assert_true(signal(SIGINT, SIG_DFL) != SIG_ERR);
        assert_true(g_spawn_async(scratch_folder(), arguments, NULL,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                                  NULL, NULL, &process, NULL));
        for (GPid child = 0; !has_child(process, &child) || (command != commands && !has_child(child, &child));)
            g_usleep(1000);
        kill(process, SIGINT);
        int ended = 0;
        for (int status = 0; wait(&status) > 0; ended++)
            assert_int_not_equal(status, 0);
        assert_int_equal(ended, 2);
    }
}

TEST(an_expected_violation_excuses_no_failed_expectation)
{
    scratch_write("both.scn", "double A[8]; parallel for i in 0 .. 7 { A[0] = i }\n"
                              "param B = 0; expect violation \"race\"; expect bytes == B");
    g_auto(Command) holds = regsim("test both.scn -n 2");
    assert_int_equal(holds.status, 0);
    g_auto(Command) fails = regsim("test both.scn -n 2 -D B=12345");
    assert_int_equal(fails.status, 1);
    assert_contains(fails.out, "this expectation fails with bytes = 0");
}

TEST(expect_same_compares_the_numbers_of_ranks)
{
    static const struct {
        const char *text, *options;
        int status;
        const char *shown;
    } cases[] = {
        {GOOD "expect same A", "", 0, "passed"},
        {GOOD "A[5] = P; expect same A", "", 1, "A[5] is 1 on 1 rank, but 2 on 2 ranks"},
        {GOOD "double s = 1 + P * 1e-9; expect same s", "", 1, "[expectation]"},
        {GOOD "double s = 1 + P * 1e-9; expect same s within 1e-8", "", 0, "passed"},
        {GOOD "double s = 1 + P * 1e-9; expect same s within 1e-10", "", 1, "'within' allows 1e-10"},
        {GOOD "expect same A", "-D N=8,9", 0, "passed"},
        {GOOD "expect same A", "--no-values", 3, "inconclusive"},
    };
    FOR_EACH (row, cases) {
        scratch_write("s.scn", row->text);
        g_auto(Command) run = regsim("test s.scn -n 1,2 %s", row->options);
        assert_int_equal(run.status, row->status);
        assert_contains(run.out, row->shown);
    }
}

RUN_TESTS(cmocka_unit_test(expect_same_compares_the_numbers_of_ranks),
          cmocka_unit_test(an_expected_violation_excuses_no_failed_expectation),
          cmocka_unit_test(the_status_follows_the_runs_and_what_the_scenario_expects),
          cmocka_unit_test(folders_are_searched_and_must_hold_a_scenario),
          cmocka_unit_test(junit_keeps_any_text_as_text), cmocka_unit_test(an_interrupt_leaves_no_child_running))
