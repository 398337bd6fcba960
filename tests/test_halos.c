/* shadow, exchange, wait and expand */
#include "tests/support/command.h"

/* On four ranks, blocks of four, and of 4 x 4. */
#define LINE "param N = 16; double u[N], v[N], s; init u[i] = i * i; distribute(block) u, v\n"
#define SQUARE "param N = 8; double u[N][N], v[N][N]; init u[i][j] = i * i + j; distribute(block, block) u, v\n"
#define EACH "parallel for i in 0 .. N-1 on v[i] "
#define INNER "parallel for i in 2 .. N-3 on v[i] "
#define TILES "parallel for i in 1 .. N-2, j in 1 .. N-2 on v[i][j] "
#define STENCIL INNER "{ v[i] = u[i-1] + u[i+1] }\n"

typedef struct {
    const char *text;
    int bytes, messages;
} Traffic;

TEST(an_exchange_moves_its_ghost_cells_in_one_message_for_each_peer)
{
    static const Traffic cases[] = {
        {LINE "shadow(2) u, v; exchange u, v", 8 * 24, 6},
        {LINE "shadow(2) u; exchange u width(1:0); exchange u width(1:0)", 8 * 6, 6},
        {LINE "shadow(1) u; exchange u periodic", 8 * 8, 8},
        {LINE "shadow(0:6) u; exchange u", 8 * 16, 5},
        {"double u[3]; distribute(block) u; shadow(1) u; exchange u", 8 * 4, 4},
        {SQUARE "shadow(1, 1) u; exchange u", 8 * 32, 8},
        {SQUARE "shadow(1, 1) u; exchange u corners", 8 * 36, 12},
        {SQUARE "shadow(1, 1) u; exchange u periodic(1, 0)", 8 * 48, 8},
        {LINE "shadow(1) v; " INNER "reduction(+: v) { v[i+1] += u[i] }", 8 * 3, 3},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text(row->text, "-n 4");
        assert_ok(&run);
        assert_int_equal(report_integer(&run, "traffic.bytes"), row->bytes);
        assert_int_equal(report_integer(&run, "traffic.messages"), row->messages);
    }
}

TEST(other_constructs_go_with_shadows)
{
    static const char *const scenarios[] = {
        LINE "shadow(1) u; exchange u; forall i in 1 .. N-2 { v[i] = u[i-1] + u[i+1] }",
        LINE "shadow(1) u; exchange u; pipeline for i in 1 .. N-2 on v[i] { v[i] = v[i-1] + u[i+1] }",
        LINE "shadow(1) u, v; exchange u async; swap u, v; wait v; " INNER "{ u[i] = v[i+1] }",
        LINE "shadow(1) u; u[3] = u[12]; master { u[4] = u[15] }; exchange u; " STENCIL,
        LINE "shadow(2) u, v; exchange u; " INNER "expand(1) reduction(+: s) { v[i] = u[i+1]; s += u[i] }" INNER
             "{ u[i] = v[min(i+1, N-3)] }",
        ("param N = 8; double shadow[N], exchange, wait, expand, unset, same; distribute(block) shadow\n"
         "shadow(1) shadow; exchange = 1; wait = unset; shadow[0] = same; exchange shadow"),
    };
    FOR_EACH (scenario, scenarios) {
        g_auto(Command) run = run_text(*scenario, "-n 4 --jitter 1");
        assert_ok(&run);
    }
}

