/* The executable and the libraries of this process, with their debug information. */
#pragma once

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdint.h>

/* The one that holds `address`; NULL if none does. Libraries that were loaded since the last call are found too. */
Dwfl_Module *module_at(uintptr_t address);

/* The file that it was loaded from; NULL if none holds the address. */
const char *module_path(uintptr_t address);

/* The address of loaded code that has this low half; 0 if there is none. */
uintptr_t modules_widen(uint32_t low_half);

/* Notes the current folder, before the program can leave it. */
void modules_start(void);

typedef struct {
    const char *file; /* relative to the current folder, if it lies below that. NULL without debug information. */
    int line, column;
} CodeLine;

/* Of the instruction at `address`. */
CodeLine module_line_at(uintptr_t address);

/* A file that debug information names from within `unit`, as a CodeLine has it. */
const char *module_source_path(Dwarf_Die *unit, const char *file);
