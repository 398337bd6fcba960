/* Each rank fetches what it needs and lacks from the last writer; an interlaced piece, from all its writers. */
#include "model/step/plans.h"
#include "regions/coalesce.h"

typedef struct {
    const Directory *state;
    DirectoryWindow *window;
    GArray *transfers;
    GHashTable *new_copies; /* entry -> array of HeldCopy */
    guint merges;
    GArray *encounters, *wanted, *missing; /* room to work in */
} Fetching;

static Transfer *transfer_at(const GArray *transfers, guint i)
{
    return &g_array_index(transfers, Transfer, i);
}

/* All the writers began from the same values, so any one's copy is a base for the others' changes. */
static void add_transfers(Fetching *fetching, const DirectoryEntry *entry, int rank, const Box *box)
{
    const bool interlaced = entry->writers->len > 1;
    const guint merge = interlaced ? ++fetching->merges : 0;
    PieceRole role = !interlaced ? PIECE_COPY : entry_has_writer(entry, rank) ? PIECE_MERGE_CHANGES : PIECE_MERGE_BASE;
    for (guint i = 0; i < entry->writers->len; i++) {
        const Transfer transfer = {
            .source = entry_writer(entry, i), .destination = rank, .role = role, .merge = merge, .box = *box};
        if (transfer.source != rank)
            g_array_append_val(fetching->transfers, transfer);
        role = PIECE_MERGE_CHANGES;
    }
}

static void note_copy(const Fetching *fetching, const DirectoryEntry *entry, int rank, const Box *box)
{
    GArray *copies = g_hash_table_lookup(fetching->new_copies, entry);
    if (copies == NULL) {
        copies = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(HeldCopy)), entry->copies, entry->copy_count);
        g_hash_table_insert(fetching->new_copies, (gpointer)entry, copies);
    }
    const HeldCopy copy = {rank, *box};
    g_array_append_val(copies, copy);
}

/* A box of a rank's region, and an entry of the window that it meets. */
typedef struct {
    guint entry, box;
} Encounter;

static gint compare_entries(gconstpointer a, gconstpointer b)
{
    const Encounter *left = a;
    const Encounter *right = b;
    return (left->entry > right->entry) - (left->entry < right->entry);
}

/* As an owner's part of a triangle does, with a box for each row. */
static bool lies_in_own_entry(const Fetching *fetching, int rank, const Region *needed)
{
    const Box hull = region_hull(needed);
    const GArray *met = box_index_search_some(fetching->window->index, &hull, 2);
    const DirectoryEntry *entry = met->len == 1 ? entry_in_window(fetching->window, met, 0) : NULL;
    return met->len == 0 || (entry != NULL && entry->writers->len == 1 && entry_writer(entry, 0) == rank);
}

/* An entry at a time, since the rank may hold as many parts of one as it needs. */
static void fetch_region(Fetching *fetching, int rank, const Region *needed)
{
    enum { FEW_BOXES = 4 };
    if (needed->count > FEW_BOXES && lies_in_own_entry(fetching, rank, needed))
        return;
    GArray *encounters = g_array_set_size(fetching->encounters, 0);
    for (guint i = 0; i < needed->count; i++) {
        const GArray *met = box_index_search(fetching->window->index, &needed->boxes[i]);
        for (guint k = 0; k < met->len; k++)
            g_array_append_vals(encounters, &(Encounter){g_array_index(met, guint, k), i}, 1);
    }
    if (needed->count > 1)
        g_array_sort(encounters, compare_entries);
    const Encounter *all = (const Encounter *)encounters->data;
    for (guint i = 0; i < encounters->len;) {
        const guint position = all[i].entry;
        const DirectoryEntry *entry = fetching->window->entries->pdata[position];
        GArray *wanted = g_array_set_size(fetching->wanted, 0);
        for (Box common; i < encounters->len && all[i].entry == position; i++)
            if (box_intersect(&entry->box, &needed->boxes[all[i].box], &common))
                g_array_append_val(wanted, common);
        entry_append_all_missing(entry, rank, box_at(wanted, 0), wanted->len, g_array_set_size(fetching->missing, 0));
        for (guint k = 0; k < fetching->missing->len; k++) {
            add_transfers(fetching, entry, rank, box_at(fetching->missing, k));
            note_copy(fetching, entry, rank, box_at(fetching->missing, k));
        }
    }
}

static gint compare_routes(gconstpointer a, gconstpointer b)
{
    const Transfer *left = a;
    const Transfer *right = b;
    if (left->destination != right->destination)
        return left->destination - right->destination;
    if (left->source != right->source)
        return left->source - right->source;
    return (left->merge > right->merge) - (left->merge < right->merge);
}

static void coalesce_routes(GArray *transfers)
{
    g_array_sort(transfers, compare_routes);
    g_autoptr(GArray) boxes = box_array_new();
    guint kept = 0;
    for (guint i = 0; i < transfers->len;) {
        Transfer route = *transfer_at(transfers, i);
        for (g_array_set_size(boxes, 0); i < transfers->len && compare_routes(&route, transfer_at(transfers, i)) == 0;
             i++)
            g_array_append_val(boxes, transfer_at(transfers, i)->box);
        boxes_coalesce(boxes);
        for (guint k = 0; k < boxes->len; k++) {
            route.box = *box_at(boxes, k);
            *transfer_at(transfers, kept++) = route;
        }
    }
    g_array_set_size(transfers, kept);
}

