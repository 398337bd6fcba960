/* The critical path, the causes of waiting, and advice. */
#include "tests/support/command.h"

static double on_path(const Command *run, int line, const char *kind)
{
    double seconds = 0;
    const json_t *path = report_at(run, "critical_path");
    for (size_t i = 0; i < json_array_size(path); i++) {
        const json_t *entry = json_array_get(path, i);
        if ((line == 0 || json_integer_value(json_object_get(entry, "line")) == line) &&
            (kind == NULL || strcmp(json_string_value(json_object_get(entry, "kind")), kind) == 0))
            seconds += json_real_value(json_object_get(entry, "seconds"));
    }
    return seconds;
}

#define PLAIN_NETWORK "--network linear --latency 5us --bandwidth 1GBps --speed 1Gf"

/* Rank 0 works for 1 ms, sends 80 kB to rank 1, and that works for 2 ms. */
TEST(the_path_follows_a_message_to_its_late_sender)
{
    g_auto(Command) run =
        run_text("double a[2][10000], s[2]\n"
                 "parallel for r in 0 .. 1 { for i in 0 .. 9999 { a[r][i] = 1 }; work r == 0 ? 1000000 : 0 }\n"
                 "parallel for r in 0 .. 1 { for i in 0 .. 9999 { s[r] = a[0][i] }; work 2000000 * r }",
                 "-n 2 " PLAIN_NETWORK);
    assert_close(on_path(&run, 2, "compute"), 1e-3);
    assert_close(on_path(&run, 3, "compute"), 2e-3);
    assert_close(on_path(&run, 3, "latency"), 10e-6);
    assert_near(on_path(&run, 3, "transfer"), 80e-6, 1e-3);
    assert_true(on_path(&run, 0, "late_sender") == 0);
    assert_close(report_real(&run, "waiting.late_sender"), 1e-3 / 2);
    assert_close(report_real(&run, "lines.1.waiting.latency"), 10e-6);
}

TEST(messages_that_share_a_link_contend)
{
    g_auto(Command) run = run_text("double a[4][10000], s\n"
                                   "parallel for r in 0 .. 3 { for i in 0 .. 9999 { a[r][i] = 1 } }\n"
                                   "master { for r in 0 .. 3 { for i in 0 .. 9999 { s = a[r][i] } } }",
                                   PLAIN_NETWORK);
    assert_near(on_path(&run, 3, "transfer"), 80e-6, 1e-3);
    assert_near(on_path(&run, 3, "contention"), 160e-6, 1e-3);
}

/* Rank 0's earlier messages keep it waiting too, but it is the last one that it has to wait for. */
TEST(a_wait_for_several_messages_is_blamed_on_the_last)
{
    g_auto(Command) run = run_text("double a[4][10000], s\n"
                                   "parallel for r in 0 .. 3 { for i in 0 .. 9999 { a[r][i] = 1 }; work 100000 * r }\n"
                                   "master { for r in 0 .. 3 { for i in 0 .. 9999 { s = a[r][i] } } }",
                                   PLAIN_NETWORK);
    assert_close(report_real(&run, "waiting.late_sender"), 300e-6 / 4);
}

TEST(the_path_and_the_causes_add_up)
{
    static const char *const runs[] = {LIBRARY("cg") " -n 5 --jitter 1", LIBRARY("lu") " -n 7 --overlap",
                                       LIBRARY("forall-gather") " -n 3 --overhead 1us --eager 1KiB",
                                       LIBRARY("transpose") " -n 6 --alltoall bruck --html t.html",
                                       LIBRARY("jacobi2d") " -D T=40 --from 8@2 --to 8 --html j.html"};
    FOR_EACH (arguments, runs) {
        g_auto(Command) run = regsim("run --json --no-verify %s", *arguments);
        assert_close(on_path(&run, 0, NULL), report_real(&run, "simulated_time"));
        double waiting = 0;
        const char *cause = NULL;
        const json_t *seconds = NULL;
        json_object_foreach ((json_t *)report_at(&run, "waiting"), cause, seconds)
            waiting += json_real_value(seconds);
        assert_close(waiting, report_real(&run, "time.wait"));
    }
    g_autofree char *page = scratch_read_text("j.html");
    assert_contains(page, ">critical path</text>");
    assert_contains(page, ">line 13</text>");
    assert_contains(page, "<dt>machine</dt><dd>speed 10 Gf");
}

#define STENCIL(size, nest, end)                                                                               \
    "param N = " #size "; double A[N][N][N], B[N][N][N]\nfor t in 1 .. 4 {\n" nest                             \
    " { B[i][j][k] = A[i-1][j][k] + A[i+1][j][k] + A[i][j-1][k] + A[i][j+1][k] + A[i][j][k-1] + A[i][j][k+1] " \
    "}" end "\nswap A, B }"
