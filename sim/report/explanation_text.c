/* The explanation as people read it. */
#include "sim/report/explanation.h"
#include "sim/report/words.h"

#include <string.h>

static void append_lines(GString *text, const char *heading, const json_t *lines)
{
    if (json_array_size(lines) > 0)
        g_string_append_printf(text, "  %s\n", heading);
    for (size_t i = 0; i < json_array_size(lines); i++)
        g_string_append_printf(text, "    %s\n", json_string_value(json_array_get(lines, i)));
}

static void append_references(GString *text, const json_t *references)
{
    size_t i = 0;
    const json_t *reference = NULL;
    int width = 0;
    json_array_foreach (references, i, reference)
        width = MAX(width, (int)strlen(text_of(reference, "text")));
    g_string_append(text, json_array_size(references) > 0 ? "  references\n" : "");
    json_array_foreach (references, i, reference)
        g_string_append_printf(text, "    %-*s  %s%s\n", width, text_of(reference, "text"), text_of(reference, "class"),
                               json_is_true(json_object_get(reference, "stores")) ? ", stored" : "");
}

static void append_forall(GString *text, const json_t *forall)
{
    const json_t *lowered = json_object_get(forall, "lowered");
    const json_t *optimised = json_object_get(forall, "optimised");
    const bool changed = !json_equal(lowered, optimised);
    append_references(text, json_object_get(forall, "references"));
    append_lines(text, changed ? "operations before optimisation" : "operations", lowered);
    if (changed)
        append_lines(text, "operations after", optimised);
    if (json_is_integer(json_object_get(forall, "fused_with")))
        g_string_append_printf(text, "  fused with line %d, which lists its operations\n",
                               (int)integer_of(forall, "fused_with"));
    append_lines(text, "refused", json_object_get(forall, "refusals"));
}

/* Returns what goes before the next part of the line. */
static const char *append_joined(GString *text, const char *before, const char *verb, const json_t *items,
                                 const char *between)
{
    for (size_t i = 0; i < json_array_size(items); i++)
        g_string_append_printf(text, "%s%s%s", i == 0 ? before : between, i == 0 ? verb : "",
                               json_string_value(json_array_get(items, i)));
    return json_array_size(items) > 0 ? "; " : before;
}

static void append_rank(GString *text, const json_t *sample)
{
    const int rank = (int)integer_of(sample, "rank");
    g_autofree char *start = g_strdup_printf("    rank %d ", rank);
    const char *next = append_joined(text, start, "runs ", json_object_get(sample, "iterations"), " and ");
    next = append_joined(text, next, "repeats ", json_object_get(sample, "repeats"), " and ");
    next = append_joined(text, next, "needs ", json_object_get(sample, "needs"), ", ");
    next = append_joined(text, next, "writes ", json_object_get(sample, "writes"), ", ");
    g_string_append(text, next != start ? "\n" : "");
    size_t i = 0;
    const json_t *message = NULL;
    json_array_foreach (json_object_get(sample, "receives"), i, message) {
        g_string_append_printf(text, "      %d -> %d", (int)integer_of(message, "from"), rank);
        append_joined(text, ": ", "", json_object_get(message, "pieces"), ", ");
        g_string_append(text, " (");
        append_count(text, integer_of(message, "bytes"), "byte");
        g_string_append(text, ")\n");
    }
}

static void append_entry(GString *text, const json_t *report, const json_t *entry)
{
    g_autofree char *remark = c_line_remark(entry);
    g_string_append_printf(text, "%s:%d: %s%s\n  ", text_of(report, "scenario"), (int)integer_of(entry, "line"),
                           text_of(entry, "text"), remark);
    append_count(text, integer_of(entry, "runs"), "run");
    g_string_append(text, ", ");
    append_count(text, integer_of(entry, "messages"), "message");
    g_string_append(text, ", ");
    append_count(text, integer_of(entry, "bytes"), "byte");
    g_string_append_c(text, '\n');
    if (json_is_object(json_object_get(entry, "forall")))
        append_forall(text, json_object_get(entry, "forall"));
    size_t i = 0;
    const json_t *sample = NULL;
    json_array_foreach (json_object_get(entry, "samples"), i, sample) {
        const json_t *ranks = json_object_get(sample, "ranks");
        g_string_append_printf(text, "  run %d", (int)integer_of(sample, "run"));
        if ((json_int_t)json_array_size(ranks) < integer_of(report, "ranks"))
            g_string_append_printf(text, ", on %zu of the %d ranks (--rank picks others)", json_array_size(ranks),
                                   (int)integer_of(report, "ranks"));
        g_string_append_c(text, '\n');
        for (size_t k = 0; k < json_array_size(ranks); k++)
            append_rank(text, json_array_get(ranks, k));
    }
    g_string_append_c(text, '\n');
}

char *explanation_to_text(const json_t *report)
{
    GString *text = g_string_new(NULL);
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (json_object_get(report, "explanation"), i, entry)
        append_entry(text, report, entry);
    return g_string_free(text, FALSE);
}
