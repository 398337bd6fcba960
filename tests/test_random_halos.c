/*
 * Seeded scenarios with shadows: their verdicts, warnings, hints and proofs, against the oracle and against one
 * another. REGSIM_TRIALS asks for more of them, and REGSIM_FIRST_SEED for others.
 */
#include "tests/support/comparison.h"
#include "tests/support/proofs.h"
#include "tests/support/random_halos.h"

enum { USUAL_RUNS = 8, USUAL_EDITS = 2, USUAL_PROOFS = 4, MOST_HINTS = 8, QUICK_EFFORT = 2 * 1000 * 1000 };

static int64_t bytes_of_exchanges(const Command *run)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < json_array_size(report_at(run, "lines")); i++) {
        const json_t *line = json_array_get(report_at(run, "lines"), i);
        if (g_regex_match_simple("^(exchange|wait) ", json_string_value(json_object_get(line, "text")), 0, 0))
            bytes += json_integer_value(json_object_get(line, "bytes"));
    }
    return bytes;
}

TEST(runs_give_the_verdict_values_and_least_traffic_that_the_oracle_predicts)
{
    static const char *const modes[] = {"--dump out", "--no-values", "--dump out --overlap --jitter 1",
                                        "--dump out --protocol step-full --alltoall bruck"};
    guint flaws[FLAW_COUNT] = {0};
    for (guint32 seed = first_seed(); seed < first_seed() + trials(USUAL_RUNS); seed++) {
        g_autoptr(Script) script = random_halos(seed);
        g_auto(Prediction) prediction = oracle_predict(script);
        if (prediction.undecided)
            continue;
        flaws[prediction.flaw]++;
        g_autofree char *text = script_to_text(script);
        const char *mode = modes[seed % G_N_ELEMENTS(modes)];
        g_auto(Command) run = run_text(text, "-n %d %s", script->ranks, mode);
        g_autofree char *difference = compare_run(&run, script, &prediction, strstr(mode, "--dump") != NULL);
        if (difference != NULL)
            fail_msg("seed %u: -n %d %s\n%s=> %s", seed, script->ranks, mode, text, difference);
        /* Owners may first have to fetch what others wrote. */
        if (prediction.flaw == FLAW_NONE && report_integer(&run, "traffic.bytes") < prediction.ghost_bytes)
            fail_msg("seed %u: -n %d: the exchanges move too little in\n%s", seed, script->ranks, text);
    }
    for (int flaw = 0; flaw < FLAW_COUNT; flaw++)
        print_message("%s: %u\n", flaw_kinds[flaw], flaws[flaw]);
    assert_true(flaws[FLAW_NONE] > 0 && flaws[FLAW_STALE_READ] > 0);
}

/* A scenario's text as lines, counted from 1, that are edited in place so that each keeps its number. */
typedef struct {
    GStrv lines;
    int ranks;
} Draft;