TEST(a_violation_has_the_smallest_fix_with_and_without_values)
{
    static const char *const cases[][3] = {
        {LINE "shadow(2) u\n" INNER "{ v[i] = u[i-1] }", "stale-read", "put 'exchange u' before line 3"},
        {LINE "shadow(1) u; print u[3], u[4]\n" STENCIL, "stale-read", "put 'exchange u' before line 3"},
        {LINE "shadow(2) u; exchange u width(1)\n" INNER "{ v[i] = u[i+2] }", "stale-read",
         "give the exchange at line 2 'width(1:2)'"},
        {LINE "shadow(1) u; exchange u\n" INNER "{ v[i] = u[i+2] }", "stale-read", "declare 'shadow(1:2)' at line 2"},
        {LINE "shadow(1) u; exchange u\n" EACH "{ v[i] = u[mod(i-1, N)] }", "stale-read",
         "give the exchange at line 2 'periodic'"},
        {"double u[4], v[4]; distribute(block) u, v; shadow(3) u; exchange u width(1)\n"
         "parallel for i in 0 .. 0 on v[i] { v[i] = u[i+3] }",
         "stale-read", "give the exchange at line 1 'width(1:3)'"},
        {SQUARE "shadow(1, 1) u; exchange u\n" TILES "{ v[i][j] = u[i-1][j+1] }", "stale-read",
         "give the exchange at line 2 'corners'"},
        {LINE "shadow(1) u\nforall i in 1 .. N-2 { v[i] = u[i-1] + u[i+1] }", "stale-read",
         "put 'exchange u' before line 3"},
        {LINE "shadow(1) u\npipeline for i in 1 .. N-2 on v[i] { v[i] = v[i-1] + u[i-1] + u[i+1] }", "stale-read",
         "put 'exchange u' before line 3"},
        {LINE "shadow(1) u; exchange u async\n" STENCIL "wait u", "stale-read", "put 'wait u' before line 3"},
        {LINE "shadow(1) u; exchange u async\n" EACH "{ u[i] = 0 } wait u", "race", "put 'wait u' before line 3"},
        {LINE "shadow(1) v\n" INNER "reduction(+: v) { v[i+2] += 1 }", "undeclared-write",
         "declare 'shadow(1:2)' at line 2"},
    };
    static const char *const modes[] = {"", "--no-values"};
    FOR_EACH (row, cases) {
        FOR_EACH (mode, modes) {
            g_auto(Command) run = run_text((*row)[0], "-n 4 %s", *mode);
            assert_string_equal(report_text(&run, "violations.0.kind"), (*row)[1]);
            assert_string_equal(report_text(&run, "violations.0.hint"), (*row)[2]);
        }
    }
}

TEST(a_witness_names_the_write_and_the_last_exchange)
{
    scratch_write("s.scn", LINE "shadow(1) u\nexchange u\n" EACH "{ u[i] += 1 }\n" STENCIL);
    g_auto(Command) run = regsim("run s.scn -n 4 --html s.html");
    assert_contains(run.out, "at line 4");
    assert_contains(run.out, "u was last exchanged at line 3, before that write");
    g_autofree char *page = scratch_read_text("s.html");
    assert_contains(page, "<svg");
}

TEST(iterations_that_lie_elsewhere_than_the_blocks_get_no_wider_shadow)
{
    static const char *const cases[][3] = {
        {LINE "shadow(1) u; exchange u\nparallel for i in 2 .. N-3 { for k in -1 .. 1 { v[i] += u[i+k] } }",
         "split evenly", "give the loop 'on v[i]'"},
        {"double u[16][3], v[16][3]; distribute(block, *) u, v; shadow(1, 0) u; exchange u\n"
         "parallel for i in 1 .. 9 { for j in 0 .. 2 { v[i][j] = u[i-1][j] } }",
         "split evenly", "give the loop 'on v[i][*]'"},
        {"double cell[16], face[17]; distribute(block) cell, face; shadow(1) cell; exchange cell\n"
         "parallel for i in 1 .. 15 on face[i] { face[i] = cell[i-1] - cell[i] }",
         "face is cut into blocks of 5, and cell into blocks of 4", "give face and cell the same bounds"},
        /* This shadow is wide enough as it is. */
        {LINE "shadow(2) u\nparallel for i in 2 .. N-3 { v[i] = u[i-1] + u[i+1] }", "split evenly",
         "put 'exchange u' before line 3"}};
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text((*row)[0], "-n 4");
        assert_contains(report_text(&run, "violations.0.notes.2"), (*row)[1]);
        assert_contains(report_text(&run, "violations.0.hint"), (*row)[2]);
    }
    g_auto(Command) aligned =
        run_text(LINE "shadow(1) u\nparallel for i in 0 .. N-1 { v[i] = u[max(i-1, 0)] }", "-n 4");
    assert_int_equal(aligned.status, 1);
    assert_null(strstr(aligned.out, "split evenly"));
}

