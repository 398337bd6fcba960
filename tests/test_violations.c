/* What users' own mistakes look like. */
#include "tests/support/command.h"

TEST(a_violation_can_be_fixed_from_its_message)
{
    scratch_write("halo.scn", "param N = 32\ndouble u[N], v[N]\nparallel for i in 0 .. N-1 { u[i] = i }\n"
                              "parallel for i in 2 .. N-3 recv u[i.lo-1 .. i.hi+1] { v[i] = u[i-2] + u[i+2] }");
    g_auto(Command) run = regsim("run halo.scn");
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "halo.scn:4:71: error: rank 0 reads u[10], which is out of date there [stale-read]\n"
                             "    4 | parallel for i in 2 .. N-3 recv u[i.lo-1 .. i.hi+1] { v[i] = u[i-2] + u[i+2] }\n"
                             "      |                                                                       ^~~~~~\n"
                             "  at i = 8; last written by rank 1 at line 3\n"
                             "  rank 0 holds u[0..9] and reads u[0..10]; 3 more ranks fail the same way\n"
                             "  hint: declare recv u[i.lo-2 .. i.hi+2], or drop the clause to have it inferred\n");
}

#define START "int A[8], B[8], K[8], s; init K[i] = 7 - i; parallel for i in 0 .. 7 { A[i] = i }\n"
#define EACH "parallel for i in 0 .. 7 "

TEST(the_first_violation_is_the_cause)
{
    static const struct {
        const char *rest, *kind, *message;
    } cases[] = {
        {EACH "recv A[i.lo .. i.hi] { B[i] = A[K[i]] }", "stale-read", "rank 0 reads A[4]"},
        {EACH "recv A[i.lo .. i.hi] { B[i] = 1 / A[7 - i % 7] }", "stale-read", "rank 0 reads A[4]"},
        {EACH "recv A[i.lo .. i.hi] { B[A[7 - i]] = 1 }", "stale-read", "rank 0 reads A[4]"},
        {EACH "send B[i.lo .. i.hi] { B[K[i]] = 1 }", "undeclared-write",
         "rank 0 writes B[4], which is outside its send region"},
        {EACH "reduction(+: B) send B[0 .. 3] { B[i] += 1 }", "undeclared-write", "rank 1 writes B[4]"},
        {EACH "send B[0] { B[i] = 1 } while B[1] == 0 { master { s += 1 } B[2] = 0 }", "undeclared-write",
         "rank 0 writes B[1]"},
        {EACH "{ s += A[i] }", "race", "iterations i = 0 and i = 1 race on s"},
        {EACH "{ B[i / 2] = 0 }", "race", "iterations i = 0 and i = 1 race on B[0]"},
        {EACH "{ if A[i] % 7 == 0 { s = 1 } }", "race", "iterations i = 0 and i = 7 race on s"},
        {EACH "{ B[i] = B[K[i]] }", "race", "race on B["},
        {EACH ", j in 0 .. 1 { B[i] = j }", "race", "iterations (i = 0, j = 0) and (i = 0, j = 1) race on B[0]"},
        {EACH "{ int t; parallel for j in 0 .. 1 { t = j } }", "race", "iterations j = 0 and j = 1 race on t"},
        {EACH "{ int T[8]; parallel for j in 0 .. 3 { T[K[j] / 2] = j } }", "race",
         "iterations j = 0 and j = 1 race on T[3]"},
        {EACH "reduction(+: s) { parallel for j in 0 .. 1 { s += j } }", "race",
         "iterations j = 0 and j = 1 race on s"},
        {EACH "{ B[i] = A[i + 1] }", "out-of-bounds", "rank 1 reads A[8], which is outside A[0..7]"},
        {EACH "{ B[K[i] + 1] = 1 }", "out-of-bounds", "rank 0 writes B[8]"},
        {EACH "{ int T[2]; T[A[i]] = 1 }", "out-of-bounds", "rank 0 writes T[2]"},
        {"for t in 0 .. 9 { barrier; s = K[t] }", "out-of-bounds", "reads K[8]"},
        {"int D[8]; distribute(block) D; s = 8; " EACH "on D[i + K[s]] { D[i] = 1 }", "out-of-bounds", "reads K[8]"},
        {"int D[8][8]; distribute(block, *) D; forall i in 0 .. 7 { D[K[s - 1]][i] = 1 }", "out-of-bounds",
         "reads K[-1]"},
        {"expect bytes == 0; expect messages > P", "expectation", "this expectation fails with P = 2, messages = 0"},
    };
    FOR_EACH (row, cases) {
        g_autofree char *scenario = g_strconcat(START, row->rest, NULL);
        g_auto(Command) run = run_text(scenario, "-n 2");
        assert_int_equal(run.status, 1);
        assert_string_equal(report_text(&run, "violations.0.kind"), row->kind);
        assert_contains(report_text(&run, "violations.0.message"), row->message);
        assert_int_equal(report_integer(&run, "violations.0.line"), 2);
    }
}

TEST(a_loop_too_short_to_race_gets_a_warning)
{
    scratch_write("short.scn", "param N = 1; int s\nparallel for i in 1 .. N { s = i }\nif N > 1 { parallel for i in 0 "
                               ".. 7 { s = i } }\nparallel for i in N .. N { s = i }");
    g_auto(Command) idle = regsim("run short.scn");
    assert_int_equal(idle.status, 0);
    assert_contains(idle.err, "short.scn:2: this parallel loop never had two iterations");
    assert_contains(idle.err, "short.scn:3: this parallel loop never had two iterations");
    assert_null(strstr(idle.err, "short.scn:4"));
    g_auto(Command) busy = regsim("run short.scn -D N=2");
    assert_int_equal(busy.status, 1);
    assert_string_equal(busy.err, "");
}

