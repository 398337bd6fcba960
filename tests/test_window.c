/* --from and --to, and studies of compiled programs. */
#include "tests/support/step_programs.h"

/* The set-up leaves rank 0 far behind, and the self-check gathers the array. */
#define STENCIL                                                                 \
    "param N = 64, T = 5; double u[N], v[N], s\n"                               \
    "parallel for i in 1 .. N-2 { u[i] = i; work i == 1 ? 1000000 : 0 }\n"      \
    "for t in 1 .. T {\n"                                                       \
    "  parallel for i in 1 .. N-2 { v[i] = u[i-1] + u[i+1] }\n"                 \
    "  parallel for i in 1 .. N-2 reduction(+: s) { u[i] = v[i]; s += v[i] }\n" \
    "}\n"                                                                       \
    "for i in 0 .. N-1 { s += u[i]; work 100000 }\n"

TEST(a_window_holds_the_time_and_traffic_of_its_steps_alone)
{
    static const struct {
        const char *options;
        int64_t exchanges, reductions;
    } cases[] = {{"--from 4 --to 5", 5, 5},   {"--from 3 --to 3", 5, 5}, {"--from s.scn:4@3 --to 5", 3, 3},
                 {"--from 4@5 --to 5", 1, 1}, {"--from 5 --to 4", 4, 4}, {"--from 4@2 --to 4", 4, 3}};
    g_auto(Command) one = run_text(STENCIL, "--from 4@5 --to 5");
    const double step = report_real(&one, "simulated_time");
    assert_true(step > 0 && step < 50e-6);
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text(STENCIL, "%s --html w.html", row->options);
        assert_ok(&run);
        assert_int_equal(report_integer(&run, "traffic.messages"), 6 * row->exchanges);
        assert_int_equal(report_integer(&run, "traffic.bytes"), 48 * row->exchanges);
        assert_int_equal(report_integer(&run, "traffic.minimum_bytes"), 48 * row->exchanges);
        assert_int_equal(report_integer(&run, "arrays.0.bytes"), 48 * row->exchanges);
        assert_int_equal(report_integer(&run, "traffic.collectives"), row->reductions);
        assert_int_equal(report_integer(&run, "collective_paths.0.calls"), row->reductions);
        assert_int_equal(json_array_size(report_at(&run, "lines")), 2);
        assert_true(report_real(&run, "window.start") >= 100e-6);
        if (row->exchanges == row->reductions)
            assert_near(report_real(&run, "simulated_time") / step, (double)row->exchanges, 0.01);
    }
}

TEST(one_edge_is_enough)
{
    g_auto(Command) whole = run_text(STENCIL, " ");
    g_auto(Command) head = run_text(STENCIL, "--to 5");
    g_auto(Command) tail = run_text(STENCIL, "--from 7");
    assert_true(json_is_null(report_at(&whole, "window")));
    assert_int_equal(report_integer(&head, "traffic.bytes") + report_integer(&tail, "traffic.bytes"),
                     report_integer(&whole, "traffic.bytes"));
    assert_close(report_real(&head, "simulated_time") + report_real(&tail, "simulated_time"),
                 report_real(&whole, "simulated_time"));
}

TEST(a_hoisted_exchange_belongs_to_the_first_start)
{
    static const char text[] = "double a[64], b[64]; distribute(block) a, b\nfor t in 1 .. 4 {\n"
                               "  forall i in 1 .. 63 { a[i] = a[i] + b[i-1] }\n}";
    g_auto(Command) first = run_text(text, "--from 3 --to 3");
    g_auto(Command) second = run_text(text, "--from 3@2");
    assert_int_equal(report_integer(&first, "traffic.messages"), 3);
    assert_int_equal(report_integer(&second, "traffic.messages"), 0);
    assert_close(report_real(&second, "time.compute") * 4 / 3, report_real(&first, "time.compute"));
}

TEST(checks_cover_what_is_outside_the_window)
{
    g_auto(Command) race = run_text(STENCIL "parallel for i in 0 .. N-1 { u[0] = i }", "--from 4 --to 5");
    assert_string_equal(report_text(&race, "violations.0.kind"), "race");
    g_auto(Command) expected = run_text(STENCIL "expect bytes <= 240", "--from 4 --to 5");
    assert_int_equal(expected.status, 1);
}

TEST(a_wrong_line_is_refused)
{
    static const char *const cases[][2] = {
        {"run --from 6", "--from 6: no construct starts there; the nearest are at lines 5 and 7"},
        {"run --from other.scn:4", "no construct starts there"},
        {"run --from 4@6", "that construct starts 5 times"},
        {"run --from 4@0", "--from takes [FILE:]LINE[@K]"},
        {"run --to 4@2", "--to takes [FILE:]LINE"},
        {"run --from 7 --to 4", "never runs after --from"},
        {"sweep -n 1,2 --to 6", "no construct starts there"}};
    scratch_write("s.scn", STENCIL);
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("%s s.scn", (*row)[0]);
        assert_refused(&run, (*row)[1]);
    }
}

