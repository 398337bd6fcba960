#include "sim/input/symbols/places.h"

#include <dwarf.h>
#include <glib.h>

/* One of a variable's expressions, which holds from `start` on. */
typedef struct {
    Dwarf_Op *operations;
    size_t count;
    Dwarf_Addr start;
} Location;

/* Returns how many operations give the place's base; 0 if they don't. */
typedef size_t (*BaseReader)(const Location *location, Dwarf_Die *pointer, int64_t *offset);

static bool find_place(Dwarf_Die *variable, BaseReader read_base, Dwarf_Die *pointer, VariablePlace *place)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr base = 0;
    Dwarf_Addr end = 0;
    Location location;
    if (dwarf_attr(variable, DW_AT_location, &attribute) == NULL)
        return false;
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(&attribute, next, &base, &location.start, &end,
                                                        &location.operations, &location.count)) > 0;) {
        size_t used = location.count > 0 ? read_base(&location, pointer, &place->offset) : 0;
        if (used == 0)
            continue;
        if (used < location.count && location.operations[used].atom == DW_OP_plus_uconst)
            place->offset += (int64_t)location.operations[used++].number;
        place->is_indirect = used < location.count && location.operations[used].atom == DW_OP_deref;
        place->is_lasting = end == (Dwarf_Addr)-1;
        if (used + place->is_indirect == location.count)
            return true;
    }
    return false;
}

static size_t read_address(const Location *location, G_GNUC_UNUSED Dwarf_Die *pointer, int64_t *offset)
{
    *offset = (int64_t)location->operations->number;
    return location->count == 1 && location->operations->atom == DW_OP_addr && *offset != 0;
}

bool place_in_module(Dwarf_Die *variable, VariablePlace *place)
{
    return find_place(variable, read_address, NULL, place);
}

static size_t read_frame_offset(const Location *location, G_GNUC_UNUSED Dwarf_Die *pointer, int64_t *offset)
{
    const Dwarf_Op *first = location->operations;
    *offset = (int64_t)first->number - (first->atom == DW_OP_breg6 ? FRAME_POINTER_TO_BASE : 0);
    return first->atom == DW_OP_fbreg || first->atom == DW_OP_breg6;
}

bool place_in_frame(Dwarf_Die *variable, VariablePlace *place)
{
    return find_place(variable, read_frame_offset, NULL, place);
}

static size_t read_pointer_value(const Location *location, Dwarf_Die *pointer, int64_t *offset)
{
    Dwarf_Attribute attribute;
    Location held;
    if (dwarf_getlocation_addr(dwarf_attr(pointer, DW_AT_location, &attribute), location->start, &held.operations,
                               &held.count, 1) != 1 ||
        held.count != 1)
        return 0;
    const Dwarf_Op *first = location->operations;
    const unsigned atom = held.operations->atom;
    const bool is_in_register = atom >= DW_OP_reg0 && atom <= DW_OP_reg31;
    *offset = is_in_register ? (int64_t)first->number : 0;
    if (is_in_register)
        return first->atom == atom - DW_OP_reg0 + DW_OP_breg0;
    return first->atom == atom && first->number == held.operations->number && location->count > 1 &&
                   first[1].atom == DW_OP_deref
               ? 2
               : 0;
}

bool place_behind(Dwarf_Die *variable, Dwarf_Die *pointer, VariablePlace *place)
{
    return find_place(variable, read_pointer_value, pointer, place);
}

static bool is_preserved(unsigned number)
{
    return number < REGISTER_COUNT && (PRESERVED_REGISTERS >> number & 1) != 0;
}

bool place_at(Dwarf_Die *variable, Dwarf_Addr code, const uintptr_t *registers, VariablePlace *place)
{
    Dwarf_Attribute attribute;
    Location location;
    if (dwarf_getlocation_addr(dwarf_attr(variable, DW_AT_location, &attribute), code, &location.operations,
                               &location.count, 1) != 1 ||
        location.count == 0)
        return false;
    const Dwarf_Op *first = location.operations;
    *place = (VariablePlace){.is_indirect = location.count == 2 && first[1].atom == DW_OP_deref};
    if (first->atom == DW_OP_fbreg)
        place->offset = (int64_t)(registers[FRAME_REGISTER] + FRAME_POINTER_TO_BASE + first->number);
    else if (is_preserved((unsigned)first->atom - DW_OP_reg0))
        place->offset = (int64_t)(uintptr_t)&registers[first->atom - DW_OP_reg0];
    else if (is_preserved((unsigned)first->atom - DW_OP_breg0))
        place->offset = (int64_t)(registers[first->atom - DW_OP_breg0] + first->number);
    return place->offset != 0 && location.count == 1U + place->is_indirect;
}
