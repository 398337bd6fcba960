#pragma once

#include "model/eval/machine.h"

typedef struct ForallSweep ForallSweep;

struct ForallSweep {
    LaneMachine *machine;
    const ForallWork *works;
    guint count, current;
    EvalNode *(*bounds)[3]; /* of the first statement's ranges */
    size_t width;
    const bool *like_trips; /* of each range, in all the statements; NULL if every trip counts */
    void (*strip)(ForallSweep *sweep, Lanes lanes); /* for the current statement */
};

/* False after a fault, with `current` at the statement that made it. */
bool sweep_run(ForallSweep *sweep, const Portion *portion);
