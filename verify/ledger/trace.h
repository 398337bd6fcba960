/* The element-level checker: what one rank really touched in one phase, where that depends on data. */
#pragma once

#include "model/eval/evaluator.h"

/* One access, and the indices of the parallel loop that it was made in. */
typedef struct {
    const Expr *reference;
    bool is_write;
    int rank;
    int64_t indices[BOX_MAX_DIMS];
} TracedAccess;

typedef struct {
    const Stmt *loop;
    int64_t offset;
    TracedAccess first, second;
} TracedRace;

typedef struct Trace Trace;

/* `loop` is the phase's parallel loop or forall, or NULL. */
Trace *trace_new(const Stmt *loop, int rank);
const Stmt *trace_loop(const Trace *trace);
void trace_free(Trace *trace);

void trace_iteration(Trace *trace, const Stmt *loop, const int64_t *indices);
void trace_note_accesses(Trace *trace, const ElementAccess *accesses, size_t count);

/*
 * The rest take NULL for a rank that touched nothing. Reads leave out what the same iteration had written. A forall's
 * reads are told apart by reference, and `only` picks one unless it is NULL.
 */

/* As runs, in no order. */
GArray *trace_offsets(const Trace *trace, const Variable *variable, const Expr *only, bool written);
bool trace_find(const Trace *trace, const Variable *variable, const Expr *only, int64_t offset, bool written,
                TracedAccess *access);

/* Looks within each trace, at any depth of nesting, and then between them. */
bool traces_find_race(const Trace *const *traces, int count, const Variable *variable, TracedRace *race);
