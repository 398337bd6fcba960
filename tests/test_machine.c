/* The machine's options, each against a time that is worked out by hand. */
#include "tests/support/command.h"
#include "tests/support/step_programs.h"

/* A message takes 1 s in the network whatever its size, and a flop takes 1 s. */
#define SLOW "--network linear --latency 0.5s --bandwidth 1EBps --speed 1f"

/* Only what a test is about takes time. */
#define FAST "--network linear --latency 0s --bandwidth 1EBps --speed 1Ef"

typedef struct {
    const char *text, *options;
    double seconds;
} Timing;

static void assert_timing(const char *declarations, const Timing *timing, const char *machine)
{
    g_autofree char *text = g_strconcat(declarations, "\n", timing->text, NULL);
    g_auto(Command) run = run_text(text, "%s %s", machine, timing->options);
    assert_ok(&run);
    const double seconds = report_real(&run, "simulated_time");
    if (fabs(seconds - timing->seconds) > 1e-6 * (1 + timing->seconds))
        fail_msg("%s\nwith %s takes %.9g s, and not %.9g", timing->text, timing->options, seconds, timing->seconds);
}

#define RING "long A[P], B[P]; distribute(block) A, B"
#define FROM_THE_LEFT "parallel for i in 1 .. P-1 on B[i] { B[i] = A[i-1] }"

TEST(each_end_of_a_message_pays_the_overhead)
{
    static const Timing timings[] = {
        {FROM_THE_LEFT, "-n 2 --overhead 0s", 1},
        {FROM_THE_LEFT, "-n 2 --overhead 3s", 3 + 1 + 3},
        {FROM_THE_LEFT, "-n 2 --overhead 3s --eager 1KiB", 3 + 1 + 3},
        {FROM_THE_LEFT, "-n 2 --overhead 3s --eager 8", 3 + 1 + 3},
        /* Rank 0 receives three messages that were sent at once. */
        {"master { for i in 1 .. 3 { B[0] = A[i] } }", "-n 4 --overhead 3s", 3 + 1 + 3 * 3},
        {"barrier", "-n 8 --overhead 3s", 3 * (3 + 1 + 3)},
        {"barrier", "-n 8 --overhead 3s --eager 1KiB", 3 * (3 + 1 + 3)},
        {"barrier", "-n 1 --overhead 3s", 0},
    };
    FOR_EACH (timing, timings)
        assert_timing(RING, timing, SLOW);
}

#define LATE_RECEIVER "parallel for i in 0 .. 1 { work 10 * i }\n" FROM_THE_LEFT
#define BUSY_SENDER LATE_RECEIVER "\nparallel for i in 0 .. 1 { work 20 * (1 - i) }"

TEST(a_message_below_the_eager_limit_waits_for_no_receiver)
{
    static const Timing timings[] = {
        {LATE_RECEIVER, "", 10 + 1},
        {LATE_RECEIVER, "--eager 8", 10 + 1},
        {LATE_RECEIVER, "--eager 9", 10},
        {BUSY_SENDER, "", 10 + 1 + 20},
        {BUSY_SENDER, "--eager 9", 20},
        {BUSY_SENDER, "--eager 1TB", 20},
        {BUSY_SENDER, "--eager 9 --no-values", 20},
    };
    FOR_EACH (timing, timings)
        assert_timing(RING, timing, "-n 2 " SLOW);
}

TEST(the_linear_network_takes_latency_plus_size_over_shared_bandwidth)
{
    /* SMPI adds an envelope of 16 bytes to each message. */
    static const Timing timings[] = {
        {"master { for i in L .. 2*L-1 { s = A[i] } }", "-n 2 -D L=100", 0.002 + 816 / 1e9},
        {"master { for i in L .. 2*L-1 { s = A[i] } }", "-n 2 -D L=125000000", 0.002 + 1},
        {"parallel for i in 0 .. 2*L-1 { B[i] = A[2*L-1-i] }", "-n 2 -D L=125000000", 0.002 + 1},
        {"master { for i in L .. 3*L-1 { s = A[i] } }", "-n 3 -D L=125000000", 0.002 + 2},
    };
    FOR_EACH (timing, timings)
        assert_timing("param L = 1; double A[P*L], B[P*L], s; distribute(block) A, B", timing,
                      "--network linear --latency 1ms --bandwidth 1GBps --no-values");
}

