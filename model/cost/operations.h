/*
 * What `--count operations` charges for a scenario's text. It is worked out once for each stretch of straight code, so
 * the evaluator only adds a number for each trip and each branch.
 */
#pragma once

#include "model/cost/fine_costs.h"
#include "model/scenario/syntax.h"

/* Of running it once, without the bodies of its loops, the branches below and the amounts of `work`. NULL is free. */
double stmt_operations(const Stmt *stmt, const OperationWeights *weights);

/* Of one of an `if`'s branches. 0 if the `if` is charged for both alike, since it may be run without values. */
double branch_operations(const Stmt *stmt, const Stmt *branch, const OperationWeights *weights);

typedef struct {
    double start, each;
    double waiting; /* what a trip of a long loop adds, for the result of the one before */
} TripOperations;

/* Of a trip of the innermost range of any loop. For a forall that is without its assignment, which a mask may skip. */
TripOperations trip_operations(const Stmt *loop, const OperationWeights *weights);

/* A core runs ahead by so many trips, so a short loop waits while the next one has begun. */
enum { TRIPS_IN_FLIGHT = 16 };

static inline double loop_operations(TripOperations trip, double trips)
{
    return trip.start + trips * trip.each + (trips > TRIPS_IN_FLIGHT ? (trips - TRIPS_IN_FLIGHT) * trip.waiting : 0);
}
