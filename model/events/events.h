/* What ranks announce as they run. Listeners take no simulated time, and never call back into the runtime. */
#pragma once

#include "model/events/collective.h"
#include "regions/box.h"

/* Only named here: the runtime knows nothing of scenarios. */
struct Expr;
struct Fault;
struct Phase;
struct Site;
struct Step;
struct Stmt;

typedef enum {
    /* From the runtime. Every rank goes through the same exchanges and reductions, if only to end them. */
    EVENT_SEND,       /* message */
    EVENT_RECEIVE,    /* message: it has arrived, and its copies are in place */
    EVENT_LOCAL_COPY, /* message: between an array and a temporary of the same rank */
    EVENT_MERGE,      /* merge */
    EVENT_EXCHANGE_END,
    EVENT_WAIT,           /* wait */
    EVENT_MAY_WRITE,      /* region: what the runtime takes the coming work to write at most */
    EVENT_SNAPSHOT,       /* region */
    EVENT_REDUCTION_SEED, /* region: where this rank starts from the old value */
    EVENT_REDUCTION_END,  /* region, with its values; and with no bytes if messages took them to their owners */
    EVENT_BARRIER,
    EVENT_INSPECTION,   /* message, with only the control bytes that this rank sent */
    EVENT_BUFFER_RESET, /* buffer: a temporary */
    /* From whoever runs the program. */
    EVENT_PHASE_BEGIN, /* work, with only its phase */
    EVENT_NEED,        /* region: what the coming work may read */
    EVENT_LANDING,     /* region: these elements now hold the contents of `buffer` in place of their own values */
    EVENT_WORK,        /* work, with its phase and the portion just evaluated: the time for that passes now */
    EVENT_ITERATION,   /* iteration */
    EVENT_ACCESS,      /* access */
    EVENT_PRINT,       /* text */
    EVENT_WORK_END,    /* work */
    EVENT_ABSENCE,     /* steps: the rank has left out so many, in which it had nothing to do */
    /* From the STEP API, and from what watches a program that uses it. */
    EVENT_ARRAY,  /* array: a call names it */
    EVENT_TOUCH,  /* touch */
    EVENT_COMMIT, /* region, with only its array: the work has made its writes */
    EVENT_FINISH, /* time: the program is over, and what follows only collects the results */
    /* Details, which go only to those who ask for them. */
    EVENT_RUNTIME,         /* runtime: the rank has started; NULL once it has let go of it */
    EVENT_CONSTRUCT_BEGIN, /* construct */
    EVENT_CONSTRUCT_END,
    EVENT_SHARE, /* work, with only the portion that comes next and its trips */
    EVENT_POST   /* message: this rank is ready to receive it */
} EventKind;

typedef enum {
    PIECE_COPY,
    PIECE_MERGE_BASE,   /* what an interlaced box starts from */
    PIECE_MERGE_CHANGES /* comes with a mask of the elements that its sender changed */
} PieceRole;

/* A rank holds values in the array itself, or in a numbered temporary that is laid out like the array. */
enum { BUFFER_ARRAY = 0 };

typedef struct {
    guint array;
    PieceRole role;
    Box box;
    const GArray *offsets; /* in place of the box, unless NULL: positions (int64_t) in storage */
} Piece;

/* Where a piece stands on a way of several hops. */
typedef struct {
    int origin;      /* the rank whose array it was taken from */
    bool is_passing; /* its receiver only passes it on */
} Passage;

typedef struct {
    int peer;
    const Piece *pieces;
    const Passage *passages; /* one for each piece; NULL if nothing in the exchange is forwarded */
    guint count;
    size_t bytes, control_bytes;
    guint from, to;    /* buffers; each end knows only its own */
    bool is_reduction; /* it holds partial results, and counts among the bytes of reductions */
    bool is_scatter;   /* its sender chose the elements */
    void *data;        /* packed; NULL without values */
} MessageEvent;

typedef struct {
    guint array;
    const Box *box;
    int base;           /* the rank whose copy it starts from */
    const int *changes; /* the ranks whose changes were applied to that */
    guint count;
    const void *values; /* the result, packed */
} MergeEvent;

typedef enum {
    WAIT_FOR_MESSAGE,
    WAIT_FOR_RECEIVER,
    WAIT_IN_REDUCTION,
    WAIT_IN_BROADCAST,
    WAIT_IN_BARRIER,
    WAIT_IN_INSPECTOR
} WaitKind;

/* It lasts until the rank's next event. */
typedef struct {
    WaitKind kind;
    int peer;                     /* of a message; the root of a broadcast */
    guint array;                  /* the first that it concerns, unless it is a barrier */
    const Collective *collective; /* or NULL */
} WaitEvent;

static inline bool wait_is_collective(const WaitEvent *wait)
{
    switch (wait->kind) {
    case WAIT_IN_REDUCTION:
    case WAIT_IN_BROADCAST:
    case WAIT_IN_BARRIER:
    case WAIT_IN_INSPECTOR:
        return true;
    case WAIT_FOR_MESSAGE:
    case WAIT_FOR_RECEIVER:
        break;
    }
    return false;
}