static void draft_clear(Draft *draft)
{
    g_strfreev(draft->lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

static void replace_in_line(const Draft *draft, int line, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *old = draft->lines[line - 1];
    draft->lines[line - 1] = g_regex_replace_literal(regex, old, -1, 0, replacement, 0, NULL);
}

static Command run_draft(const Draft *draft)
{
    g_autofree char *text = g_strjoinv("\n", draft->lines);
    return run_text(text, "-n %d --no-values", draft->ranks);
}

static _Noreturn void fail_draft(const Draft *draft, const Command *run, const char *what, int line)
{
    g_autofree char *text = g_strjoinv("\n", draft->lines);
    fail_msg("-n %d, line %d: %s\n%s\n%s%s", draft->ranks, line, what, text, run->out, run->err);
    abort();
}

/* The groups of the first match; NULL if there is none. */
static GStrv match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return text != NULL && g_regex_match(regex, text, 0, &found) ? g_match_info_fetch_all(found) : NULL;
}

static int number(const char *text)
{
    return (int)g_ascii_strtoll(text, NULL, 10);
}

/* As a reader would. Arrays that are swapped need like shadows, so all of them get the wider one. */
static bool apply_hint(const Draft *draft, const char *hint)
{
    g_auto(GStrv) put = match("put '([^']*)' before line (\\d+)", hint);
    g_auto(GStrv) give = match("give the exchange at line (\\d+) '([^']*)'", hint);
    g_auto(GStrv) declare = match("declare '([^']*)' at line", hint);
    for (int line = 1; declare != NULL && draft->lines[line - 1] != NULL; line++)
        replace_in_line(draft, line, "shadow\\([^)]*\\)", declare[1]);
    if (give != NULL) {
        if (strstr(give[2], "width") != NULL)
            replace_in_line(draft, number(give[1]), " width\\([^)]*\\)(?!.*exchange)", "");
        if (strstr(give[2], "periodic") != NULL)
            replace_in_line(draft, number(give[1]), " periodic(\\([^)]*\\))?(?!.*exchange)", "");
        g_autofree char *clauses = g_strconcat(" ", give[2], NULL);
        replace_in_line(draft, number(give[1]), "(?=;[^;]*$)|(?<![{])$", clauses);
    }
    if (put != NULL) {
        g_autofree char *statement = g_strconcat(put[1], "; ", NULL);
        replace_in_line(draft, number(put[2]), "(?=parallel for|forall)", statement);
    }
    return put != NULL || give != NULL || declare != NULL;
}

/* Each hint must mend its own violation; the next one may be another's turn. */
static void mend(const Draft *draft, int line)
{
    g_autoptr(GHashTable) mended = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int hints = 0;; hints++) {
        g_auto(Command) run = run_draft(draft);
        if (run.status == 0 && hints > 0)
            return;
        if (run.status != 1 || strcmp(report_text(&run, "violations.0.kind"), "stale-read") != 0)
            fail_draft(draft, &run, "taking this exchange out should give a stale read", line);
        char *place = g_strdup_printf("%s %d", report_text(&run, "violations.0.array"),
                                      (int)report_integer(&run, "violations.0.line"));
        if (!g_hash_table_add(mended, place) || hints == MOST_HINTS ||
            !apply_hint(draft, report_text(&run, "violations.0.hint")))
            fail_draft(draft, &run, "the hint doesn't mend it", line);
    }
}

/* The groups of `pattern` in the first warning of that line which matches it, and how many do. */
static GStrv find_warning(const Command *run, int line, const char *pattern, int *count)
{
    g_autofree char *placed = g_strdup_printf("^s\\.scn:%d: this exchange of \\w+ is %s", line, pattern);
    GStrv first = NULL;
    *count = 0;
    for (size_t i = 0; i < json_array_size(report_at(run, "warnings")); i++) {
        g_auto(GStrv) groups = match(placed, json_string_value(json_array_get(report_at(run, "warnings"), i)));
        *count += groups != NULL;
        first = first != NULL ? first : g_steal_pointer(&groups);
    }
    return first;
}

typedef struct {
    guint needed, needless, narrowed;
} Edits;

static void edit_exchange(const Draft *whole, const Command *run, int line, Edits *edits)
{
    const int arrays = g_regex_match_simple("exchange \\w+,", whole->lines[line - 1], 0, 0) ? 2 : 1;
    int count = 0;
    g_auto(GStrv) wider = find_warning(run, line, "wider than what is read; '(.*)' would save (\\d+) bytes", &count);
    if (wider != NULL && arrays == 1) {
        g_auto(Draft) narrower = {g_strdupv(whole->lines), whole->ranks};
        replace_in_line(&narrower, line, "exchange.*", wider[1]);
        g_auto(Command) after = run_draft(&narrower);
        if (after.status != 0 || (bytes_of_exchanges(run) - bytes_of_exchanges(&after) < number(wider[2]) &&
                                  strstr(wider[1], "async") == NULL))
            fail_draft(&narrower, &after, "the narrower exchange should do, and save what the warning says", line);
        edits->narrowed++;
    }
    g_strfreev(find_warning(run, line, "needless (in this run|as long as)", &count));
    g_auto(Draft) without = {g_strdupv(whole->lines), whole->ranks};
    replace_in_line(&without, line, "exchange.*", "");
    if (count < arrays) {
        mend(&without, line);
        edits->needed++;
        return;
    }
    g_auto(Command) after = run_draft(&without);
    if (after.status != 0)
        fail_draft(&without, &after, "this exchange was called needless", line);
    edits->needless++;
}

