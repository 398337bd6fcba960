/*
 * The lists are tried on the original. With the best of those, a few plain arrangements of each placement are screened,
 * and the best of each is improved step by step: a prime factor moves between the grid's dimensions, or a block or a
 * tile grows or shrinks. Screening is by the estimate where there is one, and the best few are then simulated. Last,
 * the lists and overlap are tried on the best of those.
 */
#include "sim/tune/search.h"

#include "regions/mapping.h"
#include "sim/report/words.h"
#include "sim/tune/estimate.h"

#include <math.h>

/* By the screening, against its best: what is still improved, and what is simulated. */
#define WORTH_IMPROVING 1.5
#define WORTH_SIMULATING 1.3
enum { MOST_STEPS = 16, FIRST_TILE = 32, LARGE_BLOCK = 8 };

typedef struct {
    Trials *trials;
    const RunPoint *point;
    Method method;
    GPtrArray *screened;
} LayoutSearch;

static gint compare_times(gconstpointer a, gconstpointer b, gpointer method)
{
    const double left = candidate_seconds(*(const Candidate *const *)a, *(const Method *)method);
    const double right = candidate_seconds(*(const Candidate *const *)b, *(const Method *)method);
    return (left > right) - (left < right);
}

/* Of nearly equals, the earlier. NULL if none has a time. */
static Candidate *fastest(const GPtrArray *candidates, Method method)
{
    Candidate *best = NULL;
    for (guint i = 0; i < candidates->len; i++)
        if (candidate_seconds(candidates->pdata[i], method) * 1.001 <
            (best != NULL ? candidate_seconds(best, method) : INFINITY))
            best = candidates->pdata[i];
    return best;
}

static void add_once(GPtrArray *candidates, Candidate *candidate)
{
    if (candidate != NULL && !g_ptr_array_find(candidates, candidate, NULL))
        g_ptr_array_add(candidates, candidate);
}

static void offer(const LayoutSearch *search, Arrangement arrangement, GPtrArray *candidates)
{
    add_once(candidates, trials_candidate(search->trials, &arrangement, search->point, false));
}

static Candidate *screen(const LayoutSearch *search, const GPtrArray *candidates)
{
    trials_measure(search->trials, candidates, search->method);
    for (guint i = 0; i < candidates->len; i++)
        add_once(search->screened, candidates->pdata[i]);
    return fastest(candidates, search->method);
}

/* A pipeline is cut along a dimension that the grid leaves whole, or else along all. */
static void offer_with_tiles(const LayoutSearch *search, Arrangement arrangement, GPtrArray *candidates)
{
    const int dims = search->trials->choices.pipeline_dims;
    if (dims == 0 || arrangement.placement == PLACED_AS_WRITTEN)
        offer(search, arrangement, candidates);
    arrangement.is_tiled = true;
    bool has_whole = false;
    for (int d = 0; d < dims; d++) {
        Arrangement along = arrangement;
        along.tile[d] = FIRST_TILE;
        has_whole |= arrangement.grid[d] == 1;
        if (arrangement.grid[d] <= 1)
            offer(search, along, candidates);
    }
    for (int d = 0; d < dims; d++)
        arrangement.tile[d] = FIRST_TILE;
    if (dims > 0 && !has_whole)
        offer(search, arrangement, candidates);
}

/* The default grid on each subset of the dimensions: slabs, pencils and cubes. */
static void offer_plain_grids(const LayoutSearch *search, Arrangement arrangement, GPtrArray *candidates)
{
    const int dims = search->trials->choices.dims[arrangement.placement];
    for (unsigned subset = 1; subset < 1U << dims; subset++) {
        int sizes[BOX_MAX_DIMS] = {0};
        grid_default(search->point->ranks, __builtin_popcount(subset), sizes);
        for (int d = 0, next = 0; d < ARRANGEMENT_MAX_DIMS; d++)
            arrangement.grid[d] = subset >> d & 1 ? sizes[next++] : 1;
        offer_with_tiles(search, arrangement, candidates);
    }
}

