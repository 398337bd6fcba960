#include "model/step/directory.h"

#include "model/support/digest.h"

enum { ENTRIES_A_PAGE = 32 };

struct DirectoryPage {
    Box bounds;
    guint hash; /* a sum over its entries, like a directory's, so that their order doesn't count */
    GPtrArray *entries;
};

struct Directories {
    GHashTable *alive;
    guint64 last_id;
    bool lists_entries;
};

static gint compare_boxes(gconstpointer a, gconstpointer b)
{
    return box_compare(&(*(const DirectoryEntry *const *)a)->box, &(*(const DirectoryEntry *const *)b)->box);
}

static void sort_entries(GPtrArray *entries)
{
    guint end = 1;
    while (end < entries->len && compare_boxes(&entries->pdata[end - 1], &entries->pdata[end]) < 0)
        end++;
    if (end < entries->len)
        g_ptr_array_sort(entries, compare_boxes);
}

static guint directory_hash(gconstpointer directory)
{
    return ((const Directory *)directory)->hash;
}

static const DirectoryPage *page_at(const Directory *directory, guint i)
{
    return directory->pages->pdata[i];
}

static void append_entries(GPtrArray *entries, const DirectoryPage *page)
{
    g_ptr_array_extend(entries, page->entries, NULL, NULL);
}

/* Sorted. It leaves out the pages that both have in one place. */
static GPtrArray *unshared_entries(const Directory *directory, const Directory *other)
{
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < directory->pages->len; i++)
        if (i >= other->pages->len || page_at(directory, i) != page_at(other, i))
            append_entries(entries, page_at(directory, i));
    sort_entries(entries);
    return entries;
}

static gboolean directory_equal(gconstpointer a, gconstpointer b)
{
    if (a == b)
        return true;
    g_autoptr(GPtrArray) left = unshared_entries(a, b);
    g_autoptr(GPtrArray) right = unshared_entries(b, a);
    bool equal = left->len == right->len;
    for (guint i = 0; equal && i < left->len; i++)
        equal = entry_equal(left->pdata[i], right->pdata[i]);
    return equal;
}

Directories *directories_new(void)
{
    Directories *directories = g_new(Directories, 1);
    *directories = (Directories){.alive = g_hash_table_new(directory_hash, directory_equal)};
    return directories;
}

static void list_entries(gpointer directory, G_GNUC_UNUSED gpointer value, G_GNUC_UNUSED gpointer data)
{
    ((Directory *)directory)->entries = directory_entries(directory, NULL);
}

void directories_list_entries(Directories *directories)
{
    if (!directories->lists_entries)
        g_hash_table_foreach(directories->alive, list_entries, NULL);
    directories->lists_entries = true;
}

void directories_free(Directories *directories)
{
    g_hash_table_unref(directories->alive);
    g_free(directories);
}

static void page_clear(gpointer page)
{
    g_ptr_array_unref(((DirectoryPage *)page)->entries);
}

static void page_unref(gpointer page)
{
    g_rc_box_release_full(page, page_clear);
}

static void add_page(Directory *directory, DirectoryPage *taken)
{
    g_ptr_array_add(directory->pages, taken);
    directory->hash += taken->hash;
    directory->count += taken->entries->len;
}

static DirectoryPage *page_new(const DirectoryEntry *const *entries, guint count, size_t *fresh_bytes)
{
    DirectoryPage *page = g_rc_box_new(DirectoryPage);
    *page = (DirectoryPage){.bounds = entries[0]->box, .entries = entry_list_new()};
    for (guint i = 0; i < count; i++) {
        box_enclose(&page->bounds, &entries[i]->box);
        page->hash += (guint)digest_bytes(0, &entries[i]->hash, sizeof(guint));
        entry_list_keep(page->entries, entries[i]);
    }
    *fresh_bytes += sizeof *page + count * (sizeof(gpointer) + sizeof(DirectoryEntry) / 2);
    return page;
}

