/* Without values a run takes the same simulated time and sends the same, or says why it can't know. */
#include "tests/support/command.h"

static void assert_same_run(const Command *with, const Command *without)
{
    assert_int_equal(without->status, with->status);
    assert_true(json_equal(report_at(with, "traffic"), report_at(without, "traffic")));
    assert_true(fabs(report_real(without, "simulated_time") - report_real(with, "simulated_time")) <= 1e-12);
    assert_int_equal(json_array_size(report_at(without, "checks")), 1);
    assert_string_equal(report_text(without, "checks.0"), "regions");
}

TEST(the_library_costs_the_same_without_values)
{
    g_autoptr(GPtrArray) files = scenario_sample(3);
    guint refused = 0;
    for (guint i = 0; i < files->len; i++) {
        static const char *const machines[] = {"-n 5 --speed 1Mf",
                                               "-n 4 --speed 1Mf --overlap --memory-bandwidth 20MBps",
                                               "-n 5 -p ethernet-cluster --cores 2 --cache 1KiB"};
        const char *options = machines[i % G_N_ELEMENTS(machines)];
        g_auto(Command) without = regsim("run '%s' --json %s --no-values", (const char *)files->pdata[i], options);
        refused += without.status == 2;
        if (without.status == 2) {
            assert_refused(&without, "which is computed");
            continue;
        }
        g_auto(Command) with = regsim("run '%s' --json %s", (const char *)files->pdata[i], options);
        assert_same_run(&with, &without);
    }
    assert_true(refused <= files->len / 8);
}

#define ARRAYS "param N = 40; double A[N][N], B[N], s; int K[N], L[N], n = 3; init K[i] = i * 7 % N\n"
#define FILL "parallel for i in 0 .. N-1 { B[i] = i - 9 }\n"

TEST(flops_are_counted_through_branches_bounds_and_index_arrays)
{
    static const char *const loops[] = {
        "parallel for i in 0 .. N-1 { for j in 0 .. i { A[i][j] = B[j] * 2 + 1 } }",
        "parallel for i in 0 .. N-1 { for j in 0 .. N-1 { A[i][j] = i == j ? -1 : -B[j] * 2 } }",
        "parallel for i in 0 .. N-1, j in 0 .. N-1 { if (i + j) % 3 == 0 { A[i][j] += sqrt(B[i]) } else { work j } }",
        "parallel for i in 0 .. N-1 schedule(static, 3) { for j in 0..K[i] { A[i][j] += B[K[j]]; if j>20 { break } } }",
        "parallel for i in 0 .. N-1 { A[i][0] = B[N-1-i] > 0 ? B[N-1-i] + 1 : 2 * B[N-1-i] }",
        "parallel for i in 0 .. N-1 { double m = B[i]; if B[N-1-i] > m { m = B[N-1-i] } A[i][0] = m }",
        "parallel for i in 0 .. N-1 { L[i] = (K[i] + 1) % N } parallel for i in 0 .. N-1 { A[L[i]][0] = B[L[N-1-i]] }",
        "master { n += K[1] } parallel for i in 0 .. n { A[i][0] = B[i + n] / 2 }",
        "parallel for i in 0 .. N-1 reduction(+: n, s) { n += K[i] % 2; s += B[i] } for k in 1 .. n { s *= 2 }",
        "for k in 1 .. 5 { n++ } while n < 20 { n += 5; parallel for i in 0 .. n { B[i] += 1 } }",
    };
    FOR_EACH (loop, loops) {
        g_autofree char *text = g_strconcat(ARRAYS FILL, *loop, NULL);
        g_auto(Command) with = run_text(text, "-n 3 --speed 1kf");
        g_auto(Command) without = regsim("run s.scn --json -n 3 --speed 1kf --no-values");
        assert_ok(&without);
        assert_same_run(&with, &without);
    }
}

