/* Every iteration runs exactly once: the shares lie within the loop, are disjoint, and add up to it. */
#include "model/support/digest.h"
#include "verify/checker.h"
#include "verify/sets/hull_index.h"
#include "verify/sets/set_index.h"

#include <inttypes.h>

static bool slice_holds(const Slice *slice, int64_t counter)
{
    return counter >= slice->first && counter <= slice->last &&
           (counter - slice->first) % slice->period < slice->length;
}

static bool share_holds(const Share *share, const int64_t *counters)
{
    bool holds = true;
    for (int d = 0; holds && d < share->dims; d++)
        holds = slice_holds(&share->slice[d], counters[d]);
    return holds;
}

int rank_of_iteration(const Judgement *judgement, const int64_t *counters)
{
    FOR_BUSY_RANKS (rank, judgement->record)
        for (guint i = 0; i < judgement->entries[rank]->portion.count; i++)
            if (share_holds(&judgement->entries[rank]->portion.shares[i], counters))
                return rank;
    return 0;
}

static bool slices_plainly_apart(const Slice *a, const Slice *b)
{
    if (a->last < b->first || b->last < a->first)
        return true;
    const int64_t shift = ((b->first - a->first) % a->period + a->period) % a->period;
    return a->period == b->period && shift >= a->length && shift + b->length <= a->period;
}

static __isl_give isl_set *iterations_of(const Judgement *judgement, const Share *share)
{
    return set_from_share(analyzer_isl(judgement->verifier->scenario->analyzer), share);
}

static bool find_common_iteration(const Judgement *judgement, const Share *a, const Share *b, int64_t *counters)
{
    for (int d = 0; d < a->dims; d++)
        if (slices_plainly_apart(&a->slice[d], &b->slice[d]))
            return false;
    g_autoptr(isl_set) common = isl_set_intersect(iterations_of(judgement, a), iterations_of(judgement, b));
    return set_least_point(common, counters);
}

static void report(const Judgement *judgement, int rank, const int64_t *counters, const char *what)
{
    Violation *violation = judgement_violation(judgement, VIOLATION_BAD_PARTITION, NULL, rank);
    if (violation == NULL)
        return;
    TracedAccess iteration = {.rank = rank};
    for (int d = 0; d < judgement->relations->iteration_dims; d++)
        iteration.indices[d] = trips_index(&judgement->trips[d], counters[d]);
    const Witness witness = witness_of_traced(judgement->phase->stmt, &iteration);
    g_autofree char *indices = witness_describe(judgement, &witness, 0);
    violation_say(violation, judgement->phase->stmt->span, "the iteration %s %s", indices, what);
}

typedef struct {
    Box hull;
    const Share *share;
    int rank;
} RunShare;

static bool are_apart(const Judgement *judgement, const GArray *run)
{
    g_autofree const Share **shares = g_new(const Share *, run->len);
    for (guint i = 0; i < run->len; i++)
        shares[i] = g_array_index(run, RunShare, i).share;
    return shares_are_apart(judgement->verifier->sets, shares, run->len);
}

/* Then their hulls and phases don't tell shares apart, and each pair would be a question for isl. */
static bool have_several_periods(const GArray *run)
{
    for (guint i = 1; i < run->len; i++) {
        const Share *a = g_array_index(run, RunShare, i - 1).share;
        const Share *b = g_array_index(run, RunShare, i).share;
        for (int d = 0; d < a->dims; d++)
            if (a->slice[d].period != b->slice[d].period &&
                (a->slice[d].length < a->slice[d].period || b->slice[d].length < b->slice[d].period))
                return true;
    }
    return false;
}

static bool check_disjoint(const Judgement *judgement, const GArray *run)
{
    g_autoptr(GPtrArray) hulls = g_ptr_array_new();
    for (guint i = 0; i < run->len; i++)
        g_ptr_array_add(hulls, &g_array_index(run, RunShare, i).hull);
    g_autoptr(HullIndex) index = hull_index_new((const Box *const *)hulls->pdata, hulls->len);
    if ((hull_index_is_crowded(index) || have_several_periods(run)) && are_apart(judgement, run))
        return true;
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < run->len; i++) {
        const RunShare *one = &g_array_index(run, RunShare, i);
        hull_index_search(index, &one->hull, found);
        for (guint k = 0; k < found->len; k++) {
            const RunShare *other = &g_array_index(run, RunShare, g_array_index(found, guint, k));
            int64_t counters[BOX_MAX_DIMS];
            if (other > one && find_common_iteration(judgement, one->share, other->share, counters)) {
                g_autofree char *what = g_strdup_printf("runs twice, on ranks %d and %d", one->rank, other->rank);
                report(judgement, other->rank, counters, what);
                return false;
            }
        }
    }
    return true;
}

