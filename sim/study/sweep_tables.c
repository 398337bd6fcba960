#include "sim/study/sweep_tables.h"

#include "sim/report/advice_words.h"
#include "sim/report/path_words.h"
#include "sim/report/words.h"
#include "sim/study/extrapolation.h"
#include "sim/study/row_words.h"
#include "sim/study/scaling.h"
#include "sim/study/variants.h"

#include <string.h>

static size_t series_end(const json_t *rows, size_t first)
{
    size_t end = first;
    while (end < json_array_size(rows) && strcmp(text_of(row_sweep(json_array_get(rows, end)), "series"),
                                                 text_of(row_sweep(json_array_get(rows, first)), "series")) == 0)
        end++;
    return end;
}

/* NULL if the series has none with figures. */
static const json_t *first_with_figures(const json_t *rows, size_t first)
{
    for (size_t i = first; i < series_end(rows, first); i++)
        if (row_has_figures(json_array_get(rows, i)))
            return json_array_get(rows, i);
    return NULL;
}

const json_t *series_largest_run(const json_t *rows, size_t first)
{
    const json_t *largest = NULL;
    for (size_t i = first, end = series_end(rows, first); i < end; i++) {
        const json_t *row = json_array_get(rows, i);
        if (row_has_figures(row) && !row_is_extrapolated(row) &&
            integer_of(row, "ranks") > integer_of(largest, "ranks"))
            largest = row;
    }
    return largest;
}

/* If so, each row names its own; else the heading names them. */
static bool parameters_vary(const json_t *rows, size_t first)
{
    const json_t *sample = first_with_figures(rows, first);
    for (size_t i = first, end = series_end(rows, first); i < end; i++) {
        const json_t *row = json_array_get(rows, i);
        if (row_has_figures(row) && !row_is_extrapolated(row) && !rows_share_problem(row, sample))
            return true;
    }
    return false;
}

char *series_heading(const json_t *rows, size_t position)
{
    const json_t *first = json_array_get(rows, position);
    const json_t *sample = first_with_figures(rows, position);
    const char *name = text_of(row_sweep(first), "series");
    GString *text = g_string_new(g_str_has_prefix(name, text_of(first, "scenario")) ? "" : text_of(first, "scenario"));
    g_string_append_printf(text, "%s%s", text->len > 0 && *name != '\0' ? " " : "", name);
    g_autofree char *parameters = words_parameters(sample);
    if (sample != NULL)
        g_string_append_printf(text, ": %s scaling", text_of(row_sweep(sample), "scaling"));
    if (*parameters != '\0' && !parameters_vary(rows, position))
        g_string_append_printf(text, ", %s", parameters);
    g_autofree char *window = words_window(sample);
    if (window != NULL)
        g_string_append_printf(text, ", %s", window);
    return g_string_free(text, FALSE);
}

static void add_row(Table *table, const json_t *row, bool names_parameters)
{
    const json_t *speedup = json_object_get(row_sweep(row), "speedup");
    table_take(table, words_number(integer_of(row, "ranks")));
    table_take(table, row_time_words(row));
    if (json_is_number(speedup))
        table_add(table, "%.*f", json_number_value(speedup) >= 100 ? 0 : 2, json_number_value(speedup));
    else
        table_add(table, "-");
    table_take(table, row_share_words(row, "efficiency"));
    table_take(table, row_share_words(row, "communication_share"));
    table_take(table, row_traffic_words(row, "bytes"));
    table_take(table, row_excess_words(row));
    g_autofree char *verdict = row_verdict_words(row);
    g_autofree char *parameters = names_parameters && row_has_figures(row) ? words_parameters(row) : g_strdup("");
    table_add(table, "%s%s%s", verdict, *parameters != '\0' ? ", " : "", parameters);
}

Table *series_table(const json_t *rows, size_t *position)
{
    Table *table = table_new("rrrrrrrl");
    table_add_headings(table, "ranks,time,speed-up,efficiency,communication,bytes,of minimum,verdict");
    const bool names_parameters = parameters_vary(rows, *position);
    for (const size_t end = series_end(rows, *position); *position < end; ++*position)
        add_row(table, json_array_get(rows, *position), names_parameters);
    return table;
}

static void append_extrapolation(GString *text, const json_t *row)
{
    g_autoptr(Table) laws = extrapolation_table(row);
    table_append_text(laws, "  ", g_string_append_c(text, '\n'));
    g_auto(GStrv) remarks = extrapolation_remarks(row);
    for (char **remark = remarks; *remark != NULL; remark++)
        g_string_append_printf(text, "  %s\n", *remark);
}

/* Advice would swamp the tables of several series. */
static void append_limit(GString *text, const json_t *run, bool with_advice)
{
    g_autofree char *path = path_summary(run);
    if (path == NULL)
        return;
    append_count(g_string_append(text, "\n  critical  on "), integer_of(run, "ranks"), "rank");
    g_string_append_printf(text, ": %s\n", path);
    if (with_advice)
        advice_append_text(run, text);
}

