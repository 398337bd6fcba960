/*
 * Runs forall statements. In a share, a range is counted from 0, unless it depends on an earlier index: the index then
 * stands for itself, and values outside the range are passed over.
 */
#pragma once

#include "model/eval/evaluator.h"

/* Sends one reference to other memory than its array's, laid out like that. */
typedef struct Binding {
    const Expr *reference;
    guint buffer; /* names the memory in events */
    void *memory; /* NULL: each value lies in the left element of the iteration that reads it */
} Binding;

typedef struct {
    const Stmt *stmt;
    const GArray *bindings; /* or NULL */
} ForallWork;

/*
 * A single statement reads for all its iterations before it stores. Several have the same ranges and run as one loop,
 * storing at once. Runs all iterations if `portion` is NULL. On a fault, `faulted` is the statement's position.
 */
Outcome eval_forall(Evaluator *evaluator, const Frame *frame, const ForallWork *works, guint count,
                    const Portion *portion, const Observer *observer, guint *faulted);

/* The offsets (int64_t) that one reference would touch, as far as the statement would get without a fault. */
GArray *eval_forall_offsets(Evaluator *evaluator, const Frame *frame, const ForallWork *work, const Expr *reference,
                            const Portion *portion);

/* Stores what one reference reads in each iteration's left element. */
void eval_forall_land(Evaluator *evaluator, const Frame *frame, const ForallWork *work, const Expr *reference,
                      const Portion *portion);
