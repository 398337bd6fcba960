/* What the files that run one rank share. */
#pragma once

#include "model/eval/control.h"
#include "model/eval/forall.h"
#include "model/rank/partition.h"
#include "model/step/distributed.h"

/* What an operation of commopt has made on this rank. */
typedef struct {
    Partition *bounds;
    StepBuffer *buffer;
    RegionTable *regions;
    Directory *owners;
    StepInspection *inspection;
} OpResult;

typedef struct {
    Execution *execution;
    const Host *host;
    Frame *frame;
    Cursor cursor;
    Step *step;
    StepArray **arrays;      /* by variable id; NULL unless tracked */
    OpResult *results;       /* by operation id */
    guint replayed;          /* phases of the prologue */
    const Phase *outer_loop; /* enters the last loop that no other is around; NULL before any */
    int64_t outer_trips;     /* all of that loop's; 0 for a `while` */
    Fault fault;
} Rank;

/* rank.c: like cursor_evaluate, and aware of the prologue */
Outcome rank_evaluate(Rank *rank, const Phase *phase, const Share *share, const Observer *observer);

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

/* Makes the tracked ones among the scalars (Variable) current on all ranks. */
void fetch_scalars(const Rank *rank, const GPtrArray *scalars);

/* run_exchange.c */
void run_exchange(Rank *rank, const Stmt *exchange);
void run_wait(const Rank *rank, const Stmt *wait);

/* run_operations.c */
/* A start into ghost cells, or a get scalar, stays pending until a flush. */
void run_operation(Rank *rank, const CommOp *operation);
void free_result(const Rank *rank, const CommOp *operation);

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

static inline StepArray *rank_array(const Rank *rank, const CommRef *ref)
{
    return rank->arrays[ref->expr->variable->id];
}

static inline OpResult *rank_result(const Rank *rank, const CommOp *operation)
{
    return &rank->results[operation->id];
}
