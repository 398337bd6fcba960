#include "sim/report/words.h"

#include "sim/record/stopwatch.h"

#include <string.h>

char *words_number(json_int_t number)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" JSON_INTEGER_FORMAT, number);
    for (size_t at = text->len; at > 3U + (number < 0); at -= 3)
        g_string_insert_c(text, (gssize)at - 3, ',');
    return g_string_free(text, FALSE);
}

void append_count(GString *text, json_int_t count, const char *noun)
{
    g_autofree char *number = words_number(count);
    g_string_append_printf(text, "%s %s%s", number, noun, count == 1 ? "" : "s");
}

char *words_seconds(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds > 0 && seconds < 0.99995 && unit + 1 < G_N_ELEMENTS(units); unit++)
        seconds *= 1000;
    return g_strdup_printf("%.4g %s", seconds, units[unit]);
}

char *words_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1000;
    return g_strdup_printf("%.3g %s", bytes, units[unit]);
}

char *words_for_shell(const char *argument)
{
    const bool plain = g_regex_match_simple("^[\\w@%+=:,./-]+\\z", argument, G_REGEX_RAW, 0);
    g_autofree char *word = plain ? g_strdup(argument) : g_shell_quote(argument);
    return g_utf8_make_valid(word, -1);
}

char *words_parameters(const json_t *report)
{
    GString *text = g_string_new(NULL);
    const json_t *arguments = json_object_get(report, "arguments");
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        g_autofree char *word = words_for_shell(json_string_value(json_array_get(arguments, i)));
        g_string_append_printf(text, "%s %s", i == 0 ? "arguments" : "", word);
    }
    if (arguments != NULL)
        return g_string_free(text, FALSE);
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (json_object_get(report, "parameters"), name, value) {
        if (json_is_integer(value))
            g_string_append_printf(text, "%s%s = %" JSON_INTEGER_FORMAT, text->len > 0 ? ", " : "", name,
                                   json_integer_value(value));
        else if (json_is_real(value))
            g_string_append_printf(text, "%s%s = %g", text->len > 0 ? ", " : "", name, json_real_value(value));
    }
    return g_string_free(text, FALSE);
}

static const char *before_line(const char *line)
{
    return line != NULL && strchr(line, ':') == NULL ? "line " : "";
}

char *words_window(const json_t *report)
{
    const char *from = text_of(json_object_get(report, "window"), "from");
    const char *to = text_of(json_object_get(report, "window"), "to");
    if (from == NULL && to == NULL)
        return NULL;
    return g_strdup_printf("from %s%s to %s%s", before_line(from), from != NULL ? from : "the start", before_line(to),
                           to != NULL ? to : "the end");
}

bool entries_share_line(const json_t *a, const json_t *b)
{
    return integer_of(a, "line") == integer_of(b, "line") && g_strcmp0(text_of(a, "file"), text_of(b, "file")) == 0;
}

const json_t *report_line(const json_t *report, const json_t *place)
{
    size_t i = 0;
    const json_t *line = NULL;
    json_array_foreach (json_object_get(report, "lines"), i, line)
        if (entries_share_line(line, place))
            return line;
    return NULL;
}

char *words_line(const json_t *entry)
{
    g_autofree char *file = text_of(entry, "file") != NULL ? g_path_get_basename(text_of(entry, "file")) : NULL;
    return g_strdup_printf("%s%s%d", file != NULL ? file : "line", file != NULL ? ":" : " ",
                           (int)integer_of(entry, "line"));
}

double costs_seconds(const json_t *costs)
{
    double seconds = 0;
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        seconds += real_of(costs, activity_names[activity]);
    return seconds;
}

char *c_line_words(const json_t *entry)
{
    const char *file = text_of(entry, "c_file");
    return file != NULL ? g_strdup_printf("%s:%d", file, (int)integer_of(entry, "c_line")) : NULL;
}

char *c_line_remark(const json_t *entry)
{
    g_autofree char *words = c_line_words(entry);
    return words != NULL ? g_strdup_printf(" (from %s)", words) : g_strdup("");
}

char *words_rate(double bytes_a_second)
{
    g_autofree char *bytes = words_bytes(bytes_a_second);
    return g_strconcat(bytes, "/s", NULL);
}