TEST(a_sweep_warns_once_and_says_what_limits_it)
{
    scratch_write("s.scn", LINE "shadow(2) u\nexchange u\n" STENCIL);
    g_auto(Command) sweep = regsim("sweep s.scn -n 2,4");
    assert_string_equal(sweep.err,
                        "regsim: warning: s.scn:3: this exchange of u is wider than what is read; 'exchange u "
                        "width(1)' would save 48 bytes (on 4 ranks)\n");
    assert_contains(sweep.out, "  critical  on 4 ranks: 100% latency at line 3\n");
    scratch_write("s.scn", LINE "shadow(2) u\n" STENCIL);
    g_auto(Command) failing = regsim("sweep s.scn -n 1,2,4");
    assert_contains(failing.out, "  replay    regsim run s.scn -n 2\n");
}

TEST(waste_gets_a_warning_with_the_bytes_to_save)
{
    static const char *const cases[][2] = {
        {LINE "shadow(1) u, v\nexchange u, v\n" STENCIL,
         "s.scn:3: this exchange of v is needless in this run: no loop reads what it brings; dropping it would save 48 "
         "bytes"},
        {LINE "shadow(2) u\nexchange u\n" STENCIL,
         "s.scn:3: this exchange of u is wider than what is read; 'exchange u width(1)' would save 48 bytes"},
        {LINE "shadow(1) u\nfor t in 1 .. 3 { exchange u\n" STENCIL "}", "needless in 2 of its 3 runs"},
        {LINE "shadow(1) u\nexchange u\n" STENCIL "wait u", "s.scn:5: no exchange of u has ever been started"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text((*row)[0], "-n 4");
        assert_ok(&run);
        assert_int_equal(json_array_size(report_at(&run, "warnings")), 1);
        assert_contains(report_text(&run, "warnings.0"), (*row)[1]);
    }
}

TEST(a_runtime_that_loses_a_ghost_cell_is_caught_without_values)
{
    g_auto(Command) run = run_text(LINE "shadow(1) u; exchange u\n" STENCIL, "-n 4 --no-values --inject drop-message");
    assert_int_equal(run.status, 1);
}

TEST(explain_shows_exchanges_and_repeated_iterations)
{
    scratch_write("s.scn", LINE "shadow(1) u, v; exchange u\n" INNER "expand(1) { v[i] = u[i] }");
    g_auto(Command) explained = regsim("explain s.scn -n 4");
    assert_contains(explained.out, "exchange u");
    assert_contains(explained.out, "repeats");
}

TEST(misuse_is_refused)
{
    static const char *const cases[][2] = {
        {"double u[4]; shadow(1) u", "'u' is not distributed, so it has no shadow"},
        {"double u[4]; distribute(cyclic) u; shadow(1) u", "only a dimension that is distributed by 'block'"},
        {"int part[4]; double u[4]; distribute(indirect(part)) u; shadow(0) u", "'u' is dealt out by a table"},
        {LINE "shadow(1, 1) u", "'u' has 1 dimension, but this list has 2"},
        {LINE "shadow(2 - N) u", "a width can't be negative"},
        {LINE "exchange u", "'u' has no shadow"},
        {LINE "shadow(1) u; exchange u width(2)", "greater than that of the array's 'shadow'"},
        {LINE "shadow(1) u; " EACH "{ exchange u }", "can't stand inside a parallel loop"},
        {LINE "shadow(1) u; " EACH "expand(1) { v[i] = u[i] }", "'v' has no shadow for the iterations"},
        {LINE "shadow(1) v; " EACH "expand(2) { v[i] = 1 }", "the 'shadow' which the loop writes into"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text((*row)[0], "-n 4");
        assert_refused(&run, (*row)[1]);
    }
}

RUN_TESTS(cmocka_unit_test(an_exchange_moves_its_ghost_cells_in_one_message_for_each_peer),
          cmocka_unit_test(other_constructs_go_with_shadows),
          cmocka_unit_test(a_violation_has_the_smallest_fix_with_and_without_values),
          cmocka_unit_test(a_witness_names_the_write_and_the_last_exchange),
          cmocka_unit_test(iterations_that_lie_elsewhere_than_the_blocks_get_no_wider_shadow),
          cmocka_unit_test(a_sweep_warns_once_and_says_what_limits_it),
          cmocka_unit_test(waste_gets_a_warning_with_the_bytes_to_save),
          cmocka_unit_test(a_runtime_that_loses_a_ghost_cell_is_caught_without_values),
          cmocka_unit_test(explain_shows_exchanges_and_repeated_iterations), cmocka_unit_test(misuse_is_refused))
