/* Seeded scenarios, right and wrong, judged by an oracle that shares no code with regsim. REGSIM_TRIALS asks for more
 * of them, and REGSIM_FIRST_SEED for others. */
#include "model/commopt/options.h"
#include "tests/support/comparison.h"
#include "tests/support/random_script.h"

enum { USUAL_TRIALS = 40 };

/* Every third scenario is meant to be wrong, in each way in turn. */
static Flaw flaw_for(guint32 seed)
{
    return seed % 3 == 0 ? (Flaw)(1 + seed / 3 % (PLANTABLE_FLAWS - 1)) : FLAW_NONE;
}

static bool one_in(GRand *random, int count)
{
    return g_rand_int_range(random, 0, count) == 0;
}

static char *random_options(GRand *random, int ranks, Flaw flaw)
{
    GString *options = g_string_new(NULL);
    g_string_printf(options, "-n %d", ranks);
    /* Sending every write everywhere would hide too small a recv. */
    if (one_in(random, 4))
        g_string_append(options,
                        flaw != FLAW_STALE_READ && one_in(random, 2) ? " --protocol step-full" : " --protocol step");
    if (one_in(random, 4))
        g_string_append(options, " --regions box");
    if (one_in(random, 3))
        g_string_append(options, " --overlap");
    if (one_in(random, 3)) {
        int chosen = 0;
        for (int pass = 0; pass < PASS_COUNT; pass++)
            if (one_in(random, 2))
                g_string_append_printf(options, "%s%s", chosen++ == 0 ? " --opt " : ",", pass_names[pass]);
    } else if (one_in(random, 5)) {
        g_string_append(options, " --opt none");
    }
    return g_string_free(options, FALSE);
}

/* A long run goes on after a disagreement, to show them all. */
static bool agrees(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Script) script = random_script(random, flaw_for(seed));
    g_auto(Prediction) prediction = oracle_predict(script);
    assert_false(prediction.undecided);
    g_autofree char *text = script_to_text(script);
    g_autofree char *options = random_options(random, script->ranks, prediction.flaw);
    const int runs = one_in(random, 3) ? 2 : 1;
    for (int i = 0; i < runs; i++) {
        const bool has_values = i == 0;
        const char *values_option = has_values ? "--dump out" : "--no-values";
        g_auto(Command) run = run_text(text, "%s %s", options, values_option);
        if (!has_values && run.status == 2 && strstr(run.err, "which is computed") != NULL)
            continue;
        g_autofree char *difference = compare_run(&run, script, &prediction, has_values);
        if (difference != NULL) {
            g_printerr("seed %u: regsim run s.scn --json %s %s\n%s=> %s\n\n", seed, options, values_option, text,
                       difference);
            return false;
        }
    }
    return true;
}

TEST(the_generator_yields_right_scenarios_and_each_kind_of_wrong_one)
{
    int counts[FLAW_COUNT] = {0}, known_minimums = 0;
    for (guint32 seed = 1; seed <= USUAL_TRIALS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Script) script = random_script(random, flaw_for(seed));
        g_auto(Prediction) prediction = oracle_predict(script);
        counts[prediction.flaw]++;
        known_minimums += prediction.flaw == FLAW_NONE && prediction.minimum_known && prediction.minimum_bytes > 0;
    }
    for (int flaw = 0; flaw < PLANTABLE_FLAWS; flaw++)
        if (counts[flaw] == 0)
            fail_msg("no scenario's first violation is %s", flaw_kinds[flaw]);
    assert_true(known_minimums > counts[FLAW_NONE] / 2);
}

TEST(runs_give_the_verdict_values_and_least_traffic_that_the_oracle_predicts)
{
    guint disagreements = 0;
    for (guint32 trial = 0; trial < trials(USUAL_TRIALS); trial++)
        disagreements += !agrees(first_seed() + trial);
    assert_int_equal(disagreements, 0);
}

RUN_TESTS(cmocka_unit_test(the_generator_yields_right_scenarios_and_each_kind_of_wrong_one),
          cmocka_unit_test(runs_give_the_verdict_values_and_least_traffic_that_the_oracle_predicts))
