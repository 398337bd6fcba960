#include "sim/report/path_words.h"

#include "sim/json/json.h"
#include "sim/report/words.h"

#include <string.h>

/* Smaller parts are left out of a summary. */
#define LEAST_SHARE 0.05

static char *spaced(const char *name)
{
    return g_strdelimit(g_strdup(name), "_", ' ');
}

char *cause_words(Cause cause)
{
    return spaced(cause_names[cause]);
}

const char *cause_colour(Cause cause)
{
    static const char *const colours[CAUSE_COUNT] = {
        [CAUSE_COMPUTE] = "#0072b2",       [CAUSE_COLLECTIVE] = "#009e73", [CAUSE_LATE_SENDER] = "#666666",
        [CAUSE_LATE_RECEIVER] = "#aaaaaa", [CAUSE_LATENCY] = "#e69f00",    [CAUSE_TRANSFER] = "#d55e00",
        [CAUSE_CONTENTION] = "#cc79a7",    [CAUSE_OVERHEAD] = "#56b4e9"};
    return colours[cause];
}

double mean_seconds_of_cause(const json_t *costs, Cause cause)
{
    static const char *const keys[CAUSE_COUNT] = {
        [CAUSE_COMPUTE] = "compute", [CAUSE_COLLECTIVE] = "collectives", [CAUSE_TRANSFER] = "wait"};
    return keys[cause] != NULL ? real_of(costs, keys[cause]) : 0;
}

double path_seconds(const json_t *report, Cause cause)
{
    if (json_object_get(report, "critical_path") == NULL)
        return mean_seconds_of_cause(json_object_get(report, "time"), cause);
    double seconds = 0;
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (json_object_get(report, "critical_path"), i, entry)
        seconds += strcmp(text_of(entry, "kind"), cause_names[cause]) == 0 ? real_of(entry, "seconds") : 0;
    return seconds;
}

/* Of entries with "kind" and "seconds", the longest first. */
static char *summarise(const json_t *entries, double all)
{
    enum { PARTS_SHOWN = 3 };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; all > 0 && i < MIN(json_array_size(entries), PARTS_SHOWN); i++) {
        const json_t *entry = json_array_get(entries, i);
        if (i > 0 && real_of(entry, "seconds") < LEAST_SHARE * all)
            break;
        g_autofree char *kind = spaced(text_of(entry, "kind"));
        g_autofree char *place = json_object_get(entry, "line") != NULL ? words_line(entry) : NULL;
        g_string_append_printf(text, "%s%.0f%% %s%s%s", i > 0 ? ", " : "", 100 * real_of(entry, "seconds") / all, kind,
                               place != NULL ? " at " : "", place != NULL ? place : "");
    }
    return g_string_free(text, text->len == 0);
}

char *path_summary(const json_t *report)
{
    return summarise(json_object_get(report, "critical_path"), real_of(report, "simulated_time"));
}

char *waiting_summary(const json_t *report)
{
    json_t *entries = json_array();
    const char *kind = NULL;
    json_t *seconds = NULL;
    json_object_foreach (json_object_get(report, "waiting"), kind, seconds)
        json_array_append_new(entries, json_pack("{ss sO}", "kind", kind, "seconds", seconds));
    g_autoptr(json_t) sorted = entries_sorted_by(entries, "seconds");
    return summarise(sorted, real_of(json_object_get(report, "time"), "wait"));
}

static const char *text_at(const json_t *report, const json_t *place)
{
    const char *text = text_of(report_line(report, place), "text");
    return text != NULL ? text : "";
}

Table *path_table(const json_t *report, size_t limit)
{
    Table *table = table_new("llrrl");
    table_add_headings(table, "place,cost,time,share,");
    const json_t *path = json_object_get(report, "critical_path");
    const double all = real_of(report, "simulated_time");
    for (size_t i = 0; i < MIN(json_array_size(path), limit); i++) {
        const json_t *entry = json_array_get(path, i);
        if (real_of(entry, "seconds") < all / 2000)
            break;
        table_take(table, words_line(entry));
        table_take(table, spaced(text_of(entry, "kind")));
        table_take(table, words_seconds(real_of(entry, "seconds")));
        table_add(table, "%.1f%%", 100 * real_of(entry, "seconds") / all);
        table_add(table, "%s", text_at(report, entry));
    }
    return table;
}

Table *waiting_table(const json_t *report, size_t limit)
{
    g_autoptr(GString) alignment = g_string_new("lr");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        g_string_append(alignment, cause_is_waiting(cause) ? "r" : "");
    Table *table = table_new(alignment->str);
    table_add_headings(table, "place,wait");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (cause_is_waiting(cause))
            table_take(table, cause_words(cause));
    g_autoptr(json_t) lines = entries_sorted_by(json_incref(json_object_get(report, "lines")), "wait");
    for (size_t i = 0; i < MIN(json_array_size(lines), limit) && real_of(json_array_get(lines, i), "wait") > 0; i++) {
        const json_t *line = json_array_get(lines, i);
        table_take(table, words_line(line));
        table_take(table, words_seconds(real_of(line, "wait")));
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
            const double share = real_of(json_object_get(line, "waiting"), cause_names[cause]) / real_of(line, "wait");
            if (cause_is_waiting(cause))
                table_take(table, share >= 0.005 ? g_strdup_printf("%.0f%%", 100 * share) : g_strdup("-"));
        }
    }
    return table;
}