#define OVER(last_row, last_column, source) \
    "parallel for i in 0 .. " last_row ", j in 0 .. " last_column " on B[i][j] { B[i][j] = " source " }"

TEST(only_what_is_not_contiguous_is_packed)
{
    static const Timing timings[] = {
        {"distribute(block, *) A, B\n" OVER("8", "9", "A[i+1][j]"), "", 0},
        {"distribute(*, block) A, B\n" OVER("9", "8", "A[i][j+1]"), "", 80 + 80},
        {"distribute(*, block) A, B\n" OVER("9", "8", "A[i][j+1]"), "--no-values", 80 + 80},
        {"distribute(*, block) A, B\n forall i in 0 .. 9, j in 0 .. 8 { B[i][j] = A[i][j+1] }", "", 80 + 80},
    };
    FOR_EACH (timing, timings)
        assert_timing("long A[10][10], B[10][10]", timing, "-n 2 --pack-bandwidth 1Bps " FAST);
}

TEST(snapshots_and_merges_are_copies)
{
    /* Each rank copies C and compares it. Then rank 0 applies rank 1's changes to its own 80 bytes. */
    static const char declarations[] = "long C[10]; double x[10]; init x[i] = i\n"
                                       "parallel for i in 0 .. 9 send C[0 .. 9] { if x[i] >= 0 { C[i] = i + 1 } }";
    assert_timing(declarations, &(Timing){"", "", 2 * 80}, "-n 2 --pack-bandwidth 1Bps " FAST);
    assert_timing(declarations, &(Timing){"long s; master { for i in 0 .. 9 { s += C[i] } }", "", 2 * 80 + 80},
                  "-n 2 --pack-bandwidth 1Bps " FAST);
}

#define FILL "parallel for i in 0 .. 39 { A[i] = 1 }"

TEST(the_ranks_of_a_host_share_its_memory)
{
    static const Timing timings[] = {
        {FILL, "-n 4 --cores 4", 320 / 8.0},
        {FILL, "-n 4 --cores 2", 160 / 8.0},
        {FILL, "-n 4 --cores 1", 80 / 8.0},
        {FILL, "-n 4 --cores 4 --memory-bandwidth 1Bps", 80},
        /* An idle rank takes no share. */
        {"master { for i in 0 .. 39 { A[i] = 1 } }", "-n 4 --cores 4", 320 / 8.0},
        /* With 80 and 240 bytes, both go at 4 until the first is done. The other then has 6, its own limit. */
        {"parallel for p in 0 .. 1 { for i in 10 * p .. 9 + 30 * p { A[i] = 1 } }",
         "-n 2 --cores 2 --memory-bandwidth 6Bps", 80 / 4.0 + 160 / 6.0},
        /* Rank 1 starts 10 s late, when rank 0 has half of its 160 bytes left. */
        {"parallel for p in 0 .. 1 { work 1e19 * p }\n" FILL, "-n 2 --cores 2", 10 + 80 / 4.0 + 80 / 8.0},
        /* A rank that computes for longer still leaves the memory to the others. */
        {"parallel for i in 0 .. 39 { A[i] = 1; work i == 0 ? 5e19 : 0 }", "-n 2 --cores 2", 50},
    };
    FOR_EACH (timing, timings)
        assert_timing("double A[40]", timing, "--host-memory-bandwidth 8Bps " FAST);
    /* Three messages of 8 bytes go through it at once, and then three ranks touch 16 each. */
    assert_timing(RING, &(Timing){FROM_THE_LEFT, "-n 4 --cores 4", (24 + 48) / 8.0},
                  "--host-memory-bandwidth 8Bps " FAST);
    assert_timing(RING, &(Timing){FROM_THE_LEFT, "-n 4 --cores 1", 16 / 8.0}, "--host-memory-bandwidth 8Bps " FAST);
}

#define SET(array, step) "parallel for i in 0 .. 1023 step " step " { " array "[i] = 1 }\n"

