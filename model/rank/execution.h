/* Runs a scenario on one rank. */
#pragma once

#include "model/commopt/program.h"
#include "model/footprint/footprint.h"
#include "model/options/options.h"
#include "model/rank/injection.h"
#include "model/rank/itinerary.h"
#include "model/rank/memory_budget.h"
#include "model/rank/prologue.h"
#include "model/rank/scout.h"
#include "model/step/host.h"
#include "model/step/planner.h"

/* What the ranks of one process share. */
typedef struct {
    const Instance *instance;
    RunOptions options;
    Evaluator *evaluator;
    Analyzer *analyzer;
    Planner *planner;
    Events *events;
    CommProgram *commopt;
    Memo *plans;
    GPtrArray *last_shares; /* by phase id: those of its last partition */
    GPtrArray *warnings;
    bool has_widened;         /* any region */
    bool *had_two_iterations; /* by phase id */
    int64_t strikes;          /* of a fault that is injected outside the runtime */
    double flops;             /* of all ranks, counting once what each of them does alike */
    const Prologue *prologue; /* or NULL; like the next three, for the caller to set where ranks share a process */
    Scout *scout;
    Itinerary *itinerary;
    MemoryBudget memory;
} Execution;

/* `initial` is read for the variables that are never written. Borrows both. */
Execution *execution_new(const Instance *instance, const Frame *initial, RunOptions options);
/* For a rank with a process to itself, which has to come to the very plans that the others do. */
void execution_stand_alone(const Execution *execution);
void execution_free(Execution *execution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Execution, execution_free)

/* What the memo of plans holds: a key starts with one of these. */
typedef enum {
    PLAN_OF_PHASE,
    PLAN_PARTITION,
    PLAN_OF_REFERENCE,
    PLAN_SECTION,
    PLAN_OF_BOX,
    PLAN_OF_SHARES,
    PLAN_OF_WRITES,
    PLAN_SURVEY,
    PLAN_FIRST_FINDINGS,
    PLAN_TOUCHED,
    PLAN_GHOSTS,
    PLAN_MEMORY_TRAFFIC
} PlanKind;

/* As footprint_new, but subject to an injected fault. */
Footprint *execution_footprint(Execution *execution, const Relations *relations, const Variable *variable,
                               const Expr *only, FootprintKind kind);

void execution_warn_of_widening(Execution *execution, const Phase *phase, const Variable *variable);

/* After a run: such a loop can't have shown a race. */
void execution_warn_of_idle_loops(const Execution *execution);

/* For the calling MPI rank. False if it stopped at a fault, which it has announced. */
bool execution_run_rank(Execution *execution, const Host *host, Frame *frame);
