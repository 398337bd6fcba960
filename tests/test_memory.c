/* Every rank's copy counts against the machine's memory, here made small with `ulimit -m`. */
#include "tests/support/command.h"

static Command run_in_little_memory(const char *scenario, const char *options)
{
    scratch_write("s.scn", scenario);
    return command_line("/bin/sh", "-c 'ulimit -m 400000; \"$0\" run s.scn --json %s' '" REGSIM_BINARY "'", options);
}

/* 4 MiB each. */
#define ARRAYS "param N = 524288; double A[N], B[N]; long n = 1\n"
#define FILL "for i in 0 .. N-1 { A[i] += i + n }\n"
#define SPREAD "parallel for i in 0 .. N-1 { B[i] = A[N-1-i] }\n"

TEST(ranks_share_what_a_scenario_starts_by_writing)
{
    static const char *const scenario = ARRAYS "n += 2\n" FILL "n *= 2; A[n] = -1\n" SPREAD "print B[0], B[N-1-n], n";
    g_auto(Command) many = run_in_little_memory(scenario, "-n 128");
    assert_printed(&many, "524290 -1 6");
    g_auto(Command) without_values = run_in_little_memory(scenario, "-n 128 --no-values");
    assert_close(report_real(&many, "simulated_time"), report_real(&without_values, "simulated_time"));
}

TEST(copies_that_cannot_fit_are_refused_at_their_line)
{
    static const char *const cases[] = {
        ARRAYS "barrier\n" FILL,
        ARRAYS SPREAD "parallel for r in 1 .. P { for i in 0 .. N-1 { work B[i] } }",
        ARRAYS "\nparallel for r in 1 .. P reduction(+: A) { for i in 0 .. N-1 { A[i] += 1 } }",
        ARRAYS "\nparallel for r in 1 .. P { double T[N]; for i in 0 .. N-1 { T[i] = r } }",
    };
    FOR_EACH (scenario, cases) {
        g_auto(Command) run = run_in_little_memory(*scenario, "-n 128");
        assert_int_equal(run.status, 3);
        assert_contains(report_text(&run, "unfinished"), "s.scn:3:");
        assert_contains(report_text(&run, "unfinished"), "--no-values");
        g_auto(Command) few = run_in_little_memory(*scenario, "-n 4");
        assert_ok(&few);
    }
}

RUN_TESTS(cmocka_unit_test(ranks_share_what_a_scenario_starts_by_writing),
          cmocka_unit_test(copies_that_cannot_fit_are_refused_at_their_line))