TEST(a_working_set_that_fits_the_cache_is_free_and_the_rest_goes_by_lines)
{
    static const Timing timings[] = {
        {SET("A", "1"), "--cache 8KiB", 0},
        {SET("A", "1"), "--cache 8191", 8192},
        {SET("A", "1"), "--cache 4KiB -n 2", 0},
        {SET("A", "4"), "", 2048},
        {SET("A", "4"), "--cache 0", 8192},
        {SET("A", "16"), "--cache 1KiB", 64 * 64},
        {SET("A", "16"), "--cache 4KiB", 0},
        {"parallel for i in 0 .. 127 { M[i][3] = 1 }", "--cache 1KiB", 128 * 64},
        /* Each array fits, but drives the other out. Only the very first loop finds room. */
        {"for t in 1 .. 3 { " SET("A", "1") SET("B", "1") "}", "--cache 12KiB", 5 * 8192},
        {"for t in 1 .. 3 { " SET("A", "1") SET("B", "1") "}", "--cache 16KiB", 0},
        {SET("A", "1") "for t in 1 .. 3 { " SET("B", "1") "}", "--cache 12KiB", 8192},
        /* A row of M stays in the cache from trip to trip, but all of M doesn't. */
        {"parallel for i in 0 .. 9 { for j in 0 .. 127 { for k in 0 .. 127 { A[i] += M[j][k] } } }", "--cache 64KiB",
         10 * (128 * 128 * 8 + 64)},
        {"parallel for i in 0 .. 127 { for k in 0 .. 127 { A[i] += M[0][k] } }", "--cache 1KiB", 1024 + 1024},
    };
    FOR_EACH (timing, timings)
        assert_timing("double A[1024], B[1024], M[128][128]", timing, "-n 1 --memory-bandwidth 1Bps " FAST);
}

#define COUNTED "double A[100], B[100], M[100][100], s; int K[100]"

TEST(operations_are_operators_conditions_loads_stores_and_trips)
{
    static const Timing timings[] = {
        /* A trip, two loads, two operators and a store. */
        {"parallel for i in 1 .. 10 { B[i] = A[i-1] + 2 * A[i+1] }", "", 10 * 6},
        {"forall i in 1 .. 10 { B[i] = A[i-1] + 2 * A[i+1] }", "", 10 * 6},
        {"parallel for i in 1 .. 10 { B[i] = A[i-1] + 2 * A[i+1] }", "--count flops", 10 * 2},
        {"parallel for i in 1 .. 10 { B[i] += A[i] * A[i] }", "", 10 * (1 + 2 + 2 + 1)},
        {"parallel for i in 1 .. 10 { B[i] = A[K[i] + 1] + A[i % 3] }", "", 10 * (1 + 3 + 2 + 1 + 1)},
        {"parallel for i in 1 .. 10 { work 7 }", "", 10 * (1 + 7)},
        /* Each trip tests, and five of them store. */
        {"parallel for i in 1 .. 10 { if i % 2 == 0 { B[i] = 0 } }", "", 10 * 3 + 5},
        {"forall i in 1 .. 10 where i % 2 == 0 { B[i] = 0 }", "", 10 * 3 + 5},
        {"parallel for i in 1 .. 10 { for j in 1 .. 50 { if j == i { break } } }", "", 10 + 55 * 2},
        {"parallel for i in 1 .. 10 { long k = 0; while k < 3 { k += 1 } }", "", 10 * (1 + 1 + 3 * 2)},
        {"parallel for i in 0 .. 9, j in 0 .. 9 { M[j][i] = 0 }", "", 100 * 2},
    };
    FOR_EACH (timing, timings) {
        assert_timing(COUNTED, timing, "-n 1 --speed 1f --count operations");
        assert_timing(COUNTED, timing, "-n 1 --speed 1f --count operations --no-values");
    }
}

static void write_platform(const char *config, const char *properties)
{
    g_autofree char *xml =
        g_strdup_printf("<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>\n"
                        "<platform version='4.1'><config>%s</config>\n"
                        "<cluster id='c' prefix='n' suffix='' radical='0-3' speed='1f' bw='1EBps' "
                        "lat='0.5s'>\n%s</cluster></platform>\n",
                        config, properties);
    scratch_write("p.xml", xml);
}

#define PROP(key, value) "<prop id='" key "' value='" value "'/>"
#define LINEAR PROP("network/model", "CM02") PROP("network/TCP-gamma", "0") PROP("network/crosstraffic", "0")

