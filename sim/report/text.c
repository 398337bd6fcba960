/* The report as people read it. */
#include "sim/report/report.h"
#include "sim/report/words.h"

#include <string.h>

typedef struct {
    GString *text;
    bool colour;
} Page;

#define BOLD "1"
#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"

static void append_styled(const Page *page, const char *style, const char *text)
{
    if (page->colour)
        g_string_append_printf(page->text, "\033[%sm%s\033[0m", style, text);
    else
        g_string_append(page->text, text);
}

static void append_violation(const Page *page, const char *file, const json_t *violation)
{
    GString *text = page->text;
    g_autofree char *place =
        g_strdup_printf("%s:%d:%d: ", file, (int)integer_of(violation, "line"), (int)integer_of(violation, "column"));
    append_styled(page, BOLD, place);
    append_styled(page, RED, "error: ");
    g_string_append_printf(text, "%s [%s]\n%s", text_of(violation, "message"), text_of(violation, "kind"),
                           text_of(violation, "excerpt"));

    const json_t *notes = json_object_get(violation, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        g_string_append_printf(text, "\n  %s", json_string_value(json_array_get(notes, i)));
    const json_int_t others = integer_of(violation, "failing_ranks") - 1;
    if (others > 0) {
        g_string_append(text, json_array_size(notes) > 0 ? "; " : "\n  ");
        append_count(text, others, "more rank");
        g_string_append_printf(text, " fail%s the same way", others == 1 ? "s" : "");
    }
    if (text_of(violation, "hint") != NULL)
        g_string_append_printf(text, "\n  hint: %s", text_of(violation, "hint"));
    g_string_append(text, "\n\n");
}

static void append_heading(const Page *page, const json_t *report)
{
    GString *text = page->text;
    append_styled(page, BOLD, text_of(report, "scenario"));
    g_string_append(text, " on ");
    append_count(text, integer_of(report, "ranks"), "rank");
    g_string_append_printf(text, ", platform %s", text_of(report, "platform"));
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (json_object_get(report, "parameters"), name, value) {
        if (json_is_integer(value))
            g_string_append_printf(text, ", %s = %" JSON_INTEGER_FORMAT, name, json_integer_value(value));
        else if (json_is_real(value))
            g_string_append_printf(text, ", %s = %g", name, json_real_value(value));
    }
    g_string_append_c(text, '\n');
}

static void append_time(GString *text, const json_t *report)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    double time = json_real_value(json_object_get(report, "simulated_time"));
    size_t unit = 0;
    for (; time > 0 && time < 1 && unit + 1 < G_N_ELEMENTS(units); unit++)
        time *= 1000;
    g_string_append_printf(text, "  time      %.4g %s simulated\n", time, units[unit]);
}

static void append_traffic(GString *text, const json_t *traffic)
{
    const json_int_t bytes = integer_of(traffic, "bytes");
    const json_t *minimum = json_object_get(traffic, "minimum_bytes");
    g_string_append(text, "  traffic   ");
    append_count(text, integer_of(traffic, "messages"), "message");
    g_string_append(text, ", ");
    append_count(text, bytes, "byte");
    if (json_is_integer(minimum) && json_integer_value(minimum) == bytes) {
        g_string_append(text, " (the minimum)");
    } else if (json_is_integer(minimum)) {
        g_string_append(text, " (the minimum is ");
        append_count(text, json_integer_value(minimum), "byte");
        g_string_append(text, ")");
    }
    if (integer_of(traffic, "control_bytes") > 0) {
        g_string_append(text, "\n            ");
        append_count(text, integer_of(traffic, "control_bytes"), "control byte");
    }
    if (integer_of(traffic, "collectives") > 0) {
        g_string_append(text, "\n            ");
        append_count(text, integer_of(traffic, "collectives"), "collective");
        g_string_append(text, ", reducing ");
        append_count(text, integer_of(traffic, "reduction_bytes"), "byte");
    }
    g_string_append_c(text, '\n');
}

static void append_counters(GString *text, const json_t *report)
{
    const char *name = NULL;
    const json_t *count = NULL;
    bool any = false;
    json_object_foreach (json_object_get(report, "commopt"), name, count) {
        if (json_integer_value(count) == 0)
            continue;
        g_string_append_printf(text, "%s%s %d", any ? ", " : "  commopt   ", name, (int)json_integer_value(count));
        any = true;
    }
    if (any)
        g_string_append_c(text, '\n');
}

static void append_verdict(const Page *page, const json_t *report)
{
    GString *text = page->text;
    const char *verdict = text_of(report, "verdict");
    const size_t violations = json_array_size(json_object_get(report, "violations"));
    g_string_append(text, "  verdict   ");
    append_styled(page, violations > 0 ? RED : strcmp(verdict, "ok") == 0 ? GREEN : YELLOW, verdict);
    if (violations > 0) {
        g_string_append(text, ": ");
        append_count(text, (json_int_t)violations, "error");
        g_string_append(text, text_of(report, "unfinished") != NULL ? " above; the run stopped early" : " above");
    } else if (strcmp(verdict, "ok") == 0) {
        g_string_append(text, json_array_size(json_object_get(report, "checks")) > 1
                                  ? ": every read was current, and the values are those of sequential execution"
                                  : ": every read was current; values were not computed");
    }
    g_string_append_c(text, '\n');
}

char *report_to_text(const json_t *report, bool colour)
{
    const Page page = {g_string_new(NULL), colour};
    size_t i = 0;
    const json_t *item = NULL;
    json_array_foreach (json_object_get(report, "output"), i, item)
        g_string_append_printf(page.text, "%s\n", json_string_value(item));
    if (page.text->len > 0)
        g_string_append_c(page.text, '\n');
    json_array_foreach (json_object_get(report, "violations"), i, item)
        append_violation(&page, text_of(report, "scenario"), item);
    append_heading(&page, report);
    if (text_of(report, "unfinished") == NULL) {
        append_time(page.text, report);
        append_traffic(page.text, json_object_get(report, "traffic"));
        append_counters(page.text, report);
    }
    append_verdict(&page, report);
    return g_string_free(page.text, FALSE);
}
