/* What a study concludes: the best variant, extrapolation, and growth against a baseline. */
#include "tests/support/command.h"

#define VALLEY "param H = 1, K = 7; work 100 + (H - 4) * (H - 4); assume H != 5"

TEST(variants_share_one_table_and_the_best_is_named)
{
    scratch_write("v.scn", VALLEY);
    g_auto(Command) text = regsim("sweep v.scn -n 2 -D H=2,4,5,7 --speed 1f --html v.html");
    assert_contains(text.out, "v.scn on 2 ranks, K = 7\n  H   time  of best");
    assert_contains(text.out, "  7  109 s    1.09x");
    assert_contains(text.out, "best: H=4, 100 s; next is H=2, 104 s\n");
    g_autofree char *page = scratch_read_text("v.html");
    assert_contains(page, "with H=7: 109 s</title>");
    assert_contains(page, "<dt>machine</dt><dd>flat: speed 1 f");
    g_auto(Command) json = with_rows(regsim("sweep v.scn -n 2 -D H=2,4 --json"));
    assert_true(json_is_true(report_at(&json, "1.sweep.best")));
    g_auto(Command) both = regsim("sweep v.scn -n 1,2 -D H=2,2*P --speed 1f");
    assert_contains(both.out, "      2  H=2*P  100 s  H=2");
}

TEST(the_page_of_a_violation_states_the_machine)
{
    g_auto(Command) run = regsim("run " LIBRARY("bugs/bad-race") " --speed 3Gf --html race.html");
    assert_int_equal(run.status, 1);
    g_autofree char *page = scratch_read_text("race.html");
    assert_contains(page, "<dt>machine</dt><dd>speed 3 Gf");
}

TEST(a_message_s_envelope_is_transfer_and_no_contention)
{
    g_auto(Command) run = run_text("double a[2], b[2]\nparallel for i in 0 .. 1 { a[i] = i }\nmaster { b[0] = a[1] }",
                                   "-n 2 --network linear --bandwidth 1Bps");
    assert_string_equal(report_text(&run, "critical_path.0.kind"), "transfer");
    assert_close(report_real(&run, "critical_path.0.seconds"), 8 + 16);
}

TEST(extrapolation_finds_the_laws)
{
    scratch_write("e.scn",
                  "double s\nparallel for i in 1 .. 1 << 20 reduction(+: s) { s += 1; work 999 }\nwork 3000 * P");
    g_auto(Command) run = with_rows(regsim("sweep e.scn -n 2,4,8,16 --no-values --extrapolate 64,1048576 --json"));
    g_auto(Command) real = regsim("run e.scn -n 64 --no-values --json");
    assert_int_equal(run.status, 0);
    assert_string_equal(report_text(&run, "4.verdict"), "extrapolated");
    assert_near(report_real(&run, "4.simulated_time"), report_real(&real, "simulated_time"), 1e-3);
    assert_string_equal(report_text(&run, "4.extrapolation.laws.0.law"), "3e-07 P");
    assert_string_equal(report_text(&run, "4.extrapolation.laws.1.law"), "4.03e-06 log P");
    assert_string_equal(report_text(&run, "4.extrapolation.laws.2.law"), "0.105 P^-1");
    assert_true(fabs(report_real(&run, "4.extrapolation.left_out_error")) < 1e-3);
    assert_in_range(report_integer(&run, "4.extrapolation.scaling_ends_ranks"), 400, 600);
}

/* The faces pass from one of the network's factors to another on the way. */
TEST(extrapolation_follows_the_size_of_messages)
{
    static const char options[] =
        LIBRARY("jacobi3d-tiles") " -D N=386 -D T=2 --speed 1Tf --no-values --no-verify --json";
    g_auto(Command) run = with_rows(regsim("sweep %s -n 27,48,64 --extrapolate 216", options));
    g_auto(Command) real = regsim("run %s -n 216", options);
    assert_near(report_real(&run, "3.simulated_time"), report_real(&real, "simulated_time"), 0.15);
}

/* On 64 ranks a message has 8 bytes, in an envelope of 16. A platform's own factors don't jump where SimGrid's do. */
TEST(extrapolation_knows_of_envelopes_and_of_other_factors)
{
    static const char *const machines[] = {"--network linear", "--cfg smpi/bw-factor:0:1"};
    scratch_write("t.scn", "double A[64][64], B[64][64]; distribute(block, *) A, B\n"
                           "parallel for i in 0 .. 63 on B[i][*] { for j in 0 .. 63 { B[i][j] = A[j][i] } }");
    FOR_EACH (machine, machines) {
        g_autofree char *options = g_strconcat("t.scn --bandwidth 1MBps --no-verify --json ", *machine, NULL);
        g_auto(Command) run = with_rows(regsim("sweep %s -n 4,8,16 --extrapolate 64", options));
        g_auto(Command) real = regsim("run %s -n 64", options);
        assert_near(report_real(&run, "3.simulated_time"), report_real(&real, "simulated_time"), 0.01);
    }
}

