/* The files in tests/format1/ were written for, and by, version 0.1.0. They are never made anew. */
#include "tests/support/command.h"

static void copy_files(void)
{
    static const char *const names[] = {"stencil.scn",  "race.scn",   "run.json",  "violation.json",
                                        "explain.json", "prove.json", "test.json", "sweep.jsonl"};
    FOR_EACH (name, names) {
        g_autofree char *path = g_strconcat("tests/format1/", *name, NULL);
        g_autofree char *text = source_tree_text(path);
        scratch_write(*name, text);
    }
}

static void assert_has_keys_of(const json_t *now, json_t *saved, const char *name)
{
    if (now == NULL || (json_typeof(now) != json_typeof(saved) && !json_is_null(saved)))
        fail_msg("'%s' is gone, or of another type", name);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (saved, key, value)
        assert_has_keys_of(json_object_get(now, key), value, key);
    if (json_array_size(saved) > 0)
        assert_has_keys_of(json_array_get(now, 0), json_array_get(saved, 0), name);
}

static json_t *saved_report(const char *name)
{
    g_autofree char *text = scratch_read_text(name);
    return json_loads(text, 0, NULL);
}

TEST(reports_keep_their_keys_and_verdicts)
{
    static const char *const cases[][2] = {{"run stencil.scn", "run.json"},
                                           {"run race.scn", "violation.json"},
                                           {"explain stencil.scn -n 2", "explain.json"},
                                           {"prove race.scn", "prove.json"},
                                           {"test race.scn -n 2", "test.json"}};
    copy_files();
    FOR_EACH (row, cases) {
        g_auto(Command) run = regsim("%s --json", (*row)[0]);
        g_autoptr(json_t) saved = saved_report((*row)[1]);
        assert_has_keys_of(run.report, saved, (*row)[1]);
        assert_true(json_equal(report_at(&run, "verdict"), json_object_get(saved, "verdict")));
    }
}

TEST(a_scenario_keeps_its_values_and_costs_no_more)
{
    copy_files();
    g_auto(Command) run = regsim("run stencil.scn --json");
    g_auto(Command) saved = {.report = saved_report("run.json")};
    assert_true(json_equal(report_at(&run, "output"), report_at(&saved, "output")));
    assert_true(report_integer(&run, "traffic.bytes") <= report_integer(&saved, "traffic.bytes"));
    assert_true(report_real(&run, "simulated_time") <= report_real(&saved, "simulated_time"));
}

TEST(a_saved_sweep_is_resumed_whole)
{
    copy_files();
    g_autofree char *before = scratch_read_text("sweep.jsonl");
    g_auto(Command) sweep = regsim("sweep stencil.scn -n 1,4 -D 'N=16,16*P' --resume sweep.jsonl --html page.html");
    assert_int_equal(sweep.status, 0);
    assert_contains(sweep.out, "N=16: strong scaling");
    assert_contains(sweep.out, "N=16*P: weak scaling");
    g_autofree char *after = scratch_read_text("sweep.jsonl");
    assert_string_equal(after, before);
}

RUN_TESTS(cmocka_unit_test(reports_keep_their_keys_and_verdicts),
          cmocka_unit_test(a_scenario_keeps_its_values_and_costs_no_more),
          cmocka_unit_test(a_saved_sweep_is_resumed_whole))
