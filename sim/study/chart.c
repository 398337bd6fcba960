#include "sim/study/chart.h"

#include "sim/report/page.h"
#include "sim/report/words.h"

#include <math.h>
#include <string.h>

enum { LEFT = 66, TOP = 32, WIDTH = 440, HEIGHT = 270, BELOW = 46, KEY_PITCH = 18 };

typedef struct {
    double least, greatest;
    bool logarithmic;
} Scale;

static double fraction(const Scale *scale, double value)
{
    return scale->logarithmic ? log(value / scale->least) / log(scale->greatest / scale->least)
                              : (value - scale->least) / (scale->greatest - scale->least);
}

typedef struct {
    Scale x, y;
} Plot;

static double x_of(const Plot *plot, double x)
{
    return LEFT + WIDTH * fraction(&plot->x, x);
}

static double y_of(const Plot *plot, double value)
{
    return TOP + HEIGHT * (1 - fraction(&plot->y, value));
}

static const Curve *curve_at(const Chart *chart, guint i)
{
    return &g_array_index(chart->curves, Curve, i);
}

static Plot fit(const Chart *chart)
{
    Plot plot = {{INFINITY, -INFINITY, true}, {INFINITY, 0, chart->logarithmic}};
    for (guint i = 0; i < chart->curves->len; i++) {
        for (guint k = 0; k < curve_at(chart, i)->points->len; k++) {
            const ChartPoint *point = &g_array_index(curve_at(chart, i)->points, ChartPoint, k);
            plot.x = (Scale){fmin(plot.x.least, point->x), fmax(plot.x.greatest, point->x), true};
            plot.y = (Scale){fmin(plot.y.least, point->value), fmax(plot.y.greatest, point->value), chart->logarithmic};
        }
    }
    const double margin = fmax((plot.x.greatest - plot.x.least) / 25, 1e-30);
    plot.x = chart->parameter == NULL || (plot.x.least > 0 && plot.x.greatest >= 16 * plot.x.least)
                 ? (Scale){plot.x.least / 1.15, plot.x.greatest * 1.15, true}
                 : (Scale){plot.x.least - margin, plot.x.greatest + margin, false};
    plot.y.least = chart->logarithmic ? plot.y.least / 1.45 : 0;
    plot.y.greatest *= chart->logarithmic ? 1.45 : 1.08;
    return plot;
}

static void draw_level(GString *page, const Chart *chart, const Plot *plot, double value)
{
    if (value > plot->y.greatest || (chart->logarithmic && value < plot->y.least))
        return;
    g_autofree char *label = chart->label(value);
    svg_line(page, LEFT, y_of(plot, value), LEFT + WIDTH, y_of(plot, value), GRID_COLOUR);
    svg_text(page, LEFT - 6, y_of(plot, value) + 4, "end", label);
}

static void draw_levels(GString *page, const Chart *chart, const Plot *plot)
{
    static const double within_decade[] = {1, 2, 5};
    const int first = (int)floor(log10(plot->y.least));
    const int last = (int)ceil(log10(plot->y.greatest));
    for (int decade = first; chart->logarithmic && decade <= last; decade++)
        for (size_t i = 0; i < (last - first > 4 ? 1 : G_N_ELEMENTS(within_decade)); i++)
            draw_level(page, chart, plot, within_decade[i] * pow(10, decade));
    for (int level = 0; !chart->logarithmic && level <= 6; level++)
        draw_level(page, chart, plot, level * round_step(plot->y.greatest, 6));
}

static char *label_of_x(const ChartPoint *point)
{
    return point->name != NULL ? g_strdup(point->name) : words_number((json_int_t)point->x);
}

/* At the values that were run, as far as their labels fit. */
static void draw_x_axis(GString *page, const Chart *chart, const Plot *plot)
{
    enum { DIGIT_WIDTH = 7 };
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < chart->curves->len; i++) {
        for (guint k = 0; k < curve_at(chart, i)->points->len; k++) {
            const ChartPoint *point = &g_array_index(curve_at(chart, i)->points, ChartPoint, k);
            const double x = x_of(plot, point->x);
            g_autofree char *label = label_of_x(point);
            bool fits = true;
            for (guint t = 0; t < taken->len; t++)
                fits &= fabs(g_array_index(taken, double, t) - x) >= DIGIT_WIDTH * ((double)strlen(label) + 1);
            if (!fits)
                continue;
            g_array_append_val(taken, x);
            svg_line(page, x, TOP, x, TOP + HEIGHT, GRID_COLOUR);
            svg_text(page, x, TOP + HEIGHT + 17, "middle", label);
        }
    }
    svg_line(page, LEFT, TOP + HEIGHT, LEFT + WIDTH, TOP + HEIGHT, AXIS_COLOUR);
    svg_text(page, LEFT + WIDTH / 2.0, TOP + HEIGHT + 35, "middle",
             chart->parameter != NULL ? chart->parameter : "ranks");
}

