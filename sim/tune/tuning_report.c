#include "sim/tune/tuning_report.h"

#include "sim/json/json.h"
#include "sim/report/machine_words.h"
#include "sim/report/summary.h"
#include "sim/report/table.h"
#include "sim/report/words.h"
#include "sim/study/scaling.h"
#include "sim/tune/search.h"

#include <math.h>
#include <string.h>

static char *describe(const Trials *trials, const Candidate *candidate)
{
    const Candidate *original = trials->candidates->pdata[0];
    g_autofree char *arranged = arrangement_text(&candidate->arrangement, &trials->choices);
    GString *text = g_string_new(*arranged != '\0' ? arranged : "original");
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (candidate->point->settings, key, value)
        if (json_object_get(original->point->settings, key) == NULL)
            g_string_append_printf(text, ", %s=%s", key, json_string_value(value));
    return g_string_free(g_string_append(text, candidate->adds_overlap ? ", --overlap" : ""), FALSE);
}

static json_t *candidate_value(const Trials *trials, const Candidate *candidate)
{
    const double seconds = candidate_seconds(candidate, BY_SIMULATION);
    const double original = candidate_seconds(trials->candidates->pdata[0], BY_SIMULATION);
    const json_t *traffic = isfinite(seconds) ? json_object_get(candidate->report, "traffic") : NULL;
    g_autofree char *description = describe(trials, candidate);
    g_autofree char *failure = row_failure(candidate->report);
    return ADD_MEMBERS(json_object(), {"description", json_string(description)},
                       {"verdict", json_incref(json_object_get(candidate->report, "verdict"))},
                       {"reason", json_string(failure)}, {"simulated_time", json_real(seconds)},
                       {"estimate", json_real(candidate_seconds(candidate, BY_ESTIMATE))},
                       {"speedup", !isfinite(seconds) ? NULL : json_real(seconds > 0 ? original / seconds : 1)},
                       {"messages", json_incref(json_object_get(traffic, "messages"))},
                       {"bytes", json_incref(json_object_get(traffic, "bytes"))});
}

static json_t *candidates_value(const Trials *trials)
{
    g_autoptr(GPtrArray) ranking = search_ranking(trials);
    for (guint i = 0; i < trials->candidates->len; i++) {
        Candidate *candidate = trials->candidates->pdata[i];
        if (candidate->report != NULL && !isfinite(candidate_seconds(candidate, BY_SIMULATION)))
            g_ptr_array_add(ranking, candidate);
    }
    json_t *list = json_array();
    for (guint i = 0; i < ranking->len; i++)
        json_array_append_new(list, candidate_value(trials, ranking->pdata[i]));
    return list;
}

static json_t *command_value(const Candidate *candidate, const char *output)
{
    g_autoptr(RunPoint) point = candidate_point(candidate, NULL, false);
    if (output != NULL) {
        g_free(point->arguments[0]);
        point->arguments[0] = g_strdup(output);
    }
    g_autofree char *command = run_point_command(point);
    return json_string(command);
}

json_t *tuning_report_new(const Trials *trials, const Winner *winner, const char *output)
{
    static const char *const shared[] = {"scenario", "ranks", "parameters", "platform", "machine", "window", "checks"};
    const Candidate *original = trials->candidates->pdata[0];
    const Candidate *best = winner->candidate;
    json_t *report =
        ADD_MEMBERS(json_object(), {"format", json_integer(REPORT_FORMAT)}, {"verdict", json_string("ok")});
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        json_object_set(report, shared[i], json_object_get(winner->report, shared[i]));
    json_int_t estimated = 0;
    for (guint i = 0; i < trials->candidates->len; i++)
        estimated += ((const Candidate *)trials->candidates->pdata[i])->estimate != NULL;
    return ADD_MEMBERS(report,
                       {"original_is_best", json_boolean(strcmp(best->text, original->text) == 0 &&
                                                         json_equal(best->point->settings, original->point->settings))},
                       {"original", candidate_value(trials, original)}, {"best", candidate_value(trials, best)},
                       {"imbalance", json_incref(json_object_get(json_object_get(best->report, "time"), "imbalance"))},
                       {"needs_overlap", json_boolean(best->adds_overlap)}, {"edit", json_string(winner->changes)},
                       {"dropped_expectations", json_integer(winner->dropped_expectations)},
                       {"text", json_string(winner->text)}, {"command", command_value(best, output)},
                       {"estimated_candidates", json_integer(estimated)}, {"candidates", candidates_value(trials)});
}

