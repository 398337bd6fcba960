#include "sim/input/symbols/functions.h"

#include "model/support/bisect.h"
#include "sim/input/symbols/address_tree.h"
#include "sim/input/symbols/places.h"

#include <dwarf.h>
#include <string.h>
#include <sys/auxv.h>

typedef struct {
    uintptr_t start, bias;
    Dwarf_Die entry;
    Function function; /* its name is NULL until it is asked for */
} CodeRange;

static struct {
    GHashTable *modules; /* that have been read */
    GTree *ranges;       /* CodeRange, by end */
    GArray *statics;
} known;

/* A Fortran array's descriptor has no size in the debug information, but needs to count as the variable's. */
static void add_object(GArray *objects, Dwarf_Die *variable, VariablePlace place)
{
    enum { SMALLEST_DESCRIPTOR = 64 };
    DataObject object;
    if (!data_object_read(variable, &object))
        return;
    object.offset = place.offset;
    object.is_indirect = place.is_indirect;
    object.size = dwarf_hasattr(&object.type, DW_AT_data_location) ? SMALLEST_DESCRIPTOR : object.size;
    if (object.size > 0 || object.is_indirect ||
        (objects != known.statics && dwarf_tag(&object.type) == DW_TAG_array_type))
        g_array_insert_val(objects, place.is_lasting && objects != known.statics ? 0 : objects->len, object);
}

static void read_entries(Dwarf_Die *parent, uintptr_t bias)
{
    Dwarf_Die entry;
    for (int last = dwarf_child(parent, &entry); last == 0; last = dwarf_siblingof(&entry, &entry)) {
        VariablePlace place;
        if (dwarf_tag(&entry) == DW_TAG_variable && place_in_module(&entry, &place))
            add_object(known.statics, &entry, (VariablePlace){.offset = place.offset + (int64_t)bias});
        Dwarf_Addr base = 0;
        Dwarf_Addr start = 0;
        Dwarf_Addr end = 0;
        for (ptrdiff_t next = 0;
             dwarf_tag(&entry) == DW_TAG_subprogram && (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;)
            if (start != 0)
                g_tree_insert(
                    known.ranges, GSIZE_TO_POINTER(end + bias),
                    g_memdup2(&(CodeRange){.start = start + bias, .bias = bias, .entry = entry}, sizeof(CodeRange)));
        read_entries(&entry, bias);
    }
}

static gint compare_offsets(gconstpointer a, gconstpointer b)
{
    const int64_t difference = ((const DataObject *)a)->offset - ((const DataObject *)b)->offset;
    return (difference > 0) - (difference < 0);
}

static void read_module_at(uintptr_t address)
{
    if (known.modules == NULL) {
        known.modules = g_hash_table_new(NULL, NULL);
        known.ranges = address_tree_new();
        known.statics = g_array_new(FALSE, FALSE, sizeof(DataObject));
        read_module_at(getauxval(AT_ENTRY));
    }
    Dwfl_Module *module = module_at(address);
    if (module == NULL || !g_hash_table_add(known.modules, module))
        return;
    Dwarf_Addr bias = 0;
    for (Dwarf_Die *unit = dwfl_module_nextcu(module, NULL, &bias); unit != NULL;
         unit = dwfl_module_nextcu(module, unit, &bias))
        read_entries(unit, bias);
    g_array_sort(known.statics, compare_offsets);
}

static CodeRange *range_at(uintptr_t code)
{
    CodeRange *range = known.ranges != NULL ? address_tree_above(known.ranges, code) : NULL;
    if (range == NULL || range->start > code) {
        read_module_at(code);
        range = address_tree_above(known.ranges, code);
    }
    return range != NULL && range->start <= code ? range : NULL;
}

/* `argument` is that of a region's body; or NULL. */
static void read_variables(Dwarf_Die *scope, Dwarf_Die *argument, Function *function)
{
    Dwarf_Die entry;
    for (int last = dwarf_child(scope, &entry); last == 0; last = dwarf_siblingof(&entry, &entry)) {
        VariablePlace place;
        if (argument != NULL && place_behind(&entry, argument, &place))
            add_object(function->shared, &entry, place);
        else if (place_in_frame(&entry, &place))
            add_object(function->locals, &entry, place);
        if (dwarf_tag(&entry) == DW_TAG_lexical_block || dwarf_tag(&entry) == DW_TAG_inlined_subroutine)
            read_variables(&entry, dwarf_tag(&entry) == DW_TAG_lexical_block ? argument : NULL, function);
    }
}

static void read_function(Dwarf_Die *entry, Function *function)
{
    Dwarf_Die argument;
    Dwarf_Die structure;
    *function = (Function){.name = dwarf_diename(entry) ?: "a function",
                           .locals = g_array_new(FALSE, FALSE, sizeof(DataObject)),
                           .shared = g_array_new(FALSE, FALSE, sizeof(DataObject))};
    int last = strstr(function->name, "._omp_fn.") != NULL ? dwarf_child(entry, &argument) : 1;
    while (last == 0 && dwarf_tag(&argument) != DW_TAG_formal_parameter)
        last = dwarf_siblingof(&argument, &argument);
    if (last == 0 && type_of(&argument, &structure) && type_of(&structure, &structure))
        function->shared_size = type_size(&structure);
    read_variables(entry, last == 0 ? &argument : NULL, function);
}

const Function *function_at(uintptr_t code)
{
    static const GArray none;
    static const Function unknown = {.name = "a function", .locals = (GArray *)&none, .shared = (GArray *)&none};
    CodeRange *range = range_at(code);
    if (range != NULL && range->function.name == NULL)
        read_function(&range->entry, &range->function);
    return range != NULL ? &range->function : &unknown;
}

static CodeLine line_of_call(Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file);
    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line);
    dwarf_getsrcfiles(dwarf_diecu(inlined, &unit, NULL, NULL), &files, NULL);
    const char *name = dwarf_filesrc(files, file, NULL, NULL);
    return name != NULL ? (CodeLine){module_source_path(&unit, name), (int)line, 0} : (CodeLine){0};
}