static void report_missing(const Judgement *judgement, const GArray *run, int rank)
{
    g_autoptr(isl_set) missing = iterations_of(judgement, &judgement->extent);
    for (guint i = 0; i < run->len; i++)
        missing =
            set_coalesced(isl_set_subtract(missing, iterations_of(judgement, g_array_index(run, RunShare, i).share)));
    int64_t counters[BOX_MAX_DIMS];
    if (set_least_point(missing, counters))
        report(judgement, rank, counters, rank < 0 ? "runs on no rank" : "doesn't run on every rank");
}

static RunShare check_within_loop(const Judgement *judgement, const Share *share, int rank)
{
    RunShare run = {.hull = {.dims = share->dims}, .share = share, .rank = rank};
    bool within = true;
    for (int d = 0; d < share->dims; d++) {
        const Slice *slice = &share->slice[d];
        run.hull.range[d] = (Range){slice->first, slice->last, 1};
        within &= slice->first >= judgement->extent.slice[d].first && slice->last <= judgement->extent.slice[d].last;
    }
    g_autoptr(isl_set) beyond =
        within ? NULL : isl_set_subtract(iterations_of(judgement, share), iterations_of(judgement, &judgement->extent));
    int64_t counters[BOX_MAX_DIMS];
    if (!within && set_least_point(beyond, counters))
        report(judgement, rank, counters, "runs, but is not part of the loop");
    return run;
}

/* The ranks run each iteration once between them. */
static void check_ranks(const Judgement *judgement, const int *ranks, guint count)
{
    g_autoptr(GArray) run = g_array_new(FALSE, FALSE, sizeof(RunShare));
    long double unaccounted = share_count(&judgement->extent);
    for (guint k = 0; k < count; k++) {
        const int rank = ranks[k];
        const Portion portion = judgement->entries[rank]->portion;
        for (guint i = 0; i < portion.count; i++) {
            const RunShare share = check_within_loop(judgement, &portion.shares[i], rank);
            g_array_append_val(run, share);
            unaccounted -= share_count(share.share);
        }
    }
    if (check_disjoint(judgement, run) && unaccounted != 0)
        report_missing(judgement, run, phase_is_replicated(judgement->phase) ? ranks[0] : -1);
}

static void check_without_loop(const Judgement *judgement, int rank)
{
    const bool should_run = rank == 0 || judgement->phase->kind == PHASE_SERIAL;
    Violation *violation = should_run != judgement->entries[rank]->portion.count
                               ? judgement_violation(judgement, VIOLATION_BAD_PARTITION, NULL, rank)
                               : NULL;
    if (violation != NULL)
        violation_say(violation, judgement->phase->stmt->span, "rank %d %s", rank,
                      should_run ? "skips this statement" : "runs this statement, which is rank 0's alone");
}

void check_partition(const Judgement *judgement)
{
    guint64 digest = digest_portion(0, (Portion){&judgement->extent, 1});
    FOR_BUSY_RANKS (rank, judgement->record)
        digest = digest_portion(digest_bytes(digest, &rank, sizeof rank), judgement->entries[rank]->portion);
    guint64 *cleared = &judgement->verifier->scenario->cleared[judgement->phase->id].partition;
    if (*cleared == digest)
        return;
    *cleared = digest;
    const bool has_loop = phase_loop(judgement->phase) != NULL;
    if (has_loop && !phase_is_replicated(judgement->phase)) {
        check_ranks(judgement, (const int *)judgement->record->busy->data, judgement->record->busy->len);
        return;
    }
    for (int rank = 0; rank < (judgement->phase->writes_no_data ? 1 : judgement->ranks); rank++) {
        if (has_loop)
            check_ranks(judgement, &rank, 1);
        else
            check_without_loop(judgement, rank);
    }
}
