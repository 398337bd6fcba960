/* A finished draft as text. */
#pragma once

#include "sim/input/import/node.h"

/* `term` has been through arithmetic.h. */
const char *write_term(Draft *draft, const CTerm *term);

/* Gives the symbols names that a scenario can tell apart. */
void choose_names(Draft *draft);

/* The loop in whose body it is declared; NULL for the top level. */
const Node *symbol_home(const Symbol *symbol);

/* Adds the Origin of each line to `origins`. */
const char *write_scenario(Draft *draft, const char *title, GPtrArray *origins);