static void add_in_pages(Directory *directory, GPtrArray *taken)
{
    g_autoptr(GPtrArray) entries = taken;
    const guint64 pages = (entries->len + ENTRIES_A_PAGE - 1) / ENTRIES_A_PAGE;
    if (pages > 1)
        sort_entries(entries);
    for (guint64 i = 0; i < pages; i++) {
        const guint first = (guint)(i * entries->len / pages);
        const guint end = (guint)((i + 1) * entries->len / pages);
        add_page(directory,
                 page_new((const DirectoryEntry *const *)entries->pdata + first, end - first, &directory->fresh_bytes));
    }
}

static Directory *directory_without_pages(void)
{
    Directory *directory = g_rc_box_new0(Directory);
    directory->pages = g_ptr_array_new_with_free_func(page_unref);
    return directory;
}

static Directory *intern(Directories *directories, Directory *taken)
{
    const Directory *known = g_hash_table_lookup(directories->alive, taken);
    if (known != NULL) {
        directory_unref(taken);
        return directory_ref(known);
    }
    taken->id = ++directories->last_id;
    taken->owner = directories;
    taken->entries = directories->lists_entries ? directory_entries(taken, NULL) : NULL;
    taken->fresh_bytes += taken->pages->len * sizeof(gpointer);
    g_hash_table_add(directories->alive, taken);
    return taken;
}

Directory *directory_new(Directories *directories, GPtrArray *entries)
{
    Directory *directory = directory_without_pages();
    add_in_pages(directory, entries);
    return intern(directories, directory);
}

static bool is_near(const DirectoryPage *page, const Box *near)
{
    bool is = true;
    for (int d = 0; is && near != NULL && d < near->dims; d++)
        is = page->bounds.range[d].lo <= near->range[d].hi && near->range[d].lo <= page->bounds.range[d].hi;
    return is;
}

GPtrArray *directory_entries(const Directory *directory, const Box *near)
{
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < directory->pages->len; i++)
        if (is_near(page_at(directory, i), near))
            append_entries(entries, page_at(directory, i));
    return entries;
}

Directory *directory_revised(const Directory *directory, const Box *near, GPtrArray *entries)
{
    Directory *revised = directory_without_pages();
    for (guint i = 0; i < directory->pages->len; i++) {
        if (!is_near(page_at(directory, i), near))
            add_page(revised, g_rc_box_acquire(directory->pages->pdata[i]));
        else if (entries != NULL)
            add_in_pages(revised, g_steal_pointer(&entries));
    }
    if (entries != NULL)
        add_in_pages(revised, entries);
    return intern(directory->owner, revised);
}

Directory *directory_ref(const Directory *directory)
{
    return g_rc_box_acquire((Directory *)directory);
}

static void directory_clear(gpointer data)
{
    Directory *directory = data;
    if (directory->owner != NULL)
        g_hash_table_remove(directory->owner->alive, directory);
    g_ptr_array_unref(directory->pages);
    g_clear_pointer(&directory->entries, g_ptr_array_unref);
}

void directory_unref(Directory *directory)
{
    g_rc_box_release_full(directory, directory_clear);
}

DirectoryWindow directory_window(const Directory *directory, const Box *bounds)
{
    DirectoryWindow window = {.entries = directory_entries(directory, bounds), .boxes = box_array_new()};
    guint kept = 0;
    for (guint i = 0; i < window.entries->len; i++) {
        DirectoryEntry *entry = window.entries->pdata[i];
        if (box_meets(bounds, &entry->box))
            window.entries->pdata[kept++] = entry;
    }
    g_ptr_array_set_size(window.entries, (int)kept);
    sort_entries(window.entries);
    for (guint i = 0; i < kept; i++)
        g_array_append_vals(window.boxes, &((const DirectoryEntry *)window.entries->pdata[i])->box, 1);
    window.index = box_index_new((const Box *)window.boxes->data, window.boxes->len);
    return window;
}

void directory_window_clear(DirectoryWindow *window)
{
    box_index_free(window->index);
    g_array_unref(window->boxes);
    g_ptr_array_unref(window->entries);
}
