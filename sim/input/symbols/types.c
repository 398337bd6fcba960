#include "sim/input/symbols/types.h"

#include <dwarf.h>
#include <inttypes.h>

bool type_of(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) != NULL &&
           dwarf_peel_type(type, type) == 0;
}

size_t type_size(Dwarf_Die *type)
{
    Dwarf_Word size = 0;
    return !dwarf_hasattr(type, DW_AT_data_location) && dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

static bool read_constant(Dwarf_Die *entry, unsigned name, int64_t *value)
{
    Dwarf_Attribute attribute;
    Dwarf_Word bits = 0;
    const bool is_constant = dwarf_formudata(dwarf_attr(entry, name, &attribute), &bits) == 0;
    *value = is_constant ? (int64_t)bits : *value;
    return is_constant;
}

bool data_object_read(Dwarf_Die *entry, DataObject *object)
{
    const char *name = dwarf_tag(entry) == DW_TAG_inheritance ? "" : dwarf_diename(entry);
    *object = (DataObject){.name = g_intern_string(name)};
    if (name == NULL || !type_of(entry, &object->type))
        return false;
    Dwarf_Die unit;
    const int language = dwarf_srclang(dwarf_diecu(entry, &unit, NULL, NULL));
    object->is_fortran = language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
                         language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
                         language == DW_LANG_Fortran08;
    object->size = type_size(&object->type);
    read_constant(entry, DW_AT_data_member_location, &object->offset);
    if (dwarf_decl_file(entry) != NULL && dwarf_decl_line(entry, &object->declared.line) == 0)
        object->declared.file = module_source_path(&unit, dwarf_decl_file(entry));
    return true;
}

GArray *type_members(Dwarf_Die *structure)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(DataObject));
    Dwarf_Die child;
    for (int end = dwarf_child(structure, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        DataObject member;
        if (dwarf_hasattr(&child, DW_AT_data_member_location) && data_object_read(&child, &member))
            g_array_append_val(members, member);
    }
    return members;
}

size_t shape_element_size(const MemoryShape *shape)
{
    Dwarf_Die type = shape->type;
    bool is_known = shape->has_type;
    while (is_known && dwarf_tag(&type) == DW_TAG_array_type)
        is_known = type_of(&type, &type);
    return is_known ? type_size(&type) : 0;
}

typedef struct {
    GString *text;
    GArray *subscripts; /* NULL once a member has been named */
    bool is_fortran;
} ElementName;

static void describe_subscripts(const ElementName *description, Subscript *bounds, int dims, int64_t position)
{
    for (int level = 0; level < dims; level++) {
        Subscript *subscript = &bounds[description->is_fortran ? level : dims - 1 - level];
        const int64_t extent = level + 1 < dims ? MAX(subscript->hi - subscript->lo + 1, 1) : INT64_MAX;
        subscript->at = subscript->lo + position % extent;
        subscript->hi = MAX(subscript->hi, subscript->at);
        position /= extent;
    }
    for (int d = 0; d < dims; d++) {
        g_string_append(description->text, !description->is_fortran ? "[" : d == 0 ? "(" : ",");
        g_string_append_printf(description->text, "%" PRId64 "%s", bounds[d].at,
                               !description->is_fortran ? "]"
                               : d + 1 == dims          ? ")"
                                                        : "");
    }
    if (description->subscripts != NULL)
        g_array_append_vals(description->subscripts, bounds, (guint)dims);
}

/* 0 if one is not constant. */
static int read_bounds(Dwarf_Die *array, bool is_fortran, Subscript *bounds)
{
    int dims = 0;
    Dwarf_Die range;
    for (int end = dwarf_child(array, &range); end == 0; end = dwarf_siblingof(&range, &range), dims++) {
        if (dims == SHAPE_MAX_DIMS)
            return 0;
        bounds[dims] = (Subscript){.lo = is_fortran};
        read_constant(&range, DW_AT_lower_bound, &bounds[dims].lo);
        if (!read_constant(&range, DW_AT_upper_bound, &bounds[dims].hi))
            return 0;
    }
    return dims;
}

static void describe_within(ElementName description, Dwarf_Die type, size_t offset)
{
    Dwarf_Die element;
    const size_t each = dwarf_tag(&type) == DW_TAG_array_type && type_of(&type, &element) ? type_size(&element) : 0;
    if (each > 0) {
        Subscript bounds[SHAPE_MAX_DIMS];
        describe_subscripts(&description, bounds, read_bounds(&type, description.is_fortran, bounds),
                            (int64_t)(offset / each));
        describe_within(description, element, offset % each);
        return;
    }
    g_autoptr(GArray) members = type_members(&type);
    for (guint i = 0; i < members->len; i++) {
        const DataObject *member = &g_array_index(members, DataObject, i);
        if (offset - (size_t)member->offset >= member->size)
            continue;
        if (*member->name != '\0' && *member->name != '_') {
            g_string_append_printf(description.text, "%c%s", description.is_fortran ? '%' : '.', member->name);
            description.subscripts = NULL;
        }
        describe_within(description, member->type, offset - (size_t)member->offset);
        return;
    }
}

char *shape_describe(const MemoryShape *shape, const char *name, size_t offset, size_t size, GArray *subscripts)
{
    const ElementName description = {g_string_new(name), shape->rows == 0 ? subscripts : NULL, shape->is_fortran};
    MemoryShape own = *shape;
    const size_t each = type_size(&own.type);
    const size_t element_size = shape_element_size(shape);
    if (each == 0 && element_size > 0) {
        g_string_printf(description.text, "element %zu of %s", offset / element_size + shape->is_fortran, name);
        return g_string_free(description.text, FALSE);
    }
    for (int row = 0; row < shape->rows; row++)
        g_string_append(description.text, shape->is_fortran ? "(*)" : "[*]");
    if (shape->is_sequence && each > 0 && (size > each || shape->dims > 0)) {
        if (own.dims == 0)
            own.bounds[own.dims++] =
                (Subscript){.lo = shape->is_fortran, .hi = (int64_t)(size / each) - !shape->is_fortran};
        describe_subscripts(&description, own.bounds, own.dims, (int64_t)(offset / each));
    }
    describe_within(description, own.type, each > 0 ? offset % each : offset);
    return g_string_free(description.text, FALSE);
}

static void add_extents(GArray *extents, const Subscript *bounds, int dims, bool is_fortran)
{
    for (int d = 0; d < dims; d++) {
        const Subscript *bound = &bounds[is_fortran ? dims - 1 - d : d];
        g_array_append_vals(extents, &(int64_t){MAX(bound->hi - bound->lo + 1, 1)}, 1);
    }
}

GArray *shape_inner_extents(const MemoryShape *shape)
{
    GArray *extents = g_array_new(FALSE, FALSE, sizeof(int64_t));
    add_extents(extents, shape->bounds, shape->dims, shape->is_fortran);
    Dwarf_Die type = shape->type;
    for (bool is_known = shape->has_type; is_known && dwarf_tag(&type) == DW_TAG_array_type;
         is_known = type_of(&type, &type)) {
        Subscript bounds[SHAPE_MAX_DIMS];
        add_extents(extents, bounds, read_bounds(&type, shape->is_fortran, bounds), shape->is_fortran);
    }
    return extents->len > 0 && (!shape->is_sequence || shape->dims > 0) ? g_array_remove_index(extents, 0) : extents;
}