TEST(an_exchange_without_a_warning_is_needed_and_its_hint_mends_the_gap)
{
    Edits edits = {0};
    for (guint32 seed = first_seed(), right = 0; right < trials(USUAL_EDITS); seed++) {
        g_autoptr(Script) script = random_halos(seed);
        g_auto(Prediction) prediction = oracle_predict(script);
        if (prediction.flaw != FLAW_NONE)
            continue;
        right++;
        g_autofree char *text = script_to_text(script);
        g_auto(Draft) draft = {g_strsplit(text, "\n", -1), script->ranks};
        g_auto(Command) run = run_draft(&draft);
        assert_ok(&run);
        for (int line = 1; draft.lines[line - 1] != NULL; line++)
            if (strstr(draft.lines[line - 1], "exchange") != NULL)
                edit_exchange(&draft, &run, line, &edits);
    }
    print_message("%u needed, %u needless, %u narrowed\n", edits.needed, edits.needless, edits.narrowed);
    assert_true(edits.needed > 0 && edits.needless > 0);
}

static ClaimKind claim_against(Flaw flaw)
{
    return flaw == FLAW_RACE ? CLAIM_NO_RACE : flaw == FLAW_UNSET_READ ? CLAIM_WRITTEN : CLAIM_SHADOW;
}

/* Returns whether the oracle found a flaw at any point. */
static bool check_proof(const Proof *proof, Script *script, guint32 seed)
{
    static const int points[][2] = {{5, 2}, {5, 9}, {6, 4}, {7, 16}, {9, 6}, {8, 3}, {11, 1}};
    bool is_flawed = false;
    FOR_EACH (point, points) {
        script_resize(script, (*point)[0], (*point)[1]);
        g_auto(Prediction) prediction = oracle_predict(script);
        is_flawed |= prediction.flaw != FLAW_NONE;
        if (prediction.flaw != FLAW_NONE &&
            (prediction.undecided ? proof->open->len == 0
                                  : !proof_may_fail(proof, claim_against(prediction.flaw), script)))
            fail_msg("seed %u: the proof rules out the %s at size %d on %d ranks in\n%s", seed,
                     flaw_kinds[prediction.flaw], script->size, script->ranks, proof->scenario->source->text);
    }
    return is_flawed;
}

TEST(no_proof_rules_out_a_flaw_at_any_size_or_number_of_ranks)
{
    guint proved = 0, flawed = 0, open = 0;
    for (guint32 seed = first_seed(); seed < first_seed() + trials(USUAL_PROOFS); seed++) {
        g_autoptr(Script) script = random_halos(seed);
        g_autofree char *text = script_to_text_from_size(script, RANDOM_HALOS_LEAST_SIZE);
        g_autoptr(Scenario) scenario = scenario_parse("s.scn", text, NULL);
        g_autoptr(Proof) proof = quick_proof(scenario, QUICK_EFFORT);
        const bool is_flawed = proof != NULL && check_proof(proof, script, seed);
        const bool is_proved = proof != NULL && proof->open->len == 0;
        flawed += is_flawed;
        proved += is_proved;
        open += !is_flawed && !is_proved;
    }
    print_message("%u proved, %u with a flaw, %u neither\n", proved, flawed, open);
    assert_true(proved > 0 && flawed > 0);
}

RUN_TESTS(cmocka_unit_test(runs_give_the_verdict_values_and_least_traffic_that_the_oracle_predicts),
          cmocka_unit_test(an_exchange_without_a_warning_is_needed_and_its_hint_mends_the_gap),
          cmocka_unit_test(no_proof_rules_out_a_flaw_at_any_size_or_number_of_ranks))
