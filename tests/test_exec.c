/* regsim cc, fc and exec */
#include "tests/support/step_programs.h"

static int build_all(G_GNUC_UNUSED void **state)
{
    build_program("", "tests/programs/right.c", "right");
    build_program("", "tests/programs/wrong.c", "wrong");
    build_program("", "tests/programs/stop.f", "stop");
    build_program("", "examples/jacobi.c", "jacobi");
    build_program("", "examples/scatter.f90", "scatter");
    return 0;
}

TEST(the_programs_that_other_runtimes_get_wrong_come_out_right)
{
    static const char *const modes[] = {"-n 3", "-n 4 --jitter 5", "-n 17", "-n 3 --no-verify"};
    FOR_EACH (mode, modes) {
        g_auto(Command) run = regsim("exec --json %s ./right all", *mode);
        if (run.status != 0)
            fail_msg("%s: %s%s", *mode, run.out, run.err);
        assert_string_equal(report_text(&run, "output.0"), ALL_RIGHT_CASES);
    }
    g_auto(Command) holders = regsim("exec --json -n 8 ./right one_of_two_holders_sends");
    assert_int_equal(report_integer(&holders, "traffic.messages"), 7);
    assert_int_equal(report_integer(&holders, "traffic.minimum_bytes"), 7 * 4);
}

TEST(the_examples_give_the_same_values_on_any_ranks_and_move_the_minimum)
{
    g_auto(Command) alone = regsim("exec -n 1 --json ./jacobi 20 2");
    g_auto(Command) shared = regsim("exec -n 24 --json ./jacobi 20 2");
    assert_printed(&shared, report_text(&alone, "output.0"));
    assert_int_equal(report_integer(&shared, "traffic.bytes"), report_integer(&shared, "traffic.minimum_bytes"));
    assert_string_equal(report_text(&shared, "arrays.0.name"), "a");
    g_auto(Command) fortran = regsim("exec -n 3 ./scatter");
    assert_int_equal(fortran.status, 0);
    assert_true(g_str_has_prefix(fortran.out, SCATTERED "\n"));
    assert_contains(fortran.out, "reads outside RECV are not seen");
}

