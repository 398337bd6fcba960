#pragma once

#include "model/eval/machine.h"

typedef struct Sweep Sweep;

struct Sweep {
    Machine *machine;
    const ForallWork *works;
    guint count, current;
    Node *(*bounds)[3]; /* of the first statement's ranges */
    size_t width;
    const bool *like_trips;                   /* of each range, in all the statements; NULL if every trip counts */
    void (*strip)(Sweep *sweep, Lanes lanes); /* for the current statement */
};

/* False after a fault, with `current` at the statement that made it. */
bool sweep_run(Sweep *sweep, const Portion *portion);
