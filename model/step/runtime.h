/* What the files of the runtime share. */
#pragma once

#include "model/step/distributed.h"
#include "model/step/seams.h"

#include <mpi.h>

/* MPI counts in int, and SMPI mishandles sends of 2 GiB. */
#define MAX_BYTES_PER_CALL ((size_t)1 << 30)

enum { STEP_MESSAGE_TAG = 0x5354, STEP_COLLECTIVE_TAG, STEP_PIPELINE_TAG };

struct StepArray {
    guint id;
    guint memory_id; /* the id that it was registered under, before any swap */
    char *base;
    Layout layout;
    ElementType type;
    RegionTable *whole;
    Directory *state;       /* as it will be once the pending exchanges have run */
    const Mapping *mapping; /* NULL unless distributed, like the next two */
    RegionTable *owned;
    Directory *owners; /* says that each element is on its owner alone */
    guint8 *changed;   /* for each element: whether this rank's last interlaced write changed it; NULL before any */
    bool is_fortran;
    GHashTable *translations; /* digest of boxes -> whether offload takes that layout; NULL before any */
};

/* Elements (int64_t offsets, ascending) that go to one peer or come from it. */
typedef struct {
    int peer;
    GArray *offsets;
} PeerList;

typedef struct {
    StepArray *array;
    FetchPlan *plan;               /* NULL if the lists stand in for it */
    const GArray *sent, *received; /* PeerList */
    const StepBuffer *from, *to;   /* NULL for the array itself */
    bool is_reduction;             /* its bytes count as a reduction's */
    bool is_direct;                /* no rank forwards any of it */
    Combiner combine;              /* joins what arrives with what is there; NULL to replace that */
} PendingFetch;

typedef struct {
    StepArray *array;
    WritePlan *plan;
    char *snapshot; /* of the interlaced region, packed */
    bool is_started;
} DeclaredWrite;

typedef struct {
    StepArray *array;
    ReduceOp op;
    RegionTable *region;
    RegionTable *seeded; /* where each rank keeps the old value, in place of the identity */
    bool is_started, is_seeded;
    bool has_homes;      /* in place of owners: each element goes to the rank that has it in `seeded` */
    bool goes_to_owners; /* each rank has a region of its own */
} DeclaredReduction;

typedef struct {
    ConstructKind kind;
    guint first_write, first_reduction;
} Construct;

typedef struct Exchange Exchange;

struct Step {
    int rank;
    MPI_Comm communicator;
    Planner *planner;
    const Events *events;
    const Host *host;
    GPtrArray *arrays;
    GArray *pending;
    Exchange *in_flight; /* those, once they are posted */
    GArray *constructs;  /* a stack; each owns the end of the next two */
    GArray *writes;
    GArray *reductions;
    Attendee *attendee; /* or NULL */
    GList *flights;     /* the exchanges of ghost cells that have been started, oldest first */
};

/* step.c */
void step_announce(const Step *step, Event event);
void step_announce_region(const Step *step, EventKind kind, const StepArray *array, const Region *region,
                          const void *values);

/* Returns the pending fetches, which the caller has posted, and leaves none. */
GArray *step_take_pending(Step *step);

void array_set_state(StepArray *array, Directory *taken);
size_t array_region_bytes(const StepArray *array, const Region *region);
char *array_pack_region(const StepArray *array, const Region *region);
void array_unpack_region(const StepArray *array, const Region *region, const char *packed);

/* constructs.c */
void step_snapshot(const Step *step);
void step_flush_and_snapshot(Step *step);

/* exchange.c */
Exchange *exchange_post(const Step *step, bool is_overlapped);
void exchange_visit_incoming(const Exchange *exchange, PieceVisitor visit, gpointer data);
void exchange_finish(const Step *step, Exchange *exchange);

/* Copies `local` between the buffers on this rank, and makes the rest pending. One with buffers must go alone. */
void exchange_enqueue(Step *step, const PendingFetch *fetch, const Piece *local, guint count);

/* interlace.c */
void interlace_snapshot(const Step *step, DeclaredWrite *write);
void interlace_compare(ElementType type, const char *before, const char *after, size_t count, guint8 *changed);
void interlace_mark_changes(const Step *step, const DeclaredWrite *write);
size_t interlace_mask_bytes(const Box *box);
void interlace_pack_mask(const StepArray *array, const Box *box, guint8 *mask);

/* `changes` is the packed box followed by its mask. */
void interlace_apply(const StepArray *array, const Box *box, char *packed, const char *changes);

/* reductions.c */
void reduction_seed(const Step *step, const DeclaredReduction *reduction);
void reduction_combine(const Step *step, const DeclaredReduction *reduction);

/* contributions.c */
void reduction_announce_updates(const Step *step, const DeclaredReduction *reduction);
void contributions_combine(Step *step, const DeclaredReduction *reduction);

/* collectives.c */
/* Chooses a path and runs it. `pieces` say where its data came from, the first of them in `array`; a barrier has
 * neither. */
void collective_run(const Step *step, Collective collective, StepArray *array, const Piece *pieces, guint count);

/* Each takes at most MAX_BYTES_PER_CALL. */
void collective_run_flat(const Step *step, const Collective *collective);
void collective_run_in_levels(const Step *step, const Collective *collective);

/* collective_halving.c */
int halving_rounds(int ranks);

/* Among `ranks` (int), or all if that is NULL; `own` is a position in those. False, doing nothing, if recursive
 * doubling is no slower. */
bool collective_run_by_halving(const Step *step, const Collective *reduction, const GArray *ranks, int own);

/* What to hand MPI for data that is NULL without values. */
static inline char *step_or_nowhere(const Step *step, char *data)
{
    return data != NULL || step->host == NULL ? data : step->host->nowhere;
}
