/* The variables of the functions that have called this one, even those that the optimiser keeps in registers. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Looks at the calling thread's stack. */
void callers_capture(void);
void callers_forget(void);

/* DataObject, with their addresses, from the innermost function out. */
const GArray *callers_variables(void);

/* Whether it is the address of one that is in a register. */
bool callers_hold(uintptr_t address);
