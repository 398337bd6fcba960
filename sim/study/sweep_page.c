#include "sim/study/sweep_page.h"

#include "sim/report/page.h"
#include "sim/report/words.h"
#include "sim/study/chart.h"
#include "sim/study/scaling.h"
#include "sim/study/sweep_tables.h"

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
    static const char *const keys[] = {NULL, "speedup", "efficiency", "communication_share"};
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

static void curve_clear(gpointer curve)
{
    g_array_unref(((Curve *)curve)->points);
}

static gint compare_ranks(gconstpointer a, gconstpointer b)
{
    return (int)(((const ChartPoint *)a)->ranks - ((const ChartPoint *)b)->ranks);
}

/* Two for each series: the ideal, and the measured. */
static GArray *curves_of(const json_t *rows, Figure figure)
{
    GArray *curves = g_array_new(FALSE, FALSE, sizeof(Curve));
    g_array_set_clear_func(curves, curve_clear);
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
        const ChartPoint points[] = {{real_of(row, "ranks"), ideal(row, figure)},
                                     {real_of(row, "ranks"), measured(row, figure)}};
        for (guint k = 0; k < G_N_ELEMENTS(points); k++)
            g_array_append_vals(g_array_index(curves, Curve, curves->len - 2 + k).points, &points[k], 1);
    }
    for (guint k = 0; k < curves->len; k++)
        g_array_sort(g_array_index(curves, Curve, k).points, compare_ranks);
    return curves;
}

char *sweep_page(const json_t *rows)
{
    static const Chart charts[FIGURE_COUNT] = {{"Simulated time", true, words_seconds, NULL},
                                               {"Speed-up", true, plain, NULL},
                                               {"Efficiency", false, percentage, NULL},
                                               {"Share of time spent communicating", false, percentage, NULL}};
    GString *page = page_begin("Scaling study");
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        g_autoptr(GArray) curves = curves_of(rows, figure);
        Chart chart = charts[figure];
        chart.curves = curves;
        chart_draw(page, &chart);
    }
    for (size_t position = 0; position < json_array_size(rows);) {
        g_autofree char *heading = series_heading(rows, position);
        page_add(page, "<h2>%s</h2>\n", heading);
        g_autoptr(Table) table = series_table(rows, &position);
        table_append_html(table, page);
    }
    return page_end(page);
}
