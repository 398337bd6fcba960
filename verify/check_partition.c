/* Every iteration runs exactly once: the shares lie within the loop, are disjoint, and add up to it. */
#include "verify/checker.h"
#include "verify/hull_index.h"

#include <inttypes.h>

static bool slice_holds(const Slice *slice, int64_t counter)
{
    return counter >= slice->first && counter <= slice->last &&
           (counter - slice->first) % slice->period < slice->length;
}

static bool share_holds(const Share *share, const int64_t *counters)
{
    bool holds = share != NULL;
    for (int d = 0; holds && d < share->dims; d++)
        holds = slice_holds(&share->slice[d], counters[d]);
    return holds;
}

int rank_of_iteration(const Judgement *judgement, const int64_t *counters)
{
    for (int rank = 0; rank < judgement->ranks; rank++)
        if (share_holds(judgement->entries[rank]->share, counters))
            return rank;
    return 0;
}

static int64_t slice_count(const Slice *slice)
{
    const int64_t span = slice->last - slice->first + 1;
    const int64_t length = MIN(slice->length, slice->period);
    return span / slice->period * length + MIN(span % slice->period, length);
}

static bool slices_plainly_apart(const Slice *a, const Slice *b)
{
    if (a->last < b->first || b->last < a->first)
        return true;
    const int64_t shift = ((b->first - a->first) % a->period + a->period) % a->period;
    return a->period == b->period && shift >= a->length && shift + b->length <= a->period;
}

static isl_set *iterations_of(const Judgement *judgement, const Share *share)
{
    return set_from_share(analyzer_isl(judgement->verifier->analyzer), share);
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

static bool check_disjoint(const Judgement *judgement)
{
    g_autofree Box *hulls = g_new0(Box, (size_t)judgement->ranks);
    g_autoptr(GPtrArray) busy = g_ptr_array_new();
    for (int rank = 0; rank < judgement->ranks; rank++) {
        const Share *share = judgement->entries[rank]->share;
        for (; share != NULL && hulls[rank].dims < share->dims; hulls[rank].dims++)
            hulls[rank].range[hulls[rank].dims] =
                (Range){share->slice[hulls[rank].dims].first, share->slice[hulls[rank].dims].last, 1};
        if (share != NULL)
            g_ptr_array_add(busy, &hulls[rank]);
    }
    g_autoptr(HullIndex) index = hull_index_new((const Box *const *)busy->pdata, busy->len);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < busy->len; i++) {
        const int rank = (int)((const Box *)busy->pdata[i] - hulls);
        hull_index_search(index, busy->pdata[i], found);
        for (guint k = 0; k < found->len; k++) {
            const int other = (int)((const Box *)busy->pdata[g_array_index(found, guint, k)] - hulls);
            int64_t counters[BOX_MAX_DIMS];
            if (other > rank && find_common_iteration(judgement, judgement->entries[rank]->share,
                                                      judgement->entries[other]->share, counters)) {
                g_autofree char *what = g_strdup_printf("runs twice, on ranks %d and %d", rank, other);
                report(judgement, other, counters, what);
                return false;
            }
        }
    }
    return true;
}

static void report_missing(const Judgement *judgement, const Share *whole)
{
    g_autoptr(isl_set) missing = iterations_of(judgement, whole);
    for (int rank = 0; rank < judgement->ranks; rank++)
        if (judgement->entries[rank]->share != NULL)
            missing =
                isl_set_coalesce(isl_set_subtract(missing, iterations_of(judgement, judgement->entries[rank]->share)));
    int64_t counters[BOX_MAX_DIMS];
    if (set_least_point(missing, counters))
        report(judgement, -1, counters, "runs on no rank");
}

static void check_parallel(const Judgement *judgement)
{
    Share whole = {.dims = judgement->relations->iteration_dims};
    long double unaccounted = 1;
    for (int d = 0; d < whole.dims; d++) {
        whole.slice[d] = (Slice){0, judgement->trips[d].count - 1, 1, 1};
        unaccounted *= (long double)judgement->trips[d].count;
    }
    for (int rank = 0; rank < judgement->ranks; rank++) {
        const Share *share = judgement->entries[rank]->share;
        long double count = share != NULL;
        for (int d = 0; share != NULL && d < whole.dims; d++) {
            count *= (long double)slice_count(&share->slice[d]);
            if (share->slice[d].first >= 0 && share->slice[d].last <= whole.slice[d].last)
                continue;
            g_autoptr(isl_set) beyond =
                isl_set_subtract(iterations_of(judgement, share), iterations_of(judgement, &whole));
            int64_t counters[BOX_MAX_DIMS];
            if (set_least_point(beyond, counters))
                report(judgement, rank, counters, "runs, but is not part of the loop");
        }
        unaccounted -= count;
    }
    if (check_disjoint(judgement) && unaccounted != 0)
        report_missing(judgement, &whole);
}

void check_partition(const Judgement *judgement)
{
    if (judgement->phase->kind == PHASE_PARALLEL) {
        check_parallel(judgement);
        return;
    }
    for (int rank = 0; rank < judgement->ranks; rank++) {
        const bool should_run = rank == 0 || judgement->phase->kind == PHASE_SERIAL;
        Violation *violation = should_run != (judgement->entries[rank]->share != NULL)
                                   ? judgement_violation(judgement, VIOLATION_BAD_PARTITION, NULL, rank)
                                   : NULL;
        if (violation != NULL)
            violation_say(violation, judgement->phase->stmt->span, "rank %d %s", rank,
                          should_run ? "skips this statement" : "runs this statement, which is rank 0's alone");
    }
}
