#include "model/step/faults.h"

#include "model/step/pipeline_plan.h"
#include "model/step/plans.h"
#include "model/step/runtime.h"

#include <math.h>

static int64_t strikes;

int64_t step_fault_strikes(void)
{
    return strikes;
}

static Transfer *transfer_at(const FetchPlan *plan, guint i)
{
    return &g_array_index(plan->transfers, Transfer, i);
}

/* The directory goes on as if the plan were whole. */
static FetchPlan *without_transfers(FetchPlan *plan, bool (*is_lost)(const Transfer *transfer, const Transfer *first))
{
    const guint count = plan->transfers->len;
    for (guint i = count; i-- > 0;)
        if (is_lost(transfer_at(plan, i), transfer_at(plan, 0)))
            g_array_remove_index(plan->transfers, i);
    strikes += plan->transfers->len < count;
    return plan;
}

static bool is_in_first_message(const Transfer *transfer, const Transfer *first)
{
    return transfer->source == first->source && transfer->destination == first->destination;
}

static FetchPlan *drop_message(Planner *planner, const Directory *state, const RegionTable *needed)
{
    return without_transfers(plan_fetch(planner, state, needed), is_in_first_message);
}

static bool carries_changes(const Transfer *transfer, G_GNUC_UNUSED const Transfer *first)
{
    return transfer->role == PIECE_MERGE_CHANGES;
}

static FetchPlan *skip_merge(Planner *planner, const Directory *state, const RegionTable *needed)
{
    return without_transfers(plan_fetch(planner, state, needed), carries_changes);
}

/* The least that can go wrong: one rank asks for one element too few. */
static FetchPlan *shrink_region(Planner *planner, const Directory *state, const RegionTable *needed)
{
    g_autoptr(FetchPlan) sound = plan_fetch(planner, state, needed);
    if (sound->transfers->len == 0)
        return g_steal_pointer(&sound);
    const Transfer *first = transfer_at(sound, 0);
    Box corner = first->box;
    for (int d = 0; d < corner.dims; d++)
        corner.range[d] = (Range){corner.range[d].lo, corner.range[d].lo, 1};
    g_autoptr(Region) lost = region_new(&corner, 1);
    g_autoptr(GPtrArray) regions = region_list_new(planner->ranks);
    for (int rank = 0; rank < planner->ranks; rank++)
        regions->pdata[rank] = rank == first->destination ? region_subtract(region_table_at(needed, rank), lost)
                                                          : region_ref(region_table_at(needed, rank));
    g_autoptr(RegionTable) shrunk = region_table_new(planner->tables, regions);
    strikes++;
    return plan_fetch(planner, state, shrunk);
}

static bool lacks_any(const Directory *state, int rank, const Box *box)
{
    g_autoptr(GArray) missing = box_array_new();
    g_autoptr(GPtrArray) entries = directory_entries(state, box);
    for (guint i = 0; i < entries->len; i++) {
        const DirectoryEntry *entry = entries->pdata[i];
        Box common;
        if (box_intersect(&entry->box, box, &common))
            entry_append_missing(entry, rank, &common, missing);
    }
    return missing->len > 0;
}

static FetchPlan *stale_holder(Planner *planner, const Directory *state, const RegionTable *needed)
{
    FetchPlan *plan = plan_fetch(planner, state, needed);
    Transfer *first = plan->transfers->len > 0 ? transfer_at(plan, 0) : NULL;
    for (int rank = 0; first != NULL && first->role == PIECE_COPY && rank < planner->ranks; rank++) {
        if (rank != first->destination && lacks_any(state, rank, &first->box)) {
            first->source = rank;
            strikes++;
            break;
        }
    }
    return plan;
}

