#include "sim/report/run_page.h"

#include "sim/report/breakdown.h"
#include "sim/report/page.h"
#include "sim/report/report.h"
#include "sim/report/run_pictures.h"
#include "sim/report/words.h"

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

static void add_table(GString *page, const char *heading, Table *taken)
{
    g_autoptr(Table) table = taken;
    if (table_rows(table) == 0)
        return;
    page_add(page, "<h2>%s</h2>\n<p>Times are means over the ranks.</p>\n", heading);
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

char *run_page(const json_t *report, const json_t *pictures)
{
    enum { ROWS_SHOWN = 100, TEXT_WIDTH = 70 };
    GString *page = page_begin(text_of(report, "scenario"));
    g_autofree char *summary = report_summary(report, false);
    page_add(page, "<pre>%s</pre>\n", summary);
    if (text_of(report, "unfinished") != NULL)
        page_add(page, "<p>The run stopped early: %s</p>\n", text_of(report, "unfinished"));
    add_violations(page, report, pictures);
    if (pictures != NULL) {
        draw_timeline(page, json_object_get(pictures, "timeline"), (int)integer_of(report, "ranks"));
        draw_matrix(page, json_object_get(pictures, "matrix"), (int)integer_of(report, "ranks"));
    }
    add_table(page, "By line", breakdown_by_line(report, ROWS_SHOWN, TEXT_WIDTH));
    add_table(page, "By array", breakdown_by_array(report, ROWS_SHOWN));
    add_table(page, "Collectives", breakdown_of_collectives(report));
    add_lines(page, "Output", json_object_get(report, "output"));
    add_lines(page, "Warnings", json_object_get(report, "warnings"));
    return page_end(page);
}
