#include "sim/record/critical_path.h"

#include "sim/record/c_line.h"
#include "sim/record/trail.h"

#include <math.h>
#include <string.h>

/* A message, with the trail of each end as it was when that end posted it. */
typedef struct PathFlight {
    int from, to;
    size_t bytes;
    bool is_sent, is_posted;
    Trail *sender, *receiver;
    struct PathFlight *next; /* on its route */
} PathFlight;

/* One collective. */
typedef struct {
    Trail *latest, *root;
    bool has_root;
    int left; /* ranks that are through it */
} PathGathering;

typedef struct {
    Trail *trail;
    GQueue sent; /* PathFlight: not yet waited for */
    gsize collectives;
    bool is_waiting;
    WaitEvent wait;
    size_t collective_bytes;
    double waiting_since;       /* for one message after another; negative if it has done anything else since */
    double blamed[CAUSE_COUNT]; /* for that time */
} PathWalker;

struct CriticalPath {
    const Listing *listing;
    SimulatedTime time;
    bool is_drawn;
    PathWalker *walkers;    /* by rank */
    GHashTable *routes;     /* sender and receiver -> the oldest PathFlight that has not been received */
    GHashTable *gatherings; /* by how many collectives came before */
    Trail *longest[SUMS_COUNT];
};

static void flight_clear(gpointer flight)
{
    trail_unref(((PathFlight *)flight)->sender);
    trail_unref(((PathFlight *)flight)->receiver);
}

static void flight_unref(gpointer flight)
{
    g_rc_box_release_full(flight, flight_clear);
}

static void gathering_free(gpointer gathering)
{
    trail_unref(((PathGathering *)gathering)->latest);
    trail_unref(((PathGathering *)gathering)->root);
    g_free(gathering);
}

CriticalPath *critical_path_new(const Listing *listing, SimulatedTime time, bool is_drawn)
{
    CriticalPath *path = g_new(CriticalPath, 1);
    *path = (CriticalPath){.listing = listing,
                           .time = time,
                           .is_drawn = is_drawn,
                           .walkers = g_new0(PathWalker, (size_t)listing->ranks),
                           .routes = g_hash_table_new(NULL, NULL),
                           .gatherings = g_hash_table_new_full(NULL, NULL, NULL, gathering_free)};
    for (int rank = 0; rank < listing->ranks; rank++)
        path->walkers[rank].waiting_since = -1;
    return path;
}

static void free_route(G_GNUC_UNUSED gpointer route, gpointer first, G_GNUC_UNUSED gpointer data)
{
    for (PathFlight *flight = first, *next = NULL; flight != NULL; flight = next) {
        next = flight->next;
        flight_unref(flight);
    }
}

void critical_path_free(CriticalPath *path)
{
    for (int rank = 0; rank < path->listing->ranks; rank++) {
        trail_unref(path->walkers[rank].trail);
        g_queue_clear_full(&path->walkers[rank].sent, flight_unref);
    }
    for (Sums sums = 0; sums < SUMS_COUNT; sums++)
        trail_unref(path->longest[sums]);
    g_hash_table_foreach(path->routes, free_route, NULL);
    g_hash_table_unref(path->routes);
    g_hash_table_unref(path->gatherings);
    g_free(path->walkers);
    g_free(path);
}

static void take_over(Trail **own, Trail *other)
{
    Trail *old = *own;
    *own = trail_ref(other);
    trail_unref(old);
}

static gpointer route_key(const CriticalPath *path, int from, int to)
{
    return GSIZE_TO_POINTER((gsize)from * (gsize)path->listing->ranks + (gsize)to);
}

/* Messages on one route keep their order, so this is the first that this end has not yet posted. */
static PathFlight *next_flight(const CriticalPath *path, int from, int to, bool is_sender)
{
    PathFlight *last = NULL;
    for (PathFlight *flight = g_hash_table_lookup(path->routes, route_key(path, from, to)); flight != NULL;
         flight = flight->next) {
        if (!(is_sender ? flight->is_sent : flight->is_posted))
            return flight;
        last = flight;
    }
    PathFlight *flight = g_rc_box_new(PathFlight);
    *flight = (PathFlight){.from = from, .to = to};
    if (last != NULL)
        last->next = flight;
    else
        g_hash_table_insert(path->routes, route_key(path, from, to), flight);
    return flight;
}