static const ChartPoint *point_at(const Curve *curve, guint k)
{
    return &g_array_index(curve->points, ChartPoint, k);
}

static void draw_line(GString *page, const Plot *plot, const Curve *curve, bool is_extrapolated)
{
    GString *moves = g_string_new(NULL);
    for (guint k = 1; k < curve->points->len; k++) {
        const ChartPoint *from = point_at(curve, k - 1);
        const ChartPoint *to = point_at(curve, k);
        if ((!curve->is_ideal && (from->is_extrapolated || to->is_extrapolated)) == is_extrapolated)
            g_string_append_printf(moves, "M%.1f %.1fL%.1f %.1f", x_of(plot, from->x), y_of(plot, from->value),
                                   x_of(plot, to->x), y_of(plot, to->value));
    }
    g_autofree char *path = g_string_free(moves, FALSE);
    if (*path != '\0')
        page_add(page, "<path fill='none' stroke='%s' stroke-width='%s' stroke-dasharray='%s' d='%s'/>\n",
                 curve->is_ideal ? "#aaaaaa" : series_colour(curve->colour), curve->is_ideal ? "1" : "2",
                 is_extrapolated                                     ? "7 5"
                 : !curve->is_ideal && series_repeats(curve->colour) ? "2 3"
                                                                     : "none",
                 path);
}

static void draw_curve(GString *page, const Chart *chart, const Plot *plot, const Curve *curve)
{
    const char *colour = series_colour(curve->colour);
    draw_line(page, plot, curve, false);
    draw_line(page, plot, curve, true);
    for (guint k = 0; !curve->is_ideal && k < curve->points->len; k++) {
        const ChartPoint *point = point_at(curve, k);
        g_autofree char *label = chart->label(point->value);
        g_autofree char *where = chart->parameter != NULL ? g_strdup_printf("with %s=%s", chart->parameter, point->name)
                                                          : g_strdup_printf("on %.0f ranks", point->x);
        page_add(page, "<circle cx='%.1f' cy='%.1f' r='3' stroke='%s' fill='%s'><title>%s %s: %s%s</title></circle>\n",
                 x_of(plot, point->x), y_of(plot, point->value), colour, point->is_extrapolated ? "#ffffff" : colour,
                 curve->name, where, label, point->is_extrapolated ? ", extrapolated" : "");
    }
}

static void curve_clear(gpointer curve)
{
    g_array_unref(((Curve *)curve)->points);
}

GArray *curves_new(void)
{
    GArray *curves = g_array_new(FALSE, FALSE, sizeof(Curve));
    g_array_set_clear_func(curves, curve_clear);
    return curves;
}

static gint compare_points(gconstpointer a, gconstpointer b)
{
    return (((const ChartPoint *)a)->x > ((const ChartPoint *)b)->x) -
           (((const ChartPoint *)a)->x < ((const ChartPoint *)b)->x);
}

void chart_draw(GString *page, const Chart *chart)
{
    const Plot plot = fit(chart);
    if (plot.y.greatest == 0)
        return;
    int named = 0;
    for (guint i = 0; i < chart->curves->len; i++) {
        g_array_sort(curve_at(chart, i)->points, compare_points);
        named += !curve_at(chart, i)->is_ideal;
    }
    svg_begin(page, LEFT + WIDTH + 30, TOP + HEIGHT + BELOW + KEY_PITCH * named + 16, chart->title);
    page_add(page, "<text x='%d' y='20' font-size='15' font-weight='bold'>%s</text>\n", LEFT, chart->title);
    draw_levels(page, chart, &plot);
    draw_x_axis(page, chart, &plot);
    for (guint i = 0, row = 0; i < chart->curves->len; i++) {
        const Curve *curve = curve_at(chart, i);
        draw_curve(page, chart, &plot, curve);
        if (!curve->is_ideal)
            svg_key(page, LEFT, TOP + HEIGHT + BELOW + 12 + KEY_PITCH * row++, series_colour(curve->colour),
                    curve->name);
    }
    svg_end(page);
}
