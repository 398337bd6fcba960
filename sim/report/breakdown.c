#include "sim/report/breakdown.h"

#include "sim/record/stopwatch.h"
#include "sim/report/words.h"

static bool is_among_costliest(const json_t *list, size_t position, size_t limit)
{
    const double own = costs_seconds(json_array_get(list, position));
    size_t ahead = 0;
    for (size_t i = 0; i < json_array_size(list) && ahead < limit; i++) {
        const double other = costs_seconds(json_array_get(list, i));
        ahead += other > own || (other == own && i < position);
    }
    return ahead < limit;
}

static void add_seconds(Table *table, const json_t *costs, Activity activity)
{
    const double seconds = real_of(costs, activity_names[activity]);
    table_take(table, seconds > 0 ? words_seconds(seconds) : g_strdup("-"));
}

static void add_communication(Table *table, const json_t *costs)
{
    add_seconds(table, costs, ACTIVITY_WAIT);
    add_seconds(table, costs, ACTIVITY_COLLECTIVE);
    table_take(table, words_number(integer_of(costs, "messages")));
    table_take(table, words_number(integer_of(costs, "bytes")));
}

/* That of an imported scenario's C, or of a compiled program with several files. */
static bool needs_column_of_files(const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (text_of(json_array_get(rows, i), "c_file") != NULL ||
            g_strcmp0(text_of(json_array_get(rows, i), "file"), text_of(json_array_get(rows, 0), "file")) != 0)
            return true;
    return false;
}

/* The columns that are given follow those of the line and its file. */
static Table *table_of_lines(bool names_files, const char *alignment, const char *headings)
{
    g_autofree char *all = g_strconcat(names_files ? "rl" : "r", alignment, NULL);
    Table *table = table_new(all);
    table_add_headings(table, names_files ? "line,from" : "line");
    table_add_headings(table, headings);
    return table;
}

static void add_line(Table *table, bool names_files, const json_t *row)
{
    table_add(table, "%lld", integer_of(row, "line"));
    g_autofree char *c_line =
        text_of(row, "file") != NULL ? g_path_get_basename(text_of(row, "file")) : c_line_words(row);
    if (names_files)
        table_add(table, "%s", c_line != NULL ? c_line : "-");
}

Table *breakdown_by_line(const json_t *report, size_t limit, int text_width)
{
    const json_t *lines = json_object_get(report, "lines");
    const bool names_files = needs_column_of_files(lines);
    Table *table = table_of_lines(names_files, "rrrrrrl", "compute,wait,collectives,messages,bytes,imbalance,");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        if (!is_among_costliest(lines, i, limit))
            continue;
        add_line(table, names_files, line);
        add_seconds(table, line, ACTIVITY_COMPUTE);
        add_communication(table, line);
        table_take(table, real_of(line, "imbalance") > 0 ? g_strdup_printf("%.2f", real_of(line, "imbalance"))
                                                         : g_strdup("-"));
        const bool fits = g_utf8_strlen(text_of(line, "text"), -1) <= text_width;
        g_autofree char *start = fits ? NULL : g_utf8_substring(text_of(line, "text"), 0, text_width - 3);
        table_add(table, "%s%s", fits ? text_of(line, "text") : start, fits ? "" : "...");
    }
    return table;
}

Table *breakdown_by_array(const json_t *report, size_t limit)
{
    Table *table = table_new("lrrrrrr");
    table_add_headings(table, "array,wait,collectives,messages,bytes,minimum,reduced");
    const json_t *arrays = json_object_get(report, "arrays");
    for (size_t i = 0; i < json_array_size(arrays); i++) {
        const json_t *array = json_array_get(arrays, i);
        if (!is_among_costliest(arrays, i, limit))
            continue;
        table_add(table, "%s", text_of(array, "name"));
        add_communication(table, array);
        table_take(table, json_is_integer(json_object_get(array, "minimum_bytes"))
                              ? words_number(integer_of(array, "minimum_bytes"))
                              : g_strdup("-"));
        table_take(table, words_number(integer_of(array, "reduction_bytes")));
    }
    return table;
}

static char *explain_fallback(const char *fallback, const json_t *offload)
{
    if (g_strcmp0(fallback, "size") == 0)
        return g_strdup_printf("size: above the limit of %lld bytes", integer_of(offload, "limit"));
    if (g_strcmp0(fallback, "nodes") == 0)
        return g_strdup_printf("nodes: fewer than %lld hosts", integer_of(offload, "nodes"));
    return g_strdup(g_strcmp0(fallback, "type") == 0        ? "type: complex and Fortran types are not offloaded"
                    : g_strcmp0(fallback, "operation") == 0 ? "operation: && and || are offloaded only on integers"
                    : g_strcmp0(fallback, "layout") == 0    ? "layout: not one contiguous run of one array"
                                                            : "");
}

Table *breakdown_of_collectives(const json_t *report)
{
    const json_t *paths =
        g_strcmp0(text_of(report, "collectives"), "flat") != 0 ? json_object_get(report, "collective_paths") : NULL;
    const bool names_files = needs_column_of_files(paths);
    Table *table = table_of_lines(names_files, "llrrrll", "collective,array,calls,largest,time,path,fallback");
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const json_t *row = json_array_get(paths, i);
        add_line(table, names_files, row);
        table_add(table, "%s", text_of(row, "kind"));
        table_add(table, "%s", text_of(row, "array") != NULL ? text_of(row, "array") : "-");
        table_take(table, words_number(integer_of(row, "calls")));
        table_take(table, words_bytes(real_of(row, "largest_bytes")));
        table_take(table, words_seconds(real_of(row, "time")));
        table_add(table, "%s", text_of(row, "path"));
        table_take(table, explain_fallback(text_of(row, "fallback"), json_object_get(report, "offload")));
    }
    return table;
}

char *breakdown_of_time(const json_t *report)
{
    const json_t *time = json_object_get(report, "time");
    if (costs_seconds(time) == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        if (real_of(time, activity_names[activity]) > 0)
            g_string_append_printf(text, "%s%.0f%% %s", text->len > 0 ? ", " : "",
                                   100 * real_of(time, activity_names[activity]) / costs_seconds(time),
                                   activity_names[activity]);
    if (real_of(time, "imbalance") >= 1.005)
        g_string_append_printf(text, "; rank %d computes %.2f times the mean", (int)integer_of(time, "busiest_rank"),
                               real_of(time, "imbalance"));
    return g_string_free(text, FALSE);
}
