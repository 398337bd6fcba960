/* Runs a scenario on one rank. */
#pragma once

#include "model/access/relations.h"
#include "model/step/planner.h"
#include "model/support/host.h"

typedef enum { PROTOCOL_AUTO, PROTOCOL_STEP, PROTOCOL_STEP_FULL } Protocol;
typedef enum { REGIONS_EXACT, REGIONS_BOX } RegionMode;

typedef struct {
    Protocol protocol;
    RegionMode regions;
    bool traces;          /* announce data-dependent accesses, for a checker */
    bool collects_result; /* bring every variable's final value to rank 0, once the program is over */
} ExecutionOptions;

/* What the ranks of one process share. */
typedef struct {
    const Instance *instance;
    ExecutionOptions options;
    Evaluator *evaluator;
    Analyzer *analyzer;
    Planner *planner;
    Events *events;
    Memo *phase_plans;
    GPtrArray *warnings;
} Execution;

Execution *execution_new(const Instance *instance, ExecutionOptions options);
void execution_free(Execution *execution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Execution, execution_free)

/* For the calling MPI rank. False if it stopped at a fault, which it has announced. */
bool execution_run_rank(Execution *execution, const Host *host, Frame *frame);
