/*
 * What the checks of shadows share. A loop may read an element outside its rank's block only if the rank wrote that
 * value, or if a supply brought it: an `exchange`, or an `expand` that computed it again. Other fetches refresh no
 * shadow. So the account holds what each supply brought under a holder of its own, as it does for a temporary. That
 * also tells which supplies a read rests on, and so which exchanges the program could do without.
 */
#pragma once

#include "verify/checker.h"

/* How often an exchange ran with one shape. */
typedef struct {
    ShadowShape shape;
    int64_t runs;
} ShapeRuns;

/* One statement that fills one array's ghost cells, over all its runs. */
typedef struct Supply {
    const Phase *phase;
    const Variable *array;
    guint buffer;
    GArray *shapes;     /* ShapeRuns */
    ShadowShape widest; /* of those */
    ShadowShape read;   /* the least that holds all that was read of it */
    int64_t runs, bytes;
    int64_t idle_runs, idle_bytes; /* in which it brought only what it had brought before */
    bool is_read;
    bool is_needed;            /* some read rested on it alone */
    const struct Supply *twin; /* one that brought the same values to a read */
} Supply;

/* What has happened to an array's memory. It goes with the account through a swap. */
typedef struct {
    GPtrArray *supplies; /* that have ever filled it */
    const Supply *last_exchange;
    ShadowShape last_shape;
    const Phase *last_writer; /* NULL if nothing was written since that exchange; else `written` is a box around it */
    Box written;
} ShadowHistory;

/* An `exchange ... async`, until its messages have landed and each of its arrays has been waited for. */
typedef struct {
    const Phase *phase;
    StepRecord *start;    /* the messages that left, and the ghost cells that they are for */
    GPtrArray *accounts;  /* by the ids that the arrays had then */
    GPtrArray *unawaited; /* Variable, likewise */
    bool has_landed;
} AsyncExchange;

struct Shadows {
    GPtrArray *supplies;
    GHashTable *histories; /* Account -> ShadowHistory */
    GPtrArray *blocks;     /* by variable id: a set for each rank; NULL until asked for */
    GPtrArray *flights;    /* oldest first */
    GArray *paid;          /* Payment: the contributions that have arrived since the last reduction ended; or NULL */
    GHashTable *owed;      /* reduction Variable -> by rank, what it has contributed and its owners have yet to get */
    GHashTable *mends;     /* see mend.c */
    GHashTable *waits;     /* Expr that a `wait` names -> whether it ever had something to wait for */
};

/* What ranks lacked in one phase, and so what would mend it. */
typedef struct {
    ShadowShape needed;
    bool is_lacking; /* else the next two are all that is wrong */
    bool is_in_flight;
    bool is_out_of_reach; /* of any shadow */
    bool is_outdated;     /* a wider exchange would still come too early */
} Shortfall;

/* shadows.c */
Supply *supply_for(const Verifier *verifier, const Phase *phase, const Variable *array);
ShadowHistory *history_of(const Verifier *verifier, const Account *account);
void history_add_supply(ShadowHistory *history, Supply *supply);

/* NULL if the rank owns nothing. */
const ElementSet *block_of(const Verifier *verifier, const Variable *array, int rank);

static inline Shadows *shadows_of(const Verifier *verifier)
{
    return verifier->scenario->shadows;
}

static inline Holder supply_holder(const Supply *supply, int rank)
{
    return (Holder){.rank = rank, .buffer = supply->buffer};
}

/* geometry.c */
/*
 * Grows `shape` until it holds these elements, which lie outside the rank's block. Each is reached directly or round
 * the end, whichever is nearer of the ways that `within` has room for. False if one lies where no shadow can.
 */
bool shape_cover(const Mapping *mapping, int rank, const ElementSet *ghosts, const ShadowShape *within,
                 ShadowShape *shape);

/* The elements of `set` that lie neither in the rank's block nor in its ghost cells, taken with corners. */
ElementSet *set_beyond_shape(const Mapping *mapping, int rank, const ShadowShape *shape, const ElementSet *set);

/* Of all ranks. */
int64_t shape_count_ghosts(const Mapping *mapping, int ranks, const ShadowShape *shape);
void shape_unite(ShadowShape *shape, const ShadowShape *more);
void shape_intersect(ShadowShape *shape, const ShadowShape *limit);
bool shape_is_wider(const ShadowShape *shape, const ShadowShape *than);

/* ghost_writes.c */
/* Reports what the rank writes outside its block and its shadow, and returns the rest. `what` names such a write. */
ElementSet *writes_within_shadow(const Judgement *judgement, const Variable *array, int rank, const ElementSet *written,
                                 const char *what);

/* flights.c */
void flight_free(AsyncExchange *flight);
void flight_start(const Judgement *judgement);

/* The one whose messages arrive in this step; NULL if the step is another exchange. */
AsyncExchange *flight_landing(const Judgement *judgement);

/* The elements of `set` that are on their way to the rank, and the exchange that brings some of them. */
ElementSet *ghosts_in_flight(const Verifier *verifier, const Account *account, int rank, const ElementSet *set,
                             const Phase **exchange);
void check_writes_in_flight(const Judgement *judgement, const Variable *array, const GPtrArray *written);

/* contributions.c */
void check_contributions_sent(const Judgement *judgement);

/* wording.c */
/* Appends " width(1, 0:2) corners periodic": those of the shape's clauses that differ from `usual`'s. */
void append_shape_clauses(GString *text, const ShadowShape *shape, const ShadowShape *usual, int dims);

/* What an exchange with those widths and no other clause brings. */
ShadowShape shape_of_faces(const ShadowShape *shape);

/* "declare 'shadow(2, 1)' at line 4" */
char *describe_wider_shadow(const Verifier *verifier, const Variable *array, const ShadowShape *needed);

/* alignment.c */
/* NULL unless it is a parallel loop that nothing places. */
char *suggest_home(const Judgement *judgement, const Variable *array);

/* Why the loop's iterations lie elsewhere than the array's blocks; NULL if they don't, or that is meant. */
char *describe_misalignment(const Judgement *judgement, const Variable *array);

/* What would put them there; NULL in the same cases. */
char *suggest_alignment(const Judgement *judgement, const Variable *array);

/* mend.c */
GHashTable *mends_new(void);

/* Gives the violation a hint that also mends the phase's earlier runs. `violation` is NULL if one of those had it. */
void suggest_mend(const Judgement *judgement, const Variable *array, Violation *violation, const Shortfall *shortfall);