static void add_row(Table *table, const json_t *candidate)
{
    table_add(table, "%s", text_of(candidate, "description"));
    table_take(table, words_seconds(real_of(candidate, "simulated_time")));
    table_add(table, "%.2f", real_of(candidate, "speedup"));
    table_take(table, words_number(integer_of(candidate, "messages")));
    table_take(table, words_number(integer_of(candidate, "bytes")));
}

/* Whether it is another candidate with a setting added that changes nothing. */
static bool adds_nothing(const json_t *candidates, const json_t *candidate)
{
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        const json_t *plainer = json_array_get(candidates, i);
        g_autofree char *start = g_strconcat(text_of(plainer, "description"), ", ", NULL);
        if (g_str_has_prefix(text_of(candidate, "description"), start) &&
            real_of(plainer, "simulated_time") == real_of(candidate, "simulated_time"))
            return true;
    }
    return false;
}

static void append_ranking(GString *text, const json_t *report)
{
    enum { ROWS_SHOWN = 8 };
    const json_t *candidates = json_object_get(report, "candidates");
    g_autoptr(Table) table = table_new("lrrrr");
    table_add_headings(table, "candidate,time,speed-up,messages,bytes");
    const json_t *failed = NULL;
    json_int_t failures = 0;
    size_t ranked = 0;
    size_t i = 0;
    const json_t *candidate = NULL;
    json_array_foreach (candidates, i, candidate) {
        if (text_of(candidate, "reason") != NULL)
            failed = failures++ == 0 ? candidate : failed;
        else if (!adds_nothing(candidates, candidate) &&
                 (ranked++ < ROWS_SHOWN || json_equal(candidate, json_object_get(report, "original"))))
            add_row(table, candidate);
    }
    table_append_text(table, "  ", text);
    g_string_append_printf(text, "\n  searched  %d estimated, %zu simulated\n",
                           (int)integer_of(report, "estimated_candidates"), json_array_size(candidates));
    if (failed != NULL)
        g_string_append_printf(text, "  rejected  %d, such as %s: %s\n", (int)failures, text_of(failed, "description"),
                               text_of(failed, "reason"));
}

static void append_best(GString *text, const json_t *report)
{
    const json_t *best = json_object_get(report, "best");
    const bool needs_overlap = json_is_true(json_object_get(report, "needs_overlap"));
    if (!json_is_true(json_object_get(report, "original_is_best")))
        g_string_append_printf(text, "  best      %s: %.2f times as fast as the original\n",
                               text_of(best, "description"), real_of(best, "speedup"));
    else if (needs_overlap)
        g_string_append_printf(
            text, "  best      the original is best as it is written; --overlap makes it %.2f times as fast\n",
            real_of(best, "speedup"));
    else
        g_string_append(text, "  best      the original is best\n");
    if (real_of(report, "imbalance") >= 1.9)
        g_string_append_printf(
            text, "  note      one rank computes %.1f times the mean; is the problem too small for these ranks?\n",
            real_of(report, "imbalance"));
    if (integer_of(report, "dropped_expectations") > 0)
        g_string_append_printf(text, "  note      %d of its 'expect' lines don't hold, and are now comments\n",
                               (int)integer_of(report, "dropped_expectations"));
    g_string_append_printf(
        text, "  run       %s\n  verdict   ok: every read was current%s\n", text_of(report, "command"),
        json_array_size(json_object_get(report, "checks")) > 1 ? ", and the values are those of sequential execution"
                                                               : "; values were not computed");
}

char *tuning_report_text(const json_t *report)
{
    GString *text = g_string_new(text_of(report, "scenario"));
    g_autofree char *setting = summary_setting(report);
    g_autofree char *machine = machine_words(report, "\n            ");
    g_string_append_printf(text, " %s\n", setting);
    append_ranking(text, report);
    if (machine != NULL)
        g_string_append_printf(text, "  machine   %s\n", machine);
    if (!json_is_true(json_object_get(report, "original_is_best")) && *text_of(report, "edit") != '\0')
        g_string_append_printf(text, "\n%s\n", text_of(report, "edit"));
    append_best(text, report);
    return g_string_free(text, FALSE);
}