static char *variants_to_text(const json_t *rows)
{
    g_autofree char *heading = variants_heading(rows);
    g_autoptr(Table) table = variants_table(rows);
    g_autofree char *conclusion = variants_conclusion(rows);
    GString *text = g_string_append_c(g_string_new(heading), '\n');
    table_append_text(table, "  ", text);
    g_string_append_printf(text, "%s\n", conclusion);
    return g_string_free(text, FALSE);
}

char *sweep_to_text(const json_t *rows)
{
    if (variants_are_all(rows))
        return variants_to_text(rows);
    GString *text = g_string_new(NULL);
    for (size_t position = 0; position < json_array_size(rows);) {
        const size_t first = position;
        g_autofree char *heading = series_heading(rows, position);
        g_string_append_printf(text, "%s%s\n", position > 0 ? "\n" : "", heading);
        g_autoptr(Table) table = series_table(rows, &position);
        table_append_text(table, "  ", text);
        if (row_is_extrapolated(json_array_get(rows, position - 1)))
            append_extrapolation(text, json_array_get(rows, position - 1));
        append_limit(text, series_largest_run(rows, first), position - first == json_array_size(rows));
    }
    g_autoptr(Table) best = variants_best_table(rows);
    /* Different scenarios need not be rivals. */
    const bool has_one_scenario = g_strcmp0(text_of(json_array_get(rows, 0), "scenario"),
                                            text_of(json_array_get(rows, json_array_size(rows) - 1), "scenario")) == 0;
    if (has_one_scenario && variants_exist(rows) && table_rows(best) > 0)
        table_append_text(best, "  ", g_string_append(text, "\nThe best on each number of ranks\n"));
    return g_string_free(text, FALSE);
}

static char *csv_value(const json_t *value)
{
    if (json_is_real(value))
        return element_to_string(TYPE_DOUBLE, &(double){json_real_value(value)});
    return json_is_integer(value) ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
                                  : g_strdup(json_is_string(value) ? json_string_value(value) : "");
}

static json_t *labelled_parameters(const json_t *row)
{
    json_t *labelled = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(row, "parameters"), name, value) {
        g_autofree char *label = parameter_label(name);
        json_object_set(labelled, label, value);
    }
    return labelled;
}

/* A column for each of the names that some row has. A parameter's value wins over the formula that gave it. */
static json_t *setting_columns(const json_t *rows, GString *alignment)
{
    json_t *columns = json_object();
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        json_object_update_new(columns, labelled_parameters(row));
        json_object_update_missing(columns, json_object_get(row_sweep(row), "settings"));
    }
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (columns, name, value)
        g_string_append_c(alignment, json_is_string(value) ? 'l' : 'r');
    return columns;
}

static void add_csv_row(Table *table, const json_t *row, json_t *columns)
{
    table_add(table, "%s", text_of(row, "scenario"));
    table_take(table, csv_value(json_object_get(row, "ranks")));
    const char *name = NULL;
    const json_t *kind = NULL;
    g_autoptr(json_t) parameters = labelled_parameters(row);
    json_object_foreach (columns, name, kind) {
        const json_t *typed = json_object_get(json_object_get(row_sweep(row), "settings"), name);
        const bool is_plain = json_is_string(kind) ||
                              (typed != NULL && g_regex_match_simple("^-?[0-9.e]+\\z", json_string_value(typed), 0, 0));
        const json_t *parameter = json_object_get(parameters, name);
        table_take(table, csv_value(parameter != NULL ? parameter : is_plain ? typed : NULL));
    }
    g_autofree char *failure = row_failure(row);
    const json_t *sweep = row_sweep(row);
    const json_t *traffic = row_has_figures(row) ? json_object_get(row, "traffic") : NULL;
    const json_t *values[] = {json_object_get(row, "verdict"),
                              json_object_get(sweep, "scaling"),
                              row_has_figures(row) ? json_object_get(row, "simulated_time") : NULL,
                              json_object_get(sweep, "speedup"),
                              json_object_get(sweep, "efficiency"),
                              json_object_get(sweep, "communication_share"),
                              json_object_get(traffic, "messages"),
                              json_object_get(traffic, "bytes"),
                              json_object_get(traffic, "minimum_bytes")};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        table_take(table, csv_value(values[i]));
    table_add(table, "%s", failure != NULL ? failure : "");
}

char *sweep_to_csv(const json_t *rows)
{
    g_autoptr(GString) alignment = g_string_new("lr");
    g_autoptr(json_t) columns = setting_columns(rows, alignment);
    g_autoptr(Table) table = table_new(g_string_append(alignment, "llrrrrrrrl")->str);
    table_add_headings(table, "scenario,ranks");
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (columns, name, value)
        table_add(table, "%s", name);
    table_add_headings(table, FIGURE_COLUMNS);
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_csv_row(table, json_array_get(rows, i), columns);
    GString *csv = g_string_new(NULL);
    table_append_csv(table, csv);
    return g_string_free(csv, FALSE);
}

char *sweep_to_json_lines(const json_t *rows)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        g_autofree char *line = report_to_json(json_array_get(rows, i));
        g_string_append_printf(text, "%s\n", line);
    }
    return g_string_free(text, FALSE);
}
