/* Variables and their types, as debug information has them. */
#pragma once

#include "sim/input/symbols/modules.h"

#include <stdbool.h>

enum { SHAPE_MAX_DIMS = 7 };

/* A variable, or a member of a structure. */
typedef struct {
    const char *name; /* interned */
    int64_t offset;   /* from whatever holds it; the address of a static one */
    size_t size;
    Dwarf_Die type;
    CodeLine declared;
    bool is_fortran;
    bool is_indirect; /* only a pointer to it lies there; its size may be 0, for unknown */
} DataObject;

typedef struct {
    int64_t lo, at, hi;
} Subscript;

/* How some memory is cut into elements. */
typedef struct {
    bool has_type, is_fortran;
    Dwarf_Die type;
    bool is_sequence; /* it holds any number of that type, not one */
    int rows;         /* the arrays of pointers that lead to it */
    int dims;         /* of a sequence that a Fortran descriptor shapes; else 0 */
    Subscript bounds[SHAPE_MAX_DIMS];
} MemoryShape;

/* Of a variable, a member, a pointer or an array, without typedefs and qualifiers. False for void. */
bool type_of(Dwarf_Die *entry, Dwarf_Die *type);

/* 0 if it is not constant. */
size_t type_size(Dwarf_Die *type);

/* False if the variable or member has no name or type. Leaves the offset of a variable 0. */
bool data_object_read(Dwarf_Die *entry, DataObject *object);

/* DataObject. A base class is one with an empty name. */
GArray *type_members(Dwarf_Die *structure);

/* Of what its innermost array holds; 0 if unknown. */
size_t shape_element_size(const MemoryShape *shape);

/* int64_t: those of its dimensions but the slowest, as far as they are known. The fastest comes last. */
GArray *shape_inner_extents(const MemoryShape *shape);

/* The element at `offset` of `size` bytes, as "a[3][4].x" or "a(4,3)%x". Appends the Subscripts before any member. */
char *shape_describe(const MemoryShape *shape, const char *name, size_t offset, size_t size, GArray *subscripts);
