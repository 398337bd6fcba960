#include "sim/study/extrapolation.h"

#include "sim/json/json.h"
#include "sim/report/words.h"
#include "sim/study/forecast.h"
#include "sim/study/scaling.h"

#include <math.h>
#include <string.h>

/* On the fewest ranks, most have fewer neighbours than they will. */
enum { MOST_RUNS_FITTED = 6 };
#define POOR_ERROR 0.1
#define MOST_RANKS_SEARCHED 1e9

static gint compare_ranks(gconstpointer a, gconstpointer b)
{
    return (int)(integer_of(*(const json_t *const *)a, "ranks") - integer_of(*(const json_t *const *)b, "ranks"));
}

/* From the last of the first `count` runs. */
static Forecast *fit(const GPtrArray *runs, guint count)
{
    const guint fitted = MIN(count, MOST_RUNS_FITTED);
    return forecast_new((const json_t *const *)runs->pdata + count - fitted, fitted);
}

static double error_on(const Forecast *forecast, const json_t *run)
{
    const double seconds = real_of(run, "simulated_time");
    return seconds > 0 ? forecast_seconds(forecast, real_of(run, "ranks")) / seconds - 1 : 0;
}

/* To two digits, which is all that a forecast is good for. */
static json_t *rough_ranks(double ranks)
{
    const double unit = fmax(pow(10, floor(log10(ranks)) - 1), 1);
    return ranks > 0 ? json_integer(llround(round(ranks / unit) * unit)) : json_null();
}

/* A time that only creeps down towards a limit has ended its scaling, once it is within a twentieth of that. */
static void find_end_of_scaling(const Forecast *forecast, const GPtrArray *runs, json_t *extrapolation)
{
    const double stride = 1.02;
    const json_t *last = runs->pdata[runs->len - 1];
    const bool is_weak = g_strcmp0(text_of(row_sweep(last), "scaling"), "weak") == 0;
    const double ideal = real_of(last, "simulated_time") * real_of(row_sweep(last), "efficiency");
    const double first = real_of(runs->pdata[runs->len - MIN(runs->len, MOST_RUNS_FITTED)], "ranks");
    const int steps = (int)(log(MOST_RANKS_SEARCHED / first) / log(stride));
    double least = INFINITY;
    for (int step = 0; step <= 2 * steps; step++)
        least = fmin(least, forecast_seconds(forecast, first * pow(stride, step)));
    double half = 0;
    double end = 0;
    for (int step = steps; step >= 0; step--) {
        const double ranks = first * pow(stride, step);
        const double seconds = forecast_seconds(forecast, ranks);
        half = ideal * (is_weak ? 1 : real_of(last, "ranks") / ranks) < seconds / 2 ? ranks : half;
        end = !is_weak && seconds <= 1.05 * least ? ranks : end;
    }
    ADD_MEMBERS(extrapolation, {"half_efficiency_ranks", rough_ranks(half)}, {"scaling_ends_ranks", rough_ranks(end)});
}

static json_t *extrapolation_new(const Forecast *forecast, const GPtrArray *runs, double most_ranks)
{
    const json_t *last = runs->pdata[runs->len - 1];
    g_autoptr(Forecast) without_last = fit(runs, runs->len - 1);
    const double error = error_on(without_last, last);
    double misfit = 0;
    json_t *fitted = json_array();
    for (guint i = runs->len - MIN(runs->len, MOST_RUNS_FITTED); i < runs->len; i++) {
        misfit = fmax(misfit, fabs(error_on(forecast, runs->pdata[i])));
        json_array_append(fitted, json_object_get(runs->pdata[i], "ranks"));
    }
    json_t *extrapolation =
        ADD_MEMBERS(json_object(), {"fitted_ranks", fitted}, {"laws", forecast_laws(forecast, most_ranks)},
                    {"left_out_error", json_real(error)}, {"misfit", json_real(misfit)},
                    {"poor_fit", json_boolean(fmax(fabs(error), misfit) > POOR_ERROR)});
    find_end_of_scaling(forecast, runs, extrapolation);
    return extrapolation;
}

static json_t *row_new(const GPtrArray *runs, int64_t ranks)
{
    static const char *const shared[] = {"platform", "machine", "window", "parameters", "arguments"};
    const json_t *last = runs->pdata[runs->len - 1];
    json_t *row =
        ADD_MEMBERS(json_object(), {"format", json_integer(REPORT_FORMAT)}, {"verdict", json_string("extrapolated")},
                    {"unfinished", NULL}, {"scenario", json_incref(json_object_get(last, "scenario"))},
                    {"ranks", json_integer(ranks)}, {"checks", json_array()}, {"violations", json_array()});
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (json_equal(json_object_get(last, shared[i]), json_object_get(runs->pdata[0], shared[i])))
            json_object_set(row, shared[i], json_object_get(last, shared[i]));
    return ADD_MEMBERS(row, {"sweep", json_pack("{sn sn sO}", "key", "command", "settings",
                                                json_object_get(row_sweep(last), "settings"))});
}

