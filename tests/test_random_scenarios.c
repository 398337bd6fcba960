/* Seeded scenarios, right and wrong, judged by an oracle that shares no code with regsim. REGSIM_TRIALS asks for more
 * of them, and REGSIM_FIRST_SEED for others. */
#include "model/commopt/options.h"
#include "tests/support/command.h"
#include "tests/support/random_script.h"

#include <inttypes.h>

enum { USUAL_TRIALS = 40 };

/* Every third scenario is meant to be wrong, in each way in turn. */
static Flaw flaw_for(guint32 seed)
{
    return seed % 3 == 0 ? (Flaw)(1 + seed / 3 % (FLAW_COUNT - 1)) : FLAW_NONE;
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

/* Each compare_ function returns how the run differs from the prediction, or NULL. */

static char *compare_verdict(const Command *run, Flaw flaw)
{
    if (run->report == NULL || run->status != (flaw != FLAW_NONE) ||
        strcmp(report_text(run, "verdict"), flaw == FLAW_NONE ? "ok" : "violation") != 0 ||
        (flaw != FLAW_NONE && strcmp(report_text(run, "violations.0.kind"), flaw_kinds[flaw]) != 0))
        return g_strdup_printf("the first violation should be %s, but it exits with %d:\n%s%s", flaw_kinds[flaw],
                               run->status, run->out, run->err);
    return NULL;
}

static char *compare_traffic(const Command *run, const Prediction *prediction)
{
    const int64_t minimum = report_integer(run, "traffic.minimum_bytes"), bytes = report_integer(run, "traffic.bytes");
    if (prediction->minimum_known && minimum != prediction->minimum_bytes)
        return g_strdup_printf("minimum_bytes is %" PRId64 ", not %" PRId64, minimum, prediction->minimum_bytes);
    return bytes < minimum ? g_strdup_printf("%" PRId64 " bytes are below the minimum of %" PRId64, bytes, minimum)
                           : NULL;
}

static char *compare_output(const Command *run, const GPtrArray *expected, bool has_values)
{
    const json_t *lines = report_at(run, "output");
    if (json_array_size(lines) != expected->len)
        return g_strdup_printf("it prints %zu lines, not %u", json_array_size(lines), expected->len);
    for (guint i = 0; i < expected->len; i++) {
        const char *line = json_string_value(json_array_get(lines, i)), *wanted = expected->pdata[i];
        if (strcmp(line, wanted) != 0 && (has_values || strcmp(line, "?") != 0))
            return g_strdup_printf("printed line %u is %s, not %s", i + 1, line, wanted);
    }
    return NULL;
}

static int column_major_offset(const ScriptSymbol *array, int row_major_offset)
{
    int offset = 0;
    for (int d = array->dims - 1; d >= 0; d--) {
        offset = offset * array->axes[d].extent + row_major_offset % array->axes[d].extent;
        row_major_offset /= array->axes[d].extent;
    }
    return offset;
}

static char *compare_dump(const ScriptSymbol *symbol, const Number *expected)
{
    enum { HEADER_START = 10 };
    g_autofree char *path = g_strdup_printf("out/%s.npy", symbol->name);
    g_autoptr(GBytes) file = scratch_read(path);
    const int count = script_symbol_size(symbol);
    const size_t size = number_types[symbol->type].size;
    if (file == NULL || g_bytes_get_size(file) <= HEADER_START + (size_t)count * size)
        return g_strdup_printf("%s is missing or short", path);
    const char *bytes = g_bytes_get_data(file, NULL), *elements = bytes + g_bytes_get_size(file) - (size_t)count * size;
    const char *header = bytes + HEADER_START;
    const bool fortran_order = g_strstr_len(header, elements - header, "'fortran_order': True") != NULL;
    for (int offset = 0; offset < count; offset++) {
        const int stored = fortran_order ? column_major_offset(symbol, offset) : offset;
        const Number found = number_from_bytes(symbol->type, elements + (size_t)stored * size);
        if (!number_equal(found, expected[offset])) {
            g_autofree char *found_text = number_to_text(found), *expected_text = number_to_text(expected[offset]);
            return g_strdup_printf("element %d of %s is %s, not %s", offset, symbol->name, found_text, expected_text);
        }
    }
    return NULL;
}

static char *compare_run(const Command *run, const Script *script, const Prediction *prediction, bool has_values)
{
    char *difference = compare_verdict(run, prediction->flaw);
    if (difference != NULL || prediction->flaw != FLAW_NONE)
        return difference;
    difference = compare_output(run, prediction->output, has_values);
    for (guint id = 0; has_values && difference == NULL && id < script->symbols->len; id++) {
        const Number *values = g_hash_table_lookup(prediction->values, script->symbols->pdata[id]);
        if (values != NULL)
            difference = compare_dump(script->symbols->pdata[id], values);
    }
    return difference != NULL ? difference : compare_traffic(run, prediction);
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
    for (int flaw = 0; flaw < FLAW_COUNT; flaw++)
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
