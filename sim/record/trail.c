#include "sim/record/trail.h"

enum { MOST_LEGS = 32, MOST_SAMPLES = 486 };

struct Trail {
    guint references;
    guint legs;            /* since the last fold */
    Trail *before;         /* NULL once it is folded */
    TrailSummary *summary; /* NULL until then */
    Leg leg;
};

Trail *trail_ref(Trail *trail)
{
    if (trail != NULL)
        trail->references++;
    return trail;
}

void trail_unref(Trail *trail)
{
    while (trail != NULL && --trail->references == 0) {
        g_autofree Trail *gone = trail;
        trail = gone->before;
        if (gone->summary == NULL)
            continue;
        g_array_unref(gone->summary->sums);
        g_clear_pointer(&gone->summary->samples, g_array_unref);
        g_free(gone->summary);
    }
}

double trail_end(const Trail *trail)
{
    return trail != NULL ? trail->leg.end : 0;
}

/* Sums are in the order of their sites and causes. */
static void add_to_sums(GArray *sums, const Leg *leg, double seconds)
{
    guint first = 0;
    for (guint end = sums->len; first < end;) {
        const guint middle = (first + end) / 2;
        TrailSum *sum = &g_array_index(sums, TrailSum, middle);
        if (sum->site == leg->site && sum->cause == leg->cause) {
            sum->seconds += seconds;
            return;
        }
        if (sum->site == leg->site ? sum->cause < leg->cause : sum->site->id < leg->site->id)
            first = middle + 1;
        else
            end = middle;
    }
    g_array_insert_vals(sums, first, &(TrailSum){leg->site, leg->cause, seconds}, 1);
}

/* The middle of three intervals is the middle of their union, so they are joined by threes. */
static void add_to_samples(TrailSummary *summary, const Leg *leg)
{
    GArray *samples = summary->samples;
    while (leg->end > summary->interval * MOST_SAMPLES) {
        for (guint i = 1; i < samples->len; i += 3)
            g_array_index(samples, Leg, i / 3) = g_array_index(samples, Leg, i);
        g_array_set_size(samples, (samples->len + 1) / 3);
        summary->interval *= 3;
    }
    while ((samples->len + 0.5) * summary->interval <= leg->end)
        g_array_append_vals(samples, leg, 1);
}

static TrailSummary *summary_of(const Trail *trail, bool keeps_samples)
{
    if (trail != NULL && trail->summary == NULL) {
        TrailSummary *summary = summary_of(trail->before, keeps_samples);
        add_to_sums(summary->sums, &trail->leg, trail->leg.end - trail_end(trail->before));
        if (keeps_samples)
            add_to_samples(summary, &trail->leg);
        return summary;
    }
    TrailSummary *summary = g_new(TrailSummary, 1);
    const TrailSummary *folded = trail != NULL ? trail->summary : NULL;
    *summary = (TrailSummary){.sums = folded != NULL ? g_array_copy(folded->sums)
                                                     : g_array_new(FALSE, FALSE, sizeof(TrailSum)),
                              .interval = folded != NULL ? folded->interval : 1e-12};
    if (keeps_samples)
        summary->samples = folded != NULL ? g_array_copy(folded->samples) : g_array_new(FALSE, FALSE, sizeof(Leg));
    return summary;
}

/* In place, as it means the same to all who share it. */
const TrailSummary *trail_summarise(Trail *trail, bool keeps_samples)
{
    if (trail->summary == NULL) {
        trail->summary = summary_of(trail, keeps_samples);
        trail->legs = 0;
        trail_unref(g_steal_pointer(&trail->before));
    }
    return trail->summary;
}

Trail *trail_extend(Trail *trail, Leg leg, bool keeps_samples)
{
    if (leg.end <= trail_end(trail))
        return trail;
    Trail *longer = g_new(Trail, 1);
    *longer = (Trail){.references = 1, .legs = trail != NULL ? trail->legs + 1 : 1, .before = trail, .leg = leg};
    if (longer->legs == MOST_LEGS)
        trail_summarise(longer, keeps_samples);
    return longer;
}
