/* pipeline for */
#include "tests/support/command.h"
#include "tests/support/patterns.h"

#define GRID "param N = 14; double A[N][N], s\ninit A[i][j] = (i * 7 + j * j) % 11\n"
#define INTERIOR "pipeline for i in 1 .. N-2, j in 1 .. N-2 "
#define AFTERWARDS "\nparallel for i in 1 .. N-1 reduction(+: s) { for j in 0 .. N-1 { s += A[i-1][j] - A[i][j] } }"
#define NINE_POINTS "{ A[i][j] = (A[i-1][j+1] + A[i][j-1] + A[i+1][j-1] + A[i+1][j+1]) / 4 }"

TEST(a_pipeline_gives_the_sequential_values_with_the_fewest_bytes)
{
    static const char *const scenarios[] = {
        GAUSS_SEIDEL,
        GRID INTERIOR "tile(1, 5) " NINE_POINTS AFTERWARDS,
        GRID
        "distribute(cyclic(2), *) A\npipeline for i in N-2 .. 0 step -1, j in N-2 .. 0 step -1 on A[i][*] tile(*, 3) "
        "{ A[i][j] = A[i+1][j] - A[i][j+1] }" AFTERWARDS,
        GRID "parallel for j in 0 .. N-1 { for i in 0 .. N-1 { A[i][j] += 1 } }\n" INTERIOR
             "reduction(+: s) tile(2, 2) { A[i][j] = A[i-1][j] + A[i][j-1]; s += A[i][j] }",
        GRID "pipeline for i in 0 .. N-1 schedule(static, 2) { s = s / 2 + A[i][i]; A[i][0] = s }" AFTERWARDS,
        GRID "double face[N]\n" INTERIOR "tile(3, 4) { face[j] = face[j] / 2 + A[i][j]; A[i][j] = face[j] }",
        GRID "int up[N]; init up[i] = i / 2\n" INTERIOR "tile(*, 4) { A[i][j] += A[up[i]][j] }" AFTERWARDS,
    };
    FOR_EACH (scenario, scenarios) {
        g_auto(Command) run = run_text(*scenario, "-n 6");
        assert_ok(&run);
        assert_true(report_integer(&run, "traffic.bytes") > 0);
        assert_int_equal(report_integer(&run, "traffic.bytes"), report_integer(&run, "traffic.minimum_bytes"));
    }
}

TEST(a_write_that_depends_on_data_is_handed_on_whether_it_happens_or_not)
{
    g_auto(Command) run =
        run_text(GRID INTERIOR "tile(2, 3) { if A[i-1][j] > A[i][j-1] { A[i][j] = A[i-1][j] - 3 } }" AFTERWARDS,
                 "-n 6 --jitter 3");
    assert_ok(&run);
}

