#include "tests/support/command.h"

static const char *const shift =
    "param N = 8, M = 2 * N, dt = 0.5\nint A[M], B[M]\n"
    "parallel for i in 0 .. M-1 { A[i] = i } parallel for i in 1 .. M-1 { B[i] = A[i-1] } barrier\n"
    "print \"a \\\"b\\\"\", dt";

TEST(help_and_version_succeed)
{
    static const char *const cases[][2] = {{"--help", "run FILE"},
                                           {"run --help", "--hostfile"},
                                           {"help sweep", "\nThe machine:\n"},
                                           {"--version", "regsim 0."}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Command) run = regsim("%s", cases[i][0]);
        assert_int_equal(run.status, 0);
        assert_contains(run.out, cases[i][1]);
    }
}

TEST(quantities_may_be_given_as_reports_print_them)
{
    g_auto(Command) run = run_text(shift, "--bandwidth 100Gb/s --memory-bandwidth '12.5 GB/s' --latency '2 us'");
    assert_close(report_real(&run, "machine.bandwidth"), 12.5e9);
    assert_close(report_real(&run, "machine.memory_bandwidth"), 12.5e9);
    assert_close(report_real(&run, "machine.latency"), 2e-6);
}

TEST(bad_usage_gets_one_line_and_status_2)
{
    static const char *const cases[][2] = {
        {"", "no command given"},
        {"walk", "no command 'walk'"},
        {"sweeep", "did you mean 'sweep'?"},
        {"s.scn", "regsim run s.scn"},
        {"run s.scn --rank=4", "did you mean --ranks?"},
        {"run /bin/sh", "is a program; 'regsim exec' runs it"},
        {"sweep " REGSIM_SOURCE "/examples/scatter.f90", "is source code, not a scenario"},
        {"run", "no scenario given"},
        {"run s.scn t.scn", "takes one scenario"},
        {"run none.scn", "No such file"},
        {"run .", "Is a directory"},
        {"run /dev/zero", "larger than the limit"},
        {"run wide.scn", "binary or UTF-16"},
        {"run s.scn --overlap=off", "--overlap takes no value"},
        {"run s.scn --fast", "--fast"},
        {"run s.scn -n 0", "-n takes a whole number"},
        {"run s.scn -n 99999", "from 1 to 16384"},
        {"run s.scn -D Q=1", "no parameter 'Q'; it has N, M, dt"},
        {"run s.scn -D N", "NAME=VALUE"},
        {"run s.scn -D N=1.5", "64-bit integer"},
        {"run s.scn -D P=2", "set it with -n"},
        {"run s.scn --regions wide", "exact, box"},
        {"run s.scn -p ring", "no platform 'ring'"},
        {"run s.scn --bandwidth 0GBps", "--bandwidth takes a positive number"},
        {"run s.scn --speed \"1Gf' core='2\"", "--speed takes"},
        {"run s.scn --dump s.scn/d", "cannot make the folder"},
    };
    scratch_write("s.scn", shift);
    scratch_write_bytes("wide.scn", "\xff\xfei\0n\0t\0", 8);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Command) run = regsim("%s", cases[i][0]);
        assert_contains(run.err, cases[i][1]);
        assert_ptr_equal(strchr(run.err, '\n'), run.err + strlen(run.err) - 1);
        assert_int_equal(run.status, 2);
        assert_string_equal(run.out, "");
    }
}

TEST(the_json_report_is_one_line_and_always_the_same)
{
    g_auto(Command) run = run_text(shift, "-n2 -DN=3 -D dt=2");
    g_auto(Command) again = run_text(shift, "--ranks 2 -D N=3 -D dt=2");
    assert_string_equal(run.out, again.out);
    assert_ptr_equal(strchr(run.out, '\n'), run.out + strlen(run.out) - 1);
    assert_contains(run.out, "{\"format\": 1, \"verdict\": \"ok\"");
    assert_contains(run.out, "\"parameters\": {\"N\": 3, \"M\": 6, \"dt\": 2.0}");
    assert_contains(run.out, "\"checks\": [\"regions\", \"values\"]");
    assert_contains(run.out, "\"traffic\": {\"messages\": 0, \"bytes\": 0, \"minimum_bytes\": 0, \"control_bytes\": 0, "
                             "\"reduction_bytes\": 0, \"collectives\": 1}");
    assert_printed(&run, "a \"b\" 2");
}

TEST(the_text_report_gives_time_traffic_and_verdict)
{
    g_auto(Command) run = regsim("run '%s/scenarios/jacobi2d.scn'", REGSIM_SOURCE);
    assert_contains(run.out, "on 4 ranks, platform flat, N = 64, T = 3\n  time ");
    assert_contains(run.out, "% wait; rank 0 computes 1.03 times the mean\n  traffic   30 messages, 14,880 bytes (the "
                             "minimum)\n  verdict   ok");
    assert_null(strchr(run.out, '\033'));
}

