/*
 * The schedule of rounds between the plans of an exchange and MPI. A plan says who must get what from whom; the
 * timetable says by which way, and when. Like a plan it is pure, and made once for all ranks.
 */
#pragma once

#include "model/step/host.h"
#include "model/step/planner.h"

/* One array's part in an exchange. */
typedef struct {
    const FetchPlan *plan; /* NULL if only the ranks concerned know what moves */
    size_t element_size;
    bool is_direct; /* its transfers go straight, and so do all that travel with them */
} Load;

/* One transfer's piece, on one leg of its way. */
typedef struct {
    int from, to;
    guint round;
    guint delay;          /* its receiver waits for it so many rounds later; only in a pipeline */
    guint load, transfer; /* positions. The piece is for `to` if that is the transfer's destination, else passing. */
    guint held;           /* unless `from` is the source: the transfer by which the piece came there */
} Hop;

/*
 * In each round a rank posts its receives and its sends, with one message for each peer, and waits for them all. So it
 * can pass on in one round what it got in an earlier one. Ranks take the rounds in one order, and so can't deadlock.
 */
typedef struct {
    GArray *hops;          /* by receiver, the round in which it is awaited, its own round, then sender */
    int first, end;        /* the other ranks have no hop; the second is left out */
    guint *first_received; /* for each of those, a position in `hops`; then an end mark */
    GArray *by_sender;     /* positions (guint) in `hops`, by sender, round, then receiver */
    guint *first_sent;     /* likewise, in `by_sender` */
    bool forwards;         /* some piece takes more than one hop */
    bool is_broadcast;     /* one rank sends the same to all others, which is left to a collective */
} Timetable;

/* `host` may be NULL. A new reference. */
Timetable *planner_timetable(Planner *planner, const Load *loads, guint count, const Host *host);

/* Takes `hops`. */
Timetable *timetable_new(GArray *hops);
size_t timetable_bytes(const Timetable *timetable);
void timetable_unref(Timetable *timetable);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timetable, timetable_unref)

/* What the ways are chosen from. */
typedef struct {
    int ranks;
    const Load *loads;
    guint count;
    const Host *host;
    AllToAll alltoall;
    bool is_direct, is_broadcast;
} Routing;

/* An array of Hop, in any order. */
GArray *route_transfers(const Routing *routing);

/* Whether any piece takes more than one. */
bool hops_forward(const Routing *routing, const GArray *hops);

/* These two are given a straight hop in round 0 for each transfer, in order, and send some by other ways. */
bool route_all_to_alls(const Routing *routing, GArray *hops); /* false if it leaves them alone */
void route_trees(const Routing *routing, GArray *hops);

static inline Hop *hop_at(const GArray *hops, guint i)
{
    return &g_array_index(hops, Hop, i);
}

static inline const Transfer *load_transfer(const Load *load, guint i)
{
    return &g_array_index(load->plan->transfers, Transfer, i);
}

static inline const Transfer *hop_transfer(const Routing *routing, const Hop *hop)
{
    return load_transfer(&routing->loads[hop->load], hop->transfer);
}
