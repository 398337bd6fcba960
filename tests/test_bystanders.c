/* Ranks leap over the constructs that don't concern them, and nothing in the report shows it. */
#include "tests/support/command.h"

#define BENCH(name) "'" REGSIM_SOURCE "/bench/hard/" name ".scn'"

#define FAR                                                                                            \
    "double A[24], B[24]; long n\ndistribute(block) A, B\nfor k in 0 .. 23 {\n"                        \
    "parallel for i in k .. k on A[i] { A[i] = A[(i + 13) % 24] + B[23 - i] + n }\n"                   \
    "parallel for i in 0 .. 23 on B[i] { if i == 23 - k { B[i] += 1 } else { double x = i / 3.0 } }\n" \
    "if k % 5 == 0 { master { n += k } swap A, B }\n}"

/* Its temporaries are made before the loop, and shared by two foralls. */
#define WINDOW                                                                       \
    "double A[40], B[40], C[40]; long k\ninit A[i] = i\ndistribute(block) A, B, C\n" \
    "while k < 30 {\nforall i in k .. k + 3 { B[i] = A[39 - i] + A[i + 1] }\n"       \
    "forall i in k .. k + 3 where A[i] > 5 { C[i] = A[39 - i] + B[i]; B[i] = 1 }\n"  \
    "forall i in k + 1 .. k + 2 { A[i] = C[i - 1] }\nk += 1 + k % 3\n}"

/* Rank 7 is late for the second loop, where it alone needs no message. */
#define HOLDER                                                                                        \
    "double A[4], C[8]\ndistribute(block) A\n"                                                        \
    "parallel for i in 0 .. 7 { if i == 7 { double x = A[0] + A[1] + A[2] + A[3]; work 1000000 } }\n" \
    "parallel for i in 0 .. 7 { if i == 100 { A[0] = 1 } }\nparallel for i in 0 .. 7 { C[i] = 1 }"

/* Three arrays take turns. The bounds come from a table, from a scalar of rank 0's and from an element that moves. */
#define LEVELS                                                                                             \
    "double A[32], B[32], C[32]; long first[12], moved[32], last\ninit first[k] = (5 * k) % 28\n"          \
    "init A[i] = i\ndistribute(block) A, B, C, moved\nfor k in 0 .. 11 {\n"                                \
    "if k % 4 == 0 { master { last = k % 3 } }\n"                                                          \
    "parallel for i in first[k] .. first[k] + last on B[i] { B[i] = A[i + 1] + C[i]; moved[i] = i % 7 }\n" \
    "swap A, B\nif moved[first[k]] > 2 { swap B, C }\n}"

/* Under a debugger every rank goes through everything. */
TEST(the_report_is_that_of_a_run_without_leaps)
{
    scratch_write("far.scn", FAR);
    scratch_write("window.scn", WINDOW);
    scratch_write("holder.scn", HOLDER);
    scratch_write("levels.scn", LEVELS);
    static const char *const cases[] = {BENCH("skewed-rows") " -n 12 -D M=24 -D N=5",
                                        BENCH("skewed-rows") " -n 12 -D M=24 -D N=5 --from 6@3 --to 6",
                                        BENCH("skewed-octant") " -n 9 -D Q=3 -D W=2 -D K=8",
                                        BENCH("skewed-octant") " -n 9 -D Q=3 -D W=2 -D K=8 --overlap",
                                        LIBRARY("forall-cholesky") " -n 36",
                                        "far.scn -n 8",
                                        "far.scn -n 8 --count operations",
                                        "holder.scn -n 8 --protocol step-full",
                                        "levels.scn -n 16",
                                        "levels.scn -n 16 --memory-bandwidth 1GB/s",
                                        "window.scn -n 10",
                                        "window.scn -n 10 --opt none",
                                        "window.scn -n 10 --from 5@2 --to 6"};
    static const char *const keys[] = {"simulated_time", "traffic", "work"};
    FOR_EACH (arguments, cases) {
        g_auto(Command) quick = regsim("run --json %s", *arguments);
        g_auto(Command) thorough =
            command_line("env", "OMP_DEBUG=enabled '" REGSIM_BINARY "' run --json %s", *arguments);
        assert_ok(&quick);
        FOR_EACH (key, keys)
            if (!json_equal(report_at(&quick, *key), report_at(&thorough, *key)))
                fail_msg("%s differs for %s", *key, *arguments);
    }
}

TEST(small_serial_work_takes_its_whole_time_in_a_long_run)
{
    const char *arguments = "run --json " BENCH("moving-window") " -n 128 -D T=500 --no-values --speed 100Mf";
    g_auto(Command) quick = regsim("%s", arguments);
    g_auto(Command) thorough = command_line("env", "OMP_DEBUG=enabled '" REGSIM_BINARY "' %s", arguments);
    assert_ok(&quick);
    assert_true(json_equal(report_at(&quick, "traffic"), report_at(&thorough, "traffic")));
    /* The statement's three flops a trip come to 15 us, and it may be 10 us in arrears. */
    assert_true(fabs(report_real(&quick, "simulated_time") - report_real(&thorough, "simulated_time")) < 0.05e-6);
}

/* Only rank 0 has the new `n`. The others leap over the statement that reads it, and are judged all the same. */
TEST(a_serial_read_is_checked_on_ranks_that_leap_over_it)
{
    g_auto(Command) run = run_text("long n[1], m; double A[8]\n"
                                   "parallel for i in 0 .. 0 send n[1 .. 0] { n[0] = 1 }\nm = n[0]",
                                   "-n 8");
    assert_string_equal(report_text(&run, "violations.1.kind"), "stale-read");
    assert_int_equal(report_integer(&run, "violations.1.rank"), 1);
}

TEST(a_traced_serial_read_counts_for_every_rank)
{
    g_auto(Command) run = run_text("long n[2] = unset, m\nmaster { n[0] = 1 }\nm = n[n[0]]", "-n 8");
    assert_string_equal(report_text(&run, "violations.0.kind"), "unset-read");
    assert_int_equal(report_integer(&run, "violations.0.failing_ranks"), 8);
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

TEST(a_rank_that_goes_astray_leads_no_other_into_an_error)
{
    for (int rank = 0; rank < 8; rank += 3) {
        g_auto(Command) run = run_text("param R = 0\nint F[8]; double U[8]; long w\n"
                                       "parallel for i in 0 .. 7 send F[1 .. 0] { F[i] = 1 }\n"
                                       "if F[R] == 0 { w = 1; parallel for i in 0 .. 7 { if i == 1 { U[i] = 1 } } }\n"
                                       "else { w = 1; w = 2; w = 3; w = 4; w = 5; w = 6 }",
                                       "-n 8 -D R=%d --no-verify", rank);
        assert_string_equal(report_text(&run, "verdict"), "unchecked");
    }
}

RUN_TESTS(cmocka_unit_test(a_rank_that_goes_astray_leads_no_other_into_an_error),
          cmocka_unit_test(the_report_is_that_of_a_run_without_leaps),
          cmocka_unit_test(small_serial_work_takes_its_whole_time_in_a_long_run),
          cmocka_unit_test(a_serial_read_is_checked_on_ranks_that_leap_over_it),
          cmocka_unit_test(a_traced_serial_read_counts_for_every_rank),
          cmocka_unit_test(a_rank_that_declares_nothing_is_judged_on_what_it_does))
