/* What ranks announce as they run. Listeners take no simulated time, and never call back into the runtime. */
#pragma once

#include "model/element/reduce.h"
#include "regions/box.h"

/* Only named here: the runtime knows nothing of scenarios. */
struct Expr;
struct Fault;
struct Phase;
struct Stmt;

typedef enum {
    /* From the runtime. Every rank goes through the same exchanges and reductions, if only to end them. */
    EVENT_SEND,    /* message */
    EVENT_RECEIVE, /* message: it has arrived, and its copies are in place */
    EVENT_MERGE,   /* merge */
    EVENT_EXCHANGE_END,
    EVENT_WAIT,           /* wait */
    EVENT_MAY_WRITE,      /* region: what the runtime takes the coming work to write at most */
    EVENT_SNAPSHOT,       /* region */
    EVENT_REDUCTION_SEED, /* region: where this rank starts from the old value */
    EVENT_REDUCTION_END,  /* region, with its values */
    EVENT_BARRIER,
    /* From whoever runs the program. */
    EVENT_PHASE_BEGIN, /* work, with only its phase */
    EVENT_ITERATION,   /* iteration */
    EVENT_ACCESS,      /* access */
    EVENT_PRINT,       /* text */
    EVENT_WORK_END,    /* work */
    EVENT_FINISH       /* time: the program is over, and what follows only collects the results */
} EventKind;

typedef enum {
    PIECE_COPY,
    PIECE_MERGE_BASE,   /* what an interlaced box starts from */
    PIECE_MERGE_CHANGES /* comes with a mask of the elements that its sender changed */
} PieceRole;

typedef struct {
    guint array;
    PieceRole role;
    Box box;
} Piece;

typedef struct {
    int peer;
    const Piece *pieces;
    guint count;
    size_t bytes, control_bytes;
} MessageEvent;

typedef struct {
    guint array;
    const Box *box;
    int base;           /* the rank whose copy it starts from */
    const int *changes; /* the ranks whose changes were applied to that */
    guint count;
    const void *values; /* the result, packed */
} MergeEvent;

typedef enum { WAIT_FOR_MESSAGE, WAIT_FOR_RECEIVER, WAIT_IN_REDUCTION, WAIT_IN_BARRIER } WaitKind;

typedef struct {
    WaitKind kind;
    int peer;
} WaitEvent;

typedef struct {
    guint array;
    const Box *boxes;
    guint count;
    const void *values; /* packed box by box */
    size_t bytes;
} RegionEvent;

typedef struct {
    const struct Phase *phase;
    guint64 inputs;            /* a digest of the scalars that decided its accesses */
    const Share *share;        /* the iterations that this rank ran; NULL for none */
    const struct Fault *fault; /* NULL unless the rank stopped, here or on its way here */
} WorkEvent;

typedef struct {
    const struct Stmt *loop;
    const int64_t *indices; /* NULL when the loop is over */
} IterationEvent;

typedef struct {
    const struct Expr *reference;
    int64_t offset;
    bool is_write;
} AccessEvent;

/* All that it points to is valid only during the call. */
typedef struct {
    EventKind kind;
    int rank;
    union {
        MessageEvent message;
        MergeEvent merge;
        WaitEvent wait;
        RegionEvent region;
        WorkEvent work;
        IterationEvent iteration;
        AccessEvent access;
        const char *text;
        double time;
    };
} Event;

typedef void (*EventListener)(const Event *event, void *data);
typedef struct Events Events;

Events *events_new(void);
void events_free(Events *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Events, events_free)

void events_listen(Events *events, EventListener listener, void *data);
void events_announce(const Events *events, const Event *event);
