#include "sim/report/run_page.h"

#include "sim/report/advice_words.h"
#include "sim/report/breakdown.h"
#include "sim/report/cause_bars.h"
#include "sim/report/page.h"
#include "sim/report/path_words.h"
#include "sim/report/report.h"
#include "sim/report/run_pictures.h"
#include "sim/report/summary.h"
#include "sim/report/words.h"

#include <string.h>

static void add_violations(GString *page, const json_t *report, const json_t *pictures)
{
    size_t i = 0;
    const json_t *violation = NULL;
    json_array_foreach (json_object_get(report, "violations"), i, violation) {
        g_autofree char *text = report_violation_text(report, i, false);
        page_add(page, "<h2>Violation: %s</h2>\n<pre>%s</pre>\n", text_of(violation, "kind"), g_strchomp(text));
        const json_t *picture = json_array_get(json_object_get(pictures, "violations"), i);
        if (json_is_object(picture))
            draw_cells(page, violation, picture);
    }
}

static void add_table(GString *page, const char *heading, const char *remark, Table *taken)
{
    g_autoptr(Table) table = taken;
    if (table_rows(table) == 0)
        return;
    page_add(page, "<h2>%s</h2>\n<p>%s</p>\n", heading, remark);
    table_append_html(table, page);
}

static void add_lines(GString *page, const char *heading, const json_t *lines)
{
    enum { LINES_SHOWN = 200 };
    if (json_array_size(lines) == 0)
        return;
    page_add(page, "<h2>%s</h2>\n<pre>", heading);
    for (size_t i = 0; i < MIN(json_array_size(lines), LINES_SHOWN); i++)
        page_add(page, "%s\n", json_string_value(json_array_get(lines, i)));
    page_add(page, "%s</pre>\n", json_array_size(lines) > LINES_SHOWN ? "...\n" : "");
}

static void add_facts(GString *page, json_t *taken)
{
    g_autoptr(json_t) facts = taken;
    size_t i = 0;
    const json_t *fact = NULL;
    json_array_foreach (facts, i, fact)
        page_fact(page, text_of(fact, "label"), text_of(fact, "text"));
}

static GString *begin_with_summary(const json_t *report)
{
    g_autofree char *setting = summary_setting(report);
    g_autofree char *title = g_strconcat(text_of(report, "scenario"), " ", setting, NULL);
    g_autofree char *remark = summary_verdict_remark(report);
    g_autofree char *verdict = g_strconcat(text_of(report, "verdict"), remark, NULL);
    GString *page = page_begin(title);
    page_begin_facts(page);
    add_facts(page, summary_results(report));
    page_fact(page, "verdict", verdict);
    add_facts(page, summary_background(report));
    const json_t *warnings = json_object_get(report, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        page_fact(page, i == 0 ? "warning" : "", json_string_value(json_array_get(warnings, i)));
    page_end_facts(page);
    return page;
}

static void add_path(GString *page, const json_t *report)
{
    enum { ROWS_SHOWN = 12 };
    g_autoptr(Table) table = path_table(report, ROWS_SHOWN);
    if (table_rows(table) == 0)
        return;
    page_add(page, "<h2>Critical path</h2>\n<p>The chain of work and messages that the run's time consists of. Time "
                   "that is saved anywhere else doesn't shorten the run.</p>\n");
    draw_cause_bars(page, &(CauseBar){"", report}, 1, TRUE);
    table_append_html(table, page);
}

char *run_page(const json_t *report, const json_t *pictures)
{
    enum { ROWS_SHOWN = 100, WAITS_SHOWN = 12, TEXT_WIDTH = 70 };
    static const char means[] = "Times are means over the ranks.";
    GString *page = begin_with_summary(report);
    if (text_of(report, "unfinished") != NULL)
        page_add(page, "<p>The run stopped early: %s</p>\n", text_of(report, "unfinished"));
    add_violations(page, report, pictures);
    add_table(page, "Advice", "Each saving is for that change alone.", advice_table(report));
    add_path(page, report);
    if (pictures != NULL)
        draw_timeline(page, json_object_get(pictures, "timeline"), json_object_get(pictures, "path"),
                      (int)integer_of(report, "ranks"));
    add_table(page, "By line", means, breakdown_by_line(report, ROWS_SHOWN, TEXT_WIDTH));
    add_table(page, "Causes of waiting", means, waiting_table(report, WAITS_SHOWN));
    add_table(page, "By array", means, breakdown_by_array(report, ROWS_SHOWN));
    add_table(page, "Collectives", means, breakdown_of_collectives(report));
    if (pictures != NULL)
        draw_matrix(page, json_object_get(pictures, "matrix"), (int)integer_of(report, "ranks"));
    add_lines(page, "Output", json_object_get(report, "output"));
    return page_end(page);
}
