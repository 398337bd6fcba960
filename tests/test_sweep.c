#include "tests/support/command.h"

#include <signal.h>
#include <sys/wait.h>

/* A tenth of the work is serial. */
#define AMDAHL "param N = 900; assume P != 3\nwork 100; parallel for i in 1 .. N { work 1 }"

TEST(speed_up_and_efficiency_follow_strong_and_weak_scaling)
{
    scratch_write("a.scn", AMDAHL);
    g_auto(Command) run = with_rows(regsim("sweep a.scn --json -j2 -n 9,1 -D N=900,900*P --speed 1f"));
    assert_int_equal(run.status, 0);
    assert_int_equal(report_integer(&run, "0.ranks"), 9);
    assert_string_equal(report_text(&run, "0.sweep.scaling"), "strong");
    assert_close(report_real(&run, "0.sweep.speedup"), 5);
    assert_close(report_real(&run, "0.sweep.efficiency"), 5 / 9.0);
    assert_string_equal(report_text(&run, "2.sweep.series"), "N=900*P");
    assert_string_equal(report_text(&run, "2.sweep.scaling"), "weak");
    assert_close(report_real(&run, "2.sweep.efficiency"), 1);
    assert_string_equal(report_text(&run, "2.sweep.command"), "regsim run a.scn -n 9 -D 'N=900*P' --speed=1f");
}

TEST(scaling_is_weak_only_if_the_work_grows)
{
    static const char *const cases[][2] = {
        {"param N = 4096, B = N / P; double u[N]\n"
         "parallel for r in 0 .. P-1 { for i in r*B .. r*B+B-1 { u[i] = u[i] * 2 + 1 } }",
         "strong"},
        {"param B = (1000 + P - 1) / P; work 5000; parallel for r in 1 .. P { work B + 2 }", "strong"},
        {"param N = 64 * P; work 500; parallel for i in 1 .. N { work 3 }", "weak"},
        {"parallel for i in 1 .. 64 * P { work 3 }", "weak"},
        {"param N = 8 * P; int A[N], B[N]; parallel for i in 0 .. N-1 { A[i] = B[i] }", "weak"},
    };
    FOR_EACH (row, cases) {
        scratch_write("a.scn", (*row)[0]);
        g_auto(Command) run = with_rows(regsim("sweep a.scn --json -n 1,16 --no-verify"));
        assert_string_equal(report_text(&run, "1.sweep.scaling"), (*row)[1]);
        assert_true(json_number_value(report_at(&run, "1.sweep.efficiency")) < 1.001);
    }
}

TEST(lists_multiply)
{
    static const struct {
        const char *options;
        size_t rows;
    } cases[] = {
        {"-n 1,2,4,...,32", 6},
        {"-n 4..5 -n 2,4,...,8", 5},
        {"-n 2 -p flat,torus --protocol auto,step --overlap off,on", 8},
        {"--overlap a.scn -n 2 --opt none,fuse+hoist", 4},
        {"-n 2 --latency 1us,2us --regions exact,box -D 'N=max(P,4),7'", 8},
    };
    scratch_write("a.scn", AMDAHL);
    FOR_EACH (row, cases) {
        g_auto(Command) run = with_rows(regsim("sweep a.scn --json -j 2 %s", row->options));
        assert_int_equal(run.status, 0);
        assert_int_equal(json_array_size(run.report), row->rows);
    }
}

TEST(a_point_that_fails_is_a_row_with_its_reason)
{
    scratch_write("=a, \"b\".scn", AMDAHL);
    g_auto(Command) run = regsim("sweep '=a, \"b\".scn' -n 2..4 --csv out.csv --html out.html --speed 1f");
    assert_int_equal(run.status, 3);
    assert_contains(run.out, "inconclusive: =a, \"b\".scn:1:23: error: this assumption fails for P = 3");
    assert_contains(run.out, "325 s      1.69         85%");
    g_autofree char *csv = scratch_read_text("out.csv");
    assert_contains(csv, "scenario,ranks,N,speed,verdict,scaling,simulated_time,speedup,efficiency,");
    assert_contains(csv, "\n\"'=a, \"\"b\"\".scn\",2,900,1f,ok,strong,550,1,1,0,0,0,0,\n");
    g_autofree char *page = scratch_read_text("out.html");
    assert_contains(page, "on 4 ranks: 1.69</title>");
    g_auto(Command) bug = regsim("sweep " LIBRARY("bugs/bad-halo") " -n 1,2");
    assert_int_equal(bug.status, 1);
    assert_contains(bug.out, "violation: stale-read at line 5");
}

TEST(a_run_that_only_misses_an_expectation_keeps_its_figures)
{
    scratch_write("a.scn", AMDAHL "\nexpect P == 1");
    g_auto(Command) run = with_rows(regsim("sweep a.scn -n 1,2 --json"));
    assert_int_equal(run.status, 1);
    assert_true(report_real(&run, "1.sweep.speedup") > 1);
}

