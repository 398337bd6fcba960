/* Variables that start unset. */
#include "tests/support/command.h"

#define ARRAYS "param N = 12; double w[N] = unset, x[N]; init x[i] = i % 3\n"
#define EACH "parallel for i in 0 .. N-1 "

TEST(a_read_of_what_nothing_wrote_is_found)
{
    static const char *const cases[][2] = {
        {ARRAYS "parallel for i in 0 .. N-2 { w[i] = 0 }" EACH "{ x[i] = w[i] }", "reads w[11],"},
        {ARRAYS EACH "{ if x[i] > 0 { w[i] = 1 } } print w[4] + w[3]", "reads w[3],"},
        {ARRAYS "double s = unset\n" EACH "reduction(+: s) { s += x[i] }", "reads s,"},
        {ARRAYS "swap w, x; forall i in 0 .. N-1 { w[i] = x[i] }", "reads x[0],"},
        {ARRAYS "pipeline for i in 1 .. N-1 { w[i] = w[i-1] + 1 }", "reads w[0],"},
        {ARRAYS EACH "{ double t[2] = unset; t[0] = 1; x[i] = t[i / 11] }", "reads t[1],"},
        {ARRAYS EACH "{ double t = unset; if x[i] < 2 { t = 1 } x[i] = t }", "reads t,"},
        {ARRAYS "for k in 0 .. 1 { double t = unset; if k == 0 { t = 1 } " EACH "{ x[i] = t } }", "reads t,"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text((*row)[0], "-n 3");
        assert_string_equal(report_text(&run, "violations.0.kind"), "unset-read");
        assert_contains(report_text(&run, "violations.0.message"), (*row)[1]);
    }
}

TEST(any_write_will_do)
{
    static const char *const scenarios[] = {
        ARRAYS EACH "{ w[i] = 0; x[i] = w[i] }" EACH "{ x[i] = w[N-1-i] }",
        ARRAYS EACH "{ if x[i] > 0 { w[i] = 1 } } print w[4]",
        ARRAYS "master { w[0] = 1 } pipeline for i in 1 .. N-1 { w[i] = w[i-1] + 1 } print w[N-1]",
        ARRAYS EACH "{ double t = unset; if x[i] < 2 { t = 1 } else { t = 2 } x[i] = t }",
    };
    FOR_EACH (scenario, scenarios) {
        g_auto(Command) run = run_text(*scenario, "-n 3");
        assert_ok(&run);
    }
}

TEST(a_proof_finds_the_size_that_leaves_one_out)
{
    scratch_write("s.scn", ARRAYS "parallel for i in 0 .. min(N-1, 99) { w[i] = 0 }" EACH "{ x[i] = w[i] }");
    g_auto(Command) proof = regsim("prove s.scn");
    assert_int_equal(proof.status, 1);
    assert_contains(proof.out, "N = 101");
}

RUN_TESTS(cmocka_unit_test(a_read_of_what_nothing_wrote_is_found), cmocka_unit_test(any_write_will_do),
          cmocka_unit_test(a_proof_finds_the_size_that_leaves_one_out))
