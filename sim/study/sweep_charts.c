#include "sim/study/sweep_charts.h"

#include "sim/options/option.h"
#include "sim/report/words.h"
#include "sim/study/chart.h"
#include "sim/study/scaling.h"
#include "sim/study/variants.h"

#include <string.h>

typedef enum { FIGURE_TIME, FIGURE_SPEEDUP, FIGURE_EFFICIENCY, FIGURE_COMMUNICATION, FIGURE_COUNT } Figure;

static char *plain(double value)
{
    return value >= 1000 ? words_number((json_int_t)value) : g_strdup_printf("%.3g", value);
}

static char *percentage(double value)
{
    return g_strdup_printf("%.0f%%", 100 * value);
}

static double measured(const json_t *row, Figure figure)
{
    static const char *const keys[] = {[FIGURE_SPEEDUP] = "speedup",
                                       [FIGURE_EFFICIENCY] = "efficiency",
                                       [FIGURE_COMMUNICATION] = "communication_share"};
    return figure == FIGURE_TIME ? real_of(row, "simulated_time") : real_of(row_sweep(row), keys[figure]);
}

/* What it would be at an efficiency of 1. */
static double ideal(const json_t *row, Figure figure)
{
    const double efficiency = measured(row, FIGURE_EFFICIENCY);
    return figure == FIGURE_TIME            ? measured(row, figure) * efficiency
           : figure == FIGURE_COMMUNICATION ? 0
                                            : measured(row, figure) / efficiency;
}

/* Two for each series: the ideal, and the measured. */
static GArray *curves_of(const json_t *rows, Figure figure)
{
    GArray *curves = curves_new();
    const char *series = NULL;
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        if (!json_is_number(json_object_get(row_sweep(row), "efficiency")))
            continue;
        const bool starts_series = g_strcmp0(series, text_of(row_sweep(row), "series")) != 0;
        series = text_of(row_sweep(row), "series");
        for (int is_ideal = 1; starts_series && is_ideal >= 0; is_ideal--) {
            const Curve curve = {.name = *series != '\0' ? series : text_of(row, "scenario"),
                                 .colour = curves->len / 2,
                                 .is_ideal = is_ideal,
                                 .points = g_array_new(FALSE, FALSE, sizeof(ChartPoint))};
            g_array_append_val(curves, curve);
        }
        const ChartPoint points[] = {
            {.x = real_of(row, "ranks"), .value = ideal(row, figure)},
            {.x = real_of(row, "ranks"), .value = measured(row, figure), .is_extrapolated = row_is_extrapolated(row)}};
        for (guint k = 0; k < G_N_ELEMENTS(points); k++)
            g_array_append_vals(g_array_index(curves, Curve, curves->len - 2 + k).points, &points[k], 1);
    }
    return curves;
}

void draw_scaling_charts(GString *page, const json_t *rows)
{
    static const Chart charts[FIGURE_COUNT] = {
        [FIGURE_TIME] = {.title = "Simulated time", .logarithmic = true, .label = words_seconds},
        [FIGURE_SPEEDUP] = {.title = "Speed-up", .logarithmic = true, .label = plain},
        [FIGURE_EFFICIENCY] = {.title = "Efficiency", .label = percentage},
        [FIGURE_COMMUNICATION] = {.title = "Share of time spent communicating", .label = percentage}};
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        g_autoptr(GArray) curves = curves_of(rows, figure);
        Chart chart = charts[figure];
        chart.curves = curves;
        chart_draw(page, &chart);
    }
}

/* A parameter's value, or an option's in the report's units. NULL if it is no number. */
static const json_t *number_of(const json_t *row, const char *key)
{
    const Option *option = option_named(key);
    if (option == NULL || !option->is_axis)
        return json_object_get(json_object_get(row, "parameters"),
                               g_str_has_prefix(key, "param.") ? strchr(key, '.') + 1 : key);
    g_auto(GStrv) keys = g_strsplit(option->report != NULL ? option->report : ".", ".", 2);
    const json_t *value = json_object_get(row, keys[0]);
    value = keys[1] != NULL ? json_object_get(value, keys[1]) : value;
    return json_is_number(value) ? value : NULL;
}

static const char *choose_axis(const json_t *rows, const GPtrArray *keys)
{
    const char *axis = NULL;
    guint most = 1;
    for (guint k = 0; k < keys->len; k++) {
        g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
        bool are_numbers = true;
        size_t i = 0;
        const json_t *row = NULL;
        json_array_foreach (rows, i, row) {
            if (!row_has_figures(row))
                continue;
            are_numbers &= number_of(row, keys->pdata[k]) != NULL;
            g_hash_table_add(values, (gpointer)variant_setting(row, keys->pdata[k]));
        }
        if (are_numbers && g_hash_table_size(values) > most) {
            most = g_hash_table_size(values);
            axis = keys->pdata[k];
        }
    }
    return axis;
}

static const char *name_beside(const json_t *row, const GPtrArray *keys, const char *axis, GStringChunk *names)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint k = 0; k < keys->len; k++)
        if (keys->pdata[k] != axis)
            g_string_append_printf(name, "%s%s=%s", name->len > 0 ? " " : "", (const char *)keys->pdata[k],
                                   variant_setting(row, keys->pdata[k]));
    return g_string_chunk_insert_const(names, name->len > 0 ? name->str : text_of(row, "scenario"));
}

static void add_to_curve(GArray *curves, const char *name, ChartPoint point)
{
    guint position = 0;
    while (position < curves->len && g_array_index(curves, Curve, position).name != name)
        position++;
    if (position == curves->len)
        g_array_append_vals(
            curves, &(Curve){.name = name, .colour = position, .points = g_array_new(FALSE, FALSE, sizeof(ChartPoint))},
            1);
    g_array_append_val(g_array_index(curves, Curve, position).points, point);
}

void draw_variant_charts(GString *page, const json_t *rows)
{
    g_autoptr(GPtrArray) keys = variants_settings(rows);
    const char *axis = choose_axis(rows, keys);
    if (axis == NULL)
        return;
    g_autoptr(GStringChunk) names = g_string_chunk_new(256);
    g_autoptr(GArray) times = curves_new();
    g_autoptr(GArray) bytes = curves_new();
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        if (!row_has_figures(row))
            continue;
        const char *name = name_beside(row, keys, axis, names);
        const double x = json_number_value(number_of(row, axis));
        add_to_curve(times, name,
                     (ChartPoint){.x = x, .name = variant_setting(row, axis), .value = real_of(row, "simulated_time")});
        add_to_curve(bytes, name,
                     (ChartPoint){.x = x,
                                  .name = variant_setting(row, axis),
                                  .value = real_of(json_object_get(row, "traffic"), "bytes")});
    }
    chart_draw(page, &(Chart){.title = "Simulated time", .label = words_seconds, .parameter = axis, .curves = times});
    chart_draw(page, &(Chart){.title = "Bytes sent", .label = words_bytes, .parameter = axis, .curves = bytes});
}
