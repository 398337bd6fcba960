/* The planner's account of what an iteration must have before it starts. The checker has its own, in verify/. */
#pragma once

#include "model/access/relations.h"

/*
 * The read (Access), and then the certain writes of its variable that can come before it under the same first `shared`
 * counters. Those are the iteration's, or none for all of a pipeline.
 */
GPtrArray *read_and_earlier_writes(const Relations *relations, const Access *read, int shared);

/*
 * Iteration -> element: what the first of `accesses` touches, less what the others have certainly written by then in
 * that scope. NULL if that is beyond isl's allowance.
 */
__isl_give isl_map *unwritten_by_iteration(const Relations *relations, const GPtrArray *accesses, int shared);

/* What it costs to find the same for one share by going through the instances; INFINITY if that can't be done. */
double unwritten_cost(const GPtrArray *accesses, const Share *share);
void unwritten_visit(const GPtrArray *accesses, const Share *share, InstanceVisitor visit, gpointer data);