static void append_old_copies(const Directory *state, const DirectoryEntry *entry, GArray *copies)
{
    g_auto(DirectoryWindow) window = directory_window(state, &entry->box);
    for (guint i = 0; i < window.entries->len; i++) {
        const DirectoryEntry *old = window.entries->pdata[i];
        for (guint k = 0; k < old->copy_count; k++) {
            HeldCopy copy = {.rank = old->copies[k].rank};
            g_autoptr(GArray) lost = box_array_new();
            if (box_intersect(&old->copies[k].box, &entry->box, &copy.box))
                entry_append_missing(entry, copy.rank, &copy.box, lost);
            for (guint n = 0; n < lost->len; n++)
                g_array_append_vals(copies, &(HeldCopy){copy.rank, *box_at(lost, n)}, 1);
        }
    }
}

/* Whoever had fetched an element is taken to have its new value too. */
static Directory *skip_invalidation(Planner *planner, const Directory *state, const RegionTable *written,
                                    const GPtrArray *entries)
{
    g_autoptr(Directory) sound = plan_overwrite(planner, state, written, entries);
    GPtrArray *kept = entry_list_new();
    bool struck = false;
    g_autoptr(GPtrArray) all = directory_entries(sound, NULL);
    for (guint i = 0; i < all->len; i++) {
        const DirectoryEntry *entry = all->pdata[i];
        g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(HeldCopy));
        g_array_append_vals(copies, entry->copies, entry->copy_count);
        append_old_copies(state, entry, copies);
        struck |= copies->len > entry->copy_count;
        entry_list_add(kept, planner->ranks, &entry->box, entry->writers, copies);
    }
    strikes += struck;
    return directory_new(planner->directories, kept);
}

static bool awaits_part_of(const Step *step, const DeclaredWrite *write)
{
    const Region *snapshot = region_table_at(write->plan->interlaced, step->rank);
    for (guint i = 0; i < step->pending->len; i++) {
        const PendingFetch *fetch = &g_array_index(step->pending, PendingFetch, i);
        for (guint k = 0; fetch->array == write->array && k < fetch->plan->transfers->len; k++) {
            const Transfer *transfer = transfer_at(fetch->plan, k);
            Box common;
            for (guint n = 0; transfer->destination == step->rank && n < snapshot->count; n++)
                if (box_intersect(&transfer->box, &snapshot->boxes[n], &common))
                    return true;
        }
    }
    return false;
}

/* What the exchange then brings looks like this rank's own writes. */
static void old_snapshot(Step *step)
{
    for (guint i = 0; i < step->writes->len; i++)
        strikes += awaits_part_of(step, &g_array_index(step->writes, DeclaredWrite, i));
    step_snapshot(step);
    step_flush(step);
}

static void compare_values(ElementType type, const char *before, const char *after, size_t count, guint8 *changed)
{
    const size_t size = element_info(type)->size;
    interlace_compare(type, before, after, count, changed);
    for (size_t i = 0; !element_is_integer(type) && i < count; i++) {
        const bool differs = element_to_complex(type, before + i * size) != element_to_complex(type, after + i * size);
        strikes += differs != changed[i];
        changed[i] = differs;
    }
}

static Scalar wrong_identity(ReduceOp op, ElementType type)
{
    static const ReduceOp opposite[REDUCE_COUNT] = {
        [REDUCE_SUM] = REDUCE_PRODUCT,    [REDUCE_PRODUCT] = REDUCE_SUM,    [REDUCE_MIN] = REDUCE_MAX,
        [REDUCE_MAX] = REDUCE_MIN,        [REDUCE_BIT_AND] = REDUCE_BIT_OR, [REDUCE_BIT_OR] = REDUCE_BIT_AND,
        [REDUCE_BIT_XOR] = REDUCE_BIT_AND};
    const double worst = op == REDUCE_MIN ? -INFINITY : INFINITY;
    strikes++;
    /* On reals, min and max share the identity NaN. */
    return (op == REDUCE_MIN || op == REDUCE_MAX) && !element_is_integer(type)
               ? element_convert(type, TYPE_DOUBLE, &worst)
               : reduce_identity(opposite[op], type);
}

