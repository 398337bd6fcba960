/* A write makes every other copy out of date, and cancels the merges that were pending there. */
#include "model/step/plans.h"
#include "regions/coalesce.h"
#include "regions/overlay.h"

enum { FEW_ENTRIES = 64, FEW_ENTRIES_A_RANK = 4 };

/* A stride passes many more entries than it has boxes. Those wait to be joined until the directory has doubled. */
enum { JOINED_AT_ANY_WRITE = 1024, JOINED_A_BOX = 16 };

typedef struct {
    int ranks;
    Box neighbourhood; /* of the write */
    GPtrArray *entries;
    RankBoxes *joinable;         /* plain boxes in the neighbourhood, by writer */
    const DirectoryEntry **sole; /* by writer: the first entry among those, which is kept if it stays alone */
} Committing;

static void add_entry(const Committing *committing, const Box *box, GArray *writers, GArray *copies)
{
    if (writers->len == 1 && copies->len == 0)
        rank_boxes_add(committing->joinable, g_array_index(writers, int, 0), box);
    else
        entry_list_add(committing->entries, committing->ranks, box, writers, copies);
}

static void keep_entry(const Committing *committing, const DirectoryEntry *entry)
{
    const int writer = entry_writer(entry, 0);
    if (entry->writers->len > 1 || entry->copy_count > 0 || !box_meets(&committing->neighbourhood, &entry->box)) {
        entry_list_keep(committing->entries, entry);
    } else if (committing->sole[writer] == NULL) {
        committing->sole[writer] = entry;
        rank_boxes_cover(committing->joinable, writer);
    } else {
        rank_boxes_add(committing->joinable, writer, &entry->box);
    }
}

static void keep_unwritten(const Committing *committing, const DirectoryEntry *entry, const Box *written,
                           const GArray *met)
{
    g_autoptr(GArray) rest = box_array_new();
    overlay_subtract(&entry->box, written, met, rest);
    boxes_coalesce(rest);
    if (rest->len == 0)
        return;
    g_autoptr(GArray) held = box_array_new();
    for (guint k = 0; k < entry->copy_count; k++)
        g_array_append_vals(held, &entry->copies[k].box, 1);
    g_autoptr(BoxIndex) index = box_index_new((const Box *)held->data, held->len);
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(HeldCopy));
    for (guint i = 0; i < rest->len; i++) {
        const GArray *within = box_index_search(index, box_at(rest, i));
        g_array_set_size(copies, within->len);
        for (guint k = 0; k < within->len; k++) {
            const HeldCopy *whole = &entry->copies[g_array_index(within, guint, k)];
            HeldCopy *copy = &g_array_index(copies, HeldCopy, k);
            copy->rank = whole->rank;
            box_intersect(&whole->box, box_at(rest, i), &copy->box);
        }
        add_entry(committing, box_at(rest, i), entry->writers, copies);
    }
}

/* Without this, a sweep that writes a row a step would leave an entry for each. */
static void join_neighbours(const Committing *committing)
{
    for (int rank = committing->joinable->first; rank < committing->joinable->end; rank++) {
        GArray *boxes = committing->joinable->of_rank[rank];
        const DirectoryEntry *sole = committing->sole[rank];
        if (boxes == NULL && sole != NULL)
            entry_list_keep(committing->entries, sole);
        if (boxes == NULL)
            continue;
        if (sole != NULL)
            g_array_append_vals(boxes, &sole->box, 1);
        boxes_coalesce(boxes);
        g_autoptr(GArray) writers = writers_new(&rank, 1);
        for (guint i = 0; i < boxes->len; i++)
            entry_list_add(committing->entries, committing->ranks, box_at(boxes, i), writers, NULL);
    }
}

/* Whether each written box has an entry of its own, at the same position: so no two ranks write one element. */
static bool has_entry_for_each(const GArray *boxes, const GPtrArray *entries)
{
    bool has = entries != NULL && entries->len == boxes->len;
    for (guint i = 0; has && i < boxes->len; i++) {
        const DirectoryEntry *entry = entries->pdata[i];
        has = entry->writers->len == 1 && box_equal(&entry->box, box_at(boxes, i));
    }
    return has;
}

static bool has_copy_in(const DirectoryEntry *entry, const Box *box)
{
    for (guint k = 0; k < entry->copy_count; k++)
        if (box_meets(&entry->copies[k].box, box))
            return true;
    return false;
}

static bool is_own_to(const DirectoryEntry *entry, int writer, const Box *box)
{
    return entry->writers->len == 1 && entry_writer(entry, 0) == writer && box_contains(&entry->box, box);
}

/*
 * An entry stays true if only its own writer writes in it, and none of its copies. So a rank that sweeps through its
 * own part leaves that in one piece. An entry with many copies is cut all the same, since each fetch goes through them.
 */