bool fetch_plan_is_uniform(const FetchPlan *plan, int ranks)
{
    const GArray *transfers = plan->transfers;
    const guint each = transfers->len / (guint)MAX(ranks - 1, 1);
    bool is_uniform = each > 0 && each * (guint)(ranks - 1) == transfers->len;
    for (guint i = 0; is_uniform && i < transfers->len; i++) {
        const Transfer *transfer = transfer_at(transfers, i);
        const int source = transfer_at(transfers, 0)->source;
        const int turn = (int)(i / each);
        is_uniform = transfer->role == PIECE_COPY && transfer->source == source &&
                     transfer->destination == turn + (turn >= source) &&
                     box_equal(&transfer->box, &transfer_at(transfers, i % each)->box);
    }
    return is_uniform;
}

static Directory *state_with_copies(const Planner *planner, const Fetching *fetching, const Box *bounds)
{
    g_autoptr(GPtrArray) before = directory_entries(fetching->state, bounds);
    GPtrArray *entries = entry_list_new();
    for (guint i = 0; i < before->len; i++) {
        const DirectoryEntry *entry = before->pdata[i];
        GArray *copies = g_hash_table_lookup(fetching->new_copies, entry);
        if (copies != NULL)
            entry_list_add(entries, planner->ranks, &entry->box, entry->writers, copies);
        else
            entry_list_keep(entries, entry);
    }
    return directory_revised(fetching->state, bounds, entries);
}

FetchPlan *plan_fetch(Planner *planner, const Directory *state, const RegionTable *needed)
{
    FetchPlan *plan = g_rc_box_new0(FetchPlan);
    plan->transfers = g_array_new(FALSE, FALSE, sizeof(Transfer));
    g_auto(DirectoryWindow) window = directory_window(state, &needed->bounds);
    g_autoptr(GHashTable) new_copies = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) missing = box_array_new();
    g_autoptr(GArray) wanted = box_array_new();
    g_autoptr(GArray) encounters = g_array_new(FALSE, FALSE, sizeof(Encounter));
    Fetching fetching = {.state = state,
                         .window = &window,
                         .transfers = plan->transfers,
                         .new_copies = new_copies,
                         .encounters = encounters,
                         .wanted = wanted,
                         .missing = missing};
    for (int rank = needed->first; window.boxes->len > 0 && rank < region_table_end(needed); rank++)
        if (region_table_at(needed, rank)->count > 0)
            fetch_region(&fetching, rank, region_table_at(needed, rank));
    if (plan->transfers->len == 0) {
        plan->next = directory_ref(state);
        return plan;
    }
    coalesce_routes(plan->transfers);
    plan->next = state_with_copies(planner, &fetching, &needed->bounds);
    return plan;
}

FetchPlan *plan_reversed(Planner *planner, const FetchPlan *fetch, const Directory *next)
{
    FetchPlan *plan = g_rc_box_new0(FetchPlan);
    plan->id = ++planner->last_id;
    plan->next = directory_ref(next);
    plan->transfers = g_array_copy(fetch->transfers);
    for (guint i = 0; i < plan->transfers->len; i++) {
        transfer_at(plan->transfers, i)->source = transfer_at(fetch->transfers, i)->destination;
        transfer_at(plan->transfers, i)->destination = transfer_at(fetch->transfers, i)->source;
    }
    g_array_sort(plan->transfers, compare_routes);
    return plan;
}

static void fetch_plan_clear(gpointer data)
{
    FetchPlan *plan = data;
    g_array_unref(plan->transfers);
    directory_unref(plan->next);
}

void fetch_plan_unref(FetchPlan *plan)
{
    g_rc_box_release_full(plan, fetch_plan_clear);
}

/* Rank 0 answers for what is current everywhere. */
RegionTable *plan_last_writers(Planner *planner, const Directory *state, const RegionTable *wanted)
{
    const Region *whole = region_table_at(wanted, 0);
    g_auto(DirectoryWindow) window = directory_window(state, &wanted->bounds);
    g_autoptr(RankBoxes) written = rank_boxes_new(planner->ranks);
    g_autoptr(GArray) elsewhere = box_array_new();
    for (guint i = 0; i < whole->count; i++) {
        const GArray *met = box_index_search(window.index, &whole->boxes[i]);
        for (guint k = 0; k < met->len; k++) {
            const DirectoryEntry *entry = entry_in_window(&window, met, k);
            Box common;
            box_intersect(&entry->box, &whole->boxes[i], &common);
            if (entry_writer(entry, 0) == 0)
                continue;
            rank_boxes_add(written, entry_writer(entry, 0), &common);
            g_array_append_val(elsewhere, common);
        }
    }
    g_autoptr(Region) taken = region_from_array(elsewhere);
    g_autoptr(Region) rest = region_subtract(whole, taken);
    for (guint i = 0; i < rest->count; i++)
        rank_boxes_add(written, 0, &rest->boxes[i]);
    return rank_boxes_table(written, planner->tables);
}
