/* The checkers know nothing of the passes. All values here are 0, so only the regions can show what went wrong. */
#include "sim/run/run.h"
#include "tests/support/foralls.h"
#include "tests/support/test.h"

#define ZEROS                                                                                            \
    "param N = 24; long A[N], B[N], C[N], X[N], Y[N], M[N][4]; int V[N], k = 9; init V[i] = i * 5 % N\n" \
    "distribute(block) A, B, C; distribute(cyclic) X, Y; distribute(block, *) M\n"

static json_t *run_with(const char *program, unsigned passes, unsigned reckless)
{
    g_autofree char *text = g_strconcat(ZEROS, program, NULL);
    g_autoptr(Scenario) scenario = scenario_parse("s.scn", text, NULL);
    assert_non_null(scenario);
    return run_scenario(scenario, &(RunOptions){.passes = passes | reckless, .reckless_passes = reckless}, NULL);
}

#define ROWS(body) "forall i in 0 .. N-1, c in 1 .. 3 { " body " }\n"

TEST(an_illegal_optimisation_is_a_violation)
{
    static const struct {
        Pass reckless;
        unsigned others;
        const char *program, *finding;
    } cases[] = {
        {PASS_FUSE, 0, F("A[i] = 0") F("C[i] = A[i-1]"), "stale-read"},
        {PASS_FUSE, 0, ROWS("M[i][c] = 0") ROWS("M[i][c] = M[i][c-1]"), "in the same loop in which another"},
        {PASS_BND, 0, "forall i in 1 .. k { A[i] = 0 } k++ forall i in 1 .. k { B[i] = 0 }", "i = 10 runs on no rank"},
        {PASS_SECT, 0, "forall i in 1 .. k { A[i] = X[i] } k++ forall i in 1 .. k { B[i] = Y[i] }",
         "Y[10], which is out of date in its temporary"},
        {PASS_COPYSECTION, 0, "forall i in 0 .. 5 { A[i] = X[i+k] } k++ forall i in 0 .. 5 { B[i] = Y[i+k] }", "Y[15]"},
        {PASS_ALLOC, 1U << PASS_START, F("A[i] += X[i]") F("B[i] += Y[i]") F("C[i] += X[i]"),
         "X[1], which is out of date in its temporary"},
        {PASS_GATHERX, 0, F("A[i] = B[V[i]]") "V[3] = 7\n" F("C[i] = B[V[i]]"), "B[7], which is out of date"},
        {PASS_SCATTERX, 0, F("A[V[i]] = B[i]") "V[3] = 0\n" F("C[V[i]] = B[i]"), "C[15]"},
        {PASS_SCATTERX, 0, WHERE("V[i] > 0", "A[V[i]] = B[i]") "V[3] = 0\n" WHERE("V[i] > 0", "A[V[i]] = B[i]"),
         "A[15]"},
        {PASS_SCATTERX, 0,
         "V[3] = 0\n" WHERE("V[i] > 0", "A[V[i]] = B[i]") "V[3] = 15\n" WHERE("V[i] > 0", "C[V[i]] = B[i]"),
         "computes C[15], but the value never reaches the array"},
        {PASS_START, 0, F("B[i] = B[i-1]") F("C[i] = B[i-1]"), "rank 1 reads B[5], which is out of date there"},
        {PASS_START, 0, F("A[i] = X[i]") "swap X, Y\n" F("C[i] = X[i]"), "out of date in its temporary"},
        {PASS_START, 0, F("A[i] = X[i]") "X[2] = 0\n" F("C[i] = X[i]"), "X[2], which is out of date in its temporary"},
        {PASS_GETSCALAR, 0, F("A[i] = B[k]") F("B[i] = 0") F("C[i] = B[k]"), "B[9], which is out of date there"},
        {PASS_HOIST, 0, LOOP(F("A[i] = B[i-1]") F("B[i] = A[i]")), "rank 1 reads B[5], which is out of date there"},
        {PASS_USELHS, 0, F("A[i] = X[i] + A[i]"), "rank 0 reads A[1], which is out of date there"},
        {PASS_USELHS, 0, F("A[i] = X[i] + A[i+1]"), "rank 1 sends A[6] to rank 0"},
    };
    FOR_EACH (row, cases) {
        g_autoptr(json_t) careful = run_with(row->program, row->others | 1U << row->reckless, 0);
        assert_int_equal(report_exit_status(careful), 0);
        g_autoptr(json_t) reckless = run_with(row->program, row->others, 1U << row->reckless);
        g_autofree char *first = json_dumps(json_array_get(json_object_get(reckless, "violations"), 0), 0);
        assert_contains(first, row->finding);
    }
}

RUN_TESTS(cmocka_unit_test(an_illegal_optimisation_is_a_violation))