TEST(a_file_states_simgrid_s_costs_and_an_option_wins)
{
    write_platform(LINEAR PROP("smpi/os", "0:3:0") PROP("smpi/ois", "0:3:0") PROP("smpi/or", "0:3:0")
                       PROP("smpi/async-small-thresh", "64"),
                   "");
    static const Timing timings[] = {
        {FROM_THE_LEFT, "", 3 + 1 + 3},
        {FROM_THE_LEFT, "--overhead 2s", 2 + 1 + 2},
        {BUSY_SENDER, "--overhead 0s", 20},
        {BUSY_SENDER, "--overhead 0s --eager 0", 10 + 1 + 20},
        {BUSY_SENDER, "--overhead 0s --speed 4f", 20 / 4.0},
    };
    FOR_EACH (timing, timings)
        assert_timing(RING, timing, "-n 2 -p p.xml");
    g_auto(Command) built_in = run_text(RING "\n" FROM_THE_LEFT, "-n 2 --latency 0.5s --bandwidth 1EBps");
    assert_timing(RING, &(Timing){FROM_THE_LEFT, "--network smpi", 3 + report_real(&built_in, "simulated_time") + 3},
                  "-n 2 -p p.xml");
    g_auto(Command) run = run_text("barrier", "-n 2 -p p.xml");
    assert_close(report_real(&run, "machine.overhead"), 3);
    assert_int_equal(report_integer(&run, "machine.eager"), 64);
    assert_string_equal(report_text(&run, "machine.network"), "linear");
}

TEST(a_file_states_the_costs_of_memory_and_an_option_wins)
{
    write_platform(LINEAR, PROP("regsim/memory-bandwidth", "2Bps") PROP("regsim/host-memory-bandwidth", "4Bps")
                               PROP("regsim/cache", "2KiB") PROP("regsim/cache-misses", "4KiB:0.25; 16KiB:0.75"));
    static const Timing timings[] = {
        /* 8 KiB are halfway between the two points. */
        {SET("A", "1"), "", 8192 * 0.5 / 2},
        {SET("A", "1"), "-n 4", 0},
        {SET("A", "1"), "--cache 4KiB", 8192 / 2.0},
        {SET("A", "1"), "--memory-bandwidth 1kBps", 8192 * 0.5 / 4},
        {SET("A", "1"), "--host-memory-bandwidth 1Bps", 8192 * 0.5},
    };
    FOR_EACH (timing, timings)
        assert_timing("double A[1024]", timing, "-n 1 -p p.xml");

    write_platform(LINEAR, PROP("regsim/memory-bandwidth", "1Bps") PROP("regsim/cache", "1KiB")
                               PROP("regsim/unhidden-share", "0.25") PROP("regsim/scatter-factor", "3"));
    static const Timing finer[] = {
        {"parallel for i in 0 .. 99 { for j in 0 .. 99 { M[i][j] += 1 } }", "", 80000 + 0.25 * 10000},
        {"parallel for i in 0 .. 99 { for j in 0 .. 99 { M[i][j] += 1 } }", "--host-memory-bandwidth 1Bps --speed 0.1f",
         100000 + 0.25 * 80000},
        {"parallel for i in 0 .. 99 { for j in 0 .. 99 { M[j][i] = 1 } }", "", 3 * 80000},
    };
    FOR_EACH (timing, finer)
        assert_timing("double M[100][100]", timing, "-n 1 -p p.xml");
}

