/* The listeners that a run's report is made from, the checkers aside. */
#pragma once

#include "model/rank/execution.h"
#include "sim/record/json.h"

typedef struct Recorders Recorders;

/* Those that the options ask for. Both borrow their arguments. */
Recorders *recorders_new(const RunOptions *options, const Listing *listing, Events *events, double (*clock)(void));
void recorders_explain(Recorders *recorders, const GArray *ranks, const Execution *execution, const Frame *initial);
void recorders_free(Recorders *recorders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorders, recorders_free)

/* Adds to the report. `minimum_bytes` (by variable) and `violations` may be NULL. False if the trace wasn't written. */
bool recorders_finish(const Recorders *recorders, const int64_t *minimum_bytes, const GPtrArray *violations,
                      json_t *report, GError **error);
