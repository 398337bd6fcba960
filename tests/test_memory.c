/* Every rank's copy counts against the machine's memory, here made small with `ulimit -m`. */
#include "model/rank/memory_budget.h"
#include "sim/run/heap.h"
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

TEST(large_blocks_of_zeros_are_zeros_and_cost_only_what_is_touched)
{
    static const size_t sizes[] = {1000, 131073, 300001, 5000003};
    heap_use_huge_pages();
    FOR_EACH (size, sizes) {
        volatile char *used = g_malloc(*size);
        for (size_t i = 0; i < *size; i++)
            used[i] = 1;
        g_free((char *)used);
        g_autofree char *zeros = g_malloc0(*size);
        assert_null(memchr(zeros, 1, *size));
    }
    const size_t before = memory_in_use();
    g_autofree char *sparse = g_malloc0(256 << 20);
    assert_int_equal(sparse[128 << 20], 0);
    assert_true(memory_gained_since(before) < 16 << 20);
}

RUN_TESTS(cmocka_unit_test(large_blocks_of_zeros_are_zeros_and_cost_only_what_is_touched),
          cmocka_unit_test(ranks_share_what_a_scenario_starts_by_writing),
          cmocka_unit_test(copies_that_cannot_fit_are_refused_at_their_line))
