/*
 * What the files of the evaluator share.
 *
 * The trips of an innermost loop run in strips, one lane each, so that a node's cost of dispatch is spread over
 * many values. Everywhere else, and where trips depend on one another, a strip is one lane wide. A branch splits
 * the lanes into runs that go the same way, so nothing is evaluated that sequential execution would skip.
 */
#pragma once

#include "model/cost/operations.h"
#include "model/eval/forall.h"
#include "model/eval/kernels.h"
#include "model/eval/recurrence.h"

#include <setjmp.h>

enum { STRIP_LANES = 512 };

typedef struct {
    size_t first, count;
} Lanes;

#define ONE_LANE ((Lanes){0, 1})

typedef struct EvalNode EvalNode;
typedef struct Chain Chain;
typedef struct StripLog StripLog;

/*
 * The state of one evaluation, which every node and action is handed. A fault leaves by `on_fault`, so that no node
 * has to test for one.
 */
typedef struct {
    const Frame *frame;
    const Observer *observer;
    const Share *share;
    const ForallWork *work;      /* NULL outside a forall */
    EvalNode *left;              /* of its assignment */
    const Variable *strip_index; /* its place in the frame holds its value in lane 0 */
    int64_t strip_step;
    StripLog *log; /* NULL unless the observer is told of this strip afterwards */
    double flops, operations;
    Fault *fault;
    jmp_buf *on_fault;
} LaneMachine;

typedef enum {
    SHAPE_UNIFORM, /* one value for all lanes */
    SHAPE_RAMP,    /* an integer for the first lane, growing by `slope` */
    SHAPE_VARYING  /* a value for each lane */
} Shape;

/* The least general shape that can hold values of both. */
static inline Shape shape_of_both(Shape a, Shape b)
{
    switch (a) {
    case SHAPE_UNIFORM:
        return b;
    case SHAPE_RAMP:
        return b == SHAPE_UNIFORM ? a : b;
    case SHAPE_VARYING:
        break;
    }
    return a;
}

/* The values stay valid until the node runs again or a variable is stored to. */
typedef const void *(*EvalNodeRun)(EvalNode *node, LaneMachine *machine, Lanes lanes);

/*
 * An expression made ready to run: its function and kernel are chosen once, and it owns the buffer for its lanes.
 */
struct EvalNode {
    EvalNodeRun run;
    Shape shape;
    ElementType type;
    size_t size;
    const Expr *expr;
    int count;
    EvalNode *operand[BOX_MAX_DIMS];
    void *buffer;
    int64_t slope;
    int flops; /* for each lane, less those under a choice */
    Kernel kernel;
    const Chain *chain; /* in place of the kernel */
    /* Of a loop's index or a hidden scalar, plus a constant; else NULL: */
    const Variable *control;
    int64_t shift;
    /* Of a reference: */
    const Layout *layout;
    int64_t stride[BOX_MAX_DIMS];
    int64_t *offsets;
};

typedef enum { FLOW_NEXT, FLOW_BREAK } ActionFlow;

typedef struct Action Action;
typedef ActionFlow (*ActionRun)(Action *action, LaneMachine *machine, Lanes lanes);

/* A reference in a strip loop, to a variable that the loop writes. */
typedef struct {
    EvalNode *node;
    bool is_write;
    LanePlace place;
} StripReference;

struct Action {
    ActionRun run;
    const Stmt *stmt;
    EvalNode *target, *value;
    Action *body, *otherwise;
    GPtrArray *items;
    EvalNode *bound[BOX_MAX_DIMS][3]; /* first, last and step of each range */
    GArray *strip_references;         /* NULL unless the body runs in strips */
    Kernel kernel;
    void *scratch[2];
    Recurrence *recurrence; /* of a `while` */
    Evaluator *evaluator;   /* of a `while`, or of a loop in strips */
    double operations;      /* of one run, where it is a whole phase or a branch */
    TripOperations trip;
    bool reports_terms;
    bool keeps_values;             /* of a FILL */
    bool like_trips[BOX_MAX_DIMS]; /* of each range */
};

