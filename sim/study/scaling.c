#include "sim/study/scaling.h"

#include "sim/report/words.h"
#include "sim/study/variants.h"

#include <math.h>
#include <string.h>

void row_label(json_t *report, const RunPoint *point, const char *key)
{
    g_autofree char *command = run_point_command(point);
    json_object_set_new(report, "sweep",
                        json_pack("{ss ss sO}", "key", key, "command", command, "settings", point->settings));
}

bool row_is_extrapolated(const json_t *row)
{
    return g_strcmp0(text_of(row, "verdict"), "extrapolated") == 0;
}

bool row_has_figures(const json_t *row)
{
    const json_t *first = json_array_get(json_object_get(row, "violations"), 0);
    return first != NULL ? strcmp(text_of(first, "kind"), violation_kind_name(VIOLATION_EXPECTATION)) == 0
                         : report_exit_status(row) == 0 || row_is_extrapolated(row);
}

char *row_failure(const json_t *row)
{
    const json_t *violation = json_array_get(json_object_get(row, "violations"), 0);
    g_autofree char *remark = c_line_remark(violation);
    const int line = (int)integer_of(violation, "line");
    g_autofree char *place =
        json_object_get(row, "arguments") != NULL ? words_line(violation) : g_strdup_printf("line %d", line);
    if (violation != NULL)
        return g_strdup_printf("%s%s%s%s: %s", text_of(violation, "kind"), line > 0 ? " at " : "",
                               line > 0 ? place : "", remark, text_of(violation, "message"));
    if (json_is_true(json_object_get(json_object_get(row, "extrapolation"), "poor_fit")))
        return g_strdup("a poor fit");
    const char *reason = text_of(row, "unfinished");
    return reason != NULL ? g_strndup(reason, strcspn(reason, "\n")) : NULL;
}

static const json_t *setting_of(const json_t *row, const char *name)
{
    return strcmp(name, "") == 0 ? json_object_get(row, "scenario")
                                 : json_object_get(json_object_get(row_sweep(row), "settings"), name);
}

/* `known` keeps the answers. The empty name stands for the scenario. */
static bool varies(const json_t *rows, const char *name, json_t *known)
{
    const json_t *first = NULL;
    for (size_t i = 0; json_object_get(known, name) == NULL && i < json_array_size(rows); i++) {
        const json_t *value = setting_of(json_array_get(rows, i), name);
        if (first != NULL && value != NULL && !json_equal(first, value))
            json_object_set_new(known, name, json_true());
        first = first != NULL ? first : value;
    }
    if (json_object_get(known, name) == NULL)
        json_object_set_new(known, name, json_false());
    return json_is_true(json_object_get(known, name));
}

static char *series_name(const json_t *rows, const json_t *row, json_t *known)
{
    GString *name = g_string_new(varies(rows, "", known) ? text_of(row, "scenario") : "");
    const char *option = NULL;
    const json_t *value = NULL;
    json_object_foreach (json_object_get(row_sweep(row), "settings"), option, value)
        if (varies(rows, option, known))
            g_string_append_printf(name, "%s%s=%s", name->len > 0 ? " " : "", option, json_string_value(value));
    return g_string_free(name, FALSE);
}

static void compare(json_t *row, const json_t *base, bool weak)
{
    const double seconds = real_of(row, "simulated_time");
    const double more_ranks = real_of(row, "ranks") / real_of(base, "ranks");
    const double speedup = real_of(base, "simulated_time") / seconds * (weak ? more_ranks : 1);
    const json_t *time = json_object_get(row, "time");
    const double communication = real_of(time, "wait") + real_of(time, "collectives");
    const double busy = communication + real_of(time, "compute");
    const bool timed = seconds > 0 && speedup > 0;
    json_object_update_new(row_sweep(row), json_pack("{ss so so sf}", "scaling", weak ? "weak" : "strong", "speedup",
                                                     timed ? json_real(speedup) : json_null(), "efficiency",
                                                     timed ? json_real(speedup / more_ranks) : json_null(),
                                                     "communication_share", busy > 0 ? communication / busy : 0));
}

bool rows_share_problem(const json_t *a, const json_t *b)
{
    const char *key = json_object_get(a, "arguments") != NULL ? "arguments" : "parameters";
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

/* How many times the work of `base` the row does. Where nothing is computed, the size of the data stands for it. */
static double work_ratio(const json_t *row, const json_t *base)
{
    const json_t *work = json_object_get(row, "work");
    const json_t *base_work = json_object_get(base, "work");
    if (json_is_object(work) && json_is_object(base_work)) {
        const char *measure = real_of(base_work, "flops") > 0 ? "flops" : "bytes";
        return real_of(work, measure) / MAX(real_of(base_work, measure), 1);
    }
    /* A program's row, or a saved one, may have only the ranks' mean time, which counts serial work once for each. */
    if (rows_share_problem(row, base))
        return 1;
    const double base_seconds = real_of(json_object_get(base, "time"), "compute");
    return real_of(row, "ranks") / real_of(base, "ranks") *
           (base_seconds > 0 ? real_of(json_object_get(row, "time"), "compute") / base_seconds : 1);
}

/* Padding and each rank's bookkeeping add a little to a fixed problem, so a little growth doesn't count. */
static bool work_grows(const json_t *fewest, const json_t *most)
{
    return work_ratio(most, fewest) > pow(real_of(most, "ranks") / real_of(fewest, "ranks"), 0.25);
}

static void compare_series(const json_t *series, Scaling scaling)
{
    const json_t *base = json_array_get(series, 0);
    const json_t *largest = base;
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach (series, i, row) {
        if (row_is_extrapolated(row))
            continue;
        base = integer_of(row, "ranks") < integer_of(base, "ranks") ? row : base;
        largest = integer_of(row, "ranks") > integer_of(largest, "ranks") ? row : largest;
    }
    const bool weak = scaling == SCALING_AUTO ? work_grows(base, largest) : scaling == SCALING_WEAK;
    json_array_foreach (series, i, row)
        compare(row, base, weak);
}

void rows_compare(const json_t *rows, Scaling scaling)
{
    g_autoptr(json_t) known = json_object();
    g_autoptr(json_t) by_series = json_object();
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        g_autofree char *name = series_name(rows, row, known);
        json_object_update_new(row_sweep(row), json_pack("{ss sn sn sn sn}", "series", name, "scaling", "speedup",
                                                         "efficiency", "communication_share"));
        if (!row_has_figures(row))
            continue;
        if (json_object_get(by_series, name) == NULL)
            json_object_set_new(by_series, name, json_array());
        json_array_append(json_object_get(by_series, name), row);
    }
    const char *name = NULL;
    const json_t *series = NULL;
    json_object_foreach (by_series, name, series)
        compare_series(series, scaling);
    variants_compare(rows);
}
