/* The cost model, and where the report says that time and traffic went. */
#include "tests/support/command.h"

/* Each message takes 1 s, and each flop 1 s. */
#define SLOW                                                                                                         \
    "--cfg network/model:CM02 --cfg network/crosstraffic:0 --cfg network/TCP-gamma:1e30 --latency 0.5s --bandwidth " \
    "1EBps --speed 1f"

#define SHIFT(loop) "long A[20], B[20]; distribute(block) A, B\n" loop

TEST(overlap_hides_a_message_behind_the_iterations_that_don_t_need_it)
{
    static const char *const texts[] = {
        SHIFT("parallel for i in 1 .. 19 on B[i] { B[i] = A[i-1] + 1 }"),
        SHIFT("forall i in 1 .. 19 { B[i] = A[i-1] + 1 }"),
        SHIFT("long s; parallel for i in 1 .. 19 on B[i] { B[i] = 1 + A[i > 3 ? 2 * ((i - 1) / 2) : 0] }"),
    };
    FOR_EACH (text, texts) {
        g_auto(Command) plain = run_text(*text, "-n 2 " SLOW);
        g_auto(Command) overlapped = regsim("run s.scn --json -n 2 --overlap " SLOW);
        assert_ok(&overlapped);
        assert_close(report_real(&plain, "simulated_time"), 11);
        assert_close(report_real(&overlapped, "simulated_time"), 10);
        assert_true(json_equal(report_at(&plain, "traffic"), report_at(&overlapped, "traffic")));
    }
}

TEST(work_takes_the_longer_of_its_flops_and_its_distinct_bytes)
{
    static const struct {
        const char *loop, *bandwidth;
        double seconds;
    } cases[] = {
        {"parallel for i in 1 .. 10 { B[i] = A[i-1] + A[i] + A[i+1] }", "1Bps", 8 * (12 + 10)},
        {"parallel for i in 1 .. 10 { B[i] = A[i-1] + A[i] + A[i+1] }", "1kBps", 20},
        {"parallel for i in 1 .. 10 { B[i] += B[i] }", "16bps", 8 * 10 / 2.0},
        {"parallel for i in 0 .. 9 { B[i] = A[K[i]] }", "1Bps", 8 * (10 + 3) + 4 * 10},
        {"forall i in 0 .. 9 { B[i] = A[i] } forall i in 0 .. 9 { B[i] += A[i] }", "1Bps", 8 * 20},
    };
    FOR_EACH (row, cases) {
        g_autofree char *text = g_strconcat("double A[99], B[99]; int K[99]; init K[i] = i % 3 * 9\n", row->loop, NULL);
        g_auto(Command) run = run_text(text, "-n 1 --speed 1f --memory-bandwidth %s", row->bandwidth);
        assert_close(report_real(&run, "simulated_time"), row->seconds);
    }
    g_auto(Command) unitless = run_text("barrier", "--memory-bandwidth 10");
    assert_refused(&unitless, "--memory-bandwidth takes a positive number with a unit");
}

#define THREE_LINES                                           \
    "long A[2], s\n"                                          \
    "parallel for i in 0 .. 1 { A[i] = 1; work 2 + 4 * i }\n" \
    "master { A[0] = A[1] }\n"                                \
    "parallel for i in 0 .. 1 reduction(max: s) { s = max(s, 1) }\n"

TEST(time_and_traffic_are_broken_down_by_line_and_by_array)
{
    g_auto(Command) run = run_text(THREE_LINES, "-n 2 " SLOW);
    assert_int_equal(report_integer(&run, "lines.0.line"), 2);
    assert_close(report_real(&run, "lines.0.compute"), 4);
    assert_close(report_real(&run, "lines.0.imbalance"), 1.5);
    assert_int_equal(report_integer(&run, "lines.0.busiest_rank"), 1);
    assert_close(report_real(&run, "lines.1.wait"), (5 + 1) / 2.0);
    assert_int_equal(report_integer(&run, "lines.1.bytes"), 8);
    assert_close(report_real(&run, "lines.2.collectives"), 1);
    assert_string_equal(report_text(&run, "arrays.0.name"), "A");
    assert_close(report_real(&run, "arrays.0.wait"), 3);
    assert_int_equal(report_integer(&run, "arrays.0.minimum_bytes"), 8);
    assert_int_equal(report_integer(&run, "arrays.1.reduction_bytes"), 16);
    assert_close(report_real(&run, "time.compute") + report_real(&run, "time.wait") +
                     report_real(&run, "time.collectives"),
                 report_real(&run, "simulated_time"));
}

TEST(pj_dump_reads_the_trace_even_of_a_run_that_stopped)
{
    static const char *const texts[] = {THREE_LINES, THREE_LINES "master { A[A[0] + 1] = 0 } barrier"};
    FOR_EACH (text, texts) {
        g_auto(Command) run = run_text(*text, "-n 2 --trace run.paje " SLOW);
        assert_int_equal(run.status, text == texts ? 0 : 1);
        g_auto(Command) dump = command_line("pj_dump", "run.paje");
        assert_int_equal(dump.status, 0);
        assert_contains(dump.out, "State, rank-0, Activity, 2.000000, 7.000000, 5.000000, 0.000000, wait");
        assert_contains(dump.out, "Message, 6.000000, 7.000000, 1.000000, 8, rank-1, rank-0");
    }
}

TEST(a_page_has_its_pictures_and_keeps_the_user_s_text_as_text)
{
    scratch_write("<b>&.scn", "int u[8][8], v[8][8]; print \"<script>\"\n"
                              "parallel for i in 0 .. 7 { for j in 0 .. 7 { u[i][j] = 1 } }\n"
                              "parallel for i in 0 .. 5 recv u[i.lo .. i.hi + 1][*] { v[i][0] = u[i+2][3] }");
    g_auto(Command) run = regsim("run '<b>&.scn' -n 2 --json --html page.html");
    assert_int_equal(run.status, 1);
    assert_null(json_object_get(run.report, "pictures"));
    g_autofree char *page = scratch_read_text("page.html");
    static const char *const parts[] = {"&lt;b&gt;&amp;.scn", "&lt;script&gt;",
                                        "<h2>Timeline",       "rank 0 to rank 1: 32 bytes",
                                        "needed, stale",      "u[0..7][0..7] of u[0..7][0..7], on rank 0"};
    FOR_EACH (part, parts)
        assert_contains(page, *part);
    assert_false(g_regex_match_simple("<script|<b>|src=|href=", page, 0, 0));
    g_auto(Command) nowhere = regsim("run '<b>&.scn' --html none/page.html");
    assert_refused(&nowhere, "--html: cannot write 'none/page.html'");
}

RUN_TESTS(cmocka_unit_test(overlap_hides_a_message_behind_the_iterations_that_don_t_need_it),
          cmocka_unit_test(work_takes_the_longer_of_its_flops_and_its_distinct_bytes),
          cmocka_unit_test(time_and_traffic_are_broken_down_by_line_and_by_array),
          cmocka_unit_test(pj_dump_reads_the_trace_even_of_a_run_that_stopped),
          cmocka_unit_test(a_page_has_its_pictures_and_keeps_the_user_s_text_as_text))