static GPtrArray *seeds_of(const LayoutSearch *search, WorkPlacement placement)
{
    static const int blocks[] = {0, 1, LARGE_BLOCK};
    const Choices *choices = &search->trials->choices;
    GPtrArray *seeds = g_ptr_array_new();
    if (placement == PLACED_AS_WRITTEN)
        offer_with_tiles(search, (Arrangement){0}, seeds);
    const bool deals_cyclically = choices->is_uneven && choices->pipeline_dims == 0;
    for (size_t i = 0; i < (deals_cyclically ? G_N_ELEMENTS(blocks) : 1); i++)
        offer_plain_grids(search, (Arrangement){.placement = placement, .block = blocks[i]}, seeds);
    for (int only = 1;
         placement == PLACED_BY_OWNERS && choices->distributions > 1 && only <= MIN(choices->distributions, 4); only++)
        offer_plain_grids(search, (Arrangement){.placement = placement, .only = only}, seeds);
    return seeds;
}

static void offer_other_grids(const LayoutSearch *search, const Arrangement *from, GPtrArray *candidates)
{
    const int dims = search->trials->choices.dims[from->placement];
    for (int giver = 0; giver < dims; giver++) {
        for (int rest = from->grid[giver], prime = 2; rest > 1; prime++) {
            if (rest % prime != 0)
                continue;
            while (rest % prime == 0)
                rest /= prime;
            for (int taker = 0; taker < dims; taker++) {
                Arrangement moved = *from;
                moved.grid[giver] /= prime;
                moved.grid[taker] *= prime;
                offer(search, moved, candidates);
            }
        }
    }
}

/* `size` is a member of `arrangement`. */
static void offer_other_sizes(const LayoutSearch *search, Arrangement *arrangement, int *size, double ratio,
                              GPtrArray *candidates)
{
    const int own = *size;
    const int others[] = {(int)lround(own / ratio), (int)lround(own * ratio)};
    for (size_t i = 0; own > 0 && i < G_N_ELEMENTS(others); i++) {
        *size = MAX(others[i], 1);
        offer(search, *arrangement, candidates);
    }
    *size = own;
}

static Candidate *improve(const LayoutSearch *search, Candidate *best, double ratio)
{
    for (int step = 0; step < MOST_STEPS; step++) {
        Arrangement from = best->arrangement;
        g_autoptr(GPtrArray) near = g_ptr_array_new();
        g_ptr_array_add(near, best);
        /* A pipeline's tiles would have to change with its grid. */
        if (!from.is_tiled)
            offer_other_grids(search, &from, near);
        offer_other_sizes(search, &from, &from.block, ratio, near);
        for (int d = 0; d < ARRANGEMENT_MAX_DIMS; d++)
            offer_other_sizes(search, &from, &from.tile[d], ratio, near);
        Candidate *better = screen(search, near);
        if (better == best)
            break;
        best = better;
    }
    return best;
}

static void screen_arrangements(const LayoutSearch *search)
{
    Candidate *best[PLACEMENT_COUNT];
    for (WorkPlacement placement = 0; placement < PLACEMENT_COUNT; placement++) {
        g_autoptr(GPtrArray) seeds = seeds_of(search, placement);
        best[placement] = screen(search, seeds);
    }
    for (WorkPlacement placement = 0; placement < PLACEMENT_COUNT; placement++)
        if (best[placement] != NULL &&
            candidate_seconds(best[placement], search->method) <=
                WORTH_IMPROVING * candidate_seconds(fastest(search->screened, search->method), search->method))
            improve(search, best[placement], 2);
    Candidate *overall = fastest(search->screened, search->method);
    if (overall != NULL && overall->arrangement.is_tiled)
        improve(search, overall, M_SQRT2);
}

/*
 * Mirror images have one estimate, and on a flat network one time. A simulation costs by its messages, so fewer of the
 * long ones are made. Those that turn out to be wrong make room for others.
 */
