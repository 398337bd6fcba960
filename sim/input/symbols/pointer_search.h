/* Follows the typed pointers in a running program's variables, to find one that leads to some memory. */
#pragma once

#include "sim/input/symbols/types.h"

typedef struct {
    bool (*is_readable)(uintptr_t address, size_t size);
    bool (*is_wanted)(uintptr_t address, gconstpointer data);
    gconstpointer data;
    int max_pointers; /* in a chain */

    /* What was found. */
    const char *name; /* interned; as "mesh.x" */
    MemoryShape shape;
    CodeLine declared;
} PointerSearch;

/* The object lies at its offset from `base`. */
bool pointer_search_from(PointerSearch *search, const DataObject *object, uintptr_t base);
