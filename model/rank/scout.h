/*
 * A `while` around constructs would take the ranks minutes to reach its limit of trips. Once one has gone on for long,
 * the scout runs the program ahead of them, sequentially and computing only what steers it, to see whether it will.
 */
#pragma once

#include "model/eval/control.h"

typedef struct Scout Scout;

/* Borrows both. It costs nothing until a loop has had many trips. */
Scout *scout_new(const Instance *instance, const Image *initial);
void scout_free(Scout *scout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scout, scout_free)

/* For a rank that has just gone round the loop that `repeat` ends. False after setting `fault`. */
bool scout_lets_repeat(Scout *scout, const Phase *repeat, const Frame *frame, Fault *fault);