struct Evaluator {
    const Instance *instance;
    const bool *has_values; /* by variable id; NULL if all do */
    OperationWeights weights;
    GHashTable *compiled; /* Expr -> EvalNode, Stmt -> Action */
    GPtrArray *blocks, *lists, *arrays, *recurrences;
    StripLog *strip_log;
};

typedef struct {
    Evaluator *evaluator;
    const ParallelLoop *outermost; /* the phase's own loop, or NULL */
    const Variable *strip_index;
    GArray *strip_references;
    GHashTable *lane_storage; /* scalars declared in the strip loop -> their lanes */
} ActionCompiler;

/* evaluator.c */
LaneMachine machine_new(const Frame *frame, const Observer *observer, Fault *fault);
gpointer compiler_allocate(const ActionCompiler *compiler, size_t size);
_Noreturn void machine_fail(LaneMachine *machine, FaultKind kind, Span span, const char *message);

/* expression.c */
EvalNode *eval_node_new(const ActionCompiler *compiler, const Expr *expr, EvalNodeRun run, Shape shape,
                        ElementType type);

/* Never a ramp. `priced` says whether its operators cost flops. */
EvalNode *compile_value(const ActionCompiler *compiler, const Expr *expr, bool priced);
EvalNode *compile_subscript(const ActionCompiler *compiler, const Expr *expr);
EvalNode *compile_conversion(const ActionCompiler *compiler, EvalNode *value, ElementType type);
void convert_lanes(ElementType to, ElementType from, void *out, const void *in, size_t count);
void check_divisors(LaneMachine *machine, Operator op, const EvalNode *divisor, const void *values, Lanes lanes);

/* The lanes from `done` on that take the same branch. */
Lanes next_branch_run(const EvalNode *condition, const int64_t *truth, Lanes lanes, size_t done);

/* chain.c: NULL unless the operation is plain arithmetic on reals */
EvalNode *compile_chain(const ActionCompiler *compiler, const Expr *expr, EvalNode *left, EvalNode *right);
bool node_is_chain(const EvalNode *node);

/* For an assignment of a varying chain to an array. */
ActionFlow run_store_of_chain(Action *action, LaneMachine *machine, Lanes lanes);

/* effects.c: what is left to do where values are not wanted */
bool has_values(const ActionCompiler *compiler, const Variable *variable);
bool can_evaluate(const ActionCompiler *compiler, const Expr *expr);
EvalNode *compile_effects(const ActionCompiler *compiler, const Expr *expr, bool priced);

/* A choice that ignores its condition. */
EvalNode *compile_read_then_value(const ActionCompiler *compiler, const Expr *choice, EvalNode *value);

/* False, doing nothing, if the statement can run as written. */
bool compile_without_values(const ActionCompiler *compiler, Action *action);

/* Whether all trips of one of the loop's ranges cost the same, and leave no value behind. */
bool has_like_trips(const ActionCompiler *compiler, const Stmt *loop, const Variable *index);

/* reference.c */
EvalNode *compile_reference(const ActionCompiler *compiler, const Expr *reference, bool is_write);
LanePlace locate_lanes(EvalNode *reference, LaneMachine *machine, Lanes lanes, bool is_write);
const void *gather_lanes(const EvalNode *reference, const LaneMachine *machine, LanePlace place, size_t count);

/* NULL unless they lie side by side. */
void *lanes_in_memory(const EvalNode *reference, const LaneMachine *machine, LanePlace place, size_t count);
void scatter_lanes(const EvalNode *reference, const LaneMachine *machine, LanePlace place, const void *values,
                   size_t value_pitch, size_t count);

/* tracing.c */
StripLog *strip_log_new(void);
void strip_log_free(StripLog *log);
void trace_lanes(const EvalNode *reference, const LaneMachine *machine, LanePlace place, Lanes lanes, bool is_write);
void log_store(const EvalNode *target, const LaneMachine *machine, LanePlace place, Lanes lanes);

/* With the strip index set for the first trip. False, with nothing done, if one of them faults. */
bool run_traced_strip(const Action *loop, LaneMachine *machine, size_t count);

