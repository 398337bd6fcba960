/* Right OpenMP programs print what they print on libgomp, and move the bytes that their scenarios move. */
#include "tests/openmp/building.h"

#define PLATE "'" REGSIM_SOURCE "/examples/plate.c'"

static int build(G_GNUC_UNUSED void **state)
{
    assert_succeeds(regsim("instrument gcc -fopenmp -O2 " INPUT("constructs.c") " -o constructs"));
    assert_succeeds(command_line("gcc", "-fopenmp " INPUT("constructs.c") " -o constructs-gomp"));
    assert_succeeds(regsim("instrument gcc -fopenmp -O2 -c " PLATE));
    assert_succeeds(regsim("instrument gcc plate.o -fopenmp -lgomp -s -o plate"));
    g_setenv("OMP_NUM_THREADS", "3", TRUE);
    g_setenv("OMP_WAIT_POLICY", "passive", TRUE);
    return 0;
}

static void assert_prints_as(const Command *run, const char *program, const char *arguments)
{
    g_autofree char *path = g_build_filename(scratch_folder(), program, NULL);
    g_auto(Command) native = command_line(path, "%s", arguments);
    assert_int_equal(native.status, 0);
    assert_int_equal(json_array_size(report_at(run, "output")), 1);
    assert_string_equal(report_text(run, "output.0"), g_strchomp(native.out));
}

static void assert_same_traffic(const Command *run, const Command *twin)
{
    assert_ok(run);
    assert_ok(twin);
    static const char *const keys[] = {"traffic.bytes", "traffic.minimum_bytes", "traffic.messages",
                                       "traffic.reduction_bytes"};
    FOR_EACH (key, keys)
        assert_int_equal(report_integer(run, *key), report_integer(twin, *key));
}

TEST(three_languages_move_what_the_scenario_moves)
{
    static const char scenario[] =
        "param N = 30; double plate[N][N], next[N][N], heat\n"
        "for t in 1 .. 3 {\n"
        "  parallel for i in 1 .. N-2 { for j in 1 .. N-2 { next[i][j] = plate[i-1][j] + plate[i+1][j] + plate[i][j-1] "
        "+ plate[i][j+1] } }\n"
        "  parallel for i in 1 .. N-2 { for j in 1 .. N-2 { plate[i][j] = next[i][j] } }\n"
        "}\n"
        "parallel for i in 1 .. N-2 reduction(+: heat) { for j in 1 .. N-2 { heat += plate[i][j] } }";
    static const struct {
        const char *compiler, *array;
    } languages[] = {{"gcc -O0 " PLATE, "plate"},
                     {"g++ -O1 " INPUT("plate.cpp"), "plate.cells"},
                     {"gfortran -O2 " INPUT("plate.f90"), "plate"}};
    FOR_EACH (language, languages) {
        assert_succeeds(regsim("instrument %s -fopenmp -o observed", language->compiler));
        assert_succeeds(command_line("env", "%s -fopenmp -O0 -o native", language->compiler));
        for (int ranks = 2; ranks <= 7; ranks += 5) {
            g_auto(Command) run = regsim("exec -n %d --json ./observed 30 3", ranks);
            g_auto(Command) twin = run_text(scenario, "-n %d", ranks);
            assert_same_traffic(&run, &twin);
            assert_prints_as(&run, "native", "30 3");
            assert_string_equal(report_text(&run, "arrays.0.name"), language->array);
            assert_string_equal(report_text(&run, "arrays.1.name"), "heat");
            assert_contains(report_text(&run, "lines.1.text"), "omp parallel");
        }
    }
}

#define FILLED "param N = 48; long a[N], b[N], s\nparallel for i in 0 .. N-1 { a[i] = i * i }\n"
#define SUMMED "\nfor i in 0 .. N-1 { s += b[i] }"
#define SHIFTED(clause) FILLED "parallel for i in 0 .. N-2 " clause " { b[i] = a[i+1] }" SUMMED

TEST(schedules_and_copies_move_what_their_scenarios_move)
{
    static const struct {
        const char *name, *scenario;
    } cases[] = {{"blocks", SHIFTED("")},
                 {"cyclic", SHIFTED("schedule(static, 2)")},
                 {"dynamic", SHIFTED("schedule(static, 2)")},
                 {"runtime", SHIFTED("schedule(static, 5)")},
                 {"copies", FILLED "parallel for k in 0 .. 15 { for j in 0 .. 2 { b[3*k+j] = a[N-3-3*k+j] } }" SUMMED}};
    g_setenv("OMP_SCHEDULE", "dynamic,5", TRUE);
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("exec --json ./constructs %s", row->name);
        g_auto(Command) twin = run_text(row->scenario, " ");
        assert_same_traffic(&run, &twin);
        assert_prints_as(&run, "constructs-gomp", row->name);
    }
}

