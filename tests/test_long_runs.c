/* Progress, --time-limit, and loops that would never end. */
#include "tests/support/command.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* What the command wrote to a terminal that took both its outputs. */
static char *on_terminal(const char *arguments)
{
    const int screen = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0);
    g_auto(Command) run =
        command_line("/bin/sh", "-c \"TERM=xterm '%s' %s >%s 2>&1\"", REGSIM_BINARY, arguments, ptsname(screen));
    assert_int_equal(run.status, 0);
    GString *text = g_string_new(NULL);
    char part[4096];
    for (ssize_t size; (size = read(screen, part, sizeof part)) > 0;)
        g_string_append_len(text, part, size);
    close(screen);
    return g_string_free(text, FALSE);
}

TEST(progress_shows_on_a_terminal_after_two_seconds_and_gives_way_to_output)
{
    g_auto(Command) built = regsim("cc '" REGSIM_SOURCE "/tests/programs/dawdle.c' -o dawdle");
    assert_int_equal(built.status, 0);
    g_autofree char *slow = on_terminal("exec -n 2 ./dawdle");
    assert_contains(slow, "before\r\n\r[");
    assert_contains(slow, " s] line 12 of dawdle.c, trip 3: computing\033[K");
    assert_contains(slow, "\033[K\r\033[Kafter\r\n");
    assert_null(strstr(slow, "[1 s]"));

    g_auto(Command) cut = regsim("exec -n 2 --json --time-limit 0.3 ./dawdle");
    assert_int_equal(cut.status, 3);
    assert_contains(report_text(&cut, "unfinished"), "no answer within the time limit of 0.3 s");
}

#define STEPS(clause)                                   \
    "double u[16], v[16]\nfor t in 1 .. 1000000000 {\n" \
    "parallel for i in 1 .. 14 " clause " { v[i] = u[i-1] + u[i+1] }; swap u, v\n}\n"

/* On a slow machine the limit may fall before the run has come that far, so it grows. */
static Command cut_short(const char *scenario, const char *expected)
{
    enum { LONGEST_MILLISECONDS = 20000 };
    for (int milliseconds = 200;; milliseconds *= 2) {
        Command run = run_text(scenario, "-n 2 --time-limit %g", milliseconds / 1e3);
        if (strstr(run.out, expected) != NULL || milliseconds > LONGEST_MILLISECONDS) {
            assert_contains(run.out, expected);
            return run;
        }
        command_clear(&run);
    }
}

TEST(a_run_out_of_time_says_where_it_was_and_what_it_found)
{
    g_auto(Command) sound = cut_short(STEPS(""), " of 1000000000: ");
    assert_int_equal(sound.status, 3);
    assert_string_equal(report_text(&sound, "verdict"), "inconclusive");
    assert_contains(report_text(&sound, "unfinished"), "no answer within the time limit of ");

    g_auto(Command) wrong = cut_short(STEPS("recv u[i.lo .. i.hi]"), "stale-read");
    assert_int_equal(wrong.status, 1);

    g_auto(Command) stuck =
        cut_short("long k\nfor t in 1 .. 5 { barrier\nfor i in 1 .. (t == 2 ? 1 << 39 : 1) { k = k * 3 + i } }",
                  "(line 3 of s.scn, trip 2 of 5: computing)");
    assert_int_equal(stuck.status, 3);

    g_auto(Command) in_time = regsim("run " LIBRARY("heat1d") " --json --time-limit 500");
    assert_ok(&in_time);
}

TEST(a_proof_out_of_time_is_unknown)
{
    g_auto(Command) cut = regsim("prove " LIBRARY("multigrid") " --json --time-limit 0.01");
    assert_int_equal(cut.status, 3);
    assert_string_equal(report_text(&cut, "verdict"), "unknown");
    assert_string_equal(report_text(&cut, "unfinished"), "no answer within the time limit of 0.01 s");

    g_auto(Command) in_time = regsim("prove " LIBRARY("heat1d") " --json --time-limit 500");
    assert_string_equal(report_text(&in_time, "verdict"), "proved");
}

#define RELAXING(condition)                                                                                      \
    "double u[8], v[8], change = 1; long n\ninit u[i] = i * i\nwhile " condition " {\n"                          \
    "parallel for i in 1 .. 6 { v[i] = (u[i-1] + u[i+1]) / 2 }; change = 0; n++\n"                               \
    "parallel for i in 1 .. 6 reduction(max: change) { change = max(change, abs(v[i] - u[i])); u[i] = v[i] }\n}" \
    "print n"

TEST(a_while_that_would_pass_its_limit_stops_long_before)
{
    static const char *const cases[][2] = {
        {RELAXING("change >= 0"), "s.scn:3: this while loop repeats itself, and so would reach the limit of 1,000,000"},
        {"long n; while n >= 0 { n++; barrier }", "this while loop reached the limit of 1,000,000 trips"},
        {"long x = 1, n; while x > 0 { x = x % 1000 + 1; n++ }", "would reach the limit of 100,000,000 trips"},
        {"long k; double A[999]; while k < 10 { for i in 0 .. 998 { A[i] += k } k-- }", "counts away from its bound"},
        {"double t; while 50 != t { t += 0.1 }", "counts away from its bound"},
        {"int A[4]; while A[0] < 5 { A[1] = 1 - A[1] }", "would reach the limit of 100,000,000 trips"}};
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text((*row)[0], "-n 2");
        assert_int_equal(run.status, 3);
        assert_contains(report_text(&run, "unfinished"), (*row)[1]);
        assert_true(report_integer(&run, "traffic.collectives") < 2000);
    }
}

TEST(a_long_while_that_ends_is_left_alone)
{
    static const char *const cases[][2] = {
        {RELAXING("n < 300"), "300"},
        {"int A[2]; long n; while A[1] < 3 { A[0]++; if A[0] == 640 { A[0] = 0; A[1]++ } n++ } print n", "1920"},
        /* These count away from their bounds, but wrap round or break. */
        {"int16 k; long n; while k >= 0 { k += 16; n++ } print n", "2048"},
        {"long k; while k >= 0 { k++; if k == 999 { break } } print k", "999"},
        {"long k = 1; while k > 0 { k++; k -= k / 700 * 800 } print k", "-100"},
        /* Each run of the inner loop goes through the same states as the last. */
        {"long n; for t in 1 .. 3 { long k = 0; while k < 200 { k++; n++ } } print n", "600"},
        {"long n, k; for t in 1 .. 2 { k = 0; while k < 300 { k++; n++; barrier } } print n", "600"}};
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text((*row)[0], "-n 2");
        assert_printed(&run, (*row)[1]);
    }
}

RUN_TESTS(cmocka_unit_test(progress_shows_on_a_terminal_after_two_seconds_and_gives_way_to_output),
          cmocka_unit_test(a_run_out_of_time_says_where_it_was_and_what_it_found),
          cmocka_unit_test(a_proof_out_of_time_is_unknown),
          cmocka_unit_test(a_while_that_would_pass_its_limit_stops_long_before),
          cmocka_unit_test(a_long_while_that_ends_is_left_alone))
