/* The report as people read it. */
#include "sim/report/advice_words.h"
#include "sim/report/breakdown.h"
#include "sim/report/machine_words.h"
#include "sim/report/path_words.h"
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

static void append_violation(const Page *page, const json_t *violation)
{
    GString *text = page->text;
    g_autofree char *place = g_strdup_printf("%s:%d:%d: ", text_of(violation, "file"),
                                             (int)integer_of(violation, "line"), (int)integer_of(violation, "column"));
    append_styled(page, BOLD, place);
    append_styled(page, RED, "error: ");
    g_autofree char *remark = c_line_remark(violation);
    g_string_append_printf(text, "%s%s [%s]\n%s", text_of(violation, "message"), remark, text_of(violation, "kind"),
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
    g_autofree char *parameters = words_parameters(report);
    g_string_append_printf(text, "%s%s\n", *parameters != '\0' ? ", " : "", parameters);
}

static void append_time(GString *text, const json_t *report)
{
    const bool is_real = json_object_get(report, "measured_time") != NULL;
    g_autofree char *time = words_seconds(real_of(report, is_real ? "measured_time" : "simulated_time"));
    g_autofree char *shares = breakdown_of_time(report);
    g_string_append_printf(text, "  time      %s %s%s%s\n", time, is_real ? "measured" : "simulated",
                           shares != NULL ? ": " : "", shares != NULL ? shares : "");
}

static void append_machine(GString *text, const json_t *report)
{
    g_autofree char *machine = machine_words(report, "\n            ");
    if (machine != NULL)
        g_string_append_printf(text, "  machine   %s\n\n", machine);
}

static void append_window(GString *text, const json_t *report)
{
    g_autofree char *window = words_window(report);
    if (window != NULL)
        g_string_append_printf(text, "  window    %s; the checks cover the whole run\n", window);
}

static void append_path(GString *text, const json_t *report)
{
    g_autofree char *path = path_summary(report);
    g_autofree char *waiting = waiting_summary(report);
    if (path != NULL)
        g_string_append_printf(text, "  critical  %s\n", path);
    if (waiting != NULL)
        g_string_append_printf(text, "  waiting   %s\n", waiting);
}

static void append_table(GString *text, Table *taken)
{
    g_autoptr(Table) table = taken;
    if (table_rows(table) == 0)
        return;
    table_append_text(table, "  ", text);
    g_string_append_c(text, '\n');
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

static void append_offload(GString *text, const json_t *offload)
{
    if (!json_is_object(offload))
        return;
    g_autofree char *latency = words_seconds(real_of(offload, "latency"));
    g_autofree char *byte_time = words_seconds(real_of(offload, "byte_time"));
    g_string_append_printf(text, "  offload   a model, not simulated: %s, and %s a byte\n", latency, byte_time);
}

static void append_injected(GString *text, const json_t *injected)
{
    if (!json_is_object(injected))
        return;
    g_string_append_printf(text, "  injected  %s, which ", text_of(injected, "fault"));
    g_string_append(text, integer_of(injected, "strikes") > 0 ? "struck " : "found nothing to break");
    if (integer_of(injected, "strikes") > 0)
        append_count(text, integer_of(injected, "strikes"), "time");
    g_string_append_c(text, '\n');
}

static bool has_check(const json_t *report, const char *name)
{
    const json_t *checks = json_object_get(report, "checks");
    for (size_t i = 0; i < json_array_size(checks); i++)
        if (strcmp(json_string_value(json_array_get(checks, i)), name) == 0)
            return true;
    return false;
}

static const char *meaning_of_ok(const json_t *report)
{
    if (has_check(report, "races"))
        return ": no two ranks raced, and every read was current";
    if (has_check(report, "writes"))
        return ": declared reads were current, merges were right, and writes stayed within SEND";
    if (has_check(report, "merges"))
        return ": declared reads were current, and merges were right";
    if (!has_check(report, "regions"))
        return ": the values are those of sequential execution";
    return has_check(report, "values") ? ": every read was current, and the values are those of sequential execution"
                                       : ": every read was current; values were not computed";
}

static void append_notes(GString *text, const json_t *notes)
{
    for (size_t i = 0; i < json_array_size(notes); i++)
        g_string_append_printf(text, "  %-10s%s\n", i == 0 ? "note" : "", json_string_value(json_array_get(notes, i)));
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
        g_string_append(text, text_of(report, "unfinished") != NULL ? "; the run stopped early" : "");
    } else if (strcmp(verdict, "ok") == 0) {
        g_string_append(text, meaning_of_ok(report));
    }
    g_string_append_c(text, '\n');
}

char *report_summary(const json_t *report, bool colour)
{
    const Page page = {g_string_new(NULL), colour};
    if (report_exit_status(report) == 0) {
        append_path(page.text, report);
        append_machine(page.text, report);
    }
    append_heading(&page, report);
    if (text_of(report, "unfinished") == NULL) {
        append_window(page.text, report);
        append_time(page.text, report);
        append_traffic(page.text, json_object_get(report, "traffic"));
        append_counters(page.text, report);
        append_offload(page.text, json_object_get(report, "offload"));
    }
    append_injected(page.text, json_object_get(report, "inject"));
    append_notes(page.text, json_object_get(report, "notes"));
    append_verdict(&page, report);
    return g_string_free(page.text, FALSE);
}

char *report_violation_text(const json_t *report, size_t position, bool colour)
{
    const Page page = {g_string_new(NULL), colour};
    append_violation(&page, json_array_get(json_object_get(report, "violations"), position));
    return g_string_free(page.text, FALSE);
}

/* Costs would only distract from a violation. */
char *report_to_text(const json_t *report, bool colour)
{
    enum { ROWS_SHOWN = 8, TEXT_WIDTH = 44 };
    const Page page = {g_string_new(NULL), colour};
    size_t i = 0;
    const json_t *item = NULL;
    json_array_foreach (json_object_get(report, "output"), i, item)
        g_string_append_printf(page.text, "%s\n", json_string_value(item));
    if (page.text->len > 0)
        g_string_append_c(page.text, '\n');
    json_array_foreach (json_object_get(report, "violations"), i, item)
        append_violation(&page, item);
    if (report_exit_status(report) == 0) {
        append_table(page.text, breakdown_by_line(report, ROWS_SHOWN, TEXT_WIDTH));
        append_table(page.text, breakdown_by_array(report, ROWS_SHOWN));
        append_table(page.text, breakdown_of_collectives(report));
    }
    advice_append_text(report, page.text);
    g_autofree char *summary = report_summary(report, colour);
    return g_string_free(g_string_append(page.text, summary), FALSE);
}
