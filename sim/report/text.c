/* The report as people read it. */
#include "sim/report/advice_words.h"
#include "sim/report/breakdown.h"
#include "sim/report/report.h"
#include "sim/report/summary.h"
#include "sim/report/words.h"

#include <string.h>

typedef struct {
    GString *text;
    bool colour;
} Output;

#define BOLD "1"
#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"

static void append_styled(const Output *output, const char *style, const char *text)
{
    if (output->colour)
        g_string_append_printf(output->text, "\033[%sm%s\033[0m", style, text);
    else
        g_string_append(output->text, text);
}

static void append_violation(const Output *output, const json_t *violation)
{
    GString *text = output->text;
    const int line = (int)integer_of(violation, "line");
    g_autofree char *place =
        line > 0 ? g_strdup_printf("%s:%d:%d: ", text_of(violation, "file"), line, (int)integer_of(violation, "column"))
                 : g_strdup_printf("%s: ", text_of(violation, "file"));
    append_styled(output, BOLD, place);
    append_styled(output, RED, "error: ");
    g_autofree char *remark = c_line_remark(violation);
    g_string_append_printf(text, "%s%s [%s]", text_of(violation, "message"), remark, text_of(violation, "kind"));
    if (line > 0)
        g_string_append_printf(text, "\n%s", text_of(violation, "excerpt"));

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

static void append_table(GString *text, Table *taken)
{
    g_autoptr(Table) table = taken;
    if (table_rows(table) == 0)
        return;
    table_append_text(table, "  ", text);
    g_string_append_c(text, '\n');
}

static void append_facts(GString *text, json_t *taken)
{
    g_autoptr(json_t) facts = taken;
    size_t i = 0;
    const json_t *fact = NULL;
    json_array_foreach (facts, i, fact)
        g_string_append_printf(text, "  %-10s%s\n", text_of(fact, "label"), text_of(fact, "text"));
}

static void append_summary(const Output *output, const json_t *report)
{
    const char *verdict = text_of(report, "verdict");
    const int status = report_exit_status(report);
    json_t *background = status == 0 ? summary_background(report) : NULL;
    const bool has_background = json_array_size(background) > 0;
    append_facts(output->text, background);
    g_string_append(output->text, has_background ? "\n" : "");
    g_autofree char *setting = summary_setting(report);
    append_styled(output, BOLD, text_of(report, "scenario"));
    g_string_append_printf(output->text, " %s\n", setting);
    append_facts(output->text, summary_results(report));
    g_string_append(output->text, "  verdict   ");
    append_styled(output, status == EXIT_VIOLATION ? RED : strcmp(verdict, "ok") == 0 ? GREEN : YELLOW, verdict);
    g_autofree char *remark = summary_verdict_remark(report);
    g_string_append_printf(output->text, "%s\n", remark);
}

char *report_violation_text(const json_t *report, size_t position, bool colour)
{
    const Output output = {g_string_new(NULL), colour};
    append_violation(&output, json_array_get(json_object_get(report, "violations"), position));
    return g_string_free(output.text, FALSE);
}

/* Costs would only distract from a violation. */
char *report_to_text(const json_t *report, bool colour)
{
    enum { ROWS_SHOWN = 8, TEXT_WIDTH = 44 };
    const Output output = {g_string_new(NULL), colour};
    size_t i = 0;
    const json_t *item = NULL;
    json_array_foreach (json_object_get(report, "output"), i, item)
        g_string_append_printf(output.text, "%s\n", json_string_value(item));
    if (output.text->len > 0)
        g_string_append_c(output.text, '\n');
    json_array_foreach (json_object_get(report, "violations"), i, item)
        append_violation(&output, item);
    if (report_exit_status(report) == 0) {
        append_table(output.text, breakdown_by_line(report, ROWS_SHOWN, TEXT_WIDTH));
        append_table(output.text, breakdown_by_array(report, ROWS_SHOWN));
        append_table(output.text, breakdown_of_collectives(report));
    }
    advice_append_text(report, output.text);
    append_summary(&output, report);
    return g_string_free(output.text, FALSE);
}