/* assignment.c */
void compile_assignment(const ActionCompiler *compiler, Action *action);

/* statement.c */
Action *compile_statement(const ActionCompiler *compiler, const Stmt *stmt);

/* loop.c */
void compile_loop(const ActionCompiler *compiler, Action *action);
void compile_bounds(const ActionCompiler *compiler, const LoopRange *range, EvalNode *bound[3]);
Trips machine_trips(LaneMachine *machine, EvalNode *const bound[3]);
void machine_announce_iteration(const LaneMachine *machine, const Stmt *loop, bool over);

/* A slice's counters as evenly spaced trips of the `whole` range: all at once if it has no blocks longer than 1. */
int64_t slice_blocks(const Slice *slice);
Trips slice_block(const Slice *slice, const Trips *whole, int64_t block);

/* strip.c */
bool can_run_in_strips(const Stmt *body);

/* Drops the references that no other can conflict with, and groups the rest by variable. */
void keep_possible_conflicts(GArray *references);

/* How many trips may run side by side, with the strip index set for the first. 0 if all must go singly. */
int64_t independent_trips(const Action *loop, LaneMachine *machine, int64_t trips);

static inline const void *node_run(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    return node->run(node, machine, lanes);
}

static inline int64_t node_integer(EvalNode *node, LaneMachine *machine)
{
    return *(const int64_t *)node_run(node, machine, ONE_LANE);
}

/* Bytes from one lane's value to the next. */
static inline size_t node_pitch(const EvalNode *node)
{
    return node->shape == SHAPE_VARYING ? node->size : 0;
}

static inline int64_t ramp_at(int64_t first, int64_t slope, size_t lane)
{
    return (int64_t)((uint64_t)first + (uint64_t)slope * lane);
}

/* The commonest subscript, as a function that callers can do in line. */
static inline const void *run_shifted_control(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    node->slope = node->shape == SHAPE_RAMP ? machine->strip_step : 0;
    const int64_t first = ramp_at(*frame_control(machine->frame, node->control), node->slope, lanes.first);
    *(int64_t *)node->buffer = ramp_at(first, node->shift, 1);
    return node->buffer;
}

static inline int64_t place_at(LanePlace place, size_t lane)
{
    return place.offsets != NULL ? place.offsets[lane] : ramp_at(place.first, place.stride, lane);
}

static inline bool observer_needs_order(const Observer *observer)
{
    return observer->traced != NULL && observer->places == NULL;
}

static inline void trace_access(const EvalNode *reference, const LaneMachine *machine, LanePlace place, Lanes lanes,
                                bool is_write)
{
    if (machine->observer->traced != NULL && machine->observer->traced[reference->expr->variable->id])
        trace_lanes(reference, machine, place, lanes, is_write);
}

/* Before values are stored there. */
static inline void trace_store(const EvalNode *target, const LaneMachine *machine, LanePlace place, Lanes lanes)
{
    trace_access(target, machine, place, lanes, true);
    if (machine->log != NULL)
        log_store(target, machine, place, lanes);
}

/* Cuts like trips down to one, and returns how many that stands for. */
static inline int64_t machine_merge_trips(const LaneMachine *machine, bool alike, Trips *trips)
{
    const int64_t times = alike && !machine->observer->locates && trips->count > 1 ? trips->count : 1;
    trips->count /= times;
    return times;
}

typedef struct {
    double flops, operations;
} WorkCounts;

static inline WorkCounts machine_counts(const LaneMachine *machine)
{
    return (WorkCounts){machine->flops, machine->operations};
}

static inline void machine_repeat_counts(LaneMachine *machine, WorkCounts before, int64_t times)
{
    machine->flops += (machine->flops - before.flops) * (double)(times - 1);
    machine->operations += (machine->operations - before.operations) * (double)(times - 1);
}

static inline void machine_charge(LaneMachine *machine, const EvalNode *node, Lanes lanes)
{
    machine->flops += (double)((int64_t)lanes.count * node->flops);
}
