/* A parsed scenario, as a list of phases. Ranks, and the reference, go through the same phases in the same order. */
#pragma once

#include "model/scenario/syntax.h"
#include "model/scenario/violation_kind.h"

typedef enum {
    PHASE_SERIAL,   /* every rank runs stmt; a `break` out of it goes to `jump` */
    PHASE_MASTER,   /* rank 0 runs stmt */
    PHASE_FORALL,   /* one assignment of a forall, or the saving of its mask */
    PHASE_PARALLEL, /* ranks share the iterations of stmt */
    PHASE_SWAP,
    PHASE_BARRIER,
    PHASE_EXCHANGE, /* ranks refresh their shadows, or start to */
    PHASE_WAIT,
    PHASE_JUMP,
    PHASE_LOOP_ENTER, /* goes to `jump` if the loop has no trip */
    PHASE_LOOP_REPEAT /* goes to `jump` if it has another */
} PhaseKind;

typedef struct {
    const Variable *variable;
    bool written;
} VariableUse;

/*
 * The unit in which ranks go through a program: they communicate only around a phase's work, and the checker judges a
 * phase at a time. A construct is a phase, and so is each statement that holds none. A loop or an `if` around
 * constructs becomes phases that jump, so a rank's place in the program is one number.
 */
typedef struct Phase {
    PhaseKind kind;
    guint id;
    const Stmt *stmt;
    guint jump;
    LoopRange range;       /* of a counted loop around other phases, read from hidden scalars */
    const Variable *trips; /* that loop's trips still to run; a while loop's trips so far */
    GArray *uses;          /* VariableUse: the shared and private variables that stmt or its clauses name */
    bool writes_no_data;   /* serial, and writes only scalars that all ranks agree on: one rank can stand for all */
    bool is_local;         /* and it reads only such scalars too: nothing to exchange or check */
} Phase;

typedef enum {
    METRIC_MESSAGES,
    METRIC_BYTES,
    METRIC_MINIMUM_BYTES,
    METRIC_REDUCTION_BYTES,
    METRIC_SIMULATED_TIME,
    METRIC_COUNT
} Metric;

/* `expect same`: a variable whose final value may not depend on the number of ranks. */
typedef struct {
    const Expr *variable;
    const Expr *tolerance; /* a double; NULL for none */
} SameValue;

typedef struct {
    Source *source;
    GPtrArray *variables;    /* by id; P comes first */
    GPtrArray *assumptions;  /* Expr */
    GPtrArray *initializers; /* Stmt: they make the contents that every rank starts with */
    GPtrArray *tables;       /* Stmt: every FILL that has a list */
    const Stmt *program;
    GPtrArray *phases;       /* by id */
    GPtrArray *expectations; /* Expr */
    GPtrArray *same_values;  /* SameValue */
    const Variable *metric[METRIC_COUNT];
    guint expected_violations; /* a bit for each ViolationKind */
    int default_ranks;         /* 0 if none */
    const char *default_platform;
    guint expr_count;
    GPtrArray *owned_blocks, *owned_lists, *owned_arrays;
} Scenario;

enum { SCENARIO_MAX_NESTING = 200, SCENARIO_MAX_EXPRESSION_DEPTH = 1000, SCENARIO_MAX_LOOP_DEPTH = 24 };

Scenario *scenario_parse(const char *name, const char *text, GError **error);

/* For the loop that starts at a line, and ends on computed data. */
typedef struct {
    int line;
    int64_t trips;
} FixedTrips;

/* `fixed_trips` may be NULL. */
Scenario *scenario_load(const char *path, const GArray *fixed_trips, GError **error);

/* A path that the scenario names is relative to its own folder. */
char *scenario_resolve_path(const Scenario *scenario, const char *path);
void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

static inline const Variable *scenario_variable(const Scenario *scenario, guint id)
{
    return scenario->variables->pdata[id];
}

static inline const Phase *scenario_phase(const Scenario *scenario, guint id)
{
    return scenario->phases->pdata[id];
}

static inline const VariableUse *phase_use(const Phase *phase, guint i)
{
    return &g_array_index(phase->uses, VariableUse, i);
}

/* Whether all that it does is to choose the next phase. */
static inline bool phase_is_control(const Phase *phase)
{
    switch (phase->kind) {
    case PHASE_JUMP:
    case PHASE_LOOP_ENTER:
    case PHASE_LOOP_REPEAT:
        return true;
    case PHASE_SERIAL:
    case PHASE_MASTER:
    case PHASE_FORALL:
    case PHASE_PARALLEL:
    case PHASE_SWAP:
    case PHASE_BARRIER:
    case PHASE_EXCHANGE:
    case PHASE_WAIT:
        break;
    }
    return false;
}

/* Whether ranks evaluate its statement, so that it has accesses to analyse. */
static inline bool phase_is_evaluated(const Phase *phase)
{
    switch (phase->kind) {
    case PHASE_SERIAL:
    case PHASE_MASTER:
    case PHASE_FORALL:
    case PHASE_PARALLEL:
        return true;
    case PHASE_SWAP:
    case PHASE_BARRIER:
    case PHASE_EXCHANGE:
    case PHASE_WAIT:
    case PHASE_JUMP:
    case PHASE_LOOP_ENTER:
    case PHASE_LOOP_REPEAT:
        break;
    }
    return false;
}

/* NULL unless it is a parallel loop or a forall. */
static inline const ParallelLoop *phase_loop(const Phase *phase)
{
    switch (phase->kind) {
    case PHASE_FORALL:
    case PHASE_PARALLEL:
        return phase->stmt->parallel;
    case PHASE_SERIAL:
    case PHASE_MASTER:
    case PHASE_SWAP:
    case PHASE_BARRIER:
    case PHASE_EXCHANGE:
    case PHASE_WAIT:
    case PHASE_JUMP:
    case PHASE_LOOP_ENTER:
    case PHASE_LOOP_REPEAT:
        break;
    }
    return NULL;
}

static inline bool phase_is_pipeline(const Phase *phase)
{
    return phase_loop(phase) != NULL && phase_loop(phase)->is_pipeline;
}

/* Whether values of the variable may flow from one of the phase's iterations to another. */
static inline bool phase_carries(const Phase *phase, const Variable *variable)
{
    return phase_is_pipeline(phase) && parallel_shares(phase->stmt, variable) && stmt_writes(phase->stmt, variable);
}

/* Where a report puts it: each assignment of a forall has its own place. */
static inline Span phase_span(const Phase *phase)
{
    return phase->kind == PHASE_FORALL && phase->stmt->body != NULL ? phase->stmt->body->span : phase->stmt->span;
}

/* Whether every rank does all of its work. */
static inline bool phase_is_replicated(const Phase *phase)
{
    switch (phase->kind) {
    case PHASE_SERIAL:
        return true;
    case PHASE_FORALL:
        return phase->stmt->parallel->everywhere;
    case PHASE_MASTER:
    case PHASE_PARALLEL:
    case PHASE_SWAP:
    case PHASE_BARRIER:
    case PHASE_EXCHANGE:
    case PHASE_WAIT:
    case PHASE_JUMP:
    case PHASE_LOOP_ENTER:
    case PHASE_LOOP_REPEAT:
        break;
    }
    return false;
}
