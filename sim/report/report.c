#include "sim/report/report.h"

#include "sim/json/json.h"
#include "sim/options/option.h"
#include "sim/record/c_line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static json_t *text_list(const GPtrArray *texts)
{
    json_t *list = json_array();
    for (guint i = 0; texts != NULL && i < texts->len; i++)
        json_array_append_new(list, text_value(texts->pdata[i]));
    return list;
}

static json_t *real_value(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *parameters(const Instance *instance)
{
    json_t *values = json_object();
    for (guint id = 0; instance != NULL && id < instance->scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(instance->scenario, id);
        const Scalar *value = &instance->parameter[id];
        if (variable->default_value != NULL)
            json_object_set_new(values, variable->name,
                                variable->type == TYPE_DOUBLE ? real_value(value->real64) : json_integer(value->int64));
    }
    return values;
}

static json_t *traffic(const Tally *tally, int64_t minimum_bytes)
{
    return ADD_MEMBERS(
        json_object(), {"messages", json_integer(tally->messages)}, {"bytes", json_integer(tally->bytes)},
        {"minimum_bytes", minimum_bytes >= 0 ? json_integer(minimum_bytes) : json_null()},
        {"control_bytes", json_integer(tally->control_bytes)},
        {"reduction_bytes", json_integer(tally->reduction_bytes)}, {"collectives", json_integer(tally->collectives)});
}

static json_t *work(const Findings *findings)
{
    if (!findings->has_work)
        return json_null();
    const Scenario *scenario = findings->instance->scenario;
    double bytes = 0;
    for (guint id = 0; id < scenario->variables->len; id++)
        if (scenario_variable(scenario, id)->top_level)
            bytes += (double)layout_bytes(&findings->instance->layout[id]);
    return json_pack("{so so}", "flops", real_value(findings->flops), "bytes", real_value(bytes));
}

static json_t *commopt_counters(const Findings *findings)
{
    json_t *counters = json_object();
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        json_object_set_new(counters, pass_names[pass], json_integer(findings->counters[pass]));
    return counters;
}

static json_t *element(const Violation *violation)
{
    if (!violation->has_element || violation->array == NULL)
        return json_null();
    json_t *subscripts = json_array();
    for (int d = 0; d < violation->array->layout.bounds.dims; d++)
        json_array_append_new(subscripts, json_integer(violation->element.at[d]));
    return subscripts;
}

static json_t *violation_value(const Source *source, const Violation *violation)
{
    g_autofree char *excerpt = source_excerpt(source, violation->span);
    const bool has_rank = violation->rank >= 0;
    json_t *value = ADD_MEMBERS(json_object(), {"kind", json_string(violation_kind_name(violation->kind))},
                                {"array", text_value(violation->array != NULL ? violation->array->name : NULL)},
                                {"rank", has_rank ? json_integer(violation->rank) : json_null()},
                                {"file", json_string(source_file(source, violation->span))},
                                {"line", json_integer(source_line(source, violation->span))},
                                {"column", json_integer(source_column(source, violation->span))},
                                {"element", element(violation)}, {"message", text_value(violation->message)},
                                {"notes", text_list(violation->notes)}, {"hint", text_value(violation->hint)},
                                {"failing_ranks", json_integer(has_rank ? g_hash_table_size(violation->ranks) : 0)},
                                {"excerpt", text_value(excerpt)});
    return c_line_add(value, source, violation->span);
}

/* Those that played no part are emptied. */
static void add_options(json_t *report, const Findings *findings)
{
    const RunOptions *options = findings->options;
    /* These keep the order in which they were released. */
    ADD_MEMBERS(report, {"platform", json_null()}, {"machine", json_object()}, {"protocol", json_null()},
                {"regions", json_null()}, {"overlap", json_null()}, {"collectives", json_null()},
                {"offload", json_object()});
    options_describe(options, report);
    if (options->protocol != PROTOCOL_AUTO)
        json_array_clear(json_object_get(report, "opt"));
    if (options->from == NULL && options->to == NULL)
        json_object_set_new(report, "window", json_null());
    if (options->collectives != PATH_OFFLOAD)
        json_object_set_new(report, "offload", json_null());
    json_object_set_new(report, "inject",
                        options->injection != 0 ? json_pack("{sO sI}", "fault", json_object_get(report, "inject"),
                                                            "strikes", (json_int_t)findings->strikes)
                                                : json_null());
}

static const char *verdict(const Findings *findings)
{
    if (findings->violations != NULL && findings->violations->len > 0)
        return "violation";
    if (findings->unfinished != NULL)
        return "inconclusive";
    return findings->violations != NULL ? "ok" : "unchecked";
}

json_t *report_new(const Findings *findings)
{
    static const Tally nothing;
    const Tally *tally = findings->tally != NULL ? findings->tally : &nothing;
    const Source *source = findings->listing->source;
    json_t *checks = json_array();
    json_t *violations = json_array();
    json_t *notes = json_array();
    static const char *const check_names[CHECK_COUNT] = {[CHECK_REGIONS] = "regions",
                                                         [CHECK_VALUES] = "values",
                                                         [CHECK_MERGES] = "merges",
                                                         [CHECK_WRITES] = "writes",
                                                         [CHECK_RACES] = "races"};
    for (Check check = 0; check < CHECK_COUNT; check++)
        if (findings->checks >> check & 1)
            json_array_append_new(checks, json_string(check_names[check]));
    for (const char *const *note = findings->notes; note != NULL && *note != NULL; note++)
        json_array_append_new(notes, json_string(*note));
    for (guint i = 0; findings->violations != NULL && i < findings->violations->len; i++)
        json_array_append_new(violations, violation_value(source, findings->violations->pdata[i]));

    json_t *report =
        ADD_MEMBERS(json_object(), {"format", json_integer(REPORT_FORMAT)}, {"verdict", json_string(verdict(findings))},
                    {"unfinished", text_value(findings->unfinished)}, {"scenario", json_string(source->name)},
                    {"ranks", json_integer(findings->listing->ranks)}, {"parameters", parameters(findings->instance)});
    add_options(report, findings);
    if (findings->final_values != NULL)
        json_object_set(report, "final_values", findings->final_values);
    return ADD_MEMBERS(report, {"simulated_time", real_value(tally->simulated_time)}, {"work", work(findings)},
                       {"checks", checks}, {"notes", notes}, {"traffic", traffic(tally, findings->minimum_bytes)},
                       {"commopt", commopt_counters(findings)}, {"violations", violations},
                       {"output", text_list(tally->output)}, {"warnings", text_list(findings->warnings)});
}

int report_exit_status(const json_t *report)
{
    const char *verdict = json_string_value(json_object_get(report, "verdict"));
    if (g_strcmp0(verdict, "ok") == 0 || g_strcmp0(verdict, "unchecked") == 0)
        return 0;
    return g_strcmp0(verdict, "violation") == 0 ? EXIT_VIOLATION : EXIT_NO_VERDICT;
}

char *report_to_json(const json_t *report)
{
    return json_dumps(report, 0);
}
