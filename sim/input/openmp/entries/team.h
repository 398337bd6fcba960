/* Teams, and the constructs in which their members share out work. */
#pragma once

#include "sim/input/openmp/observer/observer.h"

typedef enum { DEAL_RUNTIME, DEAL_STATIC, DEAL_DYNAMIC, DEAL_GUIDED, DEAL_AUTO } DealKind; /* as omp_sched_t */

/* A loop's iterations are counted from 0. The one with counter k has the index first + k * step. */
typedef struct {
    uint64_t first, step, end, count;
    DealKind kind;
    uint64_t chunk; /* 0 for blocks */
    bool is_ordered;
} LoopDeal;

/* What the members have in common while they are in one construct. */
typedef struct {
    int absent;           /* the members that have not yet left it */
    int executor;         /* of `single`, plus 1 */
    void *memory;         /* that the compiler asked for */
    uint64_t in_order;    /* the first iteration that has not had its turn at `ordered` */
    Stamp left_ordered;   /* the last to leave that */
    GArray *counts;       /* uint64_t: of a nest with `ordered(n)`, like the next */
    GHashTable *finished; /* outermost counter -> a list of Post */
} Workshare;

typedef struct {
    int size;
    bool is_of_all_ranks;
    GHashTable *workshares; /* by their number in the region */
    int last_single;        /* its executor */
    void *copied;           /* by `copyprivate` */
    uintptr_t *reductions;  /* that its tasks may join; or NULL */
} ThreadTeam;

struct Membership {
    ThreadTeam *team;
    Membership *outer; /* NULL outside all regions */
    int number, level;
    gsize workshares; /* that it has come to */
    Workshare *workshare;
    uint64_t stretch;
    int free_deals; /* in that stretch */
    int seat;       /* in the deal of its loop */
    LoopDeal loop;
    uint64_t chunks, undealt; /* how many have been dealt to anyone, and the counter after those */
    uint64_t begin, end;      /* of its own last chunk */
    GSList *task_groups;      /* each with its reductions, or NULL */
};

/* The running thread's innermost. */
Membership *team_membership(void);

/* Runs a region, and returns the size of its team. Each member first enters `loop`, unless that is NULL. */
int team_run(void (*body)(void *), void *data, unsigned wanted, const LoopDeal *loop, uintptr_t *reductions);

void team_barrier(uintptr_t code);

/* The member's next construct. All come to the same ones, in one order. */
Workshare *team_enter_workshare(Membership *member);
void team_leave_workshare(Membership *member);

/*
 * For a construct whose work may go to any member: how many such have come since the barrier. Each starts one member
 * further on, so that what one makes and the next uses is not on one rank by luck.
 */
int team_count_free_deal(Membership *member);

/* loops.c */
void loop_enter(Membership *member, LoopDeal loop);

/* The schedule that `runtime` stands for. */
LoopDeal *loop_runtime_deal(void);

/* order.c: returns once the member's chunk has had its turn at `ordered`, and passes that on. */
void order_finish_chunk(Membership *member, uintptr_t code);
