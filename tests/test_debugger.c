/* The gdb script, in real gdb, on a copy of regsim that has no debug information. */
#include "tests/support/step_programs.h"

#define HALO                                                                         \
    "double u[12], v[12], s\n"                                                       \
    "parallel for i in 0 .. 11 { u[i] = i }\n"                                       \
    "parallel for i in 1 .. 10 reduction(+: s) { v[i] = u[i-1] + u[i+1]; s += 1 }\n" \
    "print s\n"

static int prepare(G_GNUC_UNUSED void **state)
{
    /* LeakSanitizer cannot work under a debugger. */
    g_setenv("ASAN_OPTIONS", "detect_leaks=0", TRUE);
    g_setenv("DEBUGINFOD_URLS", "", TRUE);
    scratch_write("s.scn", HALO);
    g_auto(Command) stripped = command_line("strip", "--strip-debug -o regsim '" REGSIM_BINARY "'");
    return stripped.status;
}

static Command debug(const char *commands, const char *arguments)
{
    scratch_write("commands", commands);
    return command_line("timeout",
                        "-s KILL 60 gdb -nx -batch -x '" REGSIM_SOURCE
                        "/share/regsim/regsim-gdb.py' -ex 'regsim start' "
                        "-x commands --args ./regsim %s",
                        arguments);
}

TEST(it_stops_at_a_line_on_a_rank_and_shows_what_that_holds)
{
    g_auto(Command) run =
        debug("regsim break line 4 rank 1\ncontinue\nregsim ranks\nregsim holds u\n", "run s.scn -n 3");
    assert_contains(run.out, "rank 1 at s.scn:4");
    assert_true(g_regex_match_simple("^\\* +1 +parallel +1 +1 .* s.scn:4$", run.out, G_REGEX_MULTILINE, 0));
    assert_contains(run.out, "holds u[4..7], which it wrote or owns");
    assert_contains(run.out, "holds u[8], from rank 2");
    assert_contains(run.out, "lacks u[0..3]");
}

TEST(it_shows_constructs_and_who_waits_for_whom)
{
    g_auto(Command) run =
        debug("regsim break transfer rank 2\ncontinue\nregsim waits\nregsim constructs 0\n", "run s.scn -n 3");
    assert_contains(run.out, "rank 0 waits for u from rank 1");
    assert_contains(run.out, "level 1: parallel for at s.scn:3, team of 3");
}

TEST(it_stops_at_the_first_violation)
{
    g_auto(Command) run = debug("regsim break violation\ncontinue\n", "run " LIBRARY("bugs/bad-halo"));
    assert_contains(run.out, "violation: rank 0 reads u[10], which is out of date there [stale-read]");
}

TEST(run_and_exec_start_in_gdb_and_finish_there)
{
    build_program("", "examples/jacobi.c", "jacobi");
    static const char *const commands[] = {"run --gdb s.scn", "exec --gdb ./jacobi 20 2"};
    FOR_EACH (command, commands) {
        g_auto(Command) run = command_line(
            "sh", "-c \"printf 'continue\\nshell sleep 0.5\\n' | timeout -s KILL 60  '" REGSIM_BINARY "' %s\"",
            *command);
        assert_contains(run.out, "4 ranks are about to run");
        assert_contains(run.out, "ok: ");
    }
}

RUN_TESTS_AFTER(prepare, cmocka_unit_test(it_stops_at_a_line_on_a_rank_and_shows_what_that_holds),
                cmocka_unit_test(it_shows_constructs_and_who_waits_for_whom),
                cmocka_unit_test(it_stops_at_the_first_violation),
                cmocka_unit_test(run_and_exec_start_in_gdb_and_finish_there))
