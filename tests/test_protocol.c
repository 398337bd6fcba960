/* Scenarios that a runtime of this kind easily gets wrong, with the right values and traffic. */
#include "tests/support/command.h"

/* The indices are computed, so that no inspection can tell the writers. */
#define SCATTERED(type) "param N = 12; " type " A[N]; int to[N]; for i in 0 .. N-1 { to[i] = i * 5 % N }\n"

TEST(hard_cases_give_the_sequential_values)
{
    static const struct {
        const char *what, *scenario, *printed;
    } cases[] = {
        {"interlaced writes in two dimensions",
         "int A[4][4]; parallel for i in 0 .. 3 send A[*][*] { for j in 0 .. 3 { A[(i + j) % 4][j] = 10 * i + j } }"
         "print A[0][0], A[0][3], A[3][1], A[2][2]",
         "0 13 21 2"},
        {"NaN and -0 in an interlaced region",
         SCATTERED("double") "init A[i] = i % 2 ? nan : 0.0; parallel for i in 2 .. N-1 { A[to[i]] = i % 2 ? 1 : -0.0 }"
                             "print A[0], A[5], A[10], A[7]",
         "0 nan -0 1"},
        {"long double's padding",
         SCATTERED("ldouble") "parallel for i in 0 .. N-1 { A[i] = 1.0L / (i + 1) } parallel for i in 6 .. N-1 { "
                              "A[to[i]] *= 2 }"
                              "print A[0], A[1], A[3]",
         "1 0.5 0.25"},
        {"a stale third rank reads an interlaced region",
         SCATTERED("int") "int B[N]; parallel for i in 0 .. N-1 { A[i] = 9 } parallel for i in 0 .. 1 { A[to[i]] = 0 }"
                          "parallel for i in 0 .. N-1 { B[i] = A[N-1-i] } print B[11], B[6], B[10]",
         "0 0 9"},
        {"two interlaced loops on different parts",
         "int A[12]; parallel for i in 0 .. 5 send A[0 .. 5] { A[i] = i + 1 } parallel for i in 6 .. 11 send A[6 .. "
         "11] { A[i] = i + 1 }"
         "print A[0], A[5], A[6], A[11]",
         "1 6 7 12"},
        {"an unread interlaced region overwritten by one rank",
         SCATTERED(
             "int") "int B[N]; parallel for i in 0 .. N-1 { A[to[i]] = 1 } master { for i in 0 .. 8 { A[i] = 2 } }"
                    "parallel for i in 0 .. N-1 { B[i] = A[i] } print B[4], B[8], B[9]",
         "2 2 1"},
        {"serial code may write where a merge is pending",
         SCATTERED("int") "parallel for i in 0 .. N-1 { A[to[i]] = 1 } for i in 0 .. 40 { if to[i % N] == 5 { A[to[i % "
                          "N]] = 0 } }"
                          "print A[5], A[6]",
         "0 1"},
        {"max and min of negative and positive values",
         "double top = -1e9; int low = 99; parallel for i in 1 .. 9 reduction(max: top) reduction(min: low) {"
         "top = max(-i, top); low = min(low, i + 2) } print top, low",
         "-1 3"},
        {"a reduction on part of an array with stale parts",
         "int A[8]; parallel for i in 0 .. 7 { A[i] = 10 * i } parallel for i in 0 .. 8 reduction(+: A) { A[2 + i % 3] "
         "+= 1 }"
         "print A[1], A[2], A[4], A[7]",
         "10 23 43 70"},
        {"a reduction onto an interlaced region",
         SCATTERED("int") "parallel for i in 0 .. N-1 { A[to[i]] = i } parallel for i in 0 .. 23 reduction(+: A) { A[i "
                          "/ 2] += 1 }"
                          "print A[0], A[5], A[7]",
         "2 3 13"},
        {"untouched elements of a reduction",
         "int all[2] = {5, 5}, any[2] = {7, 0}; double z[2] = {-0.0, -0.0}, m[2] = {nan, nan}, K[1]\n"
         "parallel for i in 0 .. 5 reduction(&&: all) reduction(||: any) reduction(+: z) reduction(max: m) {"
         "int k = 1 + K[0]; all[k] = all[k] && 3; any[k] = i == 5 || any[k]; z[k] += 1; m[k] = max(m[k], i) }"
         "print all[0], all[1], any[0], any[1], z[0], m[0], m[1]",
         "5 1 7 1 -0 nan 5"},
        {"a chain of terms", "double s = 1; parallel for i in 1 .. 4 reduction(+: s) { s = i + s - 0.5 + 1 } print s",
         "13"},
        {"an empty loop with a stride", "int A[9]; parallel for i in 5 .. 4 step 2 { A[i] = 1 } print A[5]", "0"},
        {"gaps in a send region that are stale on its writer",
         "int A[12]; parallel for i in 0 .. 11 { A[11-i] = 11 - i }"
         "parallel for i in 0 .. 11 step 2 send A[i.lo .. i.hi+1] { A[i] = 0 } print A[1], A[2], A[11]",
         "1 0 11"},
        {"the master's scalar decides the regions",
         "int A[12], B[12], k; parallel for i in 0 .. 11 { A[i] = i } master { k = 5 }"
         "parallel for i in 0 .. 11 - k { B[i] = A[i + k] } print B[0], B[6], B[7]",
         "5 11 0"},
        {"nested loops with private arrays",
         "int A[6]; parallel for i in 0 .. 5 { int T[4], s; parallel for j in 0 .. 3 { T[j] += i + j }"
         "parallel for j in 0 .. 3 reduction(+: s) { s += T[j] } A[i] = s } print A[0], A[5]",
         "6 26"},
    };
    FOR_EACH (row, cases) {
        print_message("%s\n", row->what);
        for (int ranks = 1; ranks <= 7; ranks += 3) {
            g_auto(Command) run = run_text(row->scenario, "-n %d", ranks);
            assert_printed(&run, row->printed);
        }
    }
}