TEST(a_dependence_that_the_tiles_break_is_a_race)
{
    static const char *const cases[][2] = {
        {GRID INTERIOR "onto(P, 1) tile(*, 4) { A[i][j] = A[i-1][j+1] }",
         "iterations (i = 1, j = 5) and (i = 2, j = 4) race on A[1][5]"},
        {GRID INTERIOR "{ A[i][j] = A[i+1][j-1] }", "iterations (i = 1, j = 7) and (i = 2, j = 6) race on A[2][6]"},
        {GRID INTERIOR "tile(*, 1) { if A[0][0] < 9 { A[i][j] = A[i-1][j+1] } }",
         "iterations (i = 1, j = 2) and (i = 2, j = 1) race on A[1][2]"},
        {GRID INTERIOR "{ s = A[i][j]; A[i][j] = s + 1 }", "race on s"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text((*row)[0], "-n 4");
        assert_int_equal(run.status, 1);
        assert_string_equal(report_text(&run, "violations.0.kind"), "race");
        assert_contains(report_text(&run, "violations.0.message"), (*row)[1]);
    }
}

TEST(a_pipeline_is_no_slower_than_skewing_by_hand)
{
    static const char *const start = "param M = 64, N = 33, G = 1, W = M / P, NG = (N - 1) / G; double A[M][N]\n"
                                     "distribute(block, *) A\n";
    static const char *const update = "{ A[i][j] = A[i-1][j] + A[i][j-1] - A[i-1][j-1] }";
    g_autofree char *skewed = g_strdup_printf(
        "%s for d in 0 .. P + NG - 2 { parallel for p in max(0, d - NG + 1) .. min(P - 1, d) on A[p * W][*] {\n"
        "for j in (d - p) * G + 1 .. (d - p) * G + G { for i in max(1, p * W) .. p * W + W - 1 %s } } }",
        start, update);
    g_autofree char *piped =
        g_strdup_printf("%s pipeline for i in 1 .. M-1, j in 1 .. N-1 on A[i][*] tile(*, G) %s", start, update);
    static const int lengths[] = {1, 32};
    FOR_EACH (length, lengths) {
        g_auto(Command) by_hand = run_text(skewed, "-n 8 --no-values -D G=%d", *length);
        g_auto(Command) pipeline = run_text(piped, "-n 8 --no-values -D G=%d", *length);
        assert_ok(&pipeline);
        assert_true(report_real(&pipeline, "simulated_time") <= 1.001 * report_real(&by_hand, "simulated_time"));
    }
}

TEST(a_tile_that_runs_too_soon_is_caught)
{
    static const char *const scenarios[] = {GAUSS_SEIDEL, GRID "int up[N]; init up[i] = i / 2\n" INTERIOR
                                                               "{ A[i][j] += A[up[i]][j] }"};
    FOR_EACH (scenario, scenarios) {
        g_auto(Command) run = run_text(*scenario, "--no-values --inject late-tile");
        assert_string_equal(report_text(&run, "violations.0.kind"), "stale-read");
    }
}

TEST(a_fault_in_one_tile_is_reported_as_itself)
{
    g_auto(Command) run = run_text(
        GRID "int up[N]; init up[i] = i == 4 ? -1 : 0\n" INTERIOR "tile(1, 4) { A[i][j] += A[up[i]][j] }", "-n 4");
    assert_string_equal(report_text(&run, "violations.0.kind"), "out-of-bounds");
}

TEST(a_pipeline_is_proved_unless_a_dependence_runs_back)
{
    scratch_write("forward.scn",
                  GRID "assume N >= 3\npipeline for i in N-2 .. 1 step -1, j in 1 .. N-2 { A[i][j] = A[i+1][j-1] }");
    scratch_write("back.scn",
                  GRID "assume N >= 3\npipeline for i in N-2 .. 1 step -1, j in 1 .. N-2 { A[i][j] = A[i+1][j+1] }");
    g_auto(Command) forward = regsim("prove forward.scn --json");
    g_auto(Command) back = regsim("prove back.scn --json");
    assert_int_equal(forward.status, 0);
    assert_string_equal(report_text(&back, "verdict"), "refuted");
}

TEST(misuse_is_refused_and_the_words_stay_names)
{
    static const char *const cases[][2] = {
        {GRID INTERIOR "tile(4) { }", "'tile' takes a size or '*' for each of the loop's 2 ranges"},
        {GRID INTERIOR "tile(*, N - N) { }", "a tile's size is at least 1"},
        {GRID "parallel for i in 0 .. 3 tile(2) { }", "'tile' belongs to a 'pipeline for'"},
        {GRID INTERIOR "recv A[*][*] { }", "can't be declared"},
        {GRID INTERIOR "{ parallel for k in 0 .. 1 { } }", "can't stand inside a pipeline"},
        {GRID "parallel for k in 0 .. 1 { " INTERIOR "{ } }", "can't stand inside a parallel loop"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text((*row)[0], "-n 2");
        assert_refused(&run, (*row)[1]);
    }
    g_auto(Command) many = run_text("pipeline for i in 0 .. 999999999, j in 0 .. 99999 tile(1, 1) { }", "-n 2");
    assert_contains(report_text(&many, "unfinished"), "1,048,576 tiles");
    g_auto(Command) names = run_text("int pipeline[2], tile = 3\npipeline[1] = tile\nprint pipeline[1]", "-n 2");
    assert_printed(&names, "3");
}

RUN_TESTS(cmocka_unit_test(a_pipeline_gives_the_sequential_values_with_the_fewest_bytes),
          cmocka_unit_test(a_write_that_depends_on_data_is_handed_on_whether_it_happens_or_not),
          cmocka_unit_test(a_dependence_that_the_tiles_break_is_a_race),
          cmocka_unit_test(a_pipeline_is_no_slower_than_skewing_by_hand),
          cmocka_unit_test(a_tile_that_runs_too_soon_is_caught),
          cmocka_unit_test(a_fault_in_one_tile_is_reported_as_itself),
          cmocka_unit_test(a_pipeline_is_proved_unless_a_dependence_runs_back),
          cmocka_unit_test(misuse_is_refused_and_the_words_stay_names))
