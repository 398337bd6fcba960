#include "sim/report/report.h"

#include "sim/record/c_line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Paths and options come from the user as bytes. */
static json_t *text_value(const char *text)
{
    g_autofree char *valid = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
    return valid != NULL ? json_string(valid) : json_null();
}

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
    return json_pack("{sI sI so sI sI sI}", "messages", (json_int_t)tally->messages, "bytes", (json_int_t)tally->bytes,
                     "minimum_bytes", minimum_bytes >= 0 ? json_integer(minimum_bytes) : json_null(), "control_bytes",
                     (json_int_t)tally->control_bytes, "reduction_bytes", (json_int_t)tally->reduction_bytes,
                     "collectives", (json_int_t)tally->collectives);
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

static json_t *chosen_passes(const Findings *findings)
{
    json_t *names = json_array();
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (findings->passes >> pass & 1)
            json_array_append_new(names, json_string(pass_names[pass]));
    return names;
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
    json_t *value =
        json_pack("{ss so so ss si si so so so so si so}", "kind", violation_kind_name(violation->kind), "array",
                  text_value(violation->array != NULL ? violation->array->name : NULL), "rank",
                  violation->rank >= 0 ? json_integer(violation->rank) : json_null(), "file",
                  source_file(source, violation->span), "line", source_line(source, violation->span), "column",
                  source_column(source, violation->span), "element", element(violation), "message",
                  text_value(violation->message), "notes", text_list(violation->notes), "hint",
                  text_value(violation->hint), "failing_ranks",
                  violation->rank >= 0 ? (int)g_hash_table_size(violation->ranks) : 0, "excerpt", text_value(excerpt));
    return c_line_add(value, source, violation->span);
}

static json_t *machine(const Findings *findings)
{
    const bool is_built_in = findings->cores > 0;
    return json_pack("{so so so so so}", "bandwidth", is_built_in ? json_real(findings->bandwidth) : json_null(),
                     "latency", is_built_in ? json_real(findings->latency) : json_null(), "speed",
                     is_built_in ? json_real(findings->speed) : json_null(), "cores",
                     is_built_in ? json_integer(findings->cores) : json_null(), "memory_bandwidth",
                     findings->memory_bandwidth > 0 ? json_real(findings->memory_bandwidth) : json_null());
}

static json_t *offload(const CollectiveOptions *collectives)
{
    const OffloadModel *model = &collectives->offload;
    return collectives->mode == PATH_OFFLOAD
               ? json_pack("{sf sf sI si}", "latency", model->latency, "byte_time", model->byte_time, "limit",
                           (json_int_t)model->size_limit, "nodes", model->node_minimum)
               : json_null();
}

static json_t *injected(const Findings *findings)
{
    return findings->fault != NULL
               ? json_pack("{ss sI}", "fault", findings->fault, "strikes", (json_int_t)findings->strikes)
               : json_null();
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
    static const char *const check_names[CHECK_COUNT] = {"regions", "values", "merges", "writes"};
    for (Check check = 0; check < CHECK_COUNT; check++)
        if (findings->checks >> check & 1)
            json_array_append_new(checks, json_string(check_names[check]));
    for (const char *const *note = findings->notes; note != NULL && *note != NULL; note++)
        json_array_append_new(notes, json_string(*note));
    for (guint i = 0; findings->violations != NULL && i < findings->violations->len; i++)
        json_array_append_new(violations, violation_value(source, findings->violations->pdata[i]));

    return json_pack("{si ss so ss si so so so ss ss sb ss so so so so so so so so so so so so so}", "format",
                     REPORT_FORMAT, "verdict", verdict(findings), "unfinished", text_value(findings->unfinished),
                     "scenario", source->name, "ranks", findings->listing->ranks, "parameters",
                     parameters(findings->instance), "platform", text_value(findings->platform), "machine",
                     machine(findings), "protocol", findings->protocol, "regions", findings->regions, "overlap",
                     findings->overlaps, "collectives", collective_path_names[findings->collectives.mode], "offload",
                     offload(&findings->collectives), "opt", chosen_passes(findings), "inject", injected(findings),
                     "jitter", findings->jitter_seed >= 0 ? json_integer(findings->jitter_seed) : json_null(),
                     "simulated_time", real_value(tally->simulated_time), "work", work(findings), "checks", checks,
                     "notes", notes, "traffic", traffic(tally, findings->minimum_bytes), "commopt",
                     commopt_counters(findings), "violations", violations, "output", text_list(tally->output),
                     "warnings", text_list(findings->warnings));
}

int report_exit_status(const json_t *report)
{
    const char *verdict = json_string_value(json_object_get(report, "verdict"));
    if (g_strcmp0(verdict, "ok") == 0 || g_strcmp0(verdict, "unchecked") == 0)
        return 0;
    return g_strcmp0(verdict, "violation") == 0 ? 1 : 3;
}

char *report_to_json(const json_t *report)
{
    return json_dumps(report, 0);
}