TEST(a_file_saved_on_windows_gives_the_same_report)
{
    g_auto(Command) clean = run_text("int A[4]\n# é\nparallel for i in 0 .. 3 { A[0] = i }\n", "-n 2");
    g_auto(Command) saved = run_text("\xef\xbb\xbfint A[4]\r\n# é\r\nparallel for i in 0 .. 3 { A[0] = i }", "-n 2");
    assert_int_equal(report_integer(&saved, "violations.0.line"), 3);
    assert_string_equal(clean.out, saved.out);
    g_auto(Command) legacy = run_text("INT\tA[4]\r# \xe9\rPARALLEL FOR i IN 0 .. 3 { A[0] = i }", "-n 2");
    assert_string_equal(report_text(&legacy, "violations.0.message"), report_text(&clean, "violations.0.message"));
    assert_int_equal(report_integer(&legacy, "violations.0.line"), 3);
    g_auto(Command) printed = run_text("print \"\xe9\"", "-n 2");
    assert_refused(&printed, "s.scn:1:7: error: this is not UTF-8 text");
}

TEST(without_verification_nothing_is_called_ok)
{
    g_auto(Command) checked = run_text(shift, "-n 3");
    g_auto(Command) unchecked = run_text(shift, "-n 3 --no-verify");
    assert_int_equal(unchecked.status, 0);
    assert_string_equal(report_text(&unchecked, "verdict"), "unchecked");
    assert_true(json_is_null(report_at(&unchecked, "traffic.minimum_bytes")));
    assert_true(json_equal(report_at(&checked, "simulated_time"), report_at(&unchecked, "simulated_time")));

    g_auto(Command) outside = run_text("int A[2]; A[2] = 1", "--no-verify");
    assert_int_equal(outside.status, 3);
}

TEST(arrays_too_large_for_the_machine_give_no_verdict)
{
    g_auto(Command) run = run_text("double A[1 << 40]", "-n 2");
    assert_int_equal(run.status, 3);
    assert_contains(report_text(&run, "unfinished"), "no memory for the scenario's 8.0");
}

static void assert_dump(const char *name, const char *header, const void *values, size_t size)
{
    g_autoptr(GBytes) bytes = scratch_read(name);
    assert_non_null(bytes);
    gsize length = 0;
    const char *file = g_bytes_get_data(bytes, &length);
    assert_int_equal(length, 128 + size);
    assert_memory_equal(file, "\x93NUMPY\x01\x00\x76\x00", 10);
    assert_memory_equal(file + 10, header, strlen(header));
    assert_memory_equal(file + 128, values, size);
}

TEST(a_dump_holds_the_merged_values_and_costs_no_traffic)
{
    g_auto(Command) run =
        run_text("int16 colmajor A[2][3]; double s; uint8 v[1] = {7}\n"
                 "parallel for j in 0 .. 2 send A[*][*] { A[0][j] = j; A[1][j] = 10 + j } master { s = 1.5 }",
                 "-n 3 --no-verify --dump out/deep");
    assert_int_equal(report_integer(&run, "traffic.messages"), 0);
    assert_dump("out/deep/A.npy", "{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3), }",
                (int16_t[]){0, 10, 1, 11, 2, 12}, 12);
    assert_dump("out/deep/s.npy", "{'descr': '<f8', 'fortran_order': False, 'shape': (), }", &(double){1.5}, 8);
    assert_dump("out/deep/v.npy", "{'descr': '|u1', 'fortran_order': False, 'shape': (1,), }", "\x07", 1);
}

TEST(the_report_gives_the_machine_in_numbers)
{
    g_auto(Command) run = run_text("double A[4]", "--latency 2us --bandwidth 8Gbps");
    assert_close(report_real(&run, "machine.latency"), 2e-6);
    assert_close(report_real(&run, "machine.bandwidth"), 1e9);
    assert_close(report_real(&run, "machine.speed"), 1e10);
    assert_int_equal(report_integer(&run, "machine.cores"), 1);
}

TEST(c_is_not_taken_for_a_scenario)
{
    g_auto(Command) file = regsim("run kernel.c");
    assert_refused(&file, "regsim import");
    g_auto(Command) directive = run_text("# pragma \t omp parallel for\nfor i in 0 .. 3 { }", " ");
    assert_refused(&directive, "no pragmas");
}

RUN_TESTS(cmocka_unit_test(the_report_gives_the_machine_in_numbers), cmocka_unit_test(c_is_not_taken_for_a_scenario),
          cmocka_unit_test(help_and_version_succeed), cmocka_unit_test(quantities_may_be_given_as_reports_print_them),
          cmocka_unit_test(bad_usage_gets_one_line_and_status_2),
          cmocka_unit_test(the_json_report_is_one_line_and_always_the_same),
          cmocka_unit_test(the_text_report_gives_time_traffic_and_verdict),
          cmocka_unit_test(a_file_saved_on_windows_gives_the_same_report),
          cmocka_unit_test(without_verification_nothing_is_called_ok),
          cmocka_unit_test(arrays_too_large_for_the_machine_give_no_verdict),
          cmocka_unit_test(a_dump_holds_the_merged_values_and_costs_no_traffic))
