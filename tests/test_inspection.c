/* Regions that follow from index arrays: inspected beforehand, or at run time. */
#include "tests/support/command.h"

#define CELLS                                                                                                \
    "param C = 8 * P; double E[C], rho[C], x[C], v[C]; int cell[C]\ninit cell[p] = p\ninit x[p] = p + 0.5\n" \
    "for t in 1 .. 3 { parallel for c in 0 .. C-1 { E[c] = rho[c] + t; rho[c] = 0.5 }\n"

TEST(writes_between_bounds_from_a_table_move_the_minimum)
{
    g_auto(Command) run =
        run_text("param N = 64 * P; int off[P+1]; double x[-1 .. N], y[-1 .. N]\n"
                 "init off[p] = p * 64 + (p == P ? 0 : p % 3)\nfor t in 1 .. 3 {\n"
                 "parallel for p in 0 .. P-1 { for i in off[p] .. off[p+1]-1 { y[i] = x[i-1] + x[i+1] + i } }\n"
                 "swap x, y }",
                 "-n 5");
    assert_ok(&run);
    assert_int_equal(report_integer(&run, "traffic.bytes"), 2 * 2 * 4 * 8);
    assert_int_equal(report_integer(&run, "traffic.control_bytes"), 0);
}

TEST(a_write_under_a_condition_on_data_keeps_what_it_leaves)
{
    g_auto(Command) run = run_text("param N = 12; int to[N], a[N], b[N]\ninit to[i] = i * 5 % N\n"
                                   "parallel for i in 0 .. N-1 { a[i] = 7; b[i] = i % 2 }\n"
                                   "parallel for i in 0 .. N-1 { if b[i] { a[to[i]] = i } }\nprint a[4], a[5]",
                                   "-n 3");
    assert_printed(&run, "7 1");
}

TEST(indices_that_change_are_followed_at_run_time)
{
    static const char *const scenarios[] = {
        CELLS "parallel for p in 0 .. C-1 { v[p] += E[cell[p]]; cell[p] = mod(cell[p] + p % 3 - 1, C) }\n"
              "parallel for p in 0 .. C-1 reduction(+: rho) { rho[cell[p]] += 0.1 } }",
        CELLS "parallel for p in 0 .. C-1 reduction(max: rho) { cell[p] = mod(cell[p] + p % 2, C)\n"
              "rho[cell[p]] = max(rho[cell[p]], E[cell[p]] + p) } }",
        CELLS
        "parallel for p in 0 .. C-1 { int c = x[p]; if E[c] > 0 { v[p] += E[c] / 4 }; x[p] = fmod(x[p] + v[p], C) } }",
        CELLS "parallel for p in 0 .. C-1 { cell[p] = (cell[p] + 1) % C; rho[cell[p]] = p } }",
    };
    FOR_EACH (scenario, scenarios) {
        g_auto(Command) run = run_text(*scenario, "-n 5 --regions inspect");
        assert_ok(&run);
        assert_true(report_integer(&run, "traffic.bytes") > 0 && report_integer(&run, "traffic.control_bytes") > 0);
        assert_int_equal(report_integer(&run, "traffic.bytes"), report_integer(&run, "traffic.minimum_bytes"));
        assert_true(report_integer(&run, "traffic.reduction_bytes") <= 5 * 6 * 2 * 8);
    }
}

TEST(a_histogram_that_all_ranks_fill_is_reduced_by_all)
{
    g_auto(Command) run = regsim("run " LIBRARY("histogram") " -n 5 --json --regions inspect");
    assert_ok(&run);
    assert_true(report_integer(&run, "traffic.reduction_bytes") > 0);
}

TEST(a_bad_index_and_an_old_inspection_are_caught)
{
    g_auto(Command) outside =
        run_text(CELLS "parallel for p in 0 .. C-1 { v[p] = E[cell[p]]; cell[p]++ } }", "--regions inspect");
    assert_string_equal(report_text(&outside, "violations.0.kind"), "out-of-bounds");
    g_auto(Command) stale =
        regsim("run " LIBRARY("particles") " --json --no-values --regions inspect --inject stale-inspection");
    assert_string_equal(report_text(&stale, "violations.0.kind"), "stale-read");
}

RUN_TESTS(cmocka_unit_test(writes_between_bounds_from_a_table_move_the_minimum),
          cmocka_unit_test(a_write_under_a_condition_on_data_keeps_what_it_leaves),
          cmocka_unit_test(indices_that_change_are_followed_at_run_time),
          cmocka_unit_test(a_histogram_that_all_ranks_fill_is_reduced_by_all),
          cmocka_unit_test(a_bad_index_and_an_old_inspection_are_caught))