static inline bool wait_has_peer(const WaitEvent *wait)
{
    return !wait_is_collective(wait) || wait->kind == WAIT_IN_BROADCAST;
}

typedef struct {
    guint id;
    bool is_new; /* else it is gone */
    size_t bytes;
} BufferEvent;

typedef enum {
    CONSTRUCT_SERIAL, /* a statement that every rank runs */
    CONSTRUCT_PARALLEL,
    CONSTRUCT_MASTER,
    CONSTRUCT_LOOP,
    CONSTRUCT_FORALL,
    CONSTRUCT_SCHEDULE,
    CONSTRUCT_KIND_COUNT
} ConstructKind;

extern const char *const construct_names[CONSTRUCT_KIND_COUNT];

typedef struct {
    ConstructKind kind;
    const struct Phase *phase; /* NULL in a compiled program, where it begins at the current call */
    int64_t trip, trips;       /* of the outermost loop around it, from 1; each 0 if there is none or it is unknown */
} ConstructEvent;

typedef struct {
    guint array;
    const Box *boxes;
    guint count;
    const void *values; /* packed box by box */
    size_t bytes;
    guint buffer;
    bool is_sparse; /* of a reduction: each rank updates a region of its own, and ends with a part of the result */
} RegionEvent;

typedef struct {
    const struct Expr *reference;
    guint buffer;
} BufferUse;

typedef struct {
    const struct Phase *phase;
    guint64 inputs;            /* a digest of the scalars that decided its accesses */
    Portion portion;           /* the iterations that this rank ran */
    const struct Fault *fault; /* NULL unless the rank stopped, here or on its way here */
    const Trips *trips;        /* the indices that the portion's counters stand for */
    const BufferUse *uses;     /* the references that went to a temporary */
    guint use_count;
    guint fused;       /* how many phases ran as one loop with this one, itself included; 0 if it ran alone and whole */
    bool is_redundant; /* other ranks run these iterations too, and count as having run them */
} WorkEvent;

typedef struct {
    const struct Stmt *loop;
    const int64_t *indices; /* NULL when the loop is over */
} IterationEvent;

typedef struct {
    const struct ElementAccess *list; /* in order, and all in the iteration that began last */
    size_t count;
} AccessEvent;

typedef enum {
    ARRAY_NAMED,
    ARRAY_SEND,            /* this rank may write the box; other ranks' regions are apart from it */
    ARRAY_INTERLACED_SEND, /* this rank may write the box, and other ranks' regions may overlap it */
    ARRAY_REDUCTION,       /* this rank may update the box, as an accumulator */
    ARRAY_REPLICATED_SEND, /* every rank may write to it, and rank 0's values will count */
    ARRAY_ARRIVES          /* the whole of it is about to be received */
} ArrayUse;

typedef struct {
    guint array;
    ArrayUse use;
    void *base;
    const Layout *layout;
    ElementType type;
    const Box *box; /* around the region; NULL if that is empty */
} ArrayEvent;

typedef enum {
    TOUCH_WRITTEN,
    TOUCH_READ,
    TOUCH_REPLICATED, /* written by every rank alike */
    TOUCH_FRESH       /* current everywhere from before this step */
} TouchRole;

/* What a compiled program's own code was seen to do to an array. */
typedef struct {
    guint array;
    TouchRole role;
    const int64_t *ends; /* of runs of elements in storage: the first, and one past the last */
    guint runs;
    bool must_be_declared;
} TouchEvent;

/* All that it points to is valid only during the call. */
typedef struct {
    EventKind kind;
    int rank;
    const struct Site *site; /* where a phase, work or a scenario's construct begins; else NULL */
    union {
        MessageEvent message;
        MergeEvent merge;
        WaitEvent wait;
        RegionEvent region;
        WorkEvent work;
        IterationEvent iteration;
        AccessEvent access;
        ArrayEvent array;
        TouchEvent touch;
        ConstructEvent construct;
        BufferEvent buffer;
        const struct Step *runtime;
        const char *text;
        double time;
        guint64 steps;
    };
} Event;

/* All ranks go through the same steps: exchanges, work and reductions. */
static inline bool event_ends_step(EventKind kind)
{
    return kind == EVENT_EXCHANGE_END || kind == EVENT_WORK_END || kind == EVENT_REDUCTION_END;
}

typedef void (*EventListener)(const Event *event, void *data);
typedef struct Events Events;

Events *events_new(void);
void events_free(Events *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Events, events_free)

void events_listen(Events *events, EventListener listener, void *data);
void events_listen_in_detail(Events *events, EventListener listener, void *data);
bool events_want_details(const Events *events);

/* Only such a listener hears of single iterations and accesses, which come by the million. */
void events_listen_with_traces(Events *events, EventListener listener, void *data);
void events_announce(const Events *events, const Event *event);
