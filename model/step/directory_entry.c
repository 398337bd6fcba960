#include "model/step/directory.h"
#include "model/support/bisect.h"
#include "regions/coalesce.h"
#include "regions/overlay.h"

bool entry_equal(const DirectoryEntry *a, const DirectoryEntry *b)
{
    if (a == b)
        return true;
    bool equal = a->box.dims == b->box.dims && box_compare(&a->box, &b->box) == 0 && a->copy_count == b->copy_count &&
                 a->writers->len == b->writers->len &&
                 memcmp(a->writers->data, b->writers->data, a->writers->len * sizeof(int)) == 0;
    for (guint i = 0; equal && i < a->copy_count; i++)
        equal = a->copies[i].rank == b->copies[i].rank && box_compare(&a->copies[i].box, &b->copies[i].box) == 0;
    return equal;
}

static void entry_clear(gpointer entry)
{
    g_array_unref(((DirectoryEntry *)entry)->writers);
}

static void entry_unref(gpointer entry)
{
    g_rc_box_release_full(entry, entry_clear);
}

GPtrArray *entry_list_new(void)
{
    return g_ptr_array_new_with_free_func(entry_unref);
}

static gint compare_ranks(gconstpointer a, gconstpointer b)
{
    return *(const int *)a - *(const int *)b;
}

GArray *writers_new(const int *ranks, guint count)
{
    GArray *writers = g_array_append_vals(g_array_sized_new(FALSE, FALSE, sizeof(int), count), ranks, count);
    g_array_sort(writers, compare_ranks);
    return writers;
}

void entry_list_keep(GPtrArray *entries, const DirectoryEntry *entry)
{
    g_ptr_array_add(entries, g_rc_box_acquire((DirectoryEntry *)entry));
}

static HeldCopy *copy_at(const GArray *copies, guint i)
{
    return &g_array_index(copies, HeldCopy, i);
}

/* Sorts by rank and coalesces each rank's parts. Returns how many ranks hold all of `whole`. */
static int tidy_copies(GArray *copies, const Box *whole)
{
    g_array_sort(copies, compare_ranks);
    g_autoptr(GArray) parts = box_array_new();
    int complete = 0;
    guint kept = 0;
    for (guint i = 0; i < copies->len;) {
        const int rank = copy_at(copies, i)->rank;
        for (g_array_set_size(parts, 0); i < copies->len && copy_at(copies, i)->rank == rank; i++)
            g_array_append_val(parts, copy_at(copies, i)->box);
        boxes_coalesce(parts);
        complete += box_compare(box_at(parts, 0), whole) == 0;
        for (guint k = 0; k < parts->len; k++)
            *copy_at(copies, kept++) = (HeldCopy){rank, *box_at(parts, k)};
    }
    g_array_set_size(copies, kept);
    return complete;
}

void entry_list_add(GPtrArray *entries, int ranks, const Box *box, GArray *writers, GArray *copies)
{
    const int holders = (copies != NULL ? tidy_copies(copies, box) : 0) + (writers->len == 1);
    if (holders == ranks)
        return;
    const guint count = copies != NULL ? copies->len : 0;
    DirectoryEntry *entry = g_rc_box_alloc(sizeof(DirectoryEntry) + count * sizeof(HeldCopy));
    *entry = (DirectoryEntry){*box, g_array_ref(writers), box_hash(box) + (guint)g_array_index(writers, int, 0), count};
    for (guint i = 0; i < count; i++) {
        entry->copies[i] = *copy_at(copies, i);
        entry->hash = entry->hash * 31 + box_hash(&entry->copies[i].box) + (guint)entry->copies[i].rank;
    }
    g_ptr_array_add(entries, entry);
}

void entry_append_all_missing(const DirectoryEntry *entry, int rank, const Box *boxes, guint count, GArray *missing)
{
    if (entry->writers->len == 1 && entry_writer(entry, 0) == rank)
        return;
    const guint first = FIRST_WHERE(i, entry->copy_count, entry->copies[i].rank >= rank);
    if (first == entry->copy_count || entry->copies[first].rank != rank) {
        g_array_append_vals(missing, boxes, count);
        return;
    }
    g_autoptr(GArray) held = box_array_new();
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = first; i < entry->copy_count && entry->copies[i].rank == rank; i++) {
        g_array_append_val(positions, held->len);
        g_array_append_vals(held, &entry->copies[i].box, 1);
    }
    g_autoptr(BoxIndex) index = count > 1 ? box_index_new(box_at(held, 0), held->len) : NULL;
    for (guint i = 0; i < count; i++)
        overlay_subtract(&boxes[i], box_at(held, 0), index != NULL ? box_index_search(index, &boxes[i]) : positions,
                         missing);
}

void entry_append_missing(const DirectoryEntry *entry, int rank, const Box *box, GArray *missing)
{
    entry_append_all_missing(entry, rank, box, 1, missing);
}
