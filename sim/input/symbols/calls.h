/* Which function calls which, in a module that was linked with --emit-relocs. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    const char *name;
    uintptr_t start, end;
    GPtrArray *callees; /* LinkedFunction, with repeats; NULL if it is defined in another module */
} LinkedFunction;

/* NULL if the module has no symbols or relocations for that address. Calls within one object file may be missing. */
const LinkedFunction *calls_function_at(uintptr_t address);