TEST(what_several_ranks_hold_is_sent_once)
{
    g_auto(Command) run =
        run_text("double A[8], B[8]; master { A[0] = 1 }"
                 "parallel for i in 0 .. 7 { if i < 4 { B[i] = A[0] } } parallel for i in 0 .. 7 { B[i] = A[0] }",
                 "-n 8");
    assert_ok(&run);
    assert_int_equal(report_integer(&run, "traffic.messages"), 7);
}

TEST(two_million_doubles_reduce)
{
    g_auto(Command) run =
        run_text("param N = 2000000; double A[N]\n"
                 "parallel for k in 1 .. 3 reduction(+: A) { for i in 0 .. N-1 { A[i] += k } } print A[0], A[N-1]",
                 "-n 3");
    assert_printed(&run, "6 6");
    assert_int_equal(report_integer(&run, "traffic.reduction_bytes"), 3 * 2000000 * 8);
}

static void append_reduction(GString *text, ElementType type, ReduceOp op)
{
    const char *name = element_info(type)->name;
    const char *symbol = reduce_info(op)->symbol;
    g_string_append_printf(text, "if 1 { %s v = 3, w[2] = {3, 1}\n", name);
    g_string_append_printf(text, "parallel for i in 0 .. 3 reduction(%s: v, w) { int e = 1 + i %% 3\n", symbol);
    for (int array = 0; array <= 1; array++) {
        const char *v = array ? "w[0]" : "v";
        if (g_ascii_isalpha(*symbol))
            g_string_append_printf(text, "%s = %s(%s, e)\n", v, symbol, v);
        else
            g_string_append_printf(text, "%s = %s %s e\n", v, v, symbol);
    }
    g_string_append(text, "} print long(v), long(w[0]) }\n");
}

