/* Every fault against correct scenarios. With the whole library, it prints the table in docs/faults.md. */
#include "sim/report/words.h"
#include "sim/run/run.h"
#include "tests/support/command.h"

typedef struct {
    int struck, caught;
} Score;

typedef struct {
    Score with_values, without_values;
    unsigned kinds; /* that were reported first */
} Row;

/* NULL if it can't run without values. */
static json_t *run(const Scenario *scenario, Injection injection, bool without_values)
{
    return run_scenario(
        scenario, &(RunOptions){.passes = ALL_PASSES, .injection = injection, .without_values = without_values}, NULL);
}

/* A failed `expect` is no credit to the checkers. */
static unsigned first_kind(const json_t *report)
{
    const char *name = text_of(json_array_get(json_object_get(report, "violations"), 0), "kind");
    for (ViolationKind kind = 0; kind < VIOLATION_EXPECTATION; kind++)
        if (g_strcmp0(name, violation_kind_name(kind)) == 0)
            return 1U << kind;
    return 0;
}

/* The one fusion is legal after all, and the other scenario's regions hold more than it reads. */
static bool is_harmless(Injection injection, const char *path)
{
    return (injection == INJECT_ILLEGAL_FUSE && g_str_has_suffix(path, "/forall-spmv.scn")) ||
           (injection == INJECT_IN_RUNTIME + STEP_FAULT_SHRINK_REGION && g_str_has_suffix(path, "/interlaced-2d.scn"));
}

/* These need large messages or an option, so the tests of those mechanisms inject them. */
static bool is_tested_elsewhere(Injection injection)
{
    static const char *const names[] = {"early-forward", "skip-round",       "skip-gather",
                                        "late-tile",     "stale-inspection", NULL};
    return g_strv_contains(names, injection_names[injection]);
}

/* Returns whether the fault struck. */
static bool score(const json_t *report, const json_t *clean, Injection injection, Score *score)
{
    const bool struck = integer_of(json_object_get(report, "inject"), "strikes") > 0;
    const bool caught = first_kind(report) != 0;
    /* A copy that is wrongly taken for current does nothing until its holder needs it again, and a message goes
     * missing. Likewise a lost read, of elements that the rank has anyway. */
    const bool lay_dormant =
        (injection == INJECT_IN_RUNTIME + STEP_FAULT_SKIP_INVALIDATION || injection == INJECT_MISS_READ) &&
        report_exit_status(report) == 0 &&
        json_equal(json_object_get(report, "traffic"), json_object_get(clean, "traffic"));
    if (caught != (struck && !lay_dormant && !is_harmless(injection, text_of(report, "scenario"))))
        fail_msg("%s %s: %s", injection_names[injection], struck ? "went unseen" : "didn't strike",
                 report_to_json(report));
    score->struck += struck;
    score->caught += caught;
    return struck;
}

static void try_faults(const char *path, Row *rows)
{
    g_autoptr(Scenario) scenario = scenario_load(path, NULL, NULL);
    g_autoptr(json_t) clean = run(scenario, INJECT_NOTHING, false);
    g_autoptr(json_t) clean_without = run(scenario, INJECT_NOTHING, true);
    assert_int_equal(report_exit_status(clean), 0);
    assert_true(clean_without == NULL || report_exit_status(clean_without) == 0);
    for (Injection injection = INJECT_IN_RUNTIME; injection_names[injection] != NULL; injection++) {
        if (is_tested_elsewhere(injection))
            continue;
        g_autoptr(json_t) report = run(scenario, injection, false);
        rows[injection].kinds |= first_kind(report);
        if (!score(report, clean, injection, &rows[injection].with_values) || clean_without == NULL)
            continue;
        g_autoptr(json_t) without = run(scenario, injection, true);
        score(without, clean_without, injection, &rows[injection].without_values);
    }
}