TEST(bad_lists_are_refused_before_anything_runs)
{
    static const struct {
        const char *options, *message;
    } cases[] = {
        {"-n 1,2,4,...,100", "-n takes whole numbers from 1 to 16384"},
        {"-n 4..1", "-n takes whole numbers"},
        {"-D M=1,2", "no scenario has a parameter 'M'; -D can set N\n"},
        {"other.scn -D M=1,2", "-D can set N, T\n"},
        {"-D P=1,2", "P is the number of ranks; set it with -n"},
        {"-p flat,mesh", "there is no platform 'mesh'"},
        {"--bandwidth 1GBps,7", "--bandwidth takes"},
        {"--shard 3/2", "--shard takes I/N"},
        {"--resume notes", "not a file of a sweep's rows"},
        {"--csv b.scn", "that is a scenario's name"},
        {"--resume out --csv ./out", "another option writes there too"},
        {"--no-verify=false", "--no-verify takes no value"},
        {"-n 1..1000 -D N=1..1000", "more than the limit"},
        {"-n 1,2 -D N=1..100000", "more than the limit"},
        {"-D N=1,2,4,...,100", "-D N takes whole numbers"},
        {"none.scn", "cannot read scenario 'none.scn'"},
    };
    scratch_write("a.scn", AMDAHL);
    scratch_write("other.scn", "param T = 1, N = 2; work T * N");
    scratch_write("notes", "text\n");
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("sweep a.scn %s", row->options);
        assert_refused(&run, row->message);
    }
}

TEST(shards_add_up_and_are_resumed_until_the_scenario_changes)
{
    scratch_write("a.scn", AMDAHL);
    g_auto(Command) whole = regsim("sweep a.scn -n 4..8");
    for (int shard = 1; shard <= 2; shard++) {
        g_auto(Command) part = with_rows(regsim("sweep a.scn -n 4..8 --json --resume rows --shard %d/2", shard));
        assert_int_equal(json_array_size(part.report), 4 - shard);
    }
    g_autofree char *before = scratch_read_text("rows");
    g_auto(Command) merged = regsim("sweep a.scn -n 4..8 --resume rows");
    g_autofree char *after = scratch_read_text("rows");
    assert_string_equal(merged.out, whole.out);
    assert_string_equal(after, before);
    scratch_write("a.scn", AMDAHL " work 1000");
    g_auto(Command) changed = regsim("sweep a.scn -n 4..8 --resume rows");
    assert_string_not_equal(changed.out, whole.out);
}

#define ENDLESS_ON_MORE_RANKS "long s; for i in 1 .. (P > 1 ? 1 << 39 : 1) { s = s * 3 + i }"

TEST(an_interrupted_sweep_keeps_its_finished_rows)
{
    scratch_write("slow.scn", ENDLESS_ON_MORE_RANKS);
    char *arguments[] = {REGSIM_BINARY, "sweep", "slow.scn", "-n",       "1,2",
                         "--resume",    "kept",  "--csv",    "kept.csv", NULL};
    GPid process = 0;
    assert_true(g_spawn_async(scratch_folder(), arguments, NULL,
                              G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                              NULL, &process, NULL));
    for (bool has_row = false; !has_row; g_usleep(10000)) {
        g_autofree char *kept = scratch_read_text("kept");
        has_row = kept != NULL && strchr(kept, '\n') != NULL;
    }
    kill(process, SIGINT);
    int status = 0;
    assert_int_equal(waitpid(process, &status, 0), process);
    assert_int_equal(WEXITSTATUS(status), 3);
    g_autofree char *csv = scratch_read_text("kept.csv");
    assert_contains(csv, "\nslow.scn,1,ok,");
    assert_null(strstr(csv, "slow.scn,2"));
    g_auto(Command) resumed = with_rows(regsim("sweep slow.scn -n 1,2 --resume kept --json --time-limit 0.001"));
    assert_string_equal(report_text(&resumed, "0.verdict"), "ok");
    assert_contains(report_text(&resumed, "1.unfinished"), "time limit");
}

TEST(a_parameter_may_have_an_options_name)
{
    scratch_write("named.scn", "param latency = 3 double A[8] parallel for i in 0 .. 7 { A[i] = i * latency }");
    g_auto(Command) sweep = regsim("sweep named.scn -n 1,2 -D latency=4,5 --latency 1us,2us --csv named.csv");
    assert_contains(sweep.out, "param.latency=5 latency=2us: strong scaling");
    g_autofree char *csv = scratch_read_text("named.csv");
    assert_contains(csv, "ranks,param.latency,latency,verdict");
    assert_contains(csv, "2,5,2us,ok");
}

RUN_TESTS(cmocka_unit_test(scaling_is_weak_only_if_the_work_grows),
          cmocka_unit_test(a_parameter_may_have_an_options_name),
          cmocka_unit_test(speed_up_and_efficiency_follow_strong_and_weak_scaling), cmocka_unit_test(lists_multiply),
          cmocka_unit_test(a_point_that_fails_is_a_row_with_its_reason),
          cmocka_unit_test(a_run_that_only_misses_an_expectation_keeps_its_figures),
          cmocka_unit_test(bad_lists_are_refused_before_anything_runs),
          cmocka_unit_test(shards_add_up_and_are_resumed_until_the_scenario_changes),
          cmocka_unit_test(an_interrupted_sweep_keeps_its_finished_rows))
