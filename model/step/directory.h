/*
 * Where the latest values of one array are. An element in no entry is current on every rank.
 * States are immutable and interned: each rank points at its own, since ranks drift apart.
 */
#pragma once

#include "regions/box_index.h"

typedef struct {
    int rank;
    Box box;
} HeldCopy;

/* With several writers the box is interlaced: it is current on none of them until merged there. */
typedef struct {
    Box box;
    GArray *writers; /* ranks (int), ascending; shared between entries */
    guint hash;
    guint copy_count;
    HeldCopy copies[]; /* the parts of it that are current elsewhere, by rank */
} DirectoryEntry;

typedef struct Directories Directories;
typedef struct DirectoryPage DirectoryPage;

/*
 * For each box that is not current everywhere: who wrote it last, and who has fetched a copy since. Every rank derives
 * the same directory from the same regions, so a sender knows what to send without being asked. A fetch adds copies,
 * and a write replaces the entries under it. Equal states are one object, whose id is a key for plans.
 *
 * The entries are disjoint, and their order means nothing. Neighbours are kept together in pages, and a state shares
 * with the one before it all the pages that the change came nowhere near.
 */
typedef struct {
    guint64 id;
    guint count; /* of entries */
    GPtrArray *pages;
    GPtrArray *entries; /* all in one list, for a debugger; NULL unless that was asked for */
    size_t fresh_bytes; /* about what it added to the state that it was made from */
    Directories *owner;
    guint hash;
} Directory;

Directories *directories_new(void);

/* Gives all its states, and those to come, their `entries`. */
void directories_list_entries(Directories *directories);

/* All its states must be gone by then. */
void directories_free(Directories *directories);

/* directory_entry.c */
bool entry_equal(const DirectoryEntry *a, const DirectoryEntry *b);
GPtrArray *entry_list_new(void);
GArray *writers_new(const int *ranks, guint count);
void entry_list_keep(GPtrArray *entries, const DirectoryEntry *entry);

/* Adds an entry, unless all `ranks` hold all of it. `copies` (HeldCopy, or NULL) may be reordered. */
void entry_list_add(GPtrArray *entries, int ranks, const Box *box, GArray *writers, GArray *copies);

/* Appends the parts of `box`, which lies within the entry, that `rank` lacks. */
void entry_append_missing(const DirectoryEntry *entry, int rank, const Box *box, GArray *missing);
void entry_append_all_missing(const DirectoryEntry *entry, int rank, const Box *boxes, guint count, GArray *missing);

/* directory.c */
/* Takes `entries`, and returns a new reference. */
Directory *directory_new(Directories *directories, GPtrArray *entries);

/* A list of borrowed entries: those that meet `near`, and some around them. All of them if that is NULL. */
GPtrArray *directory_entries(const Directory *directory, const Box *near);

/* Like directory_new, with `entries` in place of those that directory_entries gives for that box. */
Directory *directory_revised(const Directory *directory, const Box *near, GPtrArray *entries);

Directory *directory_ref(const Directory *directory);
void directory_unref(Directory *directory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Directory, directory_unref)

/* The entries that meet a box, indexed. They are sorted, so that no plan depends on how a state came to be paged. */
typedef struct {
    GPtrArray *entries; /* borrowed */
    GArray *boxes;
    BoxIndex *index;
} DirectoryWindow;

DirectoryWindow directory_window(const Directory *directory, const Box *bounds);
void directory_window_clear(DirectoryWindow *window);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DirectoryWindow, directory_window_clear)

static inline int entry_writer(const DirectoryEntry *entry, guint i)
{
    return g_array_index(entry->writers, int, i);
}

static inline bool entry_has_writer(const DirectoryEntry *entry, int rank)
{
    for (guint i = 0; i < entry->writers->len; i++)
        if (entry_writer(entry, i) == rank)
            return true;
    return false;
}

/* The `k`-th of the entries that a search of the window's index has `met`. */
static inline const DirectoryEntry *entry_in_window(const DirectoryWindow *window, const GArray *met, guint k)
{
    return window->entries->pdata[g_array_index(met, guint, k)];
}