TEST(every_fault_that_takes_effect_is_caught)
{
    Row rows[INJECT_ILLEGAL_START + 1] = {0};
    g_autoptr(GPtrArray) files = scenario_sample(10);
    /* So that each fault strikes in a sample too. */
    static const char *const rare[] = {"forall-shift", "interlaced-bits", "interlaced-restore", "reductions"};
    FOR_EACH (name, rare) {
        g_autofree char *path = g_strdup_printf(REGSIM_SOURCE "/scenarios/%s.scn", *name);
        if (!g_ptr_array_find_with_equal_func(files, path, g_str_equal, NULL))
            g_ptr_array_add(files, g_steal_pointer(&path));
    }
    for (guint i = 0; i < files->len; i++)
        try_faults(files->pdata[i], rows);
    for (Injection injection = INJECT_IN_RUNTIME; injection_names[injection] != NULL; injection++) {
        if (is_tested_elsewhere(injection))
            continue;
        const Row *row = &rows[injection];
        print_message("| `%s` | %d of %d | %d of %d |", injection_names[injection], row->with_values.caught,
                      row->with_values.struck, row->without_values.caught, row->without_values.struck);
        for (ViolationKind kind = 0; kind < VIOLATION_KIND_COUNT; kind++)
            if (row->kinds >> kind & 1)
                print_message(" `%s`", violation_kind_name(kind));
        print_message(" |\n");
        assert_true(row->with_values.caught > 0);
    }
}

TEST(a_read_that_the_planner_loses_is_stale_without_values)
{
    static const char *const mirrored = "param N = 64; double A[N]\nparallel for i in 0 .. N-1 { A[N-1-i] = i }\n"
                                        "parallel for i in 0 .. N-1 { A[i] = A[i] + 1 }";
    g_auto(Command) run = run_text(mirrored, "--no-values --inject miss-read");
    assert_int_equal(run.status, 1);
    assert_int_equal(report_integer(&run, "traffic.bytes"), 0);
    assert_string_equal(report_text(&run, "violations.0.kind"), "stale-read");
    assert_int_equal(report_integer(&run, "violations.0.line"), 3);
}

TEST(the_report_says_whether_a_fault_struck)
{
    g_auto(Command) struck = regsim("run " LIBRARY("jacobi2d") " --inject withhold-message");
    assert_int_equal(struck.status, 1);
    assert_contains(struck.out, "[deadlock]");
    g_auto(Command) idle = regsim("run " LIBRARY("jacobi2d") " --inject skip-merge");
    assert_int_equal(idle.status, 0);
    assert_contains(idle.out, "skip-merge, which found nothing to break");
    g_auto(Command) unknown = regsim("run " LIBRARY("jacobi2d") " --inject x");
    assert_refused(&unknown, "drop-message, shrink-region");
}

TEST(jitter_changes_the_time_and_the_slowest_rank_reproducibly)
{
    static const char *const options[] = {"", "--jitter 1", "--jitter 1", "--jitter 2"};
    double times[G_N_ELEMENTS(options)];
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_auto(Command) run = regsim("run " LIBRARY("interlaced-bits") " --json %s", options[i]);
        assert_ok(&run);
        times[i] = report_real(&run, "simulated_time");
    }
    assert_true(times[1] > times[0] && times[1] == times[2] && times[3] != times[1]);

    unsigned slowest = 0;
    for (int seed = 0; seed < 12; seed++) {
        g_auto(Command) run = run_text("work 1000", "-n 3 --jitter %d", seed);
        slowest |= 1U << report_integer(&run, "time.busiest_rank");
    }
    assert_int_equal(slowest, 7);
}

RUN_TESTS(cmocka_unit_test(every_fault_that_takes_effect_is_caught),
          cmocka_unit_test(a_read_that_the_planner_loses_is_stale_without_values),
          cmocka_unit_test(the_report_says_whether_a_fault_struck),
          cmocka_unit_test(jitter_changes_the_time_and_the_slowest_rank_reproducibly))