static bool stays_true(const DirectoryEntry *entry, const GPtrArray *written, const GArray *met)
{
    enum { FEW_COPIES = 8 };
    bool stays = entry->copy_count <= FEW_COPIES;
    for (guint i = 0; stays && i < met->len; i++) {
        const DirectoryEntry *write = written->pdata[g_array_index(met, guint, i)];
        stays = is_own_to(entry, entry_writer(write, 0), &write->box) && !has_copy_in(entry, &write->box);
    }
    return stays;
}

/*
 * A rank that writes a triangle of what it alone holds might as well write the square round it, which leaves no entry
 * for each row. Returns such entries for all ranks; NULL unless each writes within one entry of its own.
 */
static GPtrArray *as_hulls(const Directory *state, const RegionTable *written, const GPtrArray *entries)
{
    g_auto(DirectoryWindow) window = directory_window(state, &written->bounds);
    g_autoptr(GPtrArray) simpler = entry_list_new();
    for (guint next = 0; next < entries->len;) {
        const DirectoryEntry *first = entries->pdata[next];
        const Region *region = region_table_at(written, entry_writer(first, 0));
        const Box hull = region_hull(region);
        const GArray *met = box_index_search_some(window.index, &hull, 1);
        const DirectoryEntry *own = met->len > 0 ? entry_in_window(&window, met, 0) : NULL;
        if (own == NULL || !is_own_to(own, entry_writer(first, 0), &hull))
            return NULL;
        const bool is_alone = !has_copy_in(own, &hull);
        if (is_alone)
            entry_list_add(simpler, written->ranks, &hull, first->writers, NULL);
        for (guint i = 0; !is_alone && i < region->count; i++)
            entry_list_keep(simpler, entries->pdata[next + i]);
        next += region->count;
    }
    return g_steal_pointer(&simpler);
}

Directory *plan_overwrite(Planner *planner, const Directory *state, const RegionTable *written,
                          const GPtrArray *entries)
{
    g_autoptr(GArray) boxes = region_table_boxes(written);
    const bool are_apart = has_entry_for_each(boxes, entries);
    g_autoptr(GPtrArray) hulls =
        are_apart && boxes->len > 2 * (guint)written->count ? as_hulls(state, written, entries) : NULL;
    if (hulls != NULL) {
        entries = hulls;
        g_array_set_size(boxes, hulls->len);
        for (guint i = 0; i < hulls->len; i++)
            *box_at(boxes, i) = ((const DirectoryEntry *)hulls->pdata[i])->box;
    }
    g_autoptr(BoxIndex) index = box_index_new((const Box *)boxes->data, boxes->len);
    g_autoptr(RankBoxes) joinable = rank_boxes_new(planner->ranks);
    g_autofree const DirectoryEntry **sole = g_new0(const DirectoryEntry *, (size_t)planner->ranks);
    Committing committing = {.ranks = planner->ranks,
                             .neighbourhood = written->bounds,
                             .entries = entry_list_new(),
                             .joinable = joinable,
                             .sole = sole};
    for (int d = 0; d < written->bounds.dims; d++)
        committing.neighbourhood.range[d] =
            (Range){written->bounds.range[d].lo - 1, written->bounds.range[d].hi + 1, 1};

    g_autofree bool *is_covered = are_apart ? g_new0(bool, boxes->len) : NULL;
    g_autoptr(GPtrArray) before = directory_entries(state, &committing.neighbourhood);
    const bool joins_untouched = before->len <= JOINED_AT_ANY_WRITE + JOINED_A_BOX * boxes->len;
    for (guint i = 0; i < before->len; i++) {
        const DirectoryEntry *entry = before->pdata[i];
        const GArray *met = box_meets(&written->bounds, &entry->box) ? box_index_search(index, &entry->box) : NULL;
        const bool is_untouched = met == NULL || met->len == 0;
        if (is_untouched && !joins_untouched) {
            entry_list_keep(committing.entries, entry);
        } else if (is_untouched) {
            keep_entry(&committing, entry);
        } else if (is_covered != NULL && stays_true(entry, entries, met)) {
            keep_entry(&committing, entry);
            for (guint k = 0; k < met->len; k++)
                is_covered[g_array_index(met, guint, k)] = true;
        } else {
            keep_unwritten(&committing, entry, box_at(boxes, 0), met);
        }
    }
    for (guint i = 0; entries != NULL && i < entries->len; i++)
        if (is_covered == NULL || !is_covered[i])
            keep_entry(&committing, entries->pdata[i]);
    join_neighbours(&committing);
    g_autoptr(Directory) next = directory_revised(state, &committing.neighbourhood, committing.entries);
    /* Each time the entries double, so that it costs a constant for each. */
    if (next->count < MAX(FEW_ENTRIES, FEW_ENTRIES_A_RANK * (guint)planner->ranks) ||
        g_bit_storage(next->count) <= g_bit_storage(state->count))
        return g_steal_pointer(&next);
    g_autoptr(GPtrArray) long_list = directory_entries(next, NULL);
    return directory_new(planner->directories, history_joined(long_list, planner->ranks));
}
