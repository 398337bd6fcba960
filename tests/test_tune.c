#include "tests/support/command.h"

#define SLABS                                                                                                        \
    "param N = 26 # the size\n"                                                                                      \
    "double A[N][N][N], B[N][N][N]\n"                                                                                \
    "init A[i][j][k] = i * i + 2 * j + j * k\n"                                                                      \
    "for t in 1 .. 3 {\n"                                                                                            \
    "  parallel for i in 1 .. N-2 {\n"                                                                               \
    "    for j in 1 .. N-2 {\n"                                                                                      \
    "      for k in 1 .. N-2 {\n"                                                                                    \
    "        B[i][j][k] = A[i-1][j][k] + A[i+1][j][k] + A[i][j-1][k] + A[i][j+1][k] + A[i][j][k-1] + A[i][j][k+1]\n" \
    "      }\n    }\n  }\n  swap A, B\n}\n"                                                                          \
    "expect (messages) <= (4 * P)\nexpect bytes == minimum_bytes\n"

static void assert_same_dump(const char *name)
{
    g_autofree char *before_path = g_strconcat("before/", name, NULL), *after_path = g_strconcat("after/", name, NULL);
    g_autoptr(GBytes) before = scratch_read(before_path), after = scratch_read(after_path);
    assert_true(before != NULL && after != NULL && g_bytes_equal(before, after));
}

#define SLOW_LINKS "-n 8 --bandwidth 10MBps --network linear"

TEST(slabs_become_cubes_with_the_same_values)
{
    scratch_write("slabs.scn", SLABS);
    g_auto(Command) tune = regsim("tune slabs.scn -j 2 --overlap off -o best.scn " SLOW_LINKS);
    assert_int_equal(tune.status, 0);
    assert_contains(tune.out, "    5 -   parallel for i in 1 .. N-2 {\n");
    assert_contains(tune.out, "best      loops on 2 x 2 x 2");
    g_autofree char *best = scratch_read_text("best.scn");
    assert_contains(best, "# the size\n");
    assert_contains(best, "  parallel for i in 1 .. N-2, j in 1 .. N-2, k in 1 .. N-2 {\n    B[i][j][k] =");
    assert_contains(best, "\n  }\n  swap A, B\n}\n/* expect (messages) <= (4 * P) */\nexpect bytes == minimum_bytes\n");
    g_auto(Command) before = regsim("run slabs.scn --json --dump before " SLOW_LINKS);
    g_auto(Command) after = regsim("run best.scn --json --dump after " SLOW_LINKS);
    assert_ok(&after);
    assert_true(report_real(&after, "simulated_time") < report_real(&before, "simulated_time") / 2);
    assert_same_dump("A.npy");
}

TEST(arrays_with_shadows_keep_their_blocks_on_any_grid)
{
    scratch_write("long.scn", "double u[8][64], v[8][64]; distribute(block, block) u, v; shadow(1, 1) u; exchange u\n"
                              "parallel for i in 1 .. 6, j in 1 .. 62 on v[i][j] { v[i][j] = u[i-1][j] + u[i][j+1] }");
    g_auto(Command) tune = regsim("tune long.scn -n 4 --bandwidth 1MBps --network linear");
    assert_contains(tune.out, "best      distribute(block, block) onto(1, 4)");
    assert_null(strstr(tune.out, "rejected"));
    assert_null(strstr(tune.out, "--overlap"));
}

TEST(lu_gets_a_cyclic_mapping)
{
    scratch_write("lu.scn", "param N = 16; double A[N][N]\ninit A[i][j] = i == j ? 20.0 : 1.0 / (1 + i + 2 * j)\n"
                            "distribute(block, *) A\nfor k in 0 .. N-2 { parallel for i in k+1 .. N-1 on A[i][*] {\n"
                            "A[i][k] /= A[k][k]; for j in k+1 .. N-1 { A[i][j] -= A[i][k] * A[k][j] } } }");
    g_auto(Command) tune = regsim("tune lu.scn -n 2 -j 2 --speed 1Mf --overlap off --json");
    assert_ok(&tune);
    assert_contains(report_text(&tune, "text"), "distribute(cyclic, *) A\n");
    assert_true(report_real(&tune, "best.speedup") > 1.1);
    assert_near(report_real(&tune, "best.estimate"), report_real(&tune, "best.simulated_time"), 0.1);
}

