/* Every scenario in scenarios/, in the modes that `regsim test scenarios` leaves out. */
#include "tests/support/command.h"

/* An `expect` on the traffic is about the default mode. It is checked last, so any other violation comes first. */
TEST(correct_scenarios_verify_in_every_mode)
{
    static const char *const modes[] = {"-n 7 --overlap --jitter 1", "-n 4 --regions box --jitter 2",
                                        "-n 3 --protocol step-full"};
    g_autoptr(GPtrArray) files = scenario_sample(4);
    for (guint i = 0; i < files->len; i++) {
        FOR_EACH (mode, modes) {
            g_auto(Command) run = regsim("run '%s' --json %s", (const char *)files->pdata[i], *mode);
            if (mode == modes || run.status != 1 ||
                g_strcmp0(report_text(&run, "violations.0.kind"), "expectation") != 0)
                assert_ok(&run);
            assert_true(report_integer(&run, "traffic.bytes") >= report_integer(&run, "traffic.minimum_bytes"));
        }
    }
}

TEST(each_scenario_says_what_it_shows_and_what_it_expects)
{
    static const char *const folders[] = {"scenarios", "scenarios/bugs"};
    FOR_EACH (folder, folders) {
        g_autoptr(GPtrArray) files = scenario_files(*folder);
        for (guint i = 0; i < files->len; i++) {
            g_autoptr(Scenario) scenario = scenario_load(files->pdata[i], NULL, NULL);
            assert_non_null(scenario);
            assert_true(g_str_has_prefix(scenario->source->text, "# "));
            assert_true(folder == folders ? scenario->expectations->len > 0 : scenario->expected_violations != 0);
        }
    }
}

RUN_TESTS(cmocka_unit_test(correct_scenarios_verify_in_every_mode),
          cmocka_unit_test(each_scenario_says_what_it_shows_and_what_it_expects))
