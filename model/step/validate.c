#include "model/step/validate.h"

#include "model/step/plans.h"

static bool is_rank(int rank, int ranks)
{
    return rank >= 0 && rank < ranks;
}

static bool is_well_formed(const Box *box, int dims)
{
    bool is = box->dims == dims && dims >= 0 && dims <= BOX_MAX_DIMS;
    for (int d = 0; is && d < dims; d++) {
        const Range *range = &box->range[d];
        is = range->lo <= range->hi && range->step > 0 &&
             (range->lo == range->hi ? range->step == 1 : (range->hi - range->lo) % range->step == 0);
    }
    return is;
}

static bool are_disjoint(const Box *boxes, guint count)
{
    if (count < 2)
        return true;
    g_autoptr(BoxIndex) index = box_index_new(boxes, count);
    for (guint i = 0; i < count; i++)
        if (box_index_search(index, &boxes[i])->len != 1)
            return false;
    return true;
}

static bool lies_within(const Region *inner, const Region *outer)
{
    if (inner->count == 0 || region_identical(inner, outer))
        return true;
    g_autoptr(Region) rest = region_subtract(inner, outer);
    return rest->count == 0;
}

static Region *gathered_for(const RankBoxes *boxes, int rank)
{
    return boxes->of_rank[rank] != NULL ? region_from_array(boxes->of_rank[rank]) : region_new(NULL, 0);
}

static const char *region_flaw(const Region *region, const Box *bounds)
{
    for (guint i = 0; i < region->count; i++) {
        if (!is_well_formed(&region->boxes[i], bounds->dims))
            return "a region has a malformed box";
        if (!box_contains(bounds, &region->boxes[i]))
            return "a region leaves its table's bounds";
        if (i > 0 && box_compare(&region->boxes[i - 1], &region->boxes[i]) > 0)
            return "a region's boxes are out of order";
    }
    return are_disjoint(region->boxes, region->count) ? NULL : "a region's boxes overlap";
}

const char *region_table_flaw(const RegionTable *table)
{
    if (table->first < 0 || table->first + table->count > table->ranks || (table->is_uniform && table->count != 1))
        return "a table has neither one region nor a stretch of the ranks";
    bool is_empty = true;
    for (int i = 0; i < table->count; i++) {
        const char *flaw = region_flaw(table->regions[i], &table->bounds);
        if (flaw != NULL)
            return flaw;
        is_empty &= table->regions[i]->count == 0;
    }
    return is_empty == table->is_empty ? NULL : "a table is wrong about being empty";
}

static const char *copies_flaw(const DirectoryEntry *entry, int ranks)
{
    g_autoptr(GArray) of_one_rank = box_array_new();
    for (guint i = 0; i < entry->copy_count; i++) {
        const HeldCopy *copy = &entry->copies[i];
        if (!is_rank(copy->rank, ranks) || (i > 0 && copy[-1].rank > copy->rank))
            return "an entry's copies are not by rank";
        if (!is_well_formed(&copy->box, entry->box.dims) || !box_contains(&entry->box, &copy->box))
            return "a copy is no part of its entry";
        if (entry->writers->len == 1 && entry_writer(entry, 0) == copy->rank)
            return "an entry's only writer is listed as holding a copy";
        g_array_append_val(of_one_rank, copy->box);
        if (i + 1 < entry->copy_count && copy[1].rank == copy->rank)
            continue;
        if (!are_disjoint(box_at(of_one_rank, 0), of_one_rank->len))
            return "a rank's copies overlap";
        g_array_set_size(of_one_rank, 0);
    }
    return NULL;
}

static bool has_ascending_writers(const DirectoryEntry *entry, int ranks)
{
    for (guint i = 0; i < entry->writers->len; i++)
        if (!is_rank(entry_writer(entry, i), ranks) || (i > 0 && entry_writer(entry, i - 1) >= entry_writer(entry, i)))
            return false;
    return entry->writers->len > 0;
}

static const char *entries_flaw(const GPtrArray *entries, int ranks)
{
    g_autoptr(GArray) boxes = box_array_new();
    for (guint i = 0; i < entries->len; i++) {
        const DirectoryEntry *entry = entries->pdata[i];
        g_array_append_val(boxes, entry->box);
        if (!is_well_formed(&entry->box, box_at(boxes, 0)->dims))
            return "an entry has a malformed box";
        if (!has_ascending_writers(entry, ranks))
            return "an entry's writers are not ascending ranks";
        const char *flaw = copies_flaw(entry, ranks);
        if (flaw != NULL)
            return flaw;
    }
    return are_disjoint((const Box *)boxes->data, boxes->len) ? NULL : "entries overlap";
}

const char *directory_flaw(const Directory *directory, int ranks)
{
    g_autoptr(GPtrArray) entries = directory_entries(directory, NULL);
    return entries_flaw(entries, ranks);
}