TEST(the_estimate_is_for_the_scenario_s_own_platform)
{
    scratch_write("own.scn", "platform \"ethernet-cluster\"\nparallel for i in 0 .. 1 { work 6.3e9 }");
    g_auto(Command) tune = regsim("tune own.scn -n 2 --json");
    assert_close(report_real(&tune, "original.estimate"), 1);
}

TEST(a_pipeline_gets_a_tile_size)
{
    scratch_write(
        "p.scn",
        "param N = 258; double A[N][N]; distribute(block, *) A\n"
        "pipeline for i in 1 .. N-2, j in 1 .. N-2 on A[i][*] tile(*, 2) { A[i][j] += A[i-1][j] + A[i][j-1] }");
    g_auto(Command) tune = regsim("tune p.scn -n 3 -j 2 --speed 1Gf --overlap off --json");
    assert_ok(&tune);
    assert_true(g_regex_match_simple("tile\\((\\*, [2-6]\\d|[2-6]\\d, \\*)\\) \\{", report_text(&tune, "text"), 0, 0));
    assert_true(report_real(&tune, "best.speedup") > 2);
}

TEST(the_best_of_a_list_becomes_the_default)
{
    scratch_write("h.scn", "param H = (1), K = 2.5; work 100 + (H - 4) * (H - 4)");
    g_auto(Command) tune = regsim("tune h.scn -n 1 -D H=2,4,7 -D K=3 --json");
    assert_string_equal(report_text(&tune, "best.description"), "original, H=4");
    assert_false(json_is_true(report_at(&tune, "original_is_best")));
    assert_contains(report_text(&tune, "text"), "param H = 4, K = double(3);");
}

/* The text doesn't show that trip 1 of the inner loop reads what trip 0 wrote. */
TEST(an_edit_that_races_is_rejected)
{
    scratch_write(
        "r.scn", "double A[1][64]\nparallel for i in 0 .. 0 { for j in 0 .. 63 { A[i][j] = A[i][0] + 1; work 1000 } }");
    g_auto(Command) tune = regsim("tune r.scn -n 2");
    assert_contains(tune.out, "the original is best");
    assert_contains(tune.out, ": race at line 2");
}

TEST(what_cannot_be_tuned_is_refused)
{
    static const char *const cases[][2] = {{"h.scn -n 2,4", "one number of ranks"},
                                           {"h.scn -o h.scn", "-o"},
                                           {"h.scn --no-verify", "can't go with --no-verify"},
                                           {"h.scn -D Z=1,2", "no scenario has a parameter 'Z'"},
                                           {"-- /bin/true", "'tune' edits a scenario"}};
    scratch_write("h.scn", "param H = 1; work H");
    FOR_EACH (row, cases) {
        g_auto(Command) tune = regsim("tune %s", (*row)[0]);
        assert_refused(&tune, (*row)[1]);
    }
    g_auto(Command) broken = regsim("tune " LIBRARY("bugs/bad-race") " -o never.scn");
    assert_int_equal(broken.status, 1);
    assert_null(scratch_read_text("never.scn"));
}

RUN_TESTS(cmocka_unit_test(slabs_become_cubes_with_the_same_values), cmocka_unit_test(lu_gets_a_cyclic_mapping),
          cmocka_unit_test(the_estimate_is_for_the_scenario_s_own_platform),
          cmocka_unit_test(a_pipeline_gets_a_tile_size), cmocka_unit_test(the_best_of_a_list_becomes_the_default),
          cmocka_unit_test(an_edit_that_races_is_rejected),
          cmocka_unit_test(arrays_with_shadows_keep_their_blocks_on_any_grid),
          cmocka_unit_test(what_cannot_be_tuned_is_refused))
