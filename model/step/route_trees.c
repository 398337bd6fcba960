/*
 * Where several ranks get the same box from one source, a binomial tree over those readers can take it to them: each
 * reader still receives it once, so bytes stay as they are, but the source sends log n copies and not n. That pays if
 * the copies would crowd the source's link for longer than the extra rounds take. Boxes with one source and the same
 * readers share a tree and its messages. A tree that would pay on its own is a candidate, and the candidates are taken
 * if the whole exchange is then estimated to end sooner: it doesn't where all links are equally busy, as in an
 * all-gather.
 */
#include "model/step/timetable.h"
#include "model/support/digest.h"
#include "regions/box_ops.h"

enum { FEWEST_READERS = 3 }; /* two would take two rounds to save one copy */

/* The hops that bring one box from one source to its readers. */
typedef struct {
    guint first, count; /* in the order of compare_pieces */
    guint64 audience;   /* a digest of the source and the readers */
} Spread;

static size_t hop_bytes(const Routing *routing, const Hop *hop)
{
    return (size_t)box_volume(&hop_transfer(routing, hop)->box) * routing->loads[hop->load].element_size;
}

static int link_of(const Routing *routing, int rank)
{
    return routing->host != NULL && routing->host->message_time != NULL ? routing->host->nodes->node_of[rank] : rank;
}

static gint compare_messages(gconstpointer a, gconstpointer b)
{
    const Hop *left = a;
    const Hop *right = b;
    if (left->round != right->round)
        return (int)left->round - (int)right->round;
    return left->from != right->from ? left->from - right->from : left->to - right->to;
}

/* A round lasts as long as its slowest message's latency, and its busiest link's transfers. Those within a host use no
 * link. */
static double estimate(const Routing *routing, const GArray *unsorted)
{
    g_autoptr(GArray) hops = g_array_copy((GArray *)unsorted);
    g_array_sort(hops, compare_messages);
    double total = 0;
    for (guint i = 0; i < hops->len;) {
        g_autofree double *busy = g_new0(double, 2 * (size_t)routing->ranks);
        MessageTime worst = {0, 0};
        for (const guint round = hop_at(hops, i)->round; i < hops->len && hop_at(hops, i)->round == round;) {
            const Hop *first = hop_at(hops, i);
            size_t bytes = 0;
            for (; i < hops->len && compare_messages(first, hop_at(hops, i)) == 0; i++)
                bytes += hop_bytes(routing, hop_at(hops, i));
            if (link_of(routing, first->from) == link_of(routing, first->to))
                continue;
            const MessageTime time = host_message_time(routing->host, bytes);
            const double out = busy[link_of(routing, first->from)] += time.transfer;
            const double in = busy[routing->ranks + link_of(routing, first->to)] += time.transfer;
            worst = (MessageTime){MAX(worst.latency, time.latency), MAX(worst.transfer, MAX(out, in))};
        }
        total += worst.latency + worst.transfer;
    }
    return total;
}

/* Trees relieve senders alone, so some rank must have many hops, and send more than any rank receives. */
static bool has_crowded_sender(const Routing *routing, const GArray *hops)
{
    g_autofree struct {
        size_t sent, received;
        guint hops;
    } *ranks = g_malloc0((size_t)routing->ranks * sizeof *ranks);
    size_t most_sent = 0;
    size_t most_received = 0;
    for (guint i = 0; i < hops->len; i++) {
        const Hop *hop = hop_at(hops, i);
        ranks[hop->from].sent += hop_bytes(routing, hop);
        ranks[hop->to].received += hop_bytes(routing, hop);
        if (++ranks[hop->from].hops >= FEWEST_READERS)
            most_sent = MAX(most_sent, ranks[hop->from].sent);
        most_received = MAX(most_received, ranks[hop->to].received);
    }
    return most_sent > most_received;
}

static int compare_contents(const Routing *routing, const Hop *left, const Hop *right)
{
    if (left->from != right->from)
        return left->from - right->from;
    if (left->load != right->load)
        return (int)left->load - (int)right->load;
    const Transfer *a = hop_transfer(routing, left);
    const Transfer *b = hop_transfer(routing, right);
    return a->role != b->role ? (int)a->role - (int)b->role : box_compare(&a->box, &b->box);
}

