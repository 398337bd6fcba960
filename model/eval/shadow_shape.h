/* How far ghost cells reach around a block: a ShadowClause with numbers in it. */
#pragma once

#include "model/eval/evaluator.h"

/* The shadow that the array declares. It has corners, and may wrap round wherever it has a width. */
bool shadow_shape_declared(Evaluator *evaluator, const Variable *array, ShadowShape *shape, Fault *fault);

/* The part of the array's shadow that an `exchange` refreshes. False after setting `fault`, like the others. */
bool shadow_shape_exchanged(Evaluator *evaluator, const Instance *instance, const Frame *frame, const Stmt *exchange,
                            const Variable *array, ShadowShape *shape, Fault *fault);

/* How far the parallel loop expands around the block of its home array. */
bool shadow_shape_expanded(Evaluator *evaluator, const Instance *instance, const Frame *frame, const Stmt *loop,
                           ShadowShape *shape, Fault *fault);