TEST(a_reduction_that_depends_on_order_is_a_wrong_value)
{
    g_auto(Command) run = run_text("int s = -10; parallel for i in 0 .. 3 reduction(+: s) { s += 0.5 }", "-n 2");
    assert_string_equal(report_text(&run, "violations.0.kind"), "wrong-value");
    assert_string_equal(report_text(&run, "violations.0.message"),
                        "s is -8 after the reduction on rank 0, but -6 when run sequentially");
}

TEST(repeats_are_folded)
{
    g_auto(Command) run = run_text("int A[8], B[8]; for t in 1 .. 9 { parallel for i in 0 .. 7 { A[i] = 0 }"
                                   "parallel for i in 0 .. 6 recv A[i.lo .. i.hi] { B[i] = A[i+1] } }",
                                   "-n 3");
    assert_int_equal(json_array_size(report_at(&run, "violations")), 1);
    assert_int_equal(report_integer(&run, "violations.0.failing_ranks"), 1);
    assert_int_equal(report_integer(&run, "violations.0.element.0"), 3);
    assert_contains(report_text(&run, "violations.0.notes.0"), "at t = 1, i = 2");
}

TEST(errors_at_run_time_name_their_line)
{
    static const char *const cases[][2] = {
        {EACH "{ B[i] = 1 / (A[i] - 6) }", "s.scn:2:40: error: integer division by zero"},
        {"int z; z = 1 / z", "s.scn:2:16: error: integer division by zero"},
        {EACH "schedule(static, s) { }", "a chunk size is at least 1"},
        {EACH "step s { }", "a loop's step can't be zero"},
        {EACH ", j in 0 .. 1 onto(3, 1) { }", "multiply to P"},
        {EACH "recv A[0 .. 3 step 0] { }", "a region's step can't be zero"},
        {"while A[0] == 0 { barrier }", "this loop never ends"},
        {"expect 1 / bytes", "integer division by zero"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *scenario = g_strconcat(START, cases[i][0], NULL);
        g_auto(Command) run = run_text(scenario, "-n 2");
        assert_contains(run.err, cases[i][1]);
        assert_int_equal(run.status, 2);
        assert_string_equal(run.out, "");
    }
}

TEST(a_fault_on_one_rank_is_reported_however_far_the_others_get)
{
    g_auto(Command) in_reduction =
        run_text("int V[4], A[4]; long s; parallel for i in 0 .. 3 reduction(+: s) { s += A[V[i] - i + 4] }", "-n 4");
    assert_string_equal(report_text(&in_reduction, "violations.0.kind"), "out-of-bounds");
    g_auto(Command) before_exchange =
        run_text("long C[27]; parallel for i in 1 .. 25 { long x; for j in 0 .. 2 { x += 1 } C[2 * i] = x }",
                 "-n 6 --protocol step-full");
    assert_string_equal(report_text(&before_exchange, "violations.0.kind"), "out-of-bounds");
}

TEST(a_logical_reduction_evaluates_its_operand_on_any_number_of_ranks)
{
    for (int ranks = 1; ranks <= 2; ranks++) {
        g_auto(Command) run =
            run_text("int B[4], any; init B[i] = 1\n"
                     "parallel for i in 0 .. 3 reduction(||: any) { any = any || B[0]; if i == 0 { B[0] = 2 } }",
                     "-n %d", ranks);
        assert_string_equal(report_text(&run, "violations.0.kind"), "race");
    }
}

/* Neighbouring elements are on different ranks, and one iteration strays to another's element. */
TEST(traced_races_between_ranks_are_found_at_any_element)
{
    static const int elements[] = {0, 15, 16, 63, 64, 95};
    static const char *const strays[] = {"A[K[i]] = 1", "B[i] = A[K[i]]; A[i] = 1"};
    FOR_EACH (stray, strays) {
        g_autofree char *text = g_strdup_printf("param E = 49; int K[96], A[96], B[96]; init K[i] = i == 49 ? E : i\n"
                                                "parallel for i in 0 .. 95 schedule(static, 1) { %s }",
                                                *stray);
        g_auto(Command) apart = run_text(text, "-n 4");
        assert_ok(&apart);
        FOR_EACH (element, elements) {
            g_auto(Command) run = run_text(text, "-n 4 -D E=%d", *element);
            g_autofree char *expected = g_strdup_printf("race on A[%d]", *element);
            assert_contains(report_text(&run, "violations.0.message"), expected);
        }
    }
}

RUN_TESTS(cmocka_unit_test(traced_races_between_ranks_are_found_at_any_element),
          cmocka_unit_test(a_fault_on_one_rank_is_reported_however_far_the_others_get),
          cmocka_unit_test(a_logical_reduction_evaluates_its_operand_on_any_number_of_ranks),
          cmocka_unit_test(a_violation_can_be_fixed_from_its_message),
          cmocka_unit_test(the_first_violation_is_the_cause),
          cmocka_unit_test(a_reduction_that_depends_on_order_is_a_wrong_value), cmocka_unit_test(repeats_are_folded),
          cmocka_unit_test(a_loop_too_short_to_race_gets_a_warning),
          cmocka_unit_test(errors_at_run_time_name_their_line))