static bool has_run_on(const GPtrArray *runs, int64_t ranks)
{
    for (guint i = 0; i < runs->len; i++)
        if (integer_of(runs->pdata[i], "ranks") == ranks)
            return true;
    return false;
}

static void extrapolate_series(GPtrArray *runs, const GArray *targets, json_t *rows)
{
    if (runs->len < EXTRAPOLATION_LEAST_RUNS)
        return;
    g_ptr_array_sort(runs, compare_ranks);
    g_autoptr(Forecast) forecast = fit(runs, runs->len);
    int64_t most = 0;
    for (guint i = 0; i < targets->len; i++)
        most = MAX(most, g_array_index(targets, int64_t, i));
    g_autoptr(json_t) extrapolation = extrapolation_new(forecast, runs, (double)most);
    json_object_set_new(extrapolation, "most_ranks", json_integer(most));
    for (guint i = 0; i < targets->len; i++) {
        const int64_t ranks = g_array_index(targets, int64_t, i);
        if (has_run_on(runs, ranks))
            continue;
        json_t *row = row_new(runs, ranks);
        forecast_describe(forecast, (double)ranks, row);
        json_object_set(row, "extrapolation", extrapolation);
        json_array_append_new(rows, row);
    }
}

json_t *rows_extrapolate(const json_t *rows, const GArray *targets)
{
    json_t *all = json_array();
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        json_array_append(all, row);
        if (row_has_figures(row) && integer_of(row, "ranks") > 1)
            g_ptr_array_add(runs, row);
        if (g_strcmp0(text_of(row_sweep(json_array_get(rows, i + 1)), "series"), text_of(row_sweep(row), "series")) ==
            0)
            continue;
        extrapolate_series(runs, targets, all);
        g_ptr_array_set_size(runs, 0);
    }
    return all;
}

Table *extrapolation_table(const json_t *row)
{
    enum { LAWS_SHOWN = 8 };
    const json_t *extrapolation = json_object_get(row, "extrapolation");
    const json_t *laws = json_object_get(extrapolation, "laws");
    g_autofree char *most = words_number(integer_of(extrapolation, "most_ranks"));
    Table *table = table_new("lllr");
    table_add_headings(table, "place,cost,law in seconds");
    table_add(table, "on %s ranks", most);
    for (size_t i = 0; i < MIN(json_array_size(laws), LAWS_SHOWN); i++) {
        const json_t *law = json_array_get(laws, i);
        table_take(table, words_line(law));
        table_add(table, "%s%s", text_of(law, "kind"),
                  strcmp(text_of(law, "kind"), "transfer") == 0 ? " and contention" : "");
        table_add(table, "%s", text_of(law, "law"));
        table_take(table, words_seconds(real_of(law, "seconds")));
    }
    return table;
}

static char *describe_end(const json_t *extrapolation)
{
    g_autofree char *half = words_number(integer_of(extrapolation, "half_efficiency_ranks"));
    g_autofree char *end = words_number(integer_of(extrapolation, "scaling_ends_ranks"));
    if (integer_of(extrapolation, "scaling_ends_ranks") > 0 && integer_of(extrapolation, "half_efficiency_ranks") > 0)
        return g_strdup_printf("Efficiency is below 50%% from about %s ranks, and scaling ends near %s, past which the "
                               "time falls by less than 5%%.",
                               half, end);
    return integer_of(extrapolation, "half_efficiency_ranks") > 0
               ? g_strdup_printf("Scaling ends near %s ranks, where efficiency is below 50%%.", half)
               : g_strdup("By these laws scaling never ends: efficiency stays above 50% up to a billion ranks.");
}

GStrv extrapolation_remarks(const json_t *row)
{
    const json_t *extrapolation = json_object_get(row, "extrapolation");
    const json_t *fitted = json_object_get(extrapolation, "fitted_ranks");
    g_autofree char *largest = words_number(json_integer_value(json_array_get(fitted, json_array_size(fitted) - 1)));
    GStrv remarks = g_new0(char *, 4);
    remarks[0] = describe_end(extrapolation);
    remarks[1] = g_strdup_printf("Fitted without the run on %s ranks, the laws have an error of %+.1f%% there.",
                                 largest, round(1000 * real_of(extrapolation, "left_out_error")) / 10 + 0.0);
    if (json_is_true(json_object_get(extrapolation, "poor_fit")))
        remarks[2] = g_strdup_printf(
            "This is a poor fit, which is off by up to %.0f%%: don't rely on these rows.",
            100 * fmax(fabs(real_of(extrapolation, "left_out_error")), real_of(extrapolation, "misfit")));
    return remarks;
}