TEST(a_file_weighs_operations_and_packing)
{
    write_platform(LINEAR, PROP("regsim/count", "operations") PROP("regsim/integer-division-operations", "20")
                               PROP("regsim/division-operations", "10") PROP("regsim/function-operations", "50")
                                   PROP("regsim/chain-operations", "12") PROP("regsim/stride-operations", "3")
                                       PROP("regsim/pack-bandwidth", "8Bps") PROP("regsim/pack-run-time", "2s"));
    static const Timing timings[] = {
        {"parallel for i in 1 .. 10 { B[i] = sqrt(A[i]) / 3 + i / 3 }", "", 10 * (1 + 1 + 10 + 10 + 1 + 1 + 1)},
        {"parallel for i in 1 .. 10 { B[i] = exp(abs(A[i])) }", "", 10 * (1 + 1 + 1 + 50 + 1)},
        {"parallel for i in 1 .. 10 { B[i] = exp(abs(A[i])) }", "--count flops", 10 * 2},
        {"parallel for i in 1 .. 10 { B[i] = M[i][0] + M[0][i] }", "", 10 * (1 + 3 + 1 + 1 + 1)},
        {"parallel for i in 1 .. 10 { B[i] = A[i] / 4 + 99 % i + A[10 % P] * sqrt(P) }", "",
         10 * (1 + 2 + 1 + 20 + 1 + 3 + 1)},
        /* The first 16 trips don't wait. */
        {"for i in 0 .. 99 { s += A[i] }", "", 16 * 3 + 84 * 12},
        {"for i in 1 .. 99 { A[i] = 2 * A[i-1] + 1 }", "", 16 * 5 + 83 * 2 * 12},
        {"for i in 0 .. 98 { A[i] = 2 * A[i+1] + 1 }", "", 99 * 5},
        {"distribute(*, block) M\nparallel for i in 0 .. 9, j in 49 .. 49 on M[i][j] { M[i][j] = M[i][j+1] }",
         "-n 2 --count flops", 2 * (80 / 8.0 + 10 * 2) + 1},
    };
    FOR_EACH (timing, timings)
        assert_timing(COUNTED, timing, "-n 1 -p p.xml");
    write_platform(LINEAR, PROP("regsim/count", "operations") PROP("regsim/loop-operations", "7"));
    assert_timing(COUNTED, &(Timing){"for i in 1 .. 10 { for j in 1 .. 3 { s = 0 } }", "", 7 + 10 * (1 + 7 + 3)},
                  "-n 1 -p p.xml");
}

TEST(a_bad_property_is_refused_with_its_line)
{
    static const struct {
        const char *config, *properties, *message;
    } cases[] = {
        {"", PROP("regsim/cache", "big"), "p.xml:5: error: regsim/cache takes a number of bytes"},
        {"", PROP("regsim/overhead", "1us"), "p.xml:5: error: there is no property 'regsim/overhead'"},
        {"", PROP("regsim/count", "cycles"), "regsim/count takes flops or operations"},
        {"", PROP("regsim/chain-operations", "-1"), "takes a number of operations"},
        {"", PROP("regsim/cache-misses", "2MiB:0.5;1MiB:1"), "ascending sizes"},
        {"", PROP("regsim/cache", "1MiB") "\n" PROP("regsim/cache", "2MiB"),
         "p.xml:6: error: regsim/cache holds for all"},
        {PROP("regsim/cache", "1MiB"), "", "p.xml:3: error: SimGrid refuses 'regsim/cache' in <config>"},
    };
    FOR_EACH (row, cases) {
        write_platform(row->config, row->properties);
        g_auto(Command) run = run_text("barrier", "-p p.xml");
        assert_refused(&run, row->message);
    }
}

TEST(a_preset_is_its_figures_and_an_option_wins)
{
    /* The published latency between two hosts, and the time of 8 bytes with their envelope. */
    g_auto(Command) small = run_text(RING "\n" FROM_THE_LEFT, "-n 2 -p ethernet-cluster --cores 1 --count flops");
    assert_true(fabs(report_real(&small, "simulated_time") - (1.38e-6 + 24 / 3.063e9)) < 3e-9);
    static const char *const presets[] = {"ethernet-cluster", "infiniband-cluster", "slingshot-cluster"};
    FOR_EACH (preset, presets) {
        g_auto(Command) run = run_text(RING "\n" FROM_THE_LEFT, "-n 130 -p %s --eager 0 --no-values", *preset);
        assert_ok(&run);
        assert_string_equal(report_text(&run, "machine.count"), "operations");
        assert_int_equal(report_integer(&run, "machine.eager"), 0);
    }
}

