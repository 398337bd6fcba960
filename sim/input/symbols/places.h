/* Where a variable lies, from the plainest of DWARF's expressions. Each is false if it has no such place at any time.
 */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t offset;
    bool is_indirect; /* a pointer to it lies there */
    bool is_lasting;  /* else that may be only a copy of its value */
} VariablePlace;

bool place_in_module(Dwarf_Die *variable, VariablePlace *place);

/* On x86-64, a frame's canonical address lies above the saved frame pointer and the return address. */
enum { FRAME_POINTER_TO_BASE = 16 };

/* From the frame's canonical address. */
bool place_in_frame(Dwarf_Die *variable, VariablePlace *place);

/* From where `pointer`, another variable, points. */
bool place_behind(Dwarf_Die *variable, Dwarf_Die *pointer, VariablePlace *place);

/* A function's registers at a call, by DWARF's numbers for x86-64. Only those that a callee preserves are known. */
enum { REGISTER_COUNT = 16, FRAME_REGISTER = 6, PRESERVED_REGISTERS = 1 << 3 | 1 << FRAME_REGISTER | 0xf000 };

/* The variable's address at `code`, which is without its module's bias. It may be that of one of the registers. */
bool place_at(Dwarf_Die *variable, Dwarf_Addr code, const uintptr_t *registers, VariablePlace *place);
