#include "sim/input/symbols/pointer_search.h"

#include "sim/input/symbols/fortran_array.h"

#include <dwarf.h>

enum { ELEMENTS_TRIED = 4, MAX_VISITS = 2000 };

/* How the search came to where it is. */
typedef struct {
    PointerSearch *search;
    GString *name;
    int *visits;
    bool is_fortran;
    int pointers, rows;
} PointerTrail;

static bool visit(PointerTrail trail, Dwarf_Die type, uintptr_t address);

static bool read_pointer(const PointerTrail *trail, uintptr_t address, uintptr_t *value)
{
    *value = address % sizeof *value == 0 && trail->search->is_readable(address, sizeof *value)
                 ? *(const uintptr_t *)address
                 : 0;
    return *value != 0;
}

/* `holder` is the type of a pointer or a described array, whose elements are at `target`. */
static bool follow(PointerTrail trail, Dwarf_Die holder, uintptr_t target, const FortranArray *descriptor)
{
    MemoryShape shape = {.is_fortran = trail.is_fortran, .is_sequence = true, .rows = trail.rows};
    shape.has_type = type_of(&holder, &shape.type);
    if (++trail.pointers > trail.search->max_pointers)
        return false;
    if (trail.search->is_wanted(target, trail.search->data)) {
        shape.dims = descriptor != NULL ? CLAMP(descriptor->rank, 0, SHAPE_MAX_DIMS) : 0;
        for (int d = 0; d < shape.dims; d++)
            shape.bounds[d] = (Subscript){.lo = descriptor->dim[d].lo, .hi = descriptor->dim[d].hi};
        trail.search->shape = shape;
        trail.search->name = g_intern_string(trail.name->len > 0 ? trail.name->str : "this");
        return true;
    }
    trail.rows +=
        shape.has_type && dwarf_tag(&holder) == DW_TAG_pointer_type && dwarf_tag(&shape.type) == DW_TAG_pointer_type;
    return shape.has_type && visit(trail, shape.type, target);
}

/* The expression for its data is the object's address and one dereference, or more if that is only a pointer to it. */
static bool visit_described_array(PointerTrail trail, Dwarf_Die type, uintptr_t address)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(&type, DW_AT_data_location, &attribute), &operations, &count) != 0)
        return false;
    uintptr_t target = address;
    for (size_t i = 1; i < count; i++) {
        address = target;
        if (operations[i].atom != DW_OP_deref || !read_pointer(&trail, address, &target))
            return false;
    }
    const FortranArray *descriptor = (const FortranArray *)address;
    return count > 1 && trail.search->is_readable(address, offsetof(FortranArray, dim[1])) &&
           follow(trail, type, target, descriptor);
}

static bool visit_array(PointerTrail trail, Dwarf_Die type, uintptr_t address)
{
    Dwarf_Die element;
    if (dwarf_hasattr(&type, DW_AT_data_location))
        return visit_described_array(trail, type, address);
    if (!type_of(&type, &element) || dwarf_tag(&element) == DW_TAG_base_type)
        return false;
    const size_t each = type_size(&element);
    trail.rows++;
    for (size_t i = 0; i < ELEMENTS_TRIED && each > 0 && (i + 1) * each <= type_size(&type); i++)
        if (visit(trail, element, address + i * each))
            return true;
    return false;
}

/* The insides of library containers, and `this`, are no part of a name. */
static bool visit_named(PointerTrail trail, const DataObject *object, uintptr_t base)
{
    const size_t length = trail.name->len;
    if (*object->name != '\0' && !g_str_has_prefix(object->name, "_M_") && !g_str_has_prefix(object->name, "__") &&
        !g_str_equal(object->name, "this"))
        g_string_append_printf(trail.name, "%s%s", length == 0 ? "" : trail.is_fortran ? "%" : ".", object->name);
    const bool is_found = visit(trail, object->type, base + (uintptr_t)object->offset);
    g_string_truncate(trail.name, length);
    return is_found;
}

static bool visit_members(PointerTrail trail, Dwarf_Die type, uintptr_t address)
{
    static GHashTable *by_type;
    if (by_type == NULL)
        by_type = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(by_type, type.addr))
        g_hash_table_insert(by_type, type.addr, type_members(&type));
    const GArray *members = g_hash_table_lookup(by_type, type.addr);
    for (guint i = 0; i < members->len; i++)
        if (visit_named(trail, &g_array_index(members, DataObject, i), address))
            return true;
    return false;
}

static bool visit(PointerTrail trail, Dwarf_Die type, uintptr_t address)
{
    const int tag = dwarf_tag(&type);
    uintptr_t target = 0;
    if (++*trail.visits > MAX_VISITS)
        return false;
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type)
        return read_pointer(&trail, address, &target) && follow(trail, type, target, NULL);
    if (tag == DW_TAG_array_type)
        return visit_array(trail, type, address);
    return (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) && visit_members(trail, type, address);
}

bool pointer_search_from(PointerSearch *search, const DataObject *object, uintptr_t base)
{
    g_autoptr(GString) name = g_string_new(NULL);
    int visits = 0;
    search->declared = object->declared;
    uintptr_t target = 0;
    if (object->is_indirect &&
        !read_pointer(&(PointerTrail){.search = search}, base + (uintptr_t)object->offset, &target))
        return false;
    base = object->is_indirect ? target - (uintptr_t)object->offset : base;
    return visit_named(
        (PointerTrail){.search = search, .name = name, .visits = &visits, .is_fortran = object->is_fortran}, object,
        base);
}
