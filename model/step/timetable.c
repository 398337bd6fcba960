#include "model/step/timetable.h"

#include "model/step/seams.h"

static bool is_one_broadcast(const Routing *routing)
{
    const Load *loads = routing->loads;
    bool is_one = routing->count > 0;
    for (guint i = 0; is_one && i < routing->count; i++)
        is_one = loads[i].plan != NULL && loads[i].plan->is_broadcast &&
                 load_transfer(&loads[i], 0)->source == load_transfer(loads, 0)->source;
    return is_one;
}

GArray *route_transfers(const Routing *routing)
{
    GArray *hops = g_array_new(FALSE, FALSE, sizeof(Hop));
    for (guint load = 0; load < routing->count; load++) {
        for (guint i = 0; routing->loads[load].plan != NULL && i < routing->loads[load].plan->transfers->len; i++) {
            const Transfer *transfer = load_transfer(&routing->loads[load], i);
            const Hop hop = {.from = transfer->source, .to = transfer->destination, .load = load, .transfer = i};
            g_array_append_val(hops, hop);
        }
    }
    if (!routing->is_direct && !routing->is_broadcast && !route_all_to_alls(routing, hops))
        route_trees(routing, hops);
    return hops;
}

bool hops_forward(const Routing *routing, const GArray *hops)
{
    for (guint i = 0; i < hops->len; i++)
        if (hop_at(hops, i)->from != hop_transfer(routing, hop_at(hops, i))->source)
            return true;
    return false;
}

static gint compare_hops(gconstpointer a, gconstpointer b)
{
    const Hop *left = a;
    const Hop *right = b;
    if (left->to != right->to)
        return left->to - right->to;
    if (left->round + left->delay != right->round + right->delay)
        return (int)(left->round + left->delay) - (int)(right->round + right->delay);
    return left->round != right->round ? (int)left->round - (int)right->round : left->from - right->from;
}

static gint compare_sent(gconstpointer a, gconstpointer b, gpointer hops)
{
    const Hop *left = hop_at(hops, *(const guint *)a);
    const Hop *right = hop_at(hops, *(const guint *)b);
    return left->from != right->from ? left->from - right->from : (int)left->round - (int)right->round;
}

/* Both sorts are stable, so the two ends of a message see its pieces in one order. */
Timetable *timetable_new(GArray *hops)
{
    int first = hops->len > 0 ? G_MAXINT : 0;
    int end = 0;
    for (guint i = 0; i < hops->len; i++) {
        const Hop *hop = hop_at(hops, i);
        first = MIN(first, MIN(hop->from, hop->to));
        end = MAX(end, MAX(hop->from, hop->to) + 1);
    }
    const int ranks = end - first;
    Timetable *timetable = g_rc_box_new(Timetable);
    *timetable = (Timetable){.hops = hops,
                             .first = first,
                             .end = end,
                             .first_received = g_new0(guint, (size_t)ranks + 1),
                             .by_sender = g_array_sized_new(FALSE, FALSE, sizeof(guint), hops->len),
                             .first_sent = g_new0(guint, (size_t)ranks + 1)};
    g_array_sort(hops, compare_hops);
    for (guint i = 0; i < hops->len; i++) {
        const Hop *hop = hop_at(hops, i);
        g_array_append_val(timetable->by_sender, i);
        timetable->first_received[hop->to - first + 1]++;
        timetable->first_sent[hop->from - first + 1]++;
    }
    g_array_sort_with_data(timetable->by_sender, compare_sent, hops);
    for (int rank = 1; rank <= ranks; rank++) {
        timetable->first_received[rank] += timetable->first_received[rank - 1];
        timetable->first_sent[rank] += timetable->first_sent[rank - 1];
    }
    return timetable;
}

size_t timetable_bytes(const Timetable *timetable)
{
    return timetable->hops->len * (sizeof(Hop) + sizeof(guint)) +
           2 * sizeof(guint) * (size_t)(timetable->end - timetable->first);
}

static void timetable_clear(gpointer data)
{
    Timetable *timetable = data;
    g_array_unref(timetable->hops);
    g_free(timetable->first_received);
    g_array_unref(timetable->by_sender);
    g_free(timetable->first_sent);
}

void timetable_unref(Timetable *timetable)
{
    g_rc_box_release_full(timetable, timetable_clear);
}

/* The seams are part of the key, since results are collected without the injected fault. */
Timetable *planner_timetable(Planner *planner, const Load *loads, guint count, const Host *host)
{
    const size_t key_size = (2 * (size_t)count + 1) * sizeof(guint64);
    g_autofree guint64 *key = g_malloc(key_size);
    key[0] = (guintptr)planner->seams;
    for (size_t i = 0; i < count; i++) {
        key[2 * i + 1] = loads[i].plan != NULL ? loads[i].plan->id : 0;
        key[2 * i + 2] = 2 * loads[i].element_size + loads[i].is_direct;
    }
    Timetable *timetable = memo_find(planner->timetables, key, key_size);
    if (timetable != NULL)
        return g_rc_box_acquire(timetable);
    Routing routing = {
        .ranks = planner->ranks, .loads = loads, .count = count, .host = host, .alltoall = planner->options.alltoall};
    for (size_t i = 0; i < count; i++)
        routing.is_direct |= loads[i].is_direct;
    /* If messages are to be held back one by one, they have to travel so. */
    routing.is_broadcast = !routing.is_direct && planner->seams->lets_through == NULL && is_one_broadcast(&routing);
    timetable = timetable_new(planner->seams->route(&routing));
    timetable->is_broadcast = routing.is_broadcast;
    timetable->forwards = hops_forward(&routing, timetable->hops);
    memo_store(planner->timetables, key, key_size, timetable, (GDestroyNotify)timetable_unref,
               timetable_bytes(timetable));
    return g_rc_box_acquire(timetable);
}
