/* OpenMP's directives, in the program's source where that can still be read. */
#pragma once

#include "sim/input/symbols/modules.h"

#include <stdbool.h>

/* The nearest above the code that shares out work, within the same function. */
bool directive_above(uintptr_t code, CodeLine *found);

/* The variables that the one on this line reduces or keeps the last value of, as "sum, count"; NULL if none. */
char *directive_results(CodeLine line);

/* Whether the code is the condition of a `while` that begins with a `flush`. */
bool directive_flushes_in_loop(uintptr_t code);
