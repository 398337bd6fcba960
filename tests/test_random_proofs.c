/*
 * A proof speaks of all sizes and numbers of ranks. Seeded scenarios are proved with both free, and the oracle then
 * runs them at several of each. Wherever it finds a flaw, a claim of that kind must be open for just those parameters;
 * so a scenario that is proved must be clean at all of them.
 */
#include "tests/support/command.h"
#include "tests/support/proofs.h"
#include "tests/support/random_script.h"

enum { USUAL_PROOFS = 20, USUAL_REFUTATIONS = 4, LARGEST_SIZE = 40, QUICK_EFFORT = 1000 * 1000 };

static const ClaimKind claim_against[FLAW_COUNT] = {[FLAW_RACE] = CLAIM_NO_RACE,
                                                    [FLAW_OUT_OF_BOUNDS] = CLAIM_BOUNDS,
                                                    [FLAW_STALE_READ] = CLAIM_RECV,
                                                    [FLAW_UNDECLARED_WRITE] = CLAIM_SEND};

static Script *script_for(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Script *script = random_script(random, (Flaw)(seed % PLANTABLE_FLAWS));
    script_resize(script, script->size, script->ranks);
    return script;
}

typedef struct {
    guint finished, proved, flaws[FLAW_COUNT];
} Coverage;

static void check_point(const Proof *proof, const Script *script, guint32 seed, Coverage *coverage)
{
    g_auto(Prediction) prediction = oracle_predict(script);
    /* After a first flaw the oracle's values mean nothing, and so neither does a second. */
    if (prediction.flaw != FLAW_NONE && prediction.undecided && proof->open->len > 0)
        return;
    const Flaw flaw = prediction.flaw == FLAW_NONE && prediction.leaves_recv ? FLAW_STALE_READ : prediction.flaw;
    coverage->flaws[flaw]++;
    if (flaw != FLAW_NONE && !proof_may_fail(proof, claim_against[flaw], script))
        fail_msg("seed %u: the proof rules out the %s at size %d on %d ranks in\n%s", seed, flaw_kinds[flaw],
                 script->size, script->ranks, proof->scenario->source->text);
}

static void check_proof(guint32 seed, Coverage *coverage)
{
    g_autoptr(Script) script = script_for(seed);
    g_autofree char *text = script_to_text_from_size(script, RANDOM_SCRIPT_LEAST_SIZE);
    g_autoptr(Scenario) scenario = scenario_parse("s.scn", text, NULL);
    g_autoptr(Proof) proof = quick_proof(scenario, QUICK_EFFORT);
    if (proof == NULL)
        return;
    coverage->finished++;
    coverage->proved += proof->open->len == 0;
    const int sizes[] = {script->size, script->size + 1, RANDOM_SCRIPT_LEAST_SIZE, 2 * script->size + 1};
    const int ranks[] = {script->ranks, 1, 2, 5};
    FOR_EACH (size, sizes) {
        FOR_EACH (count, ranks) {
            script_resize(script, *size, *count);
            check_point(proof, script, seed, coverage);
        }
    }
}

TEST(no_proof_rules_out_a_flaw_at_any_size_or_number_of_ranks)
{
    Coverage coverage = {0};
    for (guint32 trial = 0; trial < trials(USUAL_PROOFS); trial++)
        check_proof(first_seed() + trial, &coverage);
    print_message("%u proofs were finished, and %u left no claim open\n", coverage.finished, coverage.proved);
    assert_true(coverage.finished > trials(USUAL_PROOFS) / 2 && coverage.proved > 0);
    for (int flaw = 0; flaw < PLANTABLE_FLAWS; flaw++)
        assert_true(coverage.flaws[flaw] > 0);
}

/* Returns whether there was a refutation that the oracle could judge. */
static bool check_refutation(guint32 seed)
{
    g_autoptr(Script) script = script_for(seed);
    g_auto(Prediction) planted = oracle_predict(script);
    if (planted.flaw == FLAW_NONE)
        return false;
    g_autofree char *text = script_to_text_from_size(script, RANDOM_SCRIPT_LEAST_SIZE);
    g_autoptr(Scenario) scenario = scenario_parse("s.scn", text, NULL);
    g_autoptr(Proof) quick = quick_proof(scenario, QUICK_EFFORT);
    if (quick == NULL)
        return false;
    scratch_write("s.scn", text);
    g_auto(Command) proof = regsim("prove s.scn --json");
    if (strcmp(report_text(&proof, "verdict"), "unknown") == 0)
        return false;
    assert_string_equal(report_text(&proof, "verdict"), "refuted");
    g_autofree char *size_path = g_strconcat("parameters.", script->parameter->name, NULL);
    const int64_t size = report_integer(&proof, size_path), ranks = report_integer(&proof, "ranks");
    if (size > LARGEST_SIZE || ranks > SCRIPT_MAX_RANKS)
        return false;
    script_resize(script, (int)size, (int)ranks);
    g_auto(Prediction) prediction = oracle_predict(script);
    if (!prediction.undecided && strcmp(report_text(&proof, "violations.0.kind"), flaw_kinds[prediction.flaw]) != 0)
        fail_msg("seed %u: the oracle finds %s in\n%s%s", seed, flaw_kinds[prediction.flaw], text, proof.out);
    return !prediction.undecided;
}

TEST(the_oracle_finds_what_a_refutation_shows)
{
    guint reproduced = 0;
    for (guint32 trial = 0; trial < trials(USUAL_REFUTATIONS); trial++)
        reproduced += check_refutation(first_seed() + trial);
    assert_true(reproduced > 0);
}

RUN_TESTS(cmocka_unit_test(no_proof_rules_out_a_flaw_at_any_size_or_number_of_ranks),
          cmocka_unit_test(the_oracle_finds_what_a_refutation_shows))