TEST(a_poor_fit_says_so)
{
    scratch_write("e.scn", "work P == 16 ? 5000 : 1000");
    g_auto(Command) run = regsim("sweep e.scn -n 2,4,8,16 --extrapolate 64 --html e.html --csv e.csv");
    assert_contains(run.out, "extrapolated: a poor fit");
    assert_contains(run.out, "the laws have an error of -80.0% there");
    g_autofree char *page = scratch_read_text("e.html"), *csv = scratch_read_text("e.csv");
    assert_contains(page, "stroke-dasharray='7 5'");
    assert_contains(csv, "e.scn,64,extrapolated,");
    g_auto(Command) few = regsim("sweep e.scn -n 1,2,4 --extrapolate 64");
    assert_refused(&few, "--extrapolate needs runs on at least 3");
}

#define HALO(reach, work)                                                    \
    "double u[64], v[64]\nparallel for i in 0 .. 63 { u[i] = i; work " #work \
    " }\nparallel for i in 2 .. 63 { v[i] = u[i-" #reach "] }"

TEST(a_baseline_fails_what_has_grown_and_names_the_line)
{
    static const struct {
        const char *text, *options;
        int status;
        const char *words;
    } cases[] = {
        {"# a comment\n" HALO(2, 10000), "--tolerance 0", 0, "1 passed"},
        {HALO(2, 9000), "", 0, "1 passed"},
        {HALO(2, 10050), "", 0, "1 passed"},
        {HALO(2, 12000), "", 1, "most at line 2 (from 32 us to 38.4 us): parallel for i in 0"},
        {HALO(2, 12000), "--tolerance 25%", 0, "1 passed"},
        {"\n" HALO(2 - i / 32, 10000), "", 1, "bytes grew from 8 to 16 (+100.0%), most at line 4"},
        {HALO(2, 10000), "-n 3", 3, "the baseline has no such run"},
    };
    scratch_write("b.scn", HALO(2, 10000));
    g_auto(Command) first = regsim("test b.scn -n 10,2 -j 2 --baseline b.json --update-baseline");
    assert_int_equal(first.status, 0);
    g_autofree char *written = scratch_read_text("b.json");
    assert_true(strstr(written, "\"2 ranks\"") < strstr(written, "\"10 ranks\""));
    FOR_EACH (row, cases) {
        scratch_write("b.scn", row->text);
        g_auto(Command) run = regsim("test ./b.scn -n 2 --baseline b.json %s", row->options);
        assert_contains(run.out, row->words);
        assert_int_equal(run.status, row->status);
    }
    scratch_write("b.scn", "# a comment\n" HALO(2, 10000));
    g_auto(Command) again = regsim("test b.scn -n 2 --baseline b.json --update-baseline");
    assert_int_equal(again.status, 0);
    g_autofree char *rewritten = scratch_read_text("b.json");
    assert_string_equal(rewritten, written);
}

TEST(a_bad_baseline_is_refused)
{
    static const char *const cases[][2] = {{"--baseline absent", "--update-baseline writes it"},
                                           {"--baseline notes --update-baseline", "'notes' is not a baseline"},
                                           {"--update-baseline", "goes with --baseline FILE"},
                                           {"--baseline b.json --tolerance much", "--tolerance takes a percentage"},
                                           {"--baseline b.json --junit b.json", "--junit"}};
    scratch_write("b.scn", HALO(2, 10000));
    scratch_write("notes", "{\"scenarios\": 1}");
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("test b.scn %s", (*row)[0]);
        assert_refused(&run, (*row)[1]);
    }
}

RUN_TESTS(cmocka_unit_test(variants_share_one_table_and_the_best_is_named),
          cmocka_unit_test(the_page_of_a_violation_states_the_machine),
          cmocka_unit_test(a_message_s_envelope_is_transfer_and_no_contention),
          cmocka_unit_test(extrapolation_finds_the_laws), cmocka_unit_test(extrapolation_follows_the_size_of_messages),
          cmocka_unit_test(extrapolation_knows_of_envelopes_and_of_other_factors), cmocka_unit_test(a_poor_fit_says_so),
          cmocka_unit_test(a_baseline_fails_what_has_grown_and_names_the_line),
          cmocka_unit_test(a_bad_baseline_is_refused))