TEST(every_type_reduces_with_every_operator_that_applies)
{
    /* 3 combined with 1, 2, 3 and 1, by ReduceOp. */
    static const int results[REDUCE_COUNT] = {10, 18, 1, 3, 0, 3, 2, 1, 1};
    static const int operators[] = {[FAMILY_INTEGER] = 9, [FAMILY_REAL] = 6, [FAMILY_COMPLEX] = 2};
    for (ElementType type = 0; type < TYPE_COUNT; type++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        int valid = 0;
        for (ReduceOp op = 0; op < REDUCE_COUNT; op++) {
            if (reduce_info(op)->combine[type] == NULL)
                continue;
            append_reduction(text, type, op);
            g_string_append_printf(expected, "%s%d %d", valid++ > 0 ? "|" : "", results[op], results[op]);
        }
        assert_int_equal(valid, operators[element_info(type)->family]);
        g_auto(Command) run = run_text(text->str, "-n 5");
        assert_printed(&run, expected->str);
    }
}

TEST(a_sum_may_round_differently_but_not_overflow_differently)
{
    g_auto(Command) rounds =
        run_text("float s, A[1]; parallel for i in 1 .. 9999 reduction(+: s) { s += 1.0 / i } A[0] = s * s", "-n 7");
    assert_ok(&rounds);
    g_auto(Command) overflows =
        run_text("double s; parallel for i in 0 .. 3 reduction(+: s) { s += i < 2 ? 1e308 : -1e308 }", "-n 2");
    assert_int_equal(overflows.status, 3);
    assert_string_equal(report_text(&overflows, "verdict"), "inconclusive");
}

TEST(traffic_is_what_the_regions_call_for)
{
    static const struct {
        const char *file, *options;
        int64_t messages, bytes, minimum;
    } cases[] = {
        {"jacobi2d", "-n 4", 30, 14880, 14880},
        {"jacobi2d", "-n 4 --regions box", 30, 14880, 14880},
        {"jacobi2d", "-n 4 --protocol step-full", 6 * 12, 6 * 3 * 62 * 62 * 8, 14880},
        {"jacobi2d", "-n 64 -D N=66", 5 * 126, 5 * 126 * 64 * 8, 5 * 126 * 64 * 8},
        {"tiles-star", "-n 4", 8, 512, 512},
        {"tiles-star", "-n 4 --regions box", 12, 512 + 4 * 8, 512},
        {"transpose", "-n 4", 12, 3456, 3456},
        {"lu", "-n 7", -1, 6000, 6000},
        {"red-black", "-n 3", -1, 312, 312},
        {"swap-stream", "-n 16", -1, 2304, 2304},
        {"converge", "-n 3", -1, 376, 376},
        {"histogram", "-n 4", 0, 0, 0},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("run '%s/scenarios/%s.scn' --json %s", REGSIM_SOURCE, row->file, row->options);
        assert_ok(&run);
        if (row->messages >= 0)
            assert_int_equal(report_integer(&run, "traffic.messages"), row->messages);
        assert_int_equal(report_integer(&run, "traffic.bytes"), row->bytes);
        assert_int_equal(report_integer(&run, "traffic.minimum_bytes"), row->minimum);
    }
}

TEST(a_region_of_too_many_pieces_is_widened_with_a_warning)
{
    g_auto(Command) run =
        run_text("param N = 17000; int8 A[N][N]; master { for i in 0 .. N-1 { A[i][i] = 1 } }", "-n 1 --no-verify");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "warning: s.scn:1: a region of A has too many pieces");
}

RUN_TESTS(cmocka_unit_test(hard_cases_give_the_sequential_values),
          cmocka_unit_test(what_several_ranks_hold_is_sent_once), cmocka_unit_test(two_million_doubles_reduce),
          cmocka_unit_test(every_type_reduces_with_every_operator_that_applies),
          cmocka_unit_test(a_sum_may_round_differently_but_not_overflow_differently),
          cmocka_unit_test(traffic_is_what_the_regions_call_for),
          cmocka_unit_test(a_region_of_too_many_pieces_is_widened_with_a_warning))
