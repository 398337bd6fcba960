/* Trees, all-to-alls and large reductions. */
#include "tests/support/command.h"
#include "tests/support/patterns.h"

static double time_of(const Command *run)
{
    assert_ok(run);
    return report_real(run, "simulated_time");
}

static void assert_moves_the_minimum(const Command *run)
{
    assert_ok(run);
    assert_int_equal(report_integer(run, "traffic.bytes"), report_integer(run, "traffic.minimum_bytes"));
}

TEST(a_region_reaches_any_set_of_readers_no_later_than_all)
{
    static const int lengths[] = {300, 131072};
    static const char *const subsets[] = {"-D R=31", "-D R=17", "-D STRIDE=3"};
    FOR_EACH (length, lengths) {
        g_auto(Command) all = run_text(SOME_READERS, "-n 32 --no-values -D L=%d", *length);
        FOR_EACH (subset, subsets) {
            g_auto(Command) some = run_text(SOME_READERS, "-n 32 --no-values -D L=%d %s", *length, *subset);
            assert_moves_the_minimum(&some);
            assert_true(time_of(&some) <= time_of(&all) * (1 + 1e-6));
        }
    }
}

TEST(a_tree_carries_values_into_arrays_and_temporaries)
{
    static const char *const options[] = {"--overlap", "--jitter 5 --cores 2"};
    FOR_EACH (option, options) {
        g_auto(Command) run = run_text(SOME_READERS, "-n 13 -D R=12 %s", *option);
        assert_moves_the_minimum(&run);
    }
    static const char *const rows = "param N = 32768; double a[2][N], b[P][N]\ndistribute(block, *) a, b\n"
                                    "init a[i][j] = i + j\nforall i in 2 .. P-1, j in 0 .. N-1 { b[i][j] = a[1][j] }";
    g_auto(Command) forall = run_text(rows, "-n 12");
    g_auto(Command) broken = run_text(rows, "-n 12 --inject early-forward");
    assert_ok(&forall);
    assert_int_equal(broken.status, 1);
}

TEST(an_all_gather_and_a_small_region_go_straight)
{
    static const char *const gather = "param N = 8192 * P; double x[N], y[P]\nparallel for i in 0 .. N-1 { x[i] = i }\n"
                                      "parallel for p in 0 .. P-1 { for i in 0 .. N-1 { y[p] += x[i] } }";
    g_auto(Command) all = run_text(gather, "-n 12 --no-values --inject skip-round");
    g_auto(Command) small = run_text(SOME_READERS, "-n 12 -D R=11 -D L=8 --inject skip-round");
    assert_int_equal(report_integer(&all, "inject.strikes") + report_integer(&small, "inject.strikes"), 0);
}

TEST(each_way_of_an_all_to_all_gives_the_values_with_its_own_messages)
{
    static const struct {
        const char *options;
        int messages, pieces; /* of one element */
    } cases[] = {{"-n 8 -D N=8", 56, 56},
                 {"-n 8 -D N=8 --alltoall pairwise", 56, 56},
                 {"-n 8 -D N=8 --alltoall bruck", 24, 96},
                 {"-n 5 -D N=5 --alltoall bruck", 15, 25}};
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text(TRANSPOSE, "%s", row->options);
        assert_ok(&run);
        assert_int_equal(report_integer(&run, "traffic.messages"), row->messages);
        assert_int_equal(report_integer(&run, "traffic.bytes"), row->pieces * 8);
    }
}

TEST(merges_overlap_and_temporaries_survive_every_way)
{
    static const char *const scenarios[] = {
        TRANSPOSE,
        ("param N = 36; int to[N]; double a[N], s[P]\nparallel for i in 0 .. N-1 { to[i] = i * 5 % N }\n"
         "parallel for i in 0 .. N-1 { a[to[i]] = i }\n"
         "parallel for p in 0 .. P-1 { for i in 0 .. N-1 { s[p] += a[i] * i } }"),
        ("param N = 20; double a[N][N], b[N][N]\ndistribute(block, *) a, b\ninit a[i][j] = i * N + j\n"
         "forall i in 0 .. N-1, j in 0 .. N-1 { b[i][j] = a[j][i] }")};
    static const char *const ways[] = {"pairwise --overlap", "bruck --overlap --jitter 2"};
    FOR_EACH (scenario, scenarios)
        FOR_EACH (way, ways) {
            g_auto(Command) run = run_text(*scenario, "-n 6 --alltoall %s", *way);
            assert_ok(&run);
        }
}

TEST(a_halo_exchange_is_no_all_to_all)
{
    g_auto(Command) direct = regsim("run " LIBRARY("tiles-star") " -n 16 --json");
    g_auto(Command) bruck = regsim("run " LIBRARY("tiles-star") " -n 16 --json --alltoall bruck");
    assert_close(time_of(&bruck), time_of(&direct));
}

TEST(a_large_reduction_is_faster_than_by_doubling_and_rounds_alike)
{
    g_auto(Command) chosen = run_text(LARGE_REDUCTION, "-n 11");
    g_auto(Command) doubling = run_text(LARGE_REDUCTION, "-n 11 --cfg smpi/allreduce:rdb");
    g_auto(Command) dry = run_text(LARGE_REDUCTION, "-n 11 --no-values");
    assert_true(time_of(&chosen) < time_of(&doubling));
    assert_close(time_of(&dry), time_of(&chosen));
    assert_true(json_equal(report_at(&chosen, "output"), report_at(&doubling, "output")));
    g_auto(Command) levels = run_text(LARGE_REDUCTION, "-n 11 --cores 2 --collectives two-level");
    assert_ok(&levels);
}

TEST(each_fault_of_the_rounds_is_caught)
{
    static const struct {
        const char *scenario, *options, *message;
    } cases[] = {
        {SOME_READERS, "-n 13 -D R=12 --no-values --inject early-forward", "before it has received it"},
        {SOME_READERS, "-n 13 -D R=12 --inject early-forward", "before it has received it"},
        {SOME_READERS, "-n 13 -D R=12 --no-values --inject skip-round", "out of date"},
        {TRANSPOSE, "-n 6 --no-values --alltoall pairwise --inject skip-round", "out of date"},
        {TRANSPOSE, "-n 6 --no-values --alltoall bruck --inject skip-round", "out of date"},
        {TRANSPOSE, "-n 6 --no-values --alltoall bruck --inject early-forward", "before it has received it"},
        {TRANSPOSE, "-n 6 --no-values --alltoall bruck --inject stale-holder", "out of date"},
        {LARGE_REDUCTION, "-n 8 --inject skip-gather", "s["},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text(row->scenario, "%s", row->options);
        assert_int_equal(run.status, 1);
        assert_contains(report_text(&run, "violations.0.message"), row->message);
    }
}

RUN_TESTS(cmocka_unit_test(a_region_reaches_any_set_of_readers_no_later_than_all),
          cmocka_unit_test(a_tree_carries_values_into_arrays_and_temporaries),
          cmocka_unit_test(an_all_gather_and_a_small_region_go_straight),
          cmocka_unit_test(each_way_of_an_all_to_all_gives_the_values_with_its_own_messages),
          cmocka_unit_test(merges_overlap_and_temporaries_survive_every_way),
          cmocka_unit_test(a_halo_exchange_is_no_all_to_all),
          cmocka_unit_test(a_large_reduction_is_faster_than_by_doubling_and_rounds_alike),
          cmocka_unit_test(each_fault_of_the_rounds_is_caught))
