/* The scenario run sequentially, one phase at a time, in step with the checker. */
#pragma once

#include "model/eval/control.h"

typedef struct Reference Reference;

/* Borrows the first two, and takes `frame`. */
Reference *reference_new(const Instance *instance, Evaluator *evaluator, Frame *frame);
void reference_free(Reference *reference);

const Frame *reference_frame(const Reference *reference);

/* Runs on to the next phase that ranks announce. NULL at the end, or after setting `fault`. */
const Phase *reference_advance(Reference *reference, Fault *fault);

/* Hears each access to the variables marked by id, with or without values; to none if `variables` is NULL. */
typedef struct {
    const bool *variables;
    void (*access)(void *data, const Expr *reference, int64_t offset, bool is_write);
    void *data;
} Watcher;

/* Runs that phase. False after setting `fault`. */
bool reference_run(Reference *reference, const Phase *phase, Watcher watcher, Fault *fault);

/* The lines that the last phase printed. */
const GPtrArray *reference_printed(const Reference *reference);

const void *reference_element(const Reference *reference, const Variable *variable, int64_t offset);

typedef enum {
    REDUCTION_RIGHT,
    REDUCTION_WRONG,
    REDUCTION_UNDECIDED /* it overflows in some orders, so that no bound holds */
} ReductionVerdict;

/* Judges one element of the last phase's reduction, and adopts it if it differs only by rounding. */
ReductionVerdict reference_adopt(Reference *reference, const Reduction *reduction, int64_t offset, const void *result);
