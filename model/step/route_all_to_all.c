/*
 * Ranks that are linked by an exchange's transfers form a group. A group is an all-to-all if it has at least three
 * members and more than half of its ordered pairs have something to send, so a transpose within each row of a grid is
 * several, and a halo exchange is none. Within a group of n, a piece has a distance d to go, counted cyclically.
 *
 * Pairwise, it goes straight in round d - 1: a rank has one send and one receive at a time. By Bruck's algorithm it
 * moves 2^k places in round k if d has that bit: log n rounds, which move each piece about (log n) / 2 times.
 */
#include "model/step/timetable.h"

typedef struct {
    int leader; /* towards the lowest rank of its group */
    int place;  /* in the group */
    int start;  /* of a leader, like the next two: of its members, in `members` */
    int size;
    gint64 pairs;
} Grouping;

static int leader_of(Grouping *ranks, int rank)
{
    while (ranks[rank].leader != rank)
        rank = ranks[rank].leader = ranks[ranks[rank].leader].leader;
    return rank;
}

static void link_ranks(Grouping *ranks, const GArray *hops)
{
    for (guint i = 0; i < hops->len; i++) {
        const int a = leader_of(ranks, hop_at(hops, i)->from);
        const int b = leader_of(ranks, hop_at(hops, i)->to);
        ranks[MAX(a, b)].leader = MIN(a, b);
    }
}

static void count_pairs(Grouping *ranks, int count, const GArray *hops)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < hops->len; i++) {
        const Hop *hop = hop_at(hops, i);
        ranks[leader_of(ranks, hop->from)].pairs +=
            g_hash_table_add(seen, GSIZE_TO_POINTER((gsize)hop->from * (gsize)count + (gsize)hop->to));
    }
}

/* Returns the ranks, group by group. */
static int *find_groups(Grouping *ranks, int count, const GArray *hops)
{
    for (int rank = 0; rank < count; rank++)
        ranks[rank].leader = rank;
    link_ranks(ranks, hops);
    count_pairs(ranks, count, hops);
    for (int rank = 0; rank < count; rank++)
        ranks[rank].place = ranks[leader_of(ranks, rank)].size++;
    int *members = g_new(int, (size_t)count);
    for (int rank = 0, start = 0; rank < count; start += ranks[rank++].size) {
        ranks[rank].start = start;
        members[ranks[leader_of(ranks, rank)].start + ranks[rank].place] = rank;
    }
    return members;
}

static bool is_all_to_all(const Grouping *group)
{
    return group->size >= 3 && 2 * group->pairs > (gint64)group->size * (group->size - 1);
}

static void append_bruck_hops(Hop hop, const int *members, int size, int place, int distance, GArray *hops)
{
    hop.held = hop.transfer;
    for (hop.round = 0; distance >> hop.round != 0; hop.round++) {
        if ((distance >> hop.round & 1) == 0)
            continue;
        hop.from = members[place];
        place = (place + (1 << hop.round)) % size;
        hop.to = members[place];
        g_array_append_val(hops, hop);
    }
}

bool route_all_to_alls(const Routing *routing, GArray *hops)
{
    if (routing->alltoall == ALLTOALL_DIRECT)
        return false;
    g_autofree Grouping *ranks = g_new0(Grouping, (size_t)routing->ranks);
    g_autofree int *members = find_groups(ranks, routing->ranks, hops);
    g_autoptr(GArray) straight = g_array_copy(hops);
    g_array_set_size(hops, 0);
    bool found = false;
    for (guint i = 0; i < straight->len; i++) {
        Hop hop = *hop_at(straight, i);
        const Grouping *group = &ranks[leader_of(ranks, hop.from)];
        const int ahead = ranks[hop.to].place - ranks[hop.from].place;
        const int distance = ahead >= 0 ? ahead : ahead + group->size;
        found |= is_all_to_all(group);
        switch (is_all_to_all(group) ? routing->alltoall : ALLTOALL_DIRECT) {
        case ALLTOALL_PAIRWISE:
            hop.round = (guint)distance - 1;
            G_GNUC_FALLTHROUGH;
        case ALLTOALL_DIRECT:
            g_array_append_val(hops, hop);
            break;
        case ALLTOALL_BRUCK:
            append_bruck_hops(hop, members + group->start, group->size, ranks[hop.from].place, distance, hops);
            break;
        }
    }
    return found;
}
