#include "model/step/print.h"

#include "model/support/box_text.h"

static void append_box(GString *text, const Box *box)
{
    g_autofree char *ranges = box_describe("", box);
    g_string_append(text, box->dims > 0 ? ranges : "the scalar");
}

static void append_table(GString *text, const char *indent, const RegionTable *table)
{
    const size_t start = text->len;
    for (int rank = table->first; rank < table->first + table->count; rank++) {
        const Region *region = region_table_at(table, rank);
        if (region->count == 0)
            continue;
        if (table->is_uniform)
            g_string_append_printf(text, "%severy rank: ", indent);
        else
            g_string_append_printf(text, "%srank %d: ", indent, rank);
        for (guint i = 0; i < region->count; i++) {
            append_box(text, &region->boxes[i]);
            g_string_append(text, i + 1 < region->count ? ", " : "\n");
        }
    }
    if (text->len == start)
        g_string_append_printf(text, "%snothing\n", indent);
}

char *region_table_describe(const RegionTable *table)
{
    GString *text = g_string_new(NULL);
    append_table(text, "", table);
    return g_string_free(text, FALSE);
}

static void append_entries(GString *text, const char *indent, const GPtrArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        const DirectoryEntry *entry = entries->pdata[i];
        g_string_append(text, indent);
        append_box(text, &entry->box);
        g_string_append(text, ": written by");
        for (guint k = 0; k < entry->writers->len; k++)
            g_string_append_printf(text, "%s %d", k > 0 ? "," : "", entry_writer(entry, k));
        for (guint k = 0; k < entry->copy_count; k++) {
            g_string_append_printf(text, "; %d holds ", entry->copies[k].rank);
            append_box(text, &entry->copies[k].box);
        }
        g_string_append_c(text, '\n');
    }
    if (entries->len == 0)
        g_string_append_printf(text, "%scurrent everywhere\n", indent);
}

char *directory_describe(const Directory *directory)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GPtrArray) entries = directory_entries(directory, NULL);
    append_entries(text, "", entries);
    return g_string_free(text, FALSE);
}

static const char *role_name(PieceRole role)
{
    switch (role) {
    case PIECE_MERGE_BASE:
        return "base";
    case PIECE_MERGE_CHANGES:
        return "changes";
    case PIECE_COPY:
        break;
    }
    return "copy";
}

char *fetch_plan_describe(const FetchPlan *plan)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < plan->transfers->len; i++) {
        const Transfer *transfer = &g_array_index(plan->transfers, Transfer, i);
        g_string_append_printf(text, "%d -> %d: %s of ", transfer->source, transfer->destination,
                               role_name(transfer->role));
        append_box(text, &transfer->box);
        if (transfer->merge != 0)
            g_string_append_printf(text, " for merge %u", transfer->merge);
        g_string_append_c(text, '\n');
    }
    g_autoptr(GPtrArray) entries = directory_entries(plan->next, NULL);
    append_entries(g_string_append(text, "then:\n"), "  ", entries);
    return g_string_free(text, FALSE);
}

char *write_plan_describe(const WritePlan *plan)
{
    GString *text = g_string_new(NULL);
    append_table(g_string_append(text, "may write:\n"), "  ", plan->may_write);
    append_table(g_string_append(text, "interlaced:\n"), "  ", plan->interlaced);
    append_table(g_string_append(text, "prefetched:\n"), "  ", plan->prefetched);
    append_entries(g_string_append(text, "entries:\n"), "  ", plan->entries);
    return g_string_free(text, FALSE);
}
