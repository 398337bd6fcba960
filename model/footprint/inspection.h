/* Finds the elements that a loop touches through index arrays, by running all of it that steers the subscripts. */
#pragma once

#include "model/access/relations.h"
#include "regions/region.h"

typedef struct Inspector Inspector;

/* Borrows all three. */
Inspector *inspector_new(const Instance *instance, Analyzer *analyzer, const Phase *phase);

/*
 * One that also takes the index arrays that statements write from a rank's frame, where they must be current. It may
 * store anything in the elements that the loop writes of the variables that it evaluates.
 */
Inspector *inspector_new_at_run_time(const Instance *instance, Analyzer *analyzer, const Relations *relations);
bool inspector_evaluates(const Inspector *inspector, const Variable *variable);

/* Whether it knows all that steers the variable's accesses. */
bool inspector_can_tell(const Inspector *inspector, const Variable *variable);

void inspector_free(Inspector *inspector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inspector, inspector_free)

/*
 * What the portion may read of the variable, and also write if `with_writes`. NULL if that doesn't follow from the
 * phase's inputs and arrays that are only initialised, or if the loop faults. Uses the private variables of `frame`.
 */
Region *inspector_region(Inspector *inspector, const Frame *frame, const Variable *variable, Portion portion,
                         bool with_writes);

/* Likewise, what it may write. */
Region *inspector_writes(Inspector *inspector, const Frame *frame, const Variable *variable, Portion portion);

/* Whether all of that is certain to be written: no branch on computed data leads to a write. */
bool inspector_is_sure_of_writes(const Inspector *inspector, const Variable *variable);