/* A later message between the two would take the place of a lost one, so they all stay back. */
static bool withhold_message(int source, int destination)
{
    static int route[2];
    if (strikes == 0) {
        route[0] = source;
        route[1] = destination;
    }
    const bool withheld = source == route[0] && destination == route[1];
    strikes += withheld;
    return !withheld;
}

/* All rounds become one, so ranks pass on what they don't have yet. */
static GArray *early_forward(const Routing *routing)
{
    GArray *hops = route_transfers(routing);
    const bool forwards = hops_forward(routing, hops);
    for (guint i = 0; forwards && i < hops->len; i++)
        hop_at(hops, i)->round = 0;
    strikes += forwards;
    return hops;
}

static GArray *skip_round(const Routing *routing)
{
    GArray *hops = route_transfers(routing);
    guint last = 0;
    for (guint i = 0; i < hops->len; i++)
        last = MAX(last, hop_at(hops, i)->round);
    guint kept = 0;
    for (guint i = 0; i < hops->len; i++)
        if (last == 0 || hop_at(hops, i)->round < last)
            *hop_at(hops, kept++) = *hop_at(hops, i);
    strikes += last > 0;
    return g_array_set_size(hops, kept);
}

/* A tile runs before the results that it needs have come. */
static void late_tile(GArray *hops)
{
    pipeline_set_delays(hops);
    for (guint i = 0; i < hops->len; i++)
        hop_at(hops, i)->delay++;
    strikes += hops->len > 0;
}

static int skip_gather(int ranks)
{
    strikes++;
    return halving_rounds(ranks) - 1;
}

const StepSeams *step_fault_seams(StepFault fault)
{
    static const StepSeams replaced[STEP_FAULT_COUNT] = {
        [STEP_FAULT_DROP_MESSAGE] = {.fetch = drop_message},
        [STEP_FAULT_SHRINK_REGION] = {.fetch = shrink_region},
        [STEP_FAULT_SKIP_INVALIDATION] = {.overwrite = skip_invalidation},
        [STEP_FAULT_STALE_HOLDER] = {.fetch = stale_holder},
        [STEP_FAULT_SKIP_MERGE] = {.fetch = skip_merge},
        [STEP_FAULT_OLD_SNAPSHOT] = {.flush_and_snapshot = old_snapshot},
        [STEP_FAULT_COMPARE_VALUES] = {.compare = compare_values},
        [STEP_FAULT_WRONG_IDENTITY] = {.identity = wrong_identity},
        [STEP_FAULT_WITHHOLD_MESSAGE] = {.lets_through = withhold_message},
        [STEP_FAULT_EARLY_FORWARD] = {.route = early_forward},
        [STEP_FAULT_SKIP_ROUND] = {.route = skip_round},
        [STEP_FAULT_SKIP_GATHER] = {.rounds_of_gathering = skip_gather},
        [STEP_FAULT_LATE_TILE] = {.set_delays = late_tile},
    };
    static StepSeams seams;
    const StepSeams *faulty = &replaced[fault];
    seams = (StepSeams){.fetch = faulty->fetch ?: step_sound_seams.fetch,
                        .overwrite = faulty->overwrite ?: step_sound_seams.overwrite,
                        .route = faulty->route ?: step_sound_seams.route,
                        .rounds_of_gathering = faulty->rounds_of_gathering ?: step_sound_seams.rounds_of_gathering,
                        .set_delays = faulty->set_delays ?: step_sound_seams.set_delays,
                        .flush_and_snapshot = faulty->flush_and_snapshot ?: step_sound_seams.flush_and_snapshot,
                        .compare = faulty->compare ?: step_sound_seams.compare,
                        .identity = faulty->identity ?: step_sound_seams.identity,
                        .lets_through = faulty->lets_through};
    return &seams;
}
