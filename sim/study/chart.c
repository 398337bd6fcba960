#include "sim/study/chart.h"

#include "sim/report/page.h"
#include "sim/report/words.h"

#include <math.h>

enum { LEFT = 66, TOP = 32, WIDTH = 440, HEIGHT = 270, BELOW = 46, KEY_PITCH = 18 };

typedef struct {
    double least, greatest;
    bool logarithmic;
} Scale;

static double fraction(const Scale *scale, double value)
{
    return scale->logarithmic ? log(value / scale->least) / log(scale->greatest / scale->least)
                              : value / scale->greatest;
}

typedef struct {
    Scale x, y;
} Plot;

static double x_of(const Plot *plot, double ranks)
{
    return LEFT + WIDTH * fraction(&plot->x, ranks);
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
    Plot plot = {{INFINITY, 0, true}, {INFINITY, 0, chart->logarithmic}};
    for (guint i = 0; i < chart->curves->len; i++) {
        for (guint k = 0; k < curve_at(chart, i)->points->len; k++) {
            const ChartPoint *point = &g_array_index(curve_at(chart, i)->points, ChartPoint, k);
            plot.x = (Scale){fmin(plot.x.least, point->ranks), fmax(plot.x.greatest, point->ranks), true};
            plot.y = (Scale){fmin(plot.y.least, point->value), fmax(plot.y.greatest, point->value), chart->logarithmic};
        }
    }
    plot.x = (Scale){plot.x.least / 1.15, plot.x.greatest * 1.15, true};
    plot.y.least /= 1.45;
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

/* At the numbers of ranks that were run, as far as their labels fit. */
static void draw_ranks(GString *page, const Chart *chart, const Plot *plot)
{
    enum { LABEL_WIDTH = 44 };
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < chart->curves->len; i++) {
        for (guint k = 0; k < curve_at(chart, i)->points->len; k++) {
            const double ranks = g_array_index(curve_at(chart, i)->points, ChartPoint, k).ranks;
            const double x = x_of(plot, ranks);
            bool fits = true;
            for (guint t = 0; t < taken->len; t++)
                fits &= fabs(g_array_index(taken, double, t) - x) >= LABEL_WIDTH;
            if (!fits)
                continue;
            g_array_append_val(taken, x);
            g_autofree char *label = words_number((json_int_t)ranks);
            svg_line(page, x, TOP, x, TOP + HEIGHT, GRID_COLOUR);
            svg_text(page, x, TOP + HEIGHT + 17, "middle", label);
        }
    }
    svg_line(page, LEFT, TOP + HEIGHT, LEFT + WIDTH, TOP + HEIGHT, AXIS_COLOUR);
    svg_text(page, LEFT + WIDTH / 2.0, TOP + HEIGHT + 35, "middle", "ranks (dashed: ideal)");
}

static void draw_curve(GString *page, const Chart *chart, const Plot *plot, const Curve *curve)
{
    const char *colour = curve->is_ideal ? "#888888" : series_colour(curve->colour);
    page_add(page, "<polyline fill='none' stroke='%s' stroke-width='%s' stroke-dasharray='%s' points='", colour,
             curve->is_ideal ? "1.2" : "2",
             curve->is_ideal                 ? "6 4"
             : series_repeats(curve->colour) ? "2 3"
                                             : "none");
    for (guint k = 0; k < curve->points->len; k++) {
        const ChartPoint *point = &g_array_index(curve->points, ChartPoint, k);
        g_string_append_printf(page, "%.1f,%.1f ", x_of(plot, point->ranks), y_of(plot, point->value));
    }
    g_string_append(page, "'/>\n");
    for (guint k = 0; !curve->is_ideal && k < curve->points->len; k++) {
        const ChartPoint *point = &g_array_index(curve->points, ChartPoint, k);
        g_autofree char *label = chart->label(point->value);
        page_add(page, "<circle cx='%.1f' cy='%.1f' r='3.2' fill='%s'><title>%s on %.0f ranks: %s</title></circle>\n",
                 x_of(plot, point->ranks), y_of(plot, point->value), colour, curve->name, point->ranks, label);
    }
}

void chart_draw(GString *page, const Chart *chart)
{
    const Plot plot = fit(chart);
    if (plot.y.greatest == 0)
        return;
    int named = 0;
    for (guint i = 0; i < chart->curves->len; i++)
        named += !curve_at(chart, i)->is_ideal;
    svg_begin(page, LEFT + WIDTH + 30, TOP + HEIGHT + BELOW + KEY_PITCH * named + 16, chart->title);
    page_add(page, "<text x='%d' y='20' font-size='15' font-weight='bold'>%s</text>\n", LEFT, chart->title);
    draw_levels(page, chart, &plot);
    draw_ranks(page, chart, &plot);
    for (guint i = 0, row = 0; i < chart->curves->len; i++) {
        const Curve *curve = curve_at(chart, i);
        draw_curve(page, chart, &plot, curve);
        if (!curve->is_ideal)
            svg_key(page, LEFT, TOP + HEIGHT + BELOW + 12 + KEY_PITCH * row++, series_colour(curve->colour),
                    curve->name);
    }
    svg_end(page);
}
