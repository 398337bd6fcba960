/* What the files that run one rank share. */
#pragma once

#include "model/eval/control.h"
#include "model/eval/forall.h"
#include "model/rank/phase_plan.h"
#include "model/step/distributed.h"

/* What an operation of commopt has made on this rank. All but the buffer and the inspection are alike on all ranks. */
typedef struct {
    guint64 made_at; /* one more than the position of the phase that ran it; 0 if there is no result */
    Partition *bounds;
    RegionTable *regions;
    Directory *owners;
    bool has_buffer;
    size_t buffer_bytes;
    StepBuffer *buffer;
    StepInspection *inspection;
} OpResult;

/* What a rank keeps of its way so far, besides its cursor. */
typedef struct {
    guint64 position;        /* how many phases lie behind it */
    guint replayed;          /* phases of the prologue */
    const Phase *entered;    /* enters the loop whose first trip is still to come; or NULL */
    const Phase *outer_loop; /* enters the last loop that no other is around; NULL before any */
    int64_t outer_trips;     /* all of that loop's; 0 for a `while` */
} Course;

typedef struct {
    Execution *execution;
    const Host *host;
    Frame *frame;
    Cursor cursor;
    Course course;
    Step *step;
    Attendee *attendee;  /* NULL without an itinerary */
    StepArray **arrays;  /* by variable id; NULL unless tracked */
    OpResult *results;   /* by operation id */
    WorkRecord *arrears; /* by phase id: work whose time has yet to pass; alike on all ranks */
    Fault fault;
} Rank;

/* All that a rank needs for a loop in which it has no region and no message. */
typedef struct {
    Relations *relations;
    Partition *partition;
    guint64 exchanges;
} Visit;

/* rank.c */
/* Like cursor_evaluate, and aware of the prologue. */
Outcome rank_evaluate(Rank *rank, const Phase *phase, const Share *share, const Observer *observer);

void rank_swap(Rank *rank, const Variable *a, const Variable *b);

/* Takes the rank through the loop that is next, but leaves its cursor and its directories behind. */
void rank_visit(Rank *rank, const Visit *visit);

/* arrears.c */
/* For a phase that is the same on all ranks. Its time passes now, or with that of a later trip. */
void arrears_charge(const Rank *rank, const Phase *phase, Portion portion, const Outcome *outcome);
void arrears_settle_all(const Rank *rank);

/* itinerary.c */
Attendee itinerary_attendee(const Itinerary *itinerary);

/* These two tell who has a part in a phase, beyond what the runtime knows. */
void itinerary_note_portions(const Rank *rank, const Partition *partition);
void itinerary_note_plan(const Rank *rank, const PhasePlan *plan);

/* After each phase: takes the rank to the next that it has to go through. */
void itinerary_go_on(Rank *rank, const Phase *finished);

/* rank_events.c */
void rank_announce(const Rank *rank, Event event);
void rank_announce_region(const Rank *rank, EventKind kind, const Variable *variable, const RegionTable *table);

/* Fills in the fault, and the digest of the phase's inputs. */
void rank_announce_work_end(const Rank *rank, WorkEvent work);

/* One that announces what the evaluator does. `exact` says that isl can tell all the accesses. */
Observer rank_observer(Rank *rank, const bool *traced, bool exact);

/* Adds to the execution's flops. */
void rank_count_flops(const Rank *rank, const Phase *phase, double flops);

/* Announces work that has been evaluated, and takes the time for it. */
void rank_spend(const Rank *rank, const Phase *phase, Portion portion, const WorkRecord *work);

/* run_construct.c */
void run_construct(Rank *rank, const Phase *phase);
void run_construct_as_visitor(Rank *rank, const Visit *visit);

/* Makes the tracked ones among the scalars (Variable) current on all ranks. */
void fetch_scalars(const Rank *rank, const GPtrArray *scalars);

/* run_exchange.c */
void run_exchange(Rank *rank, const Stmt *exchange);
void run_wait(const Rank *rank, const Stmt *wait);

/* run_operations.c */
/* A start into ghost cells, or a get scalar, stays pending until a flush. */
void run_operation(Rank *rank, const CommOp *operation);
void free_result(const Rank *rank, const CommOp *operation);

/* With references of its own. */
OpResult result_shared_part(const OpResult *result);
void result_clear_shared_part(OpResult *result);

/* For a rank that left the operation out: another's shared part, and an empty buffer if that one had any. */
void adopt_result(Rank *rank, const CommOp *operation, const OpResult *shared);

/* run_forall.c */
void run_forall(Rank *rank, const CommForall *leader);
void run_compute(Rank *rank, const CommOp *compute);

/* Where the statement's references go now: an array of Binding. */
GArray *forall_bindings(const Rank *rank, const CommForall *forall);

/* Asks the runtime for what references (CommRef) without a start read. Pending until a flush. */
void request_on_demand(const Rank *rank, const GPtrArray *refs, const Relations *relations, const Partition *bounds);

static inline ConstructKind construct_of(const Phase *phase)
{
    switch (phase->kind) {
    case PHASE_MASTER:
        return CONSTRUCT_MASTER;
    case PHASE_FORALL:
        return CONSTRUCT_FORALL;
    case PHASE_PARALLEL:
        return CONSTRUCT_LOOP;
    case PHASE_SERIAL:
    case PHASE_SWAP:
    case PHASE_BARRIER:
    case PHASE_EXCHANGE:
    case PHASE_WAIT:
    case PHASE_JUMP:
    case PHASE_LOOP_ENTER:
    case PHASE_LOOP_REPEAT:
        break;
    }
    return CONSTRUCT_SERIAL;
}

static inline bool rank_has_fault(const Rank *rank)
{
    return rank->fault.kind != FAULT_NONE;
}

/* But for its messages. What a read of memory costs depends on the rank's cache. */
static inline bool is_same_on_all_ranks(const Rank *rank, const Phase *phase)
{
    return phase->writes_no_data && !cost_charges_memory(rank->host->cost);
}

static inline StepArray *rank_array(const Rank *rank, const CommRef *ref)
{
    return rank->arrays[ref->expr->variable->id];
}

static inline OpResult *rank_result(const Rank *rank, const CommOp *operation)
{
    return &rank->results[operation->id];
}
