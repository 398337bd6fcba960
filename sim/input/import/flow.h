/* Where the value of a scalar may still be read. */
#pragma once

#include "sim/input/import/node.h"

/* A `for` may have no trips. Where OpenMP's clauses already vouch for the program, that is not held against
 * one whose bounds follow from parameters. */
typedef enum { LOOPS_MAY_BE_EMPTY, LOOPS_RUN } Emptiness;

/* Whether the block may read it before it writes it. */
bool flow_is_exposed(const Block *block, const Symbol *symbol, Emptiness trips);

bool flow_always_writes(const Block *block, const Symbol *symbol);
bool flow_is_live_after(const Draft *draft, const Node *node, const Symbol *symbol, Emptiness trips);