#define SLABS(size) STENCIL(size, "parallel for i in 1 .. N-2 { for j in 1 .. N-2 { for k in 1 .. N-2", "} }")
#define CUBES(size) STENCIL(size, "parallel for i in 1 .. N-2, j in 1 .. N-2, k in 1 .. N-2", "")
#define SUM(loop, clause)                                                                                    \
    "param N = 100000; double u[N], s\nfor t in 1 .. 3 { parallel for i in 0 .. N-1 { u[i] = i * t }\n" loop \
    " i in 0 .. N-1 " clause " { s += u[i] } }"
#define HALO(clause)                                                                             \
    "param N = 100000; double u[N], v[N]\nfor t in 1 .. 4 {\nparallel for i in 1 .. N-2 " clause \
    " { v[i] = u[i-1] + u[i+1] }\nswap u, v }"
#define SHADOWS(mapping, widths, home)                                                                                 \
    "param N = 128; double A[N][N][N], B[N][N][N]; distribute(" mapping ") A, B; shadow(" widths ") A, B\n"            \
    "for t in 1 .. 4 {\nexchange A\nparallel for i in 1 .. N-2, j in 1 .. N-2, k in 1 .. N-2 on B" home                \
    " { B[i][j][k] = A[i-1][j][k] + A[i+1][j][k] + A[i][j-1][k] + A[i][j+1][k] + A[i][j][k-1] + A[i][j][k+1] }\nswap " \
    "A, B }"
#define SHADOWED_CUBES SHADOWS("block, block, block", "1, 1, 1", "[i][j][k]")
#define TRIANGLE(clause) "param N = 2000\n\nparallel for i in 1 .. N " clause " { work 100 * i }"

static const json_t *advice_of_kind(const Command *run, const char *kind)
{
    for (size_t i = 0; i < json_array_size(report_at(run, "advice")); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(report_at(run, "advice"), i), "kind")), kind) == 0)
            return json_array_get(report_at(run, "advice"), i);
    return NULL;
}

TEST(advice_saves_what_it_says_within_a_factor_of_two)
{
    static const struct {
        const char *kind, *words, *before, *after, *options, *added;
    } cases[] = {
        {"tile", "a grid of 4 x 4 x 4", SLABS(130), CUBES(130), "-n 64", ""},
        {"tile", "a grid of 3 x 3 x 3", SLABS(20), CUBES(20), "-n 27 --speed 100Mf", ""},
        {"tile", "distribute more dimensions", SHADOWS("block, *, *", "1, 0, 0", "[i][*][*]"), SHADOWED_CUBES, "-n 64",
         ""},
        {"gather", "gathers u on every rank", SUM("for", ""), SUM("parallel for", "reduction(+: s)"), "-n 8", ""},
        {"excess", "its recv clause takes in more than u[i-1]", HALO("recv u[*]"), HALO(""), "-n 8", ""},
        {"imbalance", "rank 7 computes 1.87 times", TRIANGLE(""), TRIANGLE("schedule(static, 1)"), "-n 8", ""},
        {"overlap", "--overlap", CUBES(66), CUBES(66), "-n 8", "--overlap"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) before = run_text(row->before, "--no-values %s", row->options);
        g_auto(Command) after = run_text(row->after, "--no-values %s %s", row->options, row->added);
        const json_t *advice = advice_of_kind(&before, row->kind);
        if (advice == NULL)
            fail_msg("no advice of the kind %s in %s", row->kind, before.out);
        assert_contains(json_string_value(json_object_get(advice, "message")), row->words);
        assert_int_equal(json_integer_value(json_object_get(advice, "line")), 3);
        const double saved = report_real(&before, "simulated_time") - report_real(&after, "simulated_time");
        const double estimate = json_real_value(json_object_get(advice, "saving"));
        assert_true(saved > estimate / 2 && saved < estimate * 2);
        assert_null(advice_of_kind(&after, row->kind));
    }
}

TEST(a_well_tuned_stencil_gets_none)
{
    static const char *const cases[][2] = {
        {CUBES(514), "-n 8"}, {CUBES(130), "-n 27 --overlap"}, {SHADOWED_CUBES, "-n 8"}};
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text((*row)[0], "--no-values %s", (*row)[1]);
        assert_ok(&run);
        assert_true(json_is_array(report_at(&run, "advice")));
        assert_int_equal(json_array_size(report_at(&run, "advice")), 0);
    }
}

RUN_TESTS(cmocka_unit_test(the_path_follows_a_message_to_its_late_sender),
          cmocka_unit_test(messages_that_share_a_link_contend),
          cmocka_unit_test(a_wait_for_several_messages_is_blamed_on_the_last),
          cmocka_unit_test(the_path_and_the_causes_add_up),
          cmocka_unit_test(advice_saves_what_it_says_within_a_factor_of_two),
          cmocka_unit_test(a_well_tuned_stencil_gets_none))