const char *write_plan_flaw(const WritePlan *plan)
{
    const int ranks = plan->may_write->ranks;
    const char *flaw = entries_flaw(plan->entries, ranks);
    if (flaw != NULL)
        return flaw;
    g_autoptr(RankBoxes) all = rank_boxes_new(ranks);
    g_autoptr(RankBoxes) with_others = rank_boxes_new(ranks);
    for (guint i = 0; i < plan->entries->len; i++) {
        const DirectoryEntry *entry = plan->entries->pdata[i];
        for (guint k = 0; k < entry->writers->len; k++) {
            rank_boxes_add(all, entry_writer(entry, k), &entry->box);
            if (entry->writers->len > 1)
                rank_boxes_add(with_others, entry_writer(entry, k), &entry->box);
        }
    }
    for (int rank = 0; rank < ranks; rank++) {
        const Region *may_write = region_table_at(plan->may_write, rank);
        const Region *interlaced = region_table_at(plan->interlaced, rank);
        const Region *prefetched = region_table_at(plan->prefetched, rank);
        g_autoptr(Region) entered = gathered_for(all, rank);
        g_autoptr(Region) contested = gathered_for(with_others, rank);
        /* What a lone rank writes is current everywhere, and gets no entry. */
        if (!lies_within(entered, may_write) || (ranks > 1 && !lies_within(may_write, entered)))
            return "a rank's entries are not what it may write";
        if (!lies_within(contested, interlaced) || !lies_within(interlaced, contested))
            return "the interlaced part is not where entries have several writers";
        if (!lies_within(interlaced, prefetched) || !lies_within(prefetched, may_write))
            return "what is prefetched lacks an interlaced element, or has one that is not written";
    }
    return NULL;
}

static const Transfer *transfer_at(const FetchPlan *plan, guint i)
{
    return &g_array_index(plan->transfers, Transfer, i);
}

static const char *source_flaw(const Transfer *transfer, const DirectoryWindow *window)
{
    const GArray *met = box_index_search(window->index, &transfer->box);
    for (guint k = 0; k < met->len; k++) {
        const DirectoryEntry *entry = entry_in_window(window, met, k);
        if (!entry_has_writer(entry, transfer->source))
            return "a transfer comes from a rank that is no last writer";
        if ((entry->writers->len > 1) != (transfer->role != PIECE_COPY) ||
            (entry->writers->len > 1) != (transfer->merge != 0))
            return "a transfer merges what is not interlaced, or copies what is";
    }
    return NULL;
}

static const char *transfers_flaw(const FetchPlan *plan, const Directory *state, const RegionTable *needed)
{
    g_auto(DirectoryWindow) window = directory_window(state, &needed->bounds);
    for (guint i = 0; i < plan->transfers->len; i++) {
        const Transfer *transfer = transfer_at(plan, i);
        if (!is_rank(transfer->source, needed->ranks) || !is_rank(transfer->destination, needed->ranks) ||
            transfer->source == transfer->destination)
            return "a transfer is not between two ranks";
        if (!is_well_formed(&transfer->box, needed->bounds.dims))
            return "a transfer has a malformed box";
        if (i > 0 &&
            (transfer[-1].destination == transfer->destination ? transfer[-1].source > transfer->source
                                                               : transfer[-1].destination > transfer->destination))
            return "transfers are out of order";
        const char *flaw = source_flaw(transfer, &window);
        if (flaw != NULL)
            return flaw;
    }
    return NULL;
}

static Region *lacking_of(const DirectoryWindow *window, int rank, const Region *wanted)
{
    g_autoptr(GArray) missing = box_array_new();
    for (guint i = 0; i < wanted->count; i++) {
        const GArray *met = box_index_search(window->index, &wanted->boxes[i]);
        for (guint k = 0; k < met->len; k++) {
            const DirectoryEntry *entry = entry_in_window(window, met, k);
            Box common;
            box_intersect(&entry->box, &wanted->boxes[i], &common);
            entry_append_missing(entry, rank, &common, missing);
        }
    }
    return region_from_array(missing);
}

static const char *delivery_flaw(const FetchPlan *plan, const Directory *state, const RegionTable *needed)
{
    g_autoptr(RankBoxes) arriving = rank_boxes_new(needed->ranks);
    for (guint i = 0; i < plan->transfers->len; i++)
        rank_boxes_add(arriving, transfer_at(plan, i)->destination, &transfer_at(plan, i)->box);
    g_auto(DirectoryWindow) before = directory_window(state, &needed->bounds);
    g_auto(DirectoryWindow) after = directory_window(plan->next, &needed->bounds);
    for (int rank = 0; rank < needed->ranks; rank++) {
        g_autoptr(Region) received = gathered_for(arriving, rank);
        g_autoptr(Region) lacking = lacking_of(&before, rank, region_table_at(needed, rank));
        g_autoptr(Region) still_lacking = lacking_of(&after, rank, region_table_at(needed, rank));
        if (!lies_within(lacking, received))
            return "a rank does not get all that it lacks";
        if (!lies_within(received, lacking))
            return "a rank gets what it has, or does not need";
        if (still_lacking->count > 0)
            return "the next state does not know of a copy that was fetched";
    }
    return NULL;
}

const char *fetch_plan_flaw(const FetchPlan *plan, const Directory *state, const RegionTable *needed)
{
    const char *flaw = transfers_flaw(plan, state, needed);
    if (flaw == NULL && plan->next != state)
        flaw = directory_flaw(plan->next, needed->ranks);
    return flaw != NULL ? flaw : delivery_flaw(plan, state, needed);
}