TEST(each_violation_is_found_with_its_witness)
{
    static const struct {
        const char *name, *kind, *message;
    } cases[] = {
        {"write_far_outside_send", "undeclared-write", "rank 1 writes a[50000], which is outside its SEND"},
        {"write_beside_send", "undeclared-write", "rank 0 writes local[10000]"},
        {"write_without_send", "undeclared-write", "rank 1 writes other[99999] before this call, with no SEND"},
        {"write_after_commit", "undeclared-write", "rank 0 writes a[0]"},
        {"change_one_interlaced_element", "race", "ranks 1 and 2 both change a[7]"},
        {"overlap_without_the_flag", "bad-merge", "both have in their SEND regions a[3]"},
        {"forget_the_exchange", "stale-read", "rank 0 needs a[1]"},
        {"forget_the_flush", "stale-read", "rank 0 needs a[1]"},
        {"spread_stale_values_from_a_parallel_region", "stale-read", "rank 0 sends a[2]"},
        {"wait_alone", "deadlock", "rank 1 waits in a barrier"},
        {"exit_early", "rank-failed", "rank 2 exits with status 5"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("exec -n3 --json ./wrong %s", row->name);
        assert_contains(report_text(&run, "violations.0.message"), row->message);
        assert_string_equal(report_text(&run, "violations.0.kind"), row->kind);
        assert_contains(report_text(&run, "violations.0.file"), "tests/programs/");
        assert_contains(report_text(&run, "violations.0.excerpt"), "| ");
        assert_int_equal(run.status, 1);
    }
    g_auto(Command) allowed = regsim("exec --allow-dead-writes ./wrong write_beside_send");
    assert_int_equal(allowed.status, 0);
    assert_contains(allowed.out, "ok: declared reads were current, and merges were right");
}

TEST(regions_of_an_unregistered_array_get_a_warning)
{
    g_auto(Command) run = regsim("exec -n 3 ./wrong forget_to_register");
    assert_contains(run.err, "not given to STEP_INIT_ARRAYREGIONS");
}

TEST(a_program_started_by_itself_says_how_to_run_it)
{
    static const char *const programs[] = {"./jacobi", "./scatter"};
    FOR_EACH (program, programs) {
        /* A sanitized libstep brings ASan into a program that was built without it. */
        g_auto(Command) run = command_line("env", "ASAN_OPTIONS=verify_asan_link_order=0 %s", *program);
        assert_refused(&run, "regsim exec");
    }
}

TEST(injected_faults_are_caught)
{
    static const char *const faults[] = {"drop-message", "shrink-region", "skip-invalidation", "stale-holder",
                                         "withhold-message"};
    FOR_EACH (fault, faults) {
        g_auto(Command) run = regsim("exec --inject %s ./jacobi 20 2", *fault);
        assert_int_equal(run.status, 1);
    }
    static const char *const on_merges[] = {"skip-merge", "old-snapshot"};
    FOR_EACH (fault, on_merges) {
        g_auto(Command) run = regsim("exec --json --inject %s ./right a_stale_third_rank_reads_a_merge", *fault);
        assert_true(
            g_strv_contains((const char *[]){"bad-merge", "stale-read", NULL}, report_text(&run, "violations.0.kind")));
    }
}

TEST(misuse_names_the_call)
{
    for (const Misuse *misuse = misuses; misuse->name != NULL; misuse++) {
        g_auto(Command) run = regsim("exec -n 3 ./wrong %s", misuse->name);
        assert_refused(&run, misuse->message);
    }
    static const Misuse others[] = {{"./wrong never_init", "nothing was checked"},
                                    {"./none", "cannot load './none'"},
                                    {"/bin/sh", "is built with 'regsim cc'"},
                                    {"-n 5000 ./wrong", "more than the 4096"},
                                    {"-n 2", "no program given"},
                                    {"--inject illegal-fuse ./wrong", "needs a scenario"}};
    FOR_EACH (other, others) {
        g_auto(Command) run = regsim("exec %s", other->name);
        assert_refused(&run, other->message);
    }
}

TEST(a_rank_that_stops_or_crashes_is_never_ok)
{
    g_auto(Command) stopped = regsim("exec -n 3 --json ./stop");
    assert_ok(&stopped);
    g_auto(Command) failed = regsim("exec -n 3 --json ./stop --json");
    assert_contains(report_text(&failed, "violations.0.message"), "rank 2 exits with status 7");
    assert_contains(failed.err, "STOP 7");
    g_auto(Command) unchecked = regsim("exec --no-verify ./wrong exit_early");
    assert_int_equal(unchecked.status, 3);
    g_auto(Command) crashed = regsim("exec ./wrong crash");
    assert_int_equal(crashed.status, 3);
    assert_contains(crashed.err, "the program crashed");
}

TEST(an_exit_inside_a_construct_is_reported_at_its_line)
{
    g_auto(Command) quiet = regsim("exec -n 3 ./wrong exit_inside_a_construct");
    assert_refused(&quiet, "rank 1 exits inside a construct");
    assert_contains(quiet.err, "exit(0);");
    g_auto(Command) failed = regsim("exec -n 3 --json ./wrong fail_inside_a_construct");
    assert_string_equal(report_text(&failed, "violations.0.kind"), "rank-failed");
    assert_contains(report_text(&failed, "warnings.0"), "exits inside a construct");
}

TEST(each_rank_has_its_own_state_in_the_libraries_and_its_own_exit_handlers)
{
    build_program("", "tests/programs/own_state.c", "own_state");
    g_auto(Command) c = regsim("exec -n 3 --json ./own_state");
    assert_printed(&c, OWN_STATE_IN_C);
    assert_string_equal(c.err, "");
    build_program("", "tests/programs/own_state.f90", "own_state");
    g_auto(Command) fortran = regsim("exec -n 3 --json ./own_state word");
    assert_printed(&fortran, OWN_STATE_IN_FORTRAN);
    assert_string_equal(fortran.err, "");
}

TEST(state_that_the_ranks_share_is_named)
{
    scratch_write("count.c", "int count(void) { static int calls; return ++calls; }");
    g_auto(Command) library = command_line("cc", "-shared -fPIC count.c -o libcount.so");
    assert_int_equal(library.status, 0);
    scratch_write("shares.c", "#include <fenv.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <step_api.h>\n"
                              "int count(void);\n"
                              "int main(int n, char **v) { STEP_INIT_C_ORDER(); STEP_FINALIZE();\n"
                              "if (n > 1) return setenv(*v, *v, 1) + fesetround(n) + scanf(\"%d\", &n) + count(); }");
    scratch_write("shares.f90", "program p\ncall STEP_INIT_C_ORDER()\nif (iargc() > 0) open(10, file='x')\n"
                                "call STEP_FINALIZE()\nend program p\n");
    g_auto(Command) built = regsim("cc shares.c -L. -lcount -Wl,-rpath,. -o shares");
    assert_int_equal(built.status, 0);
    g_auto(Command) c = regsim("exec -n 2 ./shares");
    static const char *const names[] = {"state of setenv,", "state of fesetround,", "state of scanf,",
                                        "state of libcount.so,"};
    FOR_EACH (name, names)
        assert_contains(c.err, *name);
    g_auto(Command) alone = regsim("exec -n 1 ./shares");
    assert_string_equal(alone.err, "");
    g_auto(Command) rebuilt = regsim("fc shares.f90 -o shares");
    assert_int_equal(rebuilt.status, 0);
    g_auto(Command) fortran = regsim("exec -n 2 ./shares");
    assert_contains(fortran.err, "state of OPEN,");
}

TEST(a_program_receives_from_any_source_beside_the_runtime)
{
    build_program("", "tests/programs/own_messages.c", "own_messages");
    g_auto(Command) run = regsim("exec -n 5 --json ./own_messages");
    assert_printed(&run, "1 ran");
}

TEST(timers_record_simulated_microseconds)
{
    build_program("", "tests/programs/timers.c", "timers");
    g_auto(Command) run = regsim("exec -n 2 --json --latency 1ms ./timers");
    const long end = lround(report_real(&run, "simulated_time") * 1e6);
    assert_true(end >= 1000);
    g_autofree char *expected = g_strdup_printf("0 %ld %ld %ld \n%ld %ld \n", end, end, end, end, end);
    g_autofree char *written = scratch_read_text("times.1");
    assert_string_equal(written, expected);
    g_auto(Command) late = regsim("exec ./timers late");
    assert_refused(&late, "STEP_TIMER_EVENT: this comes before STEP_TIMER_INIT, or after STEP_TIMER_FINALIZE");
}

TEST(work_takes_time_only_on_request)
{
    g_auto(Command) plain = regsim("exec -n 1 --json --html page.html --trace run.paje ./jacobi");
    assert_true(report_real(&plain, "simulated_time") == 0);
    g_autofree char *page = scratch_read_text("page.html");
    assert_contains(page, "reads outside RECV");
    g_auto(Command) timed = regsim("exec -n 1 --json --time-work ./jacobi");
    assert_true(report_real(&timed, "time.compute") > 0);
}

RUN_TESTS_AFTER(build_all, cmocka_unit_test(the_programs_that_other_runtimes_get_wrong_come_out_right),
                cmocka_unit_test(the_examples_give_the_same_values_on_any_ranks_and_move_the_minimum),
                cmocka_unit_test(each_violation_is_found_with_its_witness),
                cmocka_unit_test(regions_of_an_unregistered_array_get_a_warning),
                cmocka_unit_test(a_program_started_by_itself_says_how_to_run_it),
                cmocka_unit_test(injected_faults_are_caught), cmocka_unit_test(misuse_names_the_call),
                cmocka_unit_test(a_rank_that_stops_or_crashes_is_never_ok),
                cmocka_unit_test(an_exit_inside_a_construct_is_reported_at_its_line),
                cmocka_unit_test(each_rank_has_its_own_state_in_the_libraries_and_its_own_exit_handlers),
                cmocka_unit_test(state_that_the_ranks_share_is_named),
                cmocka_unit_test(a_program_receives_from_any_source_beside_the_runtime),
                cmocka_unit_test(timers_record_simulated_microseconds),
                cmocka_unit_test(work_takes_time_only_on_request))
