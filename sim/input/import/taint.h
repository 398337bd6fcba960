/* Which variables hold a value that a scenario can't know, such as the time, at each statement. */
#pragma once

#include "sim/input/import/node.h"

/* A list that never changes, and shares its tail with others. NULL is the empty one. */
typedef struct Taint {
    const Symbol *symbol;
    const char *cause; /* the name of the value's source */
    const struct Taint *next;
} Taint;

/* Node to Taint. A node that is not in it has that of the node around it. */
GHashTable *taint_by_node(Draft *draft);

/* NULL if the term itself, whatever its operands are, is known. */
const char *taint_cause(const Taint *taint, const CTerm *term);
bool term_is_tainted(const CTerm *term, gconstpointer taint);

/* As in `if (fclose(file) != 0) exit(1)`. The rest of the program is its other branch. */
bool node_is_error_check(const Node *node);
