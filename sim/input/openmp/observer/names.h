/* What the program calls a piece of its memory. */
#pragma once

#include "sim/input/symbols/types.h"

typedef struct {
    const char *name;     /* interned */
    uintptr_t start, end; /* of the variable or the allocation; equal if unknown */
    size_t element_size;  /* 0 if unknown */
    CodeLine declared;
    MemoryShape shape;
    bool is_variable; /* though it has no shape; else the name is a description */
} NamedMemory;

/* The region that runs now has its shared variables, or pointers to them, in `data`. */
void names_set_region(uintptr_t code, const void *data);

NamedMemory names_find(uintptr_t address);

/* Where the next allocation or static variable after the address begins; UINTPTR_MAX if none does. */
uintptr_t names_next_start(uintptr_t address);

/* As "grid[3][4].x". Appends the leading Subscripts. */
char *names_describe(const NamedMemory *named, uintptr_t address, GArray *subscripts);