static bool enter_scope(Dwarf_Die *scope, uintptr_t code)
{
    Dwarf_Die entry;
    for (int last = dwarf_child(scope, &entry); last == 0; last = dwarf_siblingof(&entry, &entry)) {
        if (dwarf_tag(&entry) != DW_TAG_subprogram && dwarf_haspc(&entry, code) > 0) {
            *scope = entry;
            return true;
        }
    }
    return false;
}

GArray *function_lines_at(uintptr_t code)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(InlinedLine));
    const CodeRange *range = range_at(code);
    InlinedLine inlined = {0};
    if (range != NULL) {
        Dwarf_Die scope = range->entry;
        if (dwarf_decl_line(&scope, &inlined.function_line) != 0)
            inlined.function_line = module_line_at(range->start).line;
        while (enter_scope(&scope, code - range->bias)) {
            if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
                continue;
            inlined.line = line_of_call(&scope);
            g_array_prepend_val(lines, inlined);
            dwarf_decl_line(&scope, &inlined.function_line);
        }
    }
    inlined.line = module_line_at(code);
    return g_array_prepend_val(lines, inlined);
}

const GArray *statics_all(void)
{
    read_module_at(0);
    return known.statics;
}

const DataObject *statics_from(uintptr_t address)
{
    read_module_at(address);
    const DataObject *all = (const DataObject *)known.statics->data;
    const guint first = FIRST_WHERE(i, known.statics->len, (uintptr_t)all[i].offset + all[i].size > address);
    return first < known.statics->len ? &all[first] : NULL;
}

static void add_variables_at(Dwarf_Die *scope, Dwarf_Addr code, const uintptr_t *registers, GArray *objects)
{
    Dwarf_Die entry;
    for (int last = dwarf_child(scope, &entry); last == 0; last = dwarf_siblingof(&entry, &entry)) {
        VariablePlace place;
        if (place_at(&entry, code, registers, &place))
            add_object(objects, &entry, place);
    }
    Dwarf_Die inner = *scope;
    if (enter_scope(&inner, code))
        add_variables_at(&inner, code, registers, objects);
}

void function_add_variables_at(uintptr_t code, const uintptr_t *registers, GArray *objects)
{
    CodeRange *range = range_at(code);
    if (range != NULL)
        add_variables_at(&range->entry, code - range->bias, registers, objects);
}