/* On 4 ranks. A value that serial code reads goes to 3 of them. */
TEST(each_construct_gives_its_result_and_its_traffic)
{
    enum { WORD = 8, ROWS = 47, RESULT = 3 * WORD };
    static const struct {
        const char *name;
        int64_t bytes, reduction_bytes;
    } cases[] = {{"downward", 24 * RESULT, 0},
                 {"privates", 2 * RESULT, 4 * WORD},
                 {"locks", 0, 4 * 6 * WORD},
                 {"ordered", 3 * WORD + RESULT, 0},
                 {"doacross", 3 * ROWS * WORD + RESULT, 0},
                 {"flags", 3 * ROWS * WORD + RESULT, 0},
                 {"atomic_flags", 3 * ROWS * WORD + RESULT, 0},
                 {"sections", 48 * RESULT, 0},
                 {"scratch", RESULT, 0},
                 {"guided", -1, 0},
                 {"timed", -1, 0}};
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("exec --json ./constructs %s", row->name);
        assert_ok(&run);
        assert_prints_as(&run, "constructs-gomp", row->name);
        assert_int_equal(report_integer(&run, "traffic.bytes"),
                         row->bytes >= 0 ? row->bytes : report_integer(&run, "traffic.minimum_bytes"));
        assert_int_equal(report_integer(&run, "traffic.reduction_bytes"), row->reduction_bytes);
        assert_int_equal(lists(&run, "warnings", "wait on done with flush"), strcmp(row->name, "flags") == 0);
        assert_int_equal(lists(&run, "notes", "is nested"), strcmp(row->name, "sections") == 0);
    }
}

TEST(structures_by_value_are_seen_or_said_not_to_be)
{
    g_auto(Command) run = regsim("exec --json ./constructs by_value");
    assert_prints_as(&run, "constructs-gomp", "by_value");
    assert_int_equal(lists(&run, "notes", "by value are not seen"), !HAS_PLUGIN);
    if (HAS_PLUGIN)
        assert_int_equal(report_integer(&run, "traffic.bytes"), 48 * 16);
}

TEST(a_pipeline_by_flags_is_timed_as_one)
{
    static const char machine[] = "--speed 1Mf --latency 1ns --json ./constructs flags";
    g_auto(Command) alone = regsim("exec -n 1 %s", machine);
    g_auto(Command) run = regsim("exec -n 4 %s", machine);
    const double speed_up = report_real(&alone, "simulated_time") / report_real(&run, "simulated_time");
    assert_true(speed_up > 2 && speed_up < 4.0 * 47 / 50);
    assert_true(report_real(&run, "time.wait") > 0.02 * report_real(&run, "time.compute"));
}

TEST(tasks_give_their_result_but_no_verdict)
{
    g_auto(Command) run = regsim("exec --json ./constructs tasks");
    assert_int_equal(run.status, 3);
    assert_prints_as(&run, "constructs-gomp", "tasks");
    assert_contains(report_text(&run, "unfinished"), "tasks run at once");
    assert_true(lists(&run, "notes", "`target` regions"));
}

TEST(runs_repeat_though_the_program_times_itself)
{
    g_auto(Command) first = regsim("exec -n 3 --json ./constructs timed");
    g_auto(Command) second = regsim("exec -n 3 --json ./constructs timed");
    assert_true(report_integer(&first, "traffic.messages") > 100);
    assert_string_equal(first.out, second.out);
}

TEST(sequential_time_scales_the_work)
{
    g_auto(Command) one = regsim("exec -n 1 --sequential-time 2 --json ./plate 66 4");
    g_auto(Command) four = regsim("exec -n 4 --sequential-time 2s --json ./plate 66 4");
    assert_close(report_real(&one, "simulated_time"), 2);
    assert_true(fabs(report_real(&four, "simulated_time") - 0.5) < 0.01);
    assert_int_equal(json_array_size(report_at(&four, "output")), 1);
}

TEST(the_checker_catches_a_broken_runtime)
{
    static const char *const faults[] = {"drop-message", "shrink-region", "skip-invalidation"};
    FOR_EACH (fault, faults) {
        g_auto(Command) run = regsim("exec --inject %s --json ./plate 30 3", *fault);
        assert_string_equal(report_text(&run, "violations.0.kind"), "stale-read");
        assert_string_equal(report_text(&run, "violations.0.array"), "plate");
    }
}

TEST(studies_and_windows_take_a_program)
{
    g_auto(Command) window =
        regsim("exec --from plate.c:15@3 --to 19 --html run.html --trace run.paje --json ./plate 30 5");
    assert_int_equal(report_integer(&window, "traffic.bytes"), 3 * 6 * 28 * 8);
    assert_int_equal(report_integer(&window, "traffic.collectives"), 0);
    g_auto(Command) sweep = regsim("sweep -n 1,4,64 --csv curve.csv --html study.html -- ./plate '{2*P+2}' 2");
    g_autofree char *curve = scratch_read_text("curve.csv");
    assert_int_equal(sweep.status, 0);
    assert_contains(curve, ",129024,"); /* 2 * 63 rows of 128 doubles */
    g_auto(Command) test = regsim("test -n 2,3,8 -- ./plate 20 2");
    assert_int_equal(test.status, 0);
}

TEST(a_program_also_runs_by_itself)
{
    g_auto(Command) run = regsim("exec --json ./plate 30 3");
    assert_prints_as(&run, "plate", "30 3");
}

RUN_TESTS_AFTER(build, cmocka_unit_test(three_languages_move_what_the_scenario_moves),
                cmocka_unit_test(schedules_and_copies_move_what_their_scenarios_move),
                cmocka_unit_test(each_construct_gives_its_result_and_its_traffic),
                cmocka_unit_test(structures_by_value_are_seen_or_said_not_to_be),
                cmocka_unit_test(a_pipeline_by_flags_is_timed_as_one),
                cmocka_unit_test(tasks_give_their_result_but_no_verdict),
                cmocka_unit_test(runs_repeat_though_the_program_times_itself),
                cmocka_unit_test(sequential_time_scales_the_work),
                cmocka_unit_test(the_checker_catches_a_broken_runtime),
                cmocka_unit_test(studies_and_windows_take_a_program), cmocka_unit_test(a_program_also_runs_by_itself))
