#include "sim/tune/trials.h"

#include "model/scenario/token_spans.h"
#include "model/support/arguments.h"
#include "sim/report/words.h"
#include "sim/tune/estimate.h"

#include <math.h>
#include <string.h>

static void candidate_free(gpointer data)
{
    Candidate *candidate = data;
    g_free(candidate->text);
    json_decref(candidate->estimate);
    json_decref(candidate->report);
    g_free(candidate);
}

Trials *trials_new(Scenario *scenario, Batch batch)
{
    Trials *trials = g_new(Trials, 1);
    *trials = (Trials){.scenario = scenario,
                       .tokens = scenario_token_spans(scenario),
                       .choices = choices_of(scenario),
                       .batch = batch,
                       .candidates = g_ptr_array_new_with_free_func(candidate_free)};
    return trials;
}

void trials_free(Trials *trials)
{
    g_array_unref(trials->tokens);
    g_ptr_array_unref(trials->candidates);
    g_free(trials);
}

/* What a scenario expects of its traffic belongs to the layout that it was written for. */
static char *text_to_try(const Trials *trials, const Arrangement *arrangement)
{
    const Scenario *scenario = trials->scenario;
    g_autoptr(Editor) editor = editor_new(scenario->source, trials->tokens);
    if (!arrangement_apply(arrangement, &trials->choices, scenario, editor))
        return NULL;
    for (guint i = 0; i < scenario->expectations->len; i++) {
        guint first = 0;
        guint last = 0;
        editor_expression(editor, ((const Expr *)scenario->expectations->pdata[i])->span, &first, &last);
        editor_delete(editor, first - 1, last);
    }
    return editor_result(editor, true);
}

Candidate *trials_candidate(const Trials *trials, const Arrangement *arrangement, const RunPoint *point,
                            bool adds_overlap)
{
    g_autofree char *text = text_to_try(trials, arrangement);
    if (text == NULL)
        return NULL;
    for (guint i = 0; i < trials->candidates->len; i++) {
        Candidate *known = trials->candidates->pdata[i];
        if (known->adds_overlap == adds_overlap && strcmp(known->text, text) == 0 &&
            g_strv_equal((const char *const *)known->point->arguments, (const char *const *)point->arguments))
            return known;
    }
    g_autoptr(Scenario) parsed = scenario_parse(point->scenario, text, NULL);
    if (parsed == NULL && trials->candidates->len > 0)
        return NULL;
    Candidate *candidate = g_new(Candidate, 1);
    *candidate = (Candidate){
        .arrangement = *arrangement, .point = point, .adds_overlap = adds_overlap, .text = g_steal_pointer(&text)};
    g_ptr_array_add(trials->candidates, candidate);
    return candidate;
}

RunPoint *candidate_point(const Candidate *candidate, const char *text, bool drops_values)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    arguments_add_list(arguments, (const char *const *)candidate->point->arguments);
    if (candidate->adds_overlap)
        g_strv_builder_add(arguments, "--overlap");
    if (drops_values)
        g_strv_builder_add(arguments, "--no-values");
    RunPoint *point = g_new(RunPoint, 1);
    *point = (RunPoint){.scenario = g_strdup(candidate->point->scenario),
                        .ranks = candidate->point->ranks,
                        .arguments = g_strv_builder_end(arguments),
                        .text = text};
    return point;
}

/* Each place is where a point's report goes. */
static void keep_report(guint position, json_t *report, G_GNUC_UNUSED double wall_seconds, gpointer places)
{
    *(json_t **)((const GPtrArray *)places)->pdata[position] = report;
}

void trials_measure(Trials *trials, const GPtrArray *candidates, Method method)
{
    g_autoptr(GPtrArray) points = g_ptr_array_new_with_free_func((GDestroyNotify)run_point_free);
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++) {
        Candidate *candidate = candidates->pdata[i];
        json_t **place = method == BY_ESTIMATE ? &candidate->estimate : &candidate->report;
        if (*place != NULL || g_ptr_array_find(places, place, NULL))
            continue;
        RunPoint *point = candidate_point(candidate, candidate->text, trials->drops_values);
        point->verb = method == BY_ESTIMATE ? ESTIMATE_COMMAND : NULL;
        g_ptr_array_add(points, point);
        g_ptr_array_add(places, place);
    }
    Batch batch = trials->batch;
    batch.finished = keep_report;
    batch.data = places;
    trials->is_interrupted = trials->is_interrupted || !batch_run(&batch, points);
}

double candidate_seconds(const Candidate *candidate, Method method)
{
    const json_t *report = method == BY_ESTIMATE ? candidate->estimate : candidate->report;
    return report != NULL && report_exit_status(report) == 0 ? real_of(report, "simulated_time") : INFINITY;
}
