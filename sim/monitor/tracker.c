#include "sim/monitor/tracker.h"

typedef struct {
    const Site *site;
    int64_t trip, trips;
    Doing doing;
} RankWhereabouts;

struct Tracker {
    Whereabouts *whereabouts;
    const Listing *listing;
    GArray *visits; /* int64_t, by site: of all ranks together */
    const Site *shown;
    const char *shown_file;
    int finished;
    RankWhereabouts ranks[];
};

Tracker *tracker_new(Whereabouts *whereabouts, const Listing *listing)
{
    Tracker *tracker = g_malloc0(sizeof(Tracker) + (size_t)listing->ranks * sizeof(RankWhereabouts));
    tracker->whereabouts = whereabouts;
    tracker->listing = listing;
    tracker->visits = g_array_new(FALSE, TRUE, sizeof(int64_t));
    return tracker;
}

void tracker_free(Tracker *tracker)
{
    g_array_unref(tracker->visits);
    g_free(tracker);
}

static void show(Tracker *tracker, const RankWhereabouts *rank, Doing doing)
{
    Whereabouts *whereabouts = tracker->whereabouts;
    const bool is_over = tracker->finished == tracker->listing->ranks;
    const Site *site = is_over ? NULL : rank->site;
    whereabouts->doing = is_over ? DOING_LAST_CHECKS : doing;
    whereabouts->trip = rank->trip;
    whereabouts->trips = rank->trips;
    if (site == tracker->shown)
        return;
    tracker->shown = site;
    const Source *source = tracker->listing->source;
    whereabouts->line = site != NULL ? source_line(source, site->span) : 0;
    if (site != NULL && source_file(source, site->span) != tracker->shown_file)
        whereabouts_set_file(whereabouts, tracker->shown_file = source_file(source, site->span));
}

/* The verifier judges a step when the last rank ends it. */
void tracker_listen_first(const Event *event, void *data)
{
    Tracker *tracker = data;
    if (event->kind == EVENT_EXCHANGE_END || event->kind == EVENT_WORK_END || event->kind == EVENT_REDUCTION_END)
        show(tracker, &tracker->ranks[event->rank], DOING_VERIFICATION);
}

/* A compiled program doesn't say which trip it is in, so that is taken from how often ranks have come to the site. */
static int64_t count_visit(const Tracker *tracker, const Site *site)
{
    g_array_set_size(tracker->visits, MAX(tracker->visits->len, site->id + 1));
    return g_array_index(tracker->visits, int64_t, site->id)++ / tracker->listing->ranks + 1;
}

void tracker_listen_last(const Event *event, void *data)
{
    Tracker *tracker = data;
    RankWhereabouts *rank = &tracker->ranks[event->rank];
    const EventKind kind = event->kind;
    const bool is_compiled = tracker->listing->is_compiled;
    if (event->site != NULL)
        rank->site = event->site;
    if (kind == EVENT_PHASE_BEGIN && is_compiled && event->site != NULL)
        rank->trip = count_visit(tracker, event->site);
    if (kind == EVENT_CONSTRUCT_BEGIN && !is_compiled && event->construct.kind != CONSTRUCT_SCHEDULE) {
        rank->trip = event->construct.trip;
        rank->trips = event->construct.trips;
    }
    tracker->finished += kind == EVENT_FINISH;

    if (kind == EVENT_SEND || kind == EVENT_POST || kind == EVENT_RECEIVE || kind == EVENT_WAIT)
        rank->doing = DOING_COMMUNICATION;
    else if (is_compiled || kind == EVENT_CONSTRUCT_BEGIN || kind == EVENT_SHARE || kind == EVENT_EXCHANGE_END)
        rank->doing = DOING_COMPUTATION;
    else if (kind == EVENT_PHASE_BEGIN || kind == EVENT_WORK_END)
        rank->doing = DOING_PLANNING;
    show(tracker, rank, rank->doing);
}
