/*
 * A sweep leaves entries behind it at each step: a row of a table over time, say, with the copies that its neighbours
 * took. Those with one writer and the same holders are joined, where their copies join too.
 */
#include "model/step/plans.h"
#include "regions/coalesce.h"

static gint compare_holders(gconstpointer a, gconstpointer b)
{
    const DirectoryEntry *left = *(const DirectoryEntry *const *)a;
    const DirectoryEntry *right = *(const DirectoryEntry *const *)b;
    if (entry_writer(left, 0) != entry_writer(right, 0))
        return entry_writer(left, 0) - entry_writer(right, 0);
    for (guint i = 0; i < MIN(left->copy_count, right->copy_count); i++)
        if (left->copies[i].rank != right->copies[i].rank)
            return left->copies[i].rank - right->copies[i].rank;
    return (left->copy_count > right->copy_count) - (left->copy_count < right->copy_count);
}

/* `parts` are the positions in `alike` of the entries that make up the box. */
static void join_if_shorter(GPtrArray *entries, int ranks, const Box *box, const DirectoryEntry *const *alike,
                            const GArray *parts)
{
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(HeldCopy));
    for (guint i = 0; i < parts->len; i++) {
        const DirectoryEntry *part = alike[g_array_index(parts, guint, i)];
        g_array_append_vals(copies, part->copies, part->copy_count);
    }
    const guint apart = copies->len;
    g_autoptr(GPtrArray) joined = entry_list_new();
    entry_list_add(joined, ranks, box, alike[0]->writers, copies);
    if (joined->len == 1 && copies->len <= apart / 2)
        entry_list_keep(entries, joined->pdata[0]);
    else
        for (guint i = 0; i < parts->len; i++)
            entry_list_keep(entries, alike[g_array_index(parts, guint, i)]);
}

/* Takes the boxes of the entries that stay as they are out of the sorted `boxes`, and returns the other entries. */
static GPtrArray *keep_unjoined(GPtrArray *entries, const DirectoryEntry *const *alike, guint count, GArray *boxes)
{
    GPtrArray *others = g_ptr_array_new();
    g_autofree bool *stays = g_new0(bool, boxes->len);
    for (guint i = 0; i < count; i++) {
        guint position = 0;
        if (g_array_binary_search(boxes, &alike[i]->box, (GCompareFunc)box_compare, &position)) {
            stays[position] = true;
            entry_list_keep(entries, alike[i]);
        } else {
            g_ptr_array_add(others, (gpointer)alike[i]);
        }
    }
    guint kept = 0;
    for (guint i = 0; i < boxes->len; i++)
        if (!stays[i])
            *box_at(boxes, kept++) = *box_at(boxes, i);
    g_array_set_size(boxes, kept);
    return others;
}

/* A joined box is made of whole entries, so one element of each is enough to find them by. */
static void join_alike(GPtrArray *entries, int ranks, const DirectoryEntry *const *alike, guint count)
{
    g_autoptr(GArray) boxes = box_array_new();
    for (guint i = 0; i < count; i++)
        g_array_append_vals(boxes, &alike[i]->box, 1);
    boxes_coalesce(boxes);
    g_autoptr(GPtrArray) parts = keep_unjoined(entries, alike, count, boxes);
    g_autofree Box *corners = g_new(Box, parts->len);
    for (guint i = 0; i < parts->len; i++) {
        corners[i] = ((const DirectoryEntry *)parts->pdata[i])->box;
        for (int d = 0; d < corners[i].dims; d++)
            corners[i].range[d] = (Range){corners[i].range[d].lo, corners[i].range[d].lo, 1};
    }
    g_autoptr(BoxIndex) index = box_index_new(corners, parts->len);
    for (guint i = 0; i < boxes->len; i++)
        join_if_shorter(entries, ranks, box_at(boxes, i), (const DirectoryEntry *const *)parts->pdata,
                        box_index_search(index, box_at(boxes, i)));
}

GPtrArray *history_joined(const GPtrArray *before, int ranks)
{
    GPtrArray *entries = entry_list_new();
    g_autoptr(GPtrArray) joinable = g_ptr_array_new();
    for (guint i = 0; i < before->len; i++) {
        const DirectoryEntry *entry = before->pdata[i];
        if (entry->writers->len == 1)
            g_ptr_array_add(joinable, (gpointer)entry);
        else
            entry_list_keep(entries, entry);
    }
    g_ptr_array_sort(joinable, compare_holders);
    for (guint first = 0, end = 0; first < joinable->len; first = end) {
        while (end < joinable->len && compare_holders(&joinable->pdata[first], &joinable->pdata[end]) == 0)
            end++;
        join_alike(entries, ranks, (const DirectoryEntry *const *)&joinable->pdata[first], end - first);
    }
    return entries;
}
