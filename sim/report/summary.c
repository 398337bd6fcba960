#include "sim/report/summary.h"

#include "sim/report/breakdown.h"
#include "sim/report/machine_words.h"
#include "sim/report/path_words.h"
#include "sim/report/report.h"
#include "sim/report/words.h"

#include <string.h>

char *summary_setting(const json_t *report)
{
    GString *text = g_string_new("on ");
    append_count(text, integer_of(report, "ranks"), "rank");
    g_autofree char *parameters = words_parameters(report);
    g_string_append_printf(text, ", platform %s%s%s", text_of(report, "platform"), *parameters != '\0' ? ", " : "",
                           parameters);
    return g_string_free(text, FALSE);
}

/* A text that is NULL or empty has no lines. */
static void add_fact(json_t *facts, const char *label, char *taken)
{
    g_autofree char *text = taken;
    g_auto(GStrv) lines = g_strsplit(text != NULL ? text : "", "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        json_array_append_new(facts, json_pack("{ss ss}", "label", line == lines ? label : "", "text", *line));
}

static char *describe_window(const json_t *report)
{
    g_autofree char *window = words_window(report);
    return window != NULL ? g_strconcat(window, "; the checks cover the whole run", NULL) : NULL;
}

static char *describe_time(const json_t *report)
{
    const bool is_real = json_object_get(report, "measured_time") != NULL;
    g_autofree char *time = words_seconds(real_of(report, is_real ? "measured_time" : "simulated_time"));
    g_autofree char *shares = breakdown_of_time(report);
    return g_strconcat(time, is_real ? " measured" : " simulated", shares != NULL ? ": " : NULL, shares, NULL);
}

static char *describe_traffic(const json_t *traffic)
{
    const json_int_t bytes = integer_of(traffic, "bytes");
    const json_t *minimum = json_object_get(traffic, "minimum_bytes");
    GString *text = g_string_new(NULL);
    append_count(text, integer_of(traffic, "messages"), "message");
    g_string_append(text, ", ");
    append_count(text, bytes, "byte");
    if (json_is_integer(minimum) && json_integer_value(minimum) == bytes) {
        g_string_append(text, " (the minimum)");
    } else if (json_is_integer(minimum)) {
        g_string_append(text, " (the minimum is ");
        append_count(text, json_integer_value(minimum), "byte");
        g_string_append(text, ")");
    }
    if (integer_of(traffic, "control_bytes") > 0) {
        g_string_append_c(text, '\n');
        append_count(text, integer_of(traffic, "control_bytes"), "control byte");
    }
    if (integer_of(traffic, "collectives") > 0) {
        g_string_append_c(text, '\n');
        append_count(text, integer_of(traffic, "collectives"), "collective");
        g_string_append(text, ", reducing ");
        append_count(text, integer_of(traffic, "reduction_bytes"), "byte");
    }
    return g_string_free(text, FALSE);
}

static char *describe_counters(json_t *counters)
{
    GString *text = g_string_new(NULL);
    const char *name = NULL;
    const json_t *count = NULL;
    json_object_foreach (counters, name, count)
        if (json_integer_value(count) > 0)
            g_string_append_printf(text, "%s%s %d", text->len > 0 ? ", " : "", name, (int)json_integer_value(count));
    return g_string_free(text, FALSE);
}

static char *describe_offload(const json_t *offload)
{
    if (!json_is_object(offload))
        return NULL;
    g_autofree char *latency = words_seconds(real_of(offload, "latency"));
    g_autofree char *byte_time = words_seconds(real_of(offload, "byte_time"));
    return g_strdup_printf("a model, not simulated: %s, and %s a byte", latency, byte_time);
}

static char *describe_injected(const json_t *injected)
{
    if (!json_is_object(injected))
        return NULL;
    GString *text = g_string_new(text_of(injected, "fault"));
    if (integer_of(injected, "strikes") > 0)
        append_count(g_string_append(text, ", which struck "), integer_of(injected, "strikes"), "time");
    else
        g_string_append(text, ", which found nothing to break");
    return g_string_free(text, FALSE);
}

static char *describe_notes(const json_t *notes)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(notes); i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "\n" : "", json_string_value(json_array_get(notes, i)));
    return g_string_free(text, FALSE);
}

json_t *summary_results(const json_t *report)
{
    json_t *facts = json_array();
    if (text_of(report, "unfinished") == NULL) {
        add_fact(facts, "window", describe_window(report));
        add_fact(facts, "time", describe_time(report));
        add_fact(facts, "traffic", describe_traffic(json_object_get(report, "traffic")));
        add_fact(facts, "commopt", describe_counters(json_object_get(report, "commopt")));
        add_fact(facts, "offload", describe_offload(json_object_get(report, "offload")));
    }
    add_fact(facts, "injected", describe_injected(json_object_get(report, "inject")));
    add_fact(facts, "note", describe_notes(json_object_get(report, "notes")));
    return facts;
}

json_t *summary_background(const json_t *report)
{
    json_t *facts = json_array();
    if (report_exit_status(report) == 0) {
        add_fact(facts, "critical", path_summary(report));
        add_fact(facts, "waiting", waiting_summary(report));
    }
    add_fact(facts, "machine", machine_words(report, "\n"));
    return facts;
}

static bool has_check(const json_t *report, const char *name)
{
    const json_t *checks = json_object_get(report, "checks");
    for (size_t i = 0; i < json_array_size(checks); i++)
        if (strcmp(json_string_value(json_array_get(checks, i)), name) == 0)
            return true;
    return false;
}

static const char *meaning_of_ok(const json_t *report)
{
    if (has_check(report, "races"))
        return ": no two ranks raced, and every read was current";
    if (has_check(report, "writes"))
        return ": declared reads were current, merges were right, and writes stayed within SEND";
    if (has_check(report, "merges"))
        return ": declared reads were current, and merges were right";
    if (!has_check(report, "regions"))
        return ": the values are those of sequential execution";
    return has_check(report, "values") ? ": every read was current, and the values are those of sequential execution"
                                       : ": every read was current; values were not computed";
}

char *summary_verdict_remark(const json_t *report)
{
    const size_t violations = json_array_size(json_object_get(report, "violations"));
    if (violations == 0)
        return g_strdup(strcmp(text_of(report, "verdict"), "ok") == 0 ? meaning_of_ok(report) : "");
    GString *text = g_string_new(": ");
    append_count(text, (json_int_t)violations, "error");
    g_string_append(text, text_of(report, "unfinished") != NULL ? "; the run stopped early" : "");
    return g_string_free(text, FALSE);
}