static void post_end(const CriticalPath *path, const Event *event, bool is_sender)
{
    PathWalker *walker = &path->walkers[event->rank];
    const int peer = event->message.peer;
    PathFlight *flight = next_flight(path, is_sender ? event->rank : peer, is_sender ? peer : event->rank, is_sender);
    flight->bytes = event->message.bytes + event->message.control_bytes;
    *(is_sender ? &flight->is_sent : &flight->is_posted) = true;
    *(is_sender ? &flight->sender : &flight->receiver) = trail_ref(walker->trail);
    if (is_sender)
        g_queue_push_tail(&walker->sent, g_rc_box_acquire(flight));
}

static void land(const CriticalPath *path, int from, int to)
{
    gpointer route = route_key(path, from, to);
    PathFlight *flight = g_hash_table_lookup(path->routes, route);
    if (flight == NULL)
        return;
    if (flight->next != NULL)
        g_hash_table_insert(path->routes, route, flight->next);
    else
        g_hash_table_remove(path->routes, route);
    flight_unref(flight);
}

static void extend(const CriticalPath *path, const Moment *moment, Cause cause, double end)
{
    PathWalker *walker = &path->walkers[moment->event->rank];
    const Leg leg = {.site = moment->past.site, .cause = cause, .rank = moment->event->rank, .end = end};
    walker->trail = trail_extend(walker->trail, leg, path->is_drawn);
}

static void stop_waiting(PathWalker *walker)
{
    walker->waiting_since = -1;
    memset(walker->blamed, 0, sizeof walker->blamed);
}

static void follow_flight(const CriticalPath *path, const Moment *moment, const PathFlight *flight, double *seconds)
{
    const Stretch *past = &moment->past;
    PathWalker *walker = &path->walkers[moment->event->rank];
    const bool is_sender = walker->wait.kind == WAIT_FOR_RECEIVER;
    const Cause lateness = is_sender ? CAUSE_LATE_RECEIVER : CAUSE_LATE_SENDER;
    if (flight == NULL || !flight->is_sent) {
        seconds[lateness] += past->end - past->start;
        stop_waiting(walker);
        extend(path, moment, lateness, past->end);
        return;
    }
    /* Among equals a rank keeps to its own trail, which makes a plainer picture. */
    Trail *own = is_sender ? flight->sender : flight->receiver;
    Trail *other = is_sender ? flight->receiver : flight->sender;
    take_over(&walker->trail, trail_end(other) > trail_end(own) * (1 + 1e-9) ? other : own);
    const double departure = trail_end(walker->trail);
    const MessageTime alone = path->time.message_time(flight->from, flight->to, flight->bytes);
    const struct {
        Cause cause;
        double end;
    } parts[] = {{lateness, departure},
                 {CAUSE_LATENCY, departure + alone.latency},
                 {CAUSE_TRANSFER, departure + alone.latency + alone.transfer},
                 {CAUSE_CONTENTION, past->end}};
    /* Of messages that are awaited in turn, the one that ends last is the cause of the whole wait. */
    double counted = walker->waiting_since = walker->waiting_since >= 0 ? walker->waiting_since : past->start;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        seconds[cause] -= walker->blamed[cause];
    memset(walker->blamed, 0, sizeof walker->blamed);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        /* SimGrid rounds times to a nanosecond, which is no contention. */
        const double end = parts[i].end > past->end - 1e-9 && i > 0 ? past->end : fmin(parts[i].end, past->end);
        seconds[parts[i].cause] += walker->blamed[parts[i].cause] = fmax(end - counted, 0);
        counted = fmax(counted, end);
        extend(path, moment, parts[i].cause, end);
    }
}

