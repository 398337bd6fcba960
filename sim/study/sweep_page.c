#include "sim/study/sweep_page.h"

#include "sim/report/advice_words.h"
#include "sim/report/cause_bars.h"
#include "sim/report/machine_words.h"
#include "sim/report/page.h"
#include "sim/report/words.h"
#include "sim/study/extrapolation.h"
#include "sim/study/scaling.h"
#include "sim/study/sweep_charts.h"
#include "sim/study/sweep_tables.h"
#include "sim/study/sweep_warnings.h"
#include "sim/study/variants.h"

/* `texts` is a set that keeps its order. */
static void add_facts(GString *page, const char *label, json_t *texts)
{
    enum { MOST_SHOWN = 6 };
    size_t shown = 0;
    for (void *at = json_object_iter(texts); at != NULL && shown < MOST_SHOWN; at = json_object_iter_next(texts, at))
        page_fact(page, shown++ == 0 ? label : "", json_object_iter_key(at));
    g_autofree char *more = g_strdup_printf("and %zu more", json_object_size(texts) - shown);
    if (json_object_size(texts) > shown)
        page_fact(page, "", more);
}

static void note_texts(json_t *texts, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        json_object_set_new(texts, json_string_value(json_array_get(list, i)), json_true());
}

static void note_machine(json_t *machines, const json_t *row)
{
    g_autofree char *figures = machine_words(row, ", ");
    g_autofree char *machine = g_strconcat(text_of(row, "platform"), figures != NULL ? ": " : NULL, figures, NULL);
    if (machine != NULL)
        json_object_set_new(machines, machine, json_true());
}

static char *count_verdicts(const json_t *rows)
{
    static const char *const verdicts[][2] = {{"ok", "verified"},
                                              {"violation", "with a violation"},
                                              {"inconclusive", "inconclusive"},
                                              {"unchecked", "unchecked"},
                                              {"extrapolated", "extrapolated, and so neither run nor checked"}};
    GString *text = g_string_new(NULL);
    for (size_t kind = 0; kind < G_N_ELEMENTS(verdicts); kind++) {
        size_t count = 0;
        for (size_t i = 0; i < json_array_size(rows); i++)
            count += g_strcmp0(text_of(json_array_get(rows, i), "verdict"), verdicts[kind][0]) == 0;
        if (count > 0)
            g_string_append_printf(text, "%s%zu %s", text->len > 0 ? "; " : "", count, verdicts[kind][1]);
    }
    return g_string_free(text, FALSE);
}

static void add_setting(GString *page, const json_t *rows)
{
    g_autoptr(json_t) machines = json_object();
    g_autoptr(json_t) notes = json_object();
    g_autoptr(json_t) warnings = sweep_warnings(rows);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        note_machine(machines, row);
        note_texts(notes, json_object_get(row, "notes"));
    }
    g_autofree char *verdicts = count_verdicts(rows);
    page_begin_facts(page);
    page_fact(page, "runs", verdicts);
    add_facts(page, "machine", machines);
    add_facts(page, "note", notes);
    add_facts(page, "warning", warnings);
    page_end_facts(page);
}

/* Labelled by their ranks, or as variants. */
static void add_bars(GString *page, const json_t *rows, size_t first, size_t end, bool are_variants)
{
    enum { MOST_BARS = 64 };
    g_autoptr(GArray) bars = g_array_new(FALSE, FALSE, sizeof(CauseBar));
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = first; i < end && end - first <= MOST_BARS; i++) {
        const json_t *row = json_array_get(rows, i);
        if (!row_has_figures(row))
            continue;
        GString *label = g_string_new(are_variants               ? text_of(row_sweep(row), "series")
                                      : row_is_extrapolated(row) ? "extrapolated, "
                                                                 : "");
        if (!are_variants)
            append_count(label, integer_of(row, "ranks"), "rank");
        g_ptr_array_add(labels, g_string_free(label, FALSE));
        g_array_append_vals(bars, &(CauseBar){labels->pdata[labels->len - 1], row}, 1);
    }
    if (bars->len > 0)
        page_add(page, "<h3>What the critical path consists of</h3>\n");
    draw_cause_bars(page, (const CauseBar *)bars->data, bars->len, !are_variants);
}

static void add_extrapolation(GString *page, const json_t *row)
{
    page_add(page, "<h3>Laws</h3>\n");
    g_autoptr(Table) laws = extrapolation_table(row);
    table_append_html(laws, page);
    g_auto(GStrv) remarks = extrapolation_remarks(row);
    for (char **remark = remarks; *remark != NULL; remark++)
        page_add(page, "<p>%s</p>\n", *remark);
}

/* That of the largest run. */
static void add_advice(GString *page, const json_t *rows, size_t first)
{
    const json_t *largest = series_largest_run(rows, first);
    g_autoptr(Table) advice = advice_table(largest);
    if (table_rows(advice) == 0)
        return;
    g_autofree char *ranks = words_number(integer_of(largest, "ranks"));
    page_add(page, "<h3>Advice on %s ranks</h3>\n", ranks);
    table_append_html(advice, page);
}

static void add_scaling(GString *page, const json_t *rows)
{
    page_add(page, "<p>Grey lines are the ideal.</p>\n");
    draw_scaling_charts(page, rows);
    g_autoptr(Table) best = variants_best_table(rows);
    if (variants_exist(rows) && table_rows(best) > 0)
        table_append_html(best, g_string_append(page, "<h2>The best on each number of ranks</h2>\n"));
    for (size_t position = 0; position < json_array_size(rows);) {
        const size_t first = position;
        g_autofree char *heading = series_heading(rows, position);
        page_add(page, "<h2>%s</h2>\n", heading);
        g_autoptr(Table) table = series_table(rows, &position);
        table_append_html(table, page);
        add_bars(page, rows, first, position, false);
        if (row_is_extrapolated(json_array_get(rows, position - 1)))
            add_extrapolation(page, json_array_get(rows, position - 1));
        add_advice(page, rows, first);
    }
}

static void add_variants(GString *page, const json_t *rows)
{
    g_autofree char *conclusion = variants_conclusion(rows);
    *conclusion = g_ascii_toupper(*conclusion);
    page_add(page, "<h2>%s</h2>\n", conclusion);
    draw_variant_charts(page, rows);
    g_autoptr(Table) table = variants_table(rows);
    table_append_html(table, page);
    add_bars(page, rows, 0, json_array_size(rows), true);
}

static char *title_of(const json_t *rows)
{
    if (variants_are_all(rows))
        return variants_heading(rows);
    const char *name = text_of(json_array_get(rows, 0), "scenario");
    for (size_t i = 1; i < json_array_size(rows); i++)
        name = g_strcmp0(name, text_of(json_array_get(rows, i), "scenario")) == 0 ? name : NULL;
    return g_strconcat("Scaling study", name != NULL ? " of " : NULL, name, NULL);
}

char *sweep_page(const json_t *rows)
{
    g_autofree char *title = title_of(rows);
    GString *page = page_begin(title);
    add_setting(page, rows);
    (variants_are_all(rows) ? add_variants : add_scaling)(page, rows);
    return page_end(page);
}
