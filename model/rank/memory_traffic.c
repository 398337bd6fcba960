/* What each rank's work touches, for the cost of memory. */
#include "model/cost/lines.h"
#include "model/footprint/footprint.h"
#include "model/footprint/inspection.h"
#include "model/rank/work.h"

/* The trip in the middle of the outermost loop of the portion's first share, which must not be empty. */
static Share middle_trip(Portion portion)
{
    Share trip = portion.shares[0];
    const Slice *outer = &trip.slice[0];
    const int64_t counter = outer->first + (outer->last - outer->first) / outer->period / 2 * outer->period;
    trip.slice[0] = (Slice){counter, counter, 1, 1};
    return trip;
}

static double count_trips(Portion portion)
{
    if (portion.count == 0 || portion.shares[0].dims == 0)
        return 0;
    const Share trip = middle_trip(portion);
    long double iterations = 0;
    for (guint i = 0; i < portion.count; i++)
        iterations += share_count(&portion.shares[i]);
    return (double)(iterations / share_count(&trip));
}

typedef struct {
    const Rank *rank;
    const Variable *variable;
    Footprint *footprint;
    Inspector *inspector; /* or NULL */
} TouchFinder;

static void add_region(const TouchFinder *finder, Portion portion, gpointer *so_far)
{
    g_autoptr(Region) region = finder->inspector != NULL ? inspector_region(finder->inspector, finder->rank->frame,
                                                                            finder->variable, portion, true)
                                                         : NULL;
    if (region == NULL)
        region = footprint_region(finder->footprint, portion, &(bool){false});
    g_autoptr(Region) before = *so_far;
    *so_far = before != NULL ? region_union(before, region) : region_ref(region);
}

/* Each is a region for each of the first ranks, or NULL where there is none. */
typedef struct {
    GPtrArray *whole, *of_trip;
} TouchedRegions;

static void add_regions(const Rank *rank, const Work *work, const Relations *relations, const Variable *variable,
                        TouchedRegions regions)
{
    const Execution *execution = rank->execution;
    g_autoptr(Footprint) footprint =
        footprint_new(relations, variable, NULL, &execution->instance->layout[variable->id].bounds, FOOTPRINT_TOUCHED);
    g_autoptr(Inspector) inspector = !footprint_is_exact(footprint) && phase_loop(relations->phase) != NULL
                                         ? inspector_new(execution->instance, execution->analyzer, relations->phase)
                                         : NULL;
    const TouchFinder finder = {rank, variable, footprint, inspector};
    /* Without an inspector, one trip may seem to touch all that the loop does. */
    const bool has_trips = execution->options.given.cache && (footprint_is_exact(footprint) || inspector != NULL);
    for (guint other = 0; other < regions.whole->len; other++) {
        const Portion portion = partition_portion(work->partition, (int)other);
        add_region(&finder, portion, &regions.whole->pdata[other]);
        if (has_trips && count_trips(portion) > 1) {
            const Share trip = middle_trip(portion);
            add_region(&finder, (Portion){&trip, 1}, &regions.of_trip->pdata[other]);
        }
    }
}

static bool uses(const Relations *relations, const Variable *variable)
{
    for (guint i = 0; i < relations->phase->uses->len; i++)
        if (phase_use(relations->phase, i)->variable == variable)
            return true;
    return false;
}

static ArrayTouch touch_of(const Rank *rank, guint id, const Region *region)
{
    return region != NULL ? touch_of_boxes(id, &rank->execution->instance->layout[id], region->boxes, region->count)
                          : (ArrayTouch){.array = id};
}

/* For each array that the work uses, an ArrayTouch for each of the first ranks. */
static GArray *find_touches(const Rank *rank, const Work *work, int ranks)
{
    const Scenario *scenario = rank->execution->instance->scenario;
    GArray *touches = g_array_new(FALSE, FALSE, sizeof(ArrayTouch));
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        if (variable->dims == 0 || variable->role != ROLE_SHARED)
            continue;
        g_autoptr(GPtrArray) whole = region_list_new(ranks);
        g_autoptr(GPtrArray) of_trip = region_list_new(ranks);
        for (guint i = 0; i < work->phase_count; i++)
            if (uses(work->relations[i], variable))
                add_regions(rank, work, work->relations[i], variable, (TouchedRegions){whole, of_trip});
        for (int other = 0; other < ranks && whole->pdata[other] != NULL; other++) {
            ArrayTouch touch = touch_of(rank, id, whole->pdata[other]);
            const ArrayTouch trip = touch_of(rank, id, of_trip->pdata[other]);
            touch.trip_bytes = trip.line_bytes;
            touch.is_scattered |= trip.is_scattered;
            g_array_append_val(touches, touch);
        }
    }
    return touches;
}

/* Borrowed until the next plan is stored. */
static const GArray *touches_of_first(const Rank *rank, const Work *work, int ranks)
{
    g_autoptr(GArray) key =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint64)),
                            (const guint64[]){PLAN_MEMORY_TRAFFIC, work->partition->id, (guint64)ranks}, 3);
    for (guint i = 0; i < work->phase_count; i++)
        g_array_append_vals(key, &work->relations[i]->id, 1);
    GArray *touches = memo_find(rank->execution->plans, key->data, key->len * sizeof(guint64));
    if (touches == NULL) {
        touches = find_touches(rank, work, ranks);
        memo_store(rank->execution->plans, key->data, key->len * sizeof(guint64), touches,
                   (GDestroyNotify)g_array_unref, touches->len * sizeof(ArrayTouch));
    }
    return touches;
}

double memory_traffic(const Rank *rank, const Work *work)
{
    const int own = step_rank(rank->step);
    const int ranks =
        work->partition->first != NULL && cost_charges_memory(rank->host->cost) ? rank->execution->instance->ranks : 1;
    const GArray *all = touches_of_first(rank, work, ranks);
    const guint count = all->len / (guint)ranks;
    g_autofree ArrayTouch *touches = g_new(ArrayTouch, count);
    for (guint i = 0; i < count; i++)
        touches[i] = g_array_index(all, ArrayTouch, i * (guint)ranks + (guint)(own % ranks));
    return cost_memory_bytes(rank->host->cost, own,
                             (Touches){touches, count, count_trips(partition_portion(work->partition, own))});
}
