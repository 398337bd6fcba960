/* --tool */
#include "tests/support/step_programs.h"

#include <inttypes.h>

static void build_tool(const char *source, const char *name)
{
    g_auto(Command) built = command_line("cc", "-shared -fPIC -I '" REGSIM_SOURCE "/include' '%s' -o %s", source, name);
    assert_int_equal(built.status, 0);
}

static int build_all(G_GNUC_UNUSED void **state)
{
    build_tool(REGSIM_SOURCE "/tests/programs/audit_tool.c", "audit.so");
    build_program("", "tests/programs/user_events.c", "user_events");
    build_program("", "examples/jacobi.c", "jacobi");
    return 0;
}

TEST(events_pair_and_add_up_to_the_report_and_take_no_time)
{
    static const char *const runs[] = {
        LIBRARY("jacobi2d") " --overlap",
        LIBRARY("lu") " --collectives two-level --cores 2",
        LIBRARY("interlaced-2d"),
        LIBRARY("forall-mesh"),
        LIBRARY("forall-lu") " --no-values",
        LIBRARY("mixed") " --protocol step-full",
    };
    FOR_EACH (run, runs) {
        g_auto(Command) plain = regsim("run -n 5 --json %s", *run);
        g_auto(Command) watched = regsim("run -n 5 --json --tool audit.so %s", *run);
        assert_ok(&watched);
        g_autofree char *sum = g_strdup_printf("0 faults, %" PRId64 " bytes;", report_integer(&plain, "traffic.bytes"));
        assert_contains(watched.err, sum);
        assert_string_equal(watched.out, plain.out);
    }
}

TEST(events_carry_the_scenarios_line)
{
    g_auto(Command) run =
        run_text("long s\n\nparallel for i in 1 .. 9 reduction(+: s) { s += i }", "-n 3 --tool audit.so");
    assert_contains(run.err, "3 reductions at line 3");
}

TEST(a_complex_reduction_is_one_of_its_parts)
{
    g_auto(Command) run = run_text("cdouble s\nparallel for i in 1 .. 9 reduction(+: s) { s += i }", "--tool audit.so");
    assert_true(g_str_has_prefix(run.err, "0 faults"));
    assert_contains(run.err, "; 2 of type 9\n");
}

TEST(a_program_adds_its_own_events_and_switches_measurement)
{
    g_auto(Command) run = regsim("exec -n 3 --tool audit.so ./user_events");
    assert_contains(run.out, "0 faults, 0 bytes; 0 reductions at line 0; 21 at line 12");
    g_auto(Command) without = regsim("exec --json ./user_events");
    assert_ok(&without);
    g_auto(Command) jacobi = regsim("exec --json --tool audit.so ./jacobi 20 2");
    g_autofree char *sum = g_strdup_printf("0 faults, %" PRId64 " bytes;", report_integer(&jacobi, "traffic.bytes"));
    assert_contains(jacobi.out, sum);
}

TEST(the_example_gives_traffic_by_line_and_by_rank)
{
    build_tool(REGSIM_SOURCE "/examples/traffic_tool.c", "traffic.so");
    scratch_write("s.scn", "double a[4], b[4]\nparallel for i in 0 .. 3 { a[i] = i }\n"
                           "parallel for i in 0 .. 3 { b[i] = a[max(i - 1, 0)] }");
    g_auto(Command) run = regsim("run s.scn -n 2 --tool traffic.so");
    assert_true(g_regex_match_simple("^ +1 +8 +[0-9.]+  s.scn:3$", run.out, G_REGEX_MULTILINE, 0));
    assert_contains(run.out, "    0:        0        8\n    1:        0        0\n");
}

TEST(a_missing_library_or_symbol_is_named)
{
    g_auto(Command) absent = regsim("run " LIBRARY("cg") " --tool absent.so");
    assert_refused(&absent, "absent.so");
    scratch_write("half.c", "void gasp_init(void) {}");
    build_tool("half.c", "half.so");
    g_auto(Command) half = regsim("run " LIBRARY("cg") " --tool half.so");
    assert_refused(&half, "gasp_event_notify");
}

RUN_TESTS_AFTER(build_all, cmocka_unit_test(events_pair_and_add_up_to_the_report_and_take_no_time),
                cmocka_unit_test(events_carry_the_scenarios_line),
                cmocka_unit_test(a_complex_reduction_is_one_of_its_parts),
                cmocka_unit_test(a_program_adds_its_own_events_and_switches_measurement),
                cmocka_unit_test(the_example_gives_traffic_by_line_and_by_rank),
                cmocka_unit_test(a_missing_library_or_symbol_is_named))