static int line_of(const char *call)
{
    g_autofree char *text = source_tree_text("examples/jacobi.c");
    int line = 1;
    for (const char *at = text, *end = strstr(text, call); at < end; at++)
        line += *at == '\n';
    return line;
}

TEST(a_program_has_a_window_too)
{
    const int line = line_of("STEP_CONSTRUCT_BEGIN(STEP_PARALLEL_DO)");
    g_auto(Command) run = regsim("exec --json --from jacobi.c:%d@3 --to %d ./jacobi 34 3", line, line);
    assert_ok(&run);
    assert_int_equal(report_integer(&run, "traffic.bytes"), 4 * 6 * 32 * 8);
    assert_int_equal(report_integer(&run, "traffic.minimum_bytes"), 4 * 6 * 32 * 8);
    g_auto(Command) absent = regsim("exec --from 1 ./jacobi");
    assert_refused(&absent, "no construct starts there");
}

TEST(a_sweep_takes_a_program)
{
    g_auto(Command) weak = regsim("sweep -n 1,4 --csv w.csv --resume w.rows --html w.html -- ./jacobi '{8*P+2}' 1");
    assert_int_equal(weak.status, 0);
    assert_contains(weak.out, "./jacobi: weak scaling\n");
    assert_contains(weak.out, "ok, arguments 34 1\n");
    assert_null(strstr(weak.out, "sum"));
    g_autofree char *saved = scratch_read_text("w.rows");
    assert_contains(saved, "\"regsim exec -n 4 ./jacobi 34 1\"");
    assert_contains(saved, "\"output\": [\"sum ");
    g_auto(Command) again = regsim("sweep -n 1,4 --resume w.rows --time-limit 0.001 -- ./jacobi '{8*P+2}' 1");
    assert_int_equal(again.status, 0);
    g_autofree char *after = scratch_read_text("w.rows");
    assert_string_equal(after, saved);
    g_auto(Command) named =
        regsim("sweep -n 4 -D N=5,10 --allow-dead-writes --csv n.csv -- ./jacobi '{N*sqrt(P)}' 1 '{x}'");
    assert_contains(named.out, "best: N=5");
    g_auto(Command) single = regsim("exec ./jacobi '{5*sqrt(P)}' 1 '{x}'");
    assert_contains(single.out, "arguments 10 1 '{x}'");
    g_autofree char *csv = scratch_read_text("n.csv");
    assert_contains(csv, "\n./jacobi,4,10,ok,strong,");
}

TEST(a_test_takes_a_program)
{
    g_auto(Command) good = regsim("test -n 2,3 --junit r.xml -- ./jacobi 16 1");
    assert_int_equal(good.status, 0);
    g_autofree char *xml = scratch_read_text("r.xml");
    assert_contains(xml, "<testcase classname=\"./jacobi\" name=\"3 ranks\"");
    g_auto(Command) bad = regsim("test -n 2 --inject drop-message -- ./jacobi 16 1");
    assert_int_equal(bad.status, 1);
    assert_contains(bad.out, "replay: regsim exec -n 2 --inject=drop-message ./jacobi 16 1");
}

TEST(a_study_of_a_program_refuses_bad_usage)
{
    static const char *const cases[][2] = {{"./jacobi 16", "give it and its arguments last, after --"},
                                           {"-- ./absent", "there is no program './absent'"},
                                           {"s.scn -- ./jacobi", "or a program, not both"},
                                           {"-D N=4 -- ./jacobi", "none of the program's arguments has {N}"},
                                           {"-- ./jacobi '{P*}'", "the argument {P*} has no value"},
                                           {"--csv jacobi -- ./jacobi", "--csv"},
                                           {"-n 1,2 -- /bin/true", "/bin/true"}};
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("sweep %s", (*row)[0]);
        assert_refused(&run, (*row)[1]);
    }
    g_auto(Command) scenario = regsim("sweep -n 1 -- s.scn");
    assert_int_equal(scenario.status, 0);
}

static int build(G_GNUC_UNUSED void **state)
{
    build_program("", "examples/jacobi.c", "jacobi");
    scratch_write("s.scn", STENCIL);
    return 0;
}

RUN_TESTS_AFTER(build, cmocka_unit_test(a_window_holds_the_time_and_traffic_of_its_steps_alone),
                cmocka_unit_test(one_edge_is_enough), cmocka_unit_test(a_hoisted_exchange_belongs_to_the_first_start),
                cmocka_unit_test(checks_cover_what_is_outside_the_window), cmocka_unit_test(a_wrong_line_is_refused),
                cmocka_unit_test(a_program_has_a_window_too), cmocka_unit_test(a_sweep_takes_a_program),
                cmocka_unit_test(a_test_takes_a_program), cmocka_unit_test(a_study_of_a_program_refuses_bad_usage))
