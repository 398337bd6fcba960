/* Windows and advice for observed programs. */
#include "tests/openmp/building.h"

static int build(G_GNUC_UNUSED void **state)
{
    assert_succeeds(regsim("instrument gcc -fopenmp -O1 " INPUT("lopsided.c") " -o lopsided"));
    return 0;
}

TEST(a_window_starts_and_ends_with_a_whole_region)
{
    g_auto(Command) run = regsim("exec --json --from lopsided.c:43@2 --to 43 ./lopsided");
    assert_ok(&run);
    assert_int_equal(report_integer(&run, "traffic.bytes"), 2 * 3 * 8);
    assert_int_equal(report_integer(&run, "lines.0.line"), 45);
}

TEST(advice_on_a_program_saves_what_it_says)
{
    g_auto(Command) before = regsim("exec --json ./lopsided");
    g_auto(Command) after = regsim("exec --json ./lopsided mended");
    assert_string_equal(report_text(&before, "advice.0.kind"), "gather");
    assert_string_equal(report_text(&before, "advice.1.kind"), "imbalance");
    assert_int_equal(report_integer(&before, "advice.1.line"), 20);
    assert_true(g_str_has_suffix(report_text(&before, "advice.1.file"), "lopsided.c"));
    const double estimate = report_real(&before, "advice.0.saving") + report_real(&before, "advice.1.saving");
    const double saved = report_real(&before, "simulated_time") - report_real(&after, "simulated_time");
    assert_true(saved > estimate / 2 && saved < estimate * 2);
}

/* Each rank has two rows, and both wait for a neighbour's. */
TEST(thin_slabs_are_to_be_tiled_and_not_overlapped)
{
    assert_succeeds(regsim("instrument gcc -fopenmp -O1 '" REGSIM_SOURCE "/examples/plate.c' -o plate"));
    g_auto(Command) run = regsim("exec --json -n 64 --bandwidth 10MBps --speed 10Mf ./plate 130 3");
    assert_string_equal(report_text(&run, "advice.0.kind"), "tile");
    assert_int_equal(json_array_size(report_at(&run, "advice")), 1);
}

RUN_TESTS_AFTER(build, cmocka_unit_test(a_window_starts_and_ends_with_a_whole_region),
                cmocka_unit_test(advice_on_a_program_saves_what_it_says),
                cmocka_unit_test(thin_slabs_are_to_be_tiled_and_not_overlapped))
