/* The functions and static variables of this process's modules, as far as those have debug information. */
#pragma once

#include "sim/input/symbols/types.h"

typedef struct {
    const char *name;
    GArray *locals; /* DataObject, by their offsets from the frame's canonical address */
    GArray *shared; /* of a parallel region's body: the members of the structure that its argument points at */
    size_t shared_size;
} Function;

/* One with no variables if it is unknown. */
const Function *function_at(uintptr_t code);

/* Appends a DataObject, with its address, for each variable that has one at this call. See place_at. */
void function_add_variables_at(uintptr_t code, const uintptr_t *registers, GArray *objects);

typedef struct {
    CodeLine line;
    int function_line; /* where the function around it begins; 0 if unknown */
} InlinedLine;

/* InlinedLine: that of the code, then those of the calls that were inlined around it. */
GArray *function_lines_at(uintptr_t code);

/* DataObject, by address: those of the executable, and of the modules that have been asked about. */
const GArray *statics_all(void);

/* The first that ends after the address; or NULL. */
const DataObject *statics_from(uintptr_t address);