static gint compare_receiver(gconstpointer flight, gconstpointer rank)
{
    return ((const PathFlight *)flight)->to - GPOINTER_TO_INT(rank);
}

static void end_wait_for_peer(const CriticalPath *path, const Moment *moment, double *seconds)
{
    const int rank = moment->event->rank;
    PathWalker *walker = &path->walkers[rank];
    const bool is_sender = walker->wait.kind == WAIT_FOR_RECEIVER;
    GList *sent =
        is_sender ? g_queue_find_custom(&walker->sent, GINT_TO_POINTER(walker->wait.peer), compare_receiver) : NULL;
    const PathFlight *flight = !is_sender ? g_hash_table_lookup(path->routes, route_key(path, walker->wait.peer, rank))
                               : sent != NULL ? sent->data
                                              : NULL;
    if (moment->past.end > moment->past.start)
        follow_flight(path, moment, flight, seconds);
    if (sent != NULL) {
        flight_unref(sent->data);
        g_queue_delete_link(&walker->sent, sent);
    }
}

static void enter_collective(const CriticalPath *path, int rank)
{
    PathWalker *walker = &path->walkers[rank];
    gpointer number = GSIZE_TO_POINTER(walker->collectives);
    if (!g_hash_table_contains(path->gatherings, number))
        g_hash_table_insert(path->gatherings, number, g_new0(PathGathering, 1));
    PathGathering *gathering = g_hash_table_lookup(path->gatherings, number);
    if (trail_end(walker->trail) > trail_end(gathering->latest))
        take_over(&gathering->latest, walker->trail);
    if (walker->wait.kind == WAIT_IN_BROADCAST && walker->wait.peer == rank) {
        take_over(&gathering->root, walker->trail);
        gathering->has_root = true;
        g_queue_clear_full(&walker->sent, flight_unref);
    }
}

/* A broadcast that takes longer than its tree accounts for has waited for a late receiver. */
static bool is_explained_by_root(const CriticalPath *path, const Moment *moment, const PathGathering *gathering)
{
    const PathWalker *walker = &path->walkers[moment->event->rank];
    if (!gathering->has_root)
        return false;
    const MessageTime hop = path->time.usual_message_time(walker->collective_bytes);
    const double start = fmax(trail_end(gathering->root), trail_end(walker->trail));
    return moment->past.end - start <= 1.1 * ceil(log2(path->listing->ranks)) * (hop.latency + hop.transfer);
}

static void leave_collective(const CriticalPath *path, const Moment *moment)
{
    PathWalker *walker = &path->walkers[moment->event->rank];
    gpointer number = GSIZE_TO_POINTER(walker->collectives++);
    PathGathering *gathering = g_hash_table_lookup(path->gatherings, number);
    Trail *awaited = is_explained_by_root(path, moment, gathering) ? gathering->root : gathering->latest;
    if (trail_end(awaited) > trail_end(walker->trail))
        take_over(&walker->trail, awaited);
    extend(path, moment, CAUSE_COLLECTIVE, moment->past.end);
    if (++gathering->left == path->listing->ranks)
        g_hash_table_remove(path->gatherings, number);
}

static void end_stretch(const CriticalPath *path, const Moment *moment, double *seconds)
{
    const PathWalker *walker = &path->walkers[moment->event->rank];
    const Stretch *past = &moment->past;
    if (walker->is_waiting && !wait_is_collective(&walker->wait)) {
        end_wait_for_peer(path, moment, seconds);
        return;
    }
    const Cause cause = walker->is_waiting                   ? CAUSE_COLLECTIVE
                        : past->activity == ACTIVITY_COMPUTE ? CAUSE_COMPUTE
                                                             : CAUSE_OVERHEAD;
    seconds[cause] += past->end - past->start;
    if (walker->is_waiting)
        leave_collective(path, moment);
    else
        extend(path, moment, cause, past->end);
}