/* Readers follow the source cyclically, so that the last and busiest rounds are between neighbours. */
static gint compare_pieces(gconstpointer a, gconstpointer b, gpointer data)
{
    const Routing *routing = data;
    const Hop *left = a;
    const Hop *right = b;
    const int order = compare_contents(routing, left, right);
    return order != 0 ? order
                      : (left->to - left->from + routing->ranks) % routing->ranks -
                            (right->to - right->from + routing->ranks) % routing->ranks;
}

static gint compare_audiences(gconstpointer a, gconstpointer b)
{
    const guint64 left = ((const Spread *)a)->audience;
    const guint64 right = ((const Spread *)b)->audience;
    return (left > right) - (left < right);
}

/* By audience. */
static GArray *find_spreads(const Routing *routing, const GArray *sorted)
{
    GArray *spreads = g_array_new(FALSE, FALSE, sizeof(Spread));
    for (guint i = 0; i < sorted->len;) {
        Spread spread = {.first = i, .audience = digest_bytes(0, &hop_at(sorted, i)->from, sizeof(int))};
        for (; i < sorted->len && compare_contents(routing, hop_at(sorted, spread.first), hop_at(sorted, i)) == 0; i++)
            spread.audience = digest_bytes(spread.audience, &hop_at(sorted, i)->to, sizeof(int));
        spread.count = i - spread.first;
        if (spread.count >= FEWEST_READERS)
            g_array_append_val(spreads, spread);
    }
    g_array_sort(spreads, compare_audiences);
    return spreads;
}

static bool pays_alone(const Routing *routing, guint readers, size_t bytes)
{
    const MessageTime time = host_message_time(routing->host, bytes);
    return g_bit_storage(readers) * (time.latency + time.transfer) < time.latency + readers * time.transfer;
}

/* The source has place 0. A place gets the piece from that place without its lowest bit, and the highest bit goes
 * first. */
static void make_tree(Hop *readers, guint count)
{
    for (guint place = 1; place <= count; place++) {
        const guint parent = place & (place - 1);
        Hop *hop = &readers[place - 1];
        hop->round = g_bit_storage(count) - g_bit_storage(place - parent);
        if (parent == 0)
            continue;
        hop->from = readers[parent - 1].to;
        hop->held = readers[parent - 1].transfer;
    }
}

/* False if there is none. */
static bool plant_candidates(const Routing *routing, const GArray *sorted)
{
    g_autoptr(GArray) list = find_spreads(routing, sorted);
    const Spread *spreads = (const Spread *)list->data;
    bool planted = false;
    for (guint first = 0, end = 0; first < list->len; first = end) {
        size_t bytes = 0;
        for (; end < list->len && spreads[end].audience == spreads[first].audience; end++)
            bytes += hop_bytes(routing, hop_at(sorted, spreads[end].first));
        if (!pays_alone(routing, spreads[first].count, bytes))
            continue;
        planted = true;
        for (guint i = first; i < end; i++)
            make_tree(hop_at(sorted, spreads[i].first), spreads[i].count);
    }
    return planted;
}

static gint compare_transfers(gconstpointer a, gconstpointer b)
{
    const Hop *left = a;
    const Hop *right = b;
    return left->load != right->load ? (int)left->load - (int)right->load : (int)left->transfer - (int)right->transfer;
}

void route_trees(const Routing *routing, GArray *hops)
{
    if (!has_crowded_sender(routing, hops))
        return;
    g_autoptr(GArray) trees = g_array_copy(hops);
    g_array_sort_with_data(trees, compare_pieces, (gpointer)routing);
    if (!plant_candidates(routing, trees) || estimate(routing, trees) >= estimate(routing, hops))
        return;
    g_array_sort(trees, compare_transfers);
    g_array_append_vals(g_array_set_size(hops, 0), trees->data, trees->len);
}
