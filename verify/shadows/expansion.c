/* All the iterations that ranks ran under `expand`, as a step of their own for the checks to go through. */
#include "verify/shadows/shadows.h"

/* Disjoint shares that are as many as their hull are that hull, which spares the sets their unions. */
static Portion joined(Portion own, Portion redundant)
{
    const guint count = own.count + redundant.count;
    Share *shares = g_new(Share, count);
    Share hull = {0};
    long double iterations = 0;
    for (guint i = 0; i < count; i++) {
        shares[i] = i < own.count ? own.shares[i] : redundant.shares[i - own.count];
        iterations += share_count(&shares[i]);
        hull.dims = shares[i].dims;
        for (int d = 0; d < hull.dims; d++) {
            const Slice *slice = &shares[i].slice[d];
            hull.slice[d] = (Slice){i == 0 ? slice->first : MIN(hull.slice[d].first, slice->first),
                                    i == 0 ? slice->last : MAX(hull.slice[d].last, slice->last), 1, 1};
        }
    }
    if (count == 0 || iterations != share_count(&hull))
        return (Portion){shares, count};
    shares[0] = hull;
    return (Portion){shares, 1};
}

static void expanded_entry_free(gpointer entry)
{
    g_free((Share *)((Entry *)entry)->portion.shares);
    g_free(entry);
}

GPtrArray *expanded_entries(const Judgement *judgement)
{
    const ParallelLoop *loop = phase_loop(judgement->phase);
    if (loop == NULL || loop->expand == NULL)
        return NULL;
    GPtrArray *entries = g_ptr_array_new_full((guint)judgement->ranks, expanded_entry_free);
    for (int rank = 0; rank < judgement->ranks; rank++) {
        const Entry *own = judgement->entries[rank];
        const Entry expanded = {.portion = joined(own->portion, own->redundant), .trace = own->redundant_trace};
        g_ptr_array_add(entries, g_memdup2(&expanded, sizeof expanded));
    }
    return entries;
}
