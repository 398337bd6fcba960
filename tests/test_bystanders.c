/* Ranks that a construct doesn't concern go past the runtime, and nothing in the report shows it. */
#include "tests/support/command.h"

#define BENCH(name) "'" REGSIM_SOURCE "/bench/hard/" name ".scn'"

/* `explain` takes every rank through everything. */
TEST(the_report_is_that_of_a_run_without_outlines)
{
    scratch_write("far.scn", "double A[24], B[24]; long n\ndistribute(block) A, B\nfor k in 0 .. 23 {\n"
                             "parallel for i in k .. k on A[i] { A[i] = A[(i + 13) % 24] + B[23 - i] + n }\n"
                             "if k % 5 == 0 { master { n += k } swap A, B }\n}");
    static const char *const cases[] = {BENCH("skewed-rows") " -n 12 -D M=24 -D N=5",
                                        BENCH("skewed-octant") " -n 9 -D Q=3 -D W=2 -D K=8",
                                        BENCH("skewed-octant") " -n 9 -D Q=3 -D W=2 -D K=8 --overlap", "far.scn -n 8"};
    static const char *const keys[] = {"simulated_time", "traffic", "work"};
    FOR_EACH (arguments, cases) {
        g_auto(Command) quick = regsim("run --json %s", *arguments);
        g_auto(Command) thorough = regsim("explain --json %s", *arguments);
        assert_ok(&quick);
        FOR_EACH (key, keys)
            if (!json_equal(report_at(&quick, *key), report_at(&thorough, *key)))
                fail_msg("%s differs for %s", *key, *arguments);
    }
}

TEST(a_rank_that_declares_nothing_is_judged_on_what_it_does)
{
    static const char *const cases[][2] = {
        {"recv A[9 .. 8] send B[9 .. 8] { if i == 5 { B[i] = 1 } }", "undeclared-write"},
        {"recv A[9 .. 8] { if i == 5 { double x = A[0] } }", "stale-read"}};
    FOR_EACH (row, cases) {
        g_autofree char *text = g_strconcat("double A[8], B[8]\nparallel for i in 0 .. 7 { A[i] = i }\n"
                                            "parallel for i in 0 .. 7 ",
                                            (*row)[0], NULL);
        g_auto(Command) run = run_text(text, "-n 8");
        assert_string_equal(report_text(&run, "violations.0.kind"), (*row)[1]);
        assert_int_equal(report_integer(&run, "violations.0.rank"), 5);
    }
}

RUN_TESTS(cmocka_unit_test(the_report_is_that_of_a_run_without_outlines),
          cmocka_unit_test(a_rank_that_declares_nothing_is_judged_on_what_it_does))
