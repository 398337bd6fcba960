/* Runs statements on a frame. Each is compiled on first use; one evaluator serves any number of frames in turn. */
#pragma once

#include "model/cost/fine_costs.h"
#include "model/eval/fault.h"
#include "model/eval/frame.h"

typedef struct Evaluator Evaluator;

/* Where the lanes of a reference lie, in elements: at `offsets` if there are any, else evenly spaced. */
typedef struct {
    int64_t first, stride;
    const int64_t *offsets;
} LanePlace;

/* Appends the offset (int64_t) of each of `count` lanes. */
void append_lane_offsets(GArray *offsets, LanePlace place, size_t count);

typedef struct ElementAccess {
    const Expr *reference;
    int64_t offset;
    bool is_write;
} ElementAccess;

/* Any member may be NULL. */
typedef struct {
    /* Accesses to the variables marked here, by id, are reported in order; so are parallel loops' iterations. */
    const bool *traced;
    void (*accesses)(void *data, const ElementAccess *accesses, size_t count);
    void (*iteration)(void *data, const Stmt *loop, const int64_t *indices); /* NULL indices: the loop is over */

    /* Those two don't look at the frame, so later trips may have run by then. Else each access comes as it is made. */
    bool can_wait;

    /* In place of both: the accesses of many trips at once, in no order. */
    void (*places)(void *data, LanePlace place, size_t count, bool is_write);

    /* Terms that go into one element of a reduction that rounds. */
    void (*terms)(void *data, const Variable *variable, int64_t offset, ElementType type, const void *values,
                  size_t count);
    void (*print)(void *data, const char *line);
    void *data;

    /* Elements of variables without values are located all the same. Else a loop's like trips are run as one. */
    bool locates;
} Observer;

typedef struct {
    double flops, operations;
    bool broke; /* left by `break` */
    Fault fault;
} Outcome;

/* Borrows `instance`, whose parameters must be set before anything that uses them is evaluated. */
Evaluator *evaluator_new(const Instance *instance);

/*
 * One that computes only the variables marked in `has_values`, which it borrows. It charges the flops of the rest.
 * Where a condition can't be evaluated it goes both ways, and charges for the first.
 */
Evaluator *evaluator_new_partial(const Instance *instance, const bool *has_values);

/* Before it has run anything. Without this, each operation counts as one. */
void evaluator_weigh_operations(Evaluator *evaluator, OperationWeights weights);
void evaluator_free(Evaluator *evaluator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evaluator, evaluator_free)

/* `frame` may be NULL if the expression uses only parameters. The value has the expression's type. */
bool eval_expression(Evaluator *evaluator, const Frame *frame, const Expr *expr, Scalar *value, Fault *fault);

/* Of a parallel loop, runs only `share`, or all of it if that is NULL. */
Outcome eval_statement(Evaluator *evaluator, const Frame *frame, const Stmt *stmt, const Share *share,
                       const Observer *observer);

bool eval_trips(Evaluator *evaluator, const Frame *frame, const LoopRange *range, Trips *trips, Fault *fault);

/* The scalars that `expr` reads, as "N = 4, P = 2". */
char *eval_describe_scalars(const Instance *instance, const Frame *frame, const Expr *expr);