TEST(arrays_take_no_memory_and_elements_no_time)
{
    g_auto(Command) run = regsim("run " LIBRARY("jacobi2d") " --json --no-values -n 4 -D N=500000*P+2 -D T=1");
    assert_ok(&run);
    assert_int_equal(report_integer(&run, "traffic.bytes"), 6 * 2000000 * 8);
    assert_close(report_real(&run, "time.compute"), 2 * 5 * 500000.0 * 2000000 / 1e10);
}

TEST(regions_are_still_verified)
{
    g_auto(Command) halo = regsim("run " LIBRARY("bugs/bad-halo") " --json --no-values");
    assert_string_equal(report_text(&halo, "violations.0.kind"), "stale-read");
    g_auto(Command) scatter = regsim("run " LIBRARY("bugs/bad-scatter") " --json --no-values");
    assert_string_equal(report_text(&scatter, "violations.0.kind"), "race");
    g_auto(Command) beyond =
        run_text(ARRAYS "parallel for i in 0 .. N-1 { s = A[K[i] + 1][0] * 0 }", "--no-values -n 1");
    assert_contains(beyond.out, "reads A[40][0], which is outside");
}

TEST(what_depends_on_computed_data_is_named)
{
    static const struct {
        const char *text, *options, *message;
    } cases[] = {
        {"parallel for i in 0 .. N-1 { if B[i] > 0 { A[i][0] = 1 } }", "",
         "s.scn:3:33: error: this condition depends on B"},
        {"parallel for i in 0 .. N-1 { A[long(B[i])][0] = 1 }", "", "this subscript depends on B"},
        {"s = B[3]\nwhile s < 9 { s += 1 }", "", "hint: give the loop's number of trips, as in --trips 4=100"},
        {"for t in 1 .. 9 { s += 1 }", "--trips 3=2", "no loop that ends on computed data starts at line 3"},
        {"", "--trips 3", "--trips takes LINE=N"},
        {"", "--dump out", "--dump needs values"},
    };
    FOR_EACH (row, cases) {
        g_autofree char *text = g_strconcat(ARRAYS FILL, row->text, NULL);
        g_auto(Command) run = run_text(text, "--no-values %s", row->options);
        assert_refused(&run, row->message);
    }
}

#define HALVE "parallel for i in 1 .. N-1 reduction(max: s) { A[i][0] = B[i-1] / 2; s = max(s, A[i][0]) }\n"
#define COPY "parallel for i in 1 .. N-1 { B[i] = A[i][0] }"

TEST(fixed_trips_give_the_run_that_takes_as_many)
{
    static const char *const loops[] = {
        "s = 99; while s > 4 { s = 0; " HALVE COPY " }",
        "for t in 1 .. 50 { s = 0; " HALVE "if s < 4 { break } " COPY " }",
        "while 1 { s = 0; " HALVE "if s >= 4 { s += 1 } else { break } " COPY " }",
        "for t in 1 .. long(B[12]) { " HALVE COPY " }",
        "s = B[17]; while s > 1 { s /= 2 }",
    };
    FOR_EACH (loop, loops) {
        g_autofree char *text = g_strconcat(ARRAYS FILL, *loop, NULL);
        g_auto(Command) with = run_text(text, "-n 3 --speed 1kf");
        g_auto(Command) without = regsim("run s.scn --json -n 3 --speed 1kf --no-values --trips 3=3");
        assert_ok(&without);
        assert_same_run(&with, &without);
    }
}

RUN_TESTS(cmocka_unit_test(the_library_costs_the_same_without_values),
          cmocka_unit_test(flops_are_counted_through_branches_bounds_and_index_arrays),
          cmocka_unit_test(arrays_take_no_memory_and_elements_no_time), cmocka_unit_test(regions_are_still_verified),
          cmocka_unit_test(what_depends_on_computed_data_is_named),
          cmocka_unit_test(fixed_trips_give_the_run_that_takes_as_many))
