/* Every scenario in scenarios/, end to end. */
#include "tests/support/command.h"

TEST(correct_scenarios_verify_in_every_mode)
{
    static const char *const modes[] = {"-n 1", "-n 7 --overlap", "-n 4 --regions box",
                                        "-n 3 --protocol step-full --opt none"};
    g_autoptr(GPtrArray) files = scenario_files("scenarios");
    for (guint i = 0; i < files->len; i++) {
        FOR_EACH (mode, modes) {
            g_auto(Command) run = regsim("run '%s' --json %s", (const char *)files->pdata[i], *mode);
            assert_ok(&run);
            assert_true(report_integer(&run, "traffic.bytes") >= report_integer(&run, "traffic.minimum_bytes"));
        }
    }
}

TEST(each_bug_shows_the_violation_that_it_expects)
{
    g_autoptr(GPtrArray) files = scenario_files("scenarios/bugs");
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *text = NULL;
        assert_true(g_file_get_contents(files->pdata[i], &text, NULL, NULL));
        g_auto(Command) run = run_text(text, "-n 4");
        assert_int_equal(run.status, 1);
        g_autofree char *expectation =
            g_strdup_printf("expect violation \"%s\"", report_text(&run, "violations.0.kind"));
        assert_contains(text, expectation);
    }
}

RUN_TESTS(cmocka_unit_test(correct_scenarios_verify_in_every_mode),
          cmocka_unit_test(each_bug_shows_the_violation_that_it_expects))