static void simulate_finalists(const LayoutSearch *search, bool is_flat)
{
    enum { MOST = 8, FEWEST = 3, MESSAGES_IN_ALL = 400000, MOST_WRONG = 12 };
    Method method = BY_ESTIMATE;
    g_ptr_array_sort_with_data(search->screened, compare_times, &method);
    const Candidate *first = search->screened->pdata[0];
    const int wanted = (int)CLAMP(MESSAGES_IN_ALL / fmax(real_of(first->estimate, "messages"), 1), FEWEST, MOST);
    double least = INFINITY;
    double previous = -1;
    int passed = 0;
    int failed = 0;
    for (guint next = 0; passed < wanted && failed < MOST_WRONG;) {
        g_autoptr(GPtrArray) group = g_ptr_array_new();
        for (; next < search->screened->len && (int)group->len < MIN(search->trials->batch.parallel, wanted - passed);
             next++) {
            const double seconds = candidate_seconds(search->screened->pdata[next], BY_ESTIMATE);
            if (isfinite(seconds) && seconds <= WORTH_SIMULATING * least &&
                !(is_flat && seconds <= previous * (1 + 1e-9)))
                g_ptr_array_add(group, search->screened->pdata[next]);
            previous = seconds;
        }
        if (group->len == 0)
            return;
        trials_measure(search->trials, group, BY_SIMULATION);
        for (guint i = 0; i < group->len; i++) {
            const bool has_passed = isfinite(candidate_seconds(group->pdata[i], BY_SIMULATION));
            passed += has_passed;
            failed += !has_passed;
            least = has_passed ? fmin(least, candidate_seconds(group->pdata[i], BY_ESTIMATE)) : least;
        }
    }
}

static const Candidate *try_lists(Trials *trials, const GPtrArray *points, const Arrangement *arrangement)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < points->len; i++)
        add_once(candidates, trials_candidate(trials, arrangement, points->pdata[i], false));
    trials_measure(trials, candidates, BY_SIMULATION);
    return fastest(candidates, BY_SIMULATION);
}

static void try_overlap(Trials *trials)
{
    enum { TRIED = 2 };
    g_autoptr(GPtrArray) ranking = search_ranking(trials);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < MIN(ranking->len, TRIED); i++) {
        const Candidate *plain = ranking->pdata[i];
        if (real_of(json_object_get(plain->report, "time"), "wait") >
            WORTHWHILE_GAIN * candidate_seconds(plain, BY_SIMULATION))
            add_once(candidates, trials_candidate(trials, &plain->arrangement, plain->point, true));
    }
    trials_measure(trials, candidates, BY_SIMULATION);
}

void search_arrangements(Trials *trials, const GPtrArray *points, bool tries_overlap)
{
    const Candidate *original = trials->candidates->pdata[0];
    const Candidate *listed = try_lists(trials, points, &(Arrangement){0});
    g_autoptr(GPtrArray) screened = g_ptr_array_new();
    LayoutSearch search = {.trials = trials,
                           .point = (listed != NULL ? listed : original)->point,
                           .method = estimate_is_possible(trials->scenario) ? BY_ESTIMATE : BY_SIMULATION,
                           .screened = screened};
    if (search.point->ranks > 1)
        screen_arrangements(&search);
    if (search.method == BY_ESTIMATE && screened->len > 0)
        simulate_finalists(&search, g_strcmp0(text_of(original->report, "platform"), "flat") == 0 &&
                                        integer_of(json_object_get(original->report, "machine"), "cores") == 1);
    try_lists(trials, points, &fastest(trials->candidates, BY_SIMULATION)->arrangement);
    if (tries_overlap)
        try_overlap(trials);
}

/* How much it asks of the user. */
static int change_of(const Candidate *candidate, const Candidate *original)
{
    return 2 * !g_str_equal(candidate->text, original->text) + candidate->adds_overlap + (candidate != original);
}

GPtrArray *search_ranking(const Trials *trials)
{
    GPtrArray *ranking = g_ptr_array_new();
    for (guint i = 0; i < trials->candidates->len; i++)
        if (isfinite(candidate_seconds(trials->candidates->pdata[i], BY_SIMULATION)))
            g_ptr_array_add(ranking, trials->candidates->pdata[i]);
    Method method = BY_SIMULATION;
    g_ptr_array_sort_with_data(ranking, compare_times, &method);
    const Candidate *original = trials->candidates->pdata[0];
    guint plainest = 0;
    for (guint i = 1; i < ranking->len; i++)
        if (candidate_seconds(ranking->pdata[i], method) * (1 - WORTHWHILE_GAIN) <=
                candidate_seconds(ranking->pdata[0], method) &&
            change_of(ranking->pdata[i], original) < change_of(ranking->pdata[plainest], original))
            plainest = i;
    if (plainest > 0)
        g_ptr_array_insert(ranking, 0, g_ptr_array_remove_index(ranking, plainest));
    return ranking;
}