TEST(a_cost_that_is_off_and_large_is_warned_of_until_it_is_on)
{
    static const struct {
        const char *text, *options, *remedy;
    } cases[] = {
        {"long n; parallel for i in 1 .. 999 reduction(+: n) { for j in 1 .. i { if j * j == i { n += 1 } } }", "-n 1",
         "--count operations"},
        {"double A[P][P], B[P][P]; distribute(block, *) A, B\n" OVER("P-1", "P-1", "A[j][i]"), "-n 48",
         "--overhead 1ns"},
        {"double A[50000][2], B[50000][2]; distribute(*, block) A, B\n" OVER("49999", "0", "A[i][j+1] + 1"), "-n 2",
         "--pack-bandwidth 1EBps"},
        {"double A[99999999]; parallel for i in 0 .. 99999998 { A[i] += 1 }", "-n 2", "--memory-bandwidth 1EBps"},
        {"double A[99999999]; parallel for i in 0 .. 99999998 { A[i] += 1 }",
         "-n 64 --cores 64 --memory-bandwidth 10GBps", "--host-memory-bandwidth 1EBps"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) off = run_text(row->text, "--no-values %s", row->options);
        assert_int_equal(json_array_size(report_at(&off, "warnings")), 1);
        g_autofree char *option = g_strndup(row->remedy, strcspn(row->remedy, " "));
        assert_non_null(strstr(report_text(&off, "warnings.0"), option));
        g_auto(Command) on = run_text(row->text, "--no-values %s %s", row->options, row->remedy);
        assert_int_equal(json_array_size(report_at(&on, "warnings")), 0);
    }
    g_auto(Command) idle_cache = run_text("barrier", "--cache 1MiB");
    assert_contains(report_text(&idle_cache, "warnings.0"), "--cache does nothing without");
}

TEST(a_sweep_states_what_its_machines_share_and_warns_once)
{
    scratch_write("s.scn", "parallel for i in 1 .. 999 { for j in 1 .. 999 { if j == i { break } } }");
    g_auto(Command) sweep = regsim("sweep s.scn -n 1,2 --speed 1Gf,2Gf --eager 1kB --no-values");
    assert_contains(sweep.out, "\n  machine   cores 1, links 12.5 GB/s, latency 1 us, network smpi, counting flops\n"
                               "            eager below 1 kB\n");
    assert_contains(sweep.err, "see --count operations");
    assert_ptr_equal(strstr(sweep.err, "far too low"), g_strrstr(sweep.err, "far too low"));
}

/* In each of 201 rounds a rank writes 100 bytes, meets the other in a barrier, and swaps the bytes with it. */
TEST(a_compiled_program_pays_for_messages_and_for_the_memory_that_it_declares)
{
    build_program("", "bench/exchange.c", "exchange");
    static const Timing timings[] = {
        {"", "--overhead 1s", 201 * 2 * 2},
        {"", "--host-memory-bandwidth 100Bps", 201},
        {"", "--memory-bandwidth 100Bps --cache 1KiB", 0},
    };
    FOR_EACH (timing, timings) {
        g_auto(Command) run = regsim("exec -n 2 --json " FAST " %s ./exchange 100", timing->options);
        assert_ok(&run);
        assert_true(fabs(report_real(&run, "simulated_time") - timing->seconds) < 1e-3);
    }
}

RUN_TESTS(cmocka_unit_test(a_sweep_states_what_its_machines_share_and_warns_once),
          cmocka_unit_test(a_compiled_program_pays_for_messages_and_for_the_memory_that_it_declares),
          cmocka_unit_test(each_end_of_a_message_pays_the_overhead),
          cmocka_unit_test(a_message_below_the_eager_limit_waits_for_no_receiver),
          cmocka_unit_test(the_linear_network_takes_latency_plus_size_over_shared_bandwidth),
          cmocka_unit_test(only_what_is_not_contiguous_is_packed), cmocka_unit_test(snapshots_and_merges_are_copies),
          cmocka_unit_test(the_ranks_of_a_host_share_its_memory),
          cmocka_unit_test(a_working_set_that_fits_the_cache_is_free_and_the_rest_goes_by_lines),
          cmocka_unit_test(operations_are_operators_conditions_loads_stores_and_trips),
          cmocka_unit_test(a_file_states_simgrid_s_costs_and_an_option_wins),
          cmocka_unit_test(a_file_states_the_costs_of_memory_and_an_option_wins),
          cmocka_unit_test(a_file_weighs_operations_and_packing),
          cmocka_unit_test(a_bad_property_is_refused_with_its_line),
          cmocka_unit_test(a_preset_is_its_figures_and_an_option_wins),
          cmocka_unit_test(a_cost_that_is_off_and_large_is_warned_of_until_it_is_on))