void critical_path_record(CriticalPath *path, const Moment *moment, double *seconds)
{
    const Event *event = moment->event;
    PathWalker *walker = &path->walkers[event->rank];
    if (moment->past.site == NULL)
        return;
    end_stretch(path, moment, seconds);
    const bool has_waited_for_peer = walker->is_waiting && !wait_is_collective(&walker->wait);
    if ((event->kind != EVENT_WAIT && event->kind != EVENT_RECEIVE) ||
        (!has_waited_for_peer && moment->past.end > moment->past.start))
        stop_waiting(walker);
    if (trail_end(walker->trail) > trail_end(path->longest[moment->sums]))
        take_over(&path->longest[moment->sums], walker->trail);
    walker->is_waiting = event->kind == EVENT_WAIT;
    if (walker->is_waiting) {
        walker->wait = event->wait;
        walker->collective_bytes = event->wait.collective != NULL ? event->wait.collective->bytes : 0;
    }
    if (walker->is_waiting && wait_is_collective(&event->wait))
        enter_collective(path, event->rank);
    else if (event->kind == EVENT_SEND || event->kind == EVENT_POST)
        post_end(path, event, event->kind == EVENT_SEND);
    else if (event->kind == EVENT_RECEIVE)
        land(path, event->message.peer, event->rank);
}

void critical_path_confirm(CriticalPath *path)
{
    if (trail_end(path->longest[SUMS_TENTATIVE]) > trail_end(path->longest[SUMS_KEPT]))
        take_over(&path->longest[SUMS_KEPT], path->longest[SUMS_TENTATIVE]);
}

static gint compare_seconds(gconstpointer a, gconstpointer b)
{
    const double left = ((const TrailSum *)a)->seconds;
    const double right = ((const TrailSum *)b)->seconds;
    return (left < right) - (left > right);
}

/* Sites on one line count as one. */
static GArray *sums_by_line(const Source *source, const GArray *by_site)
{
    GArray *by_line = g_array_new(FALSE, FALSE, sizeof(TrailSum));
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL); /* from 1 */
    for (guint i = 0; i < by_site->len; i++) {
        const TrailSum *sum = &g_array_index(by_site, TrailSum, i);
        gpointer key = GSIZE_TO_POINTER((gsize)source_row(source, sum->site->span) * CAUSE_COUNT + sum->cause);
        const guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, key));
        if (position > 0)
            g_array_index(by_line, TrailSum, position - 1).seconds += sum->seconds;
        else
            g_hash_table_insert(positions, key, GUINT_TO_POINTER(g_array_append_vals(by_line, sum, 1)->len));
    }
    g_array_sort(by_line, compare_seconds);
    return by_line;
}

static json_t *entry_at(const Source *source, const Site *site, Cause cause)
{
    return c_line_add(json_pack("{si ss}", "line", source_line(source, site->span), "kind", cause_names[cause]), source,
                      site->span);
}

json_t *critical_path_describe(const CriticalPath *path)
{
    json_t *entries = json_array();
    if (path->longest[SUMS_KEPT] == NULL)
        return entries;
    const Source *source = path->listing->source;
    g_autoptr(GArray) sums = sums_by_line(source, trail_summarise(path->longest[SUMS_KEPT], path->is_drawn)->sums);
    for (guint i = 0; i < sums->len; i++) {
        const TrailSum *sum = &g_array_index(sums, TrailSum, i);
        json_t *entry = entry_at(source, sum->site, sum->cause);
        json_object_set_new(entry, "seconds", json_real(sum->seconds));
        json_array_append_new(entries, entry);
    }
    return entries;
}

json_t *critical_path_draw(const CriticalPath *path)
{
    if (path->longest[SUMS_KEPT] == NULL)
        return json_null();
    const TrailSummary *summary = trail_summarise(path->longest[SUMS_KEPT], true);
    json_t *samples = json_array();
    for (guint i = 0; i < summary->samples->len; i++) {
        const Leg *leg = &g_array_index(summary->samples, Leg, i);
        json_t *sample = entry_at(path->listing->source, leg->site, leg->cause);
        json_object_set_new(sample, "rank", json_integer(leg->rank));
        json_array_append_new(samples, sample);
    }
    return json_pack("{sf so}", "interval", summary->interval, "samples", samples);
}
