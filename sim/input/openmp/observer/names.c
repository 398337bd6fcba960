/*
 * Variables are in the debug information. An allocation has no name of its own, and takes that of the first variable
 * from which a short chain of pointers leads to it: one that the region shares, one in a frame, or a static one.
 * All allocations that the same chain of calls made get the one name.
 */
#include "sim/input/openmp/observer/names.h"

#include "sim/input/openmp/observer/callers.h"
#include "sim/input/openmp/observer/directives.h"
#include "sim/input/openmp/observer/heap.h"
#include "sim/input/openmp/observer/sites.h"
#include "sim/input/openmp/observer/stacks.h"
#include "sim/input/symbols/functions.h"
#include "sim/input/symbols/places.h"
#include "sim/input/symbols/pointer_search.h"
#include "sim/input/symbols/source_files.h"

#include <string.h>

enum { MAX_POINTERS_FOLLOWED = 4 };

static struct {
    uintptr_t code, data;
} region;

void names_set_region(uintptr_t code, const void *data)
{
    region.code = code;
    region.data = (uintptr_t)data;
    /* Unwinding takes microseconds, and a region's first run names most of what it uses. */
    static GHashTable *seen;
    if (seen == NULL)
        seen = g_hash_table_new(NULL, NULL);
    if (code != 0 &&
        g_hash_table_add(seen, GSIZE_TO_POINTER(code ^ observer.threads[0].frames[observer.threads[0].depth].path)))
        callers_capture();
    else
        callers_forget();
}

static NamedMemory named_object(const DataObject *object, uintptr_t base)
{
    const uintptr_t start = base + (uintptr_t)object->offset;
    const MemoryShape shape = {.type = object->type, .has_type = true, .is_fortran = object->is_fortran};
    return (NamedMemory){.name = object->name,
                         .start = start,
                         .end = start + object->size,
                         .element_size = shape_element_size(&shape),
                         .declared = object->declared,
                         .shape = shape};
}

static const DataObject *object_at(const GArray *objects, uintptr_t base, uintptr_t address)
{
    for (guint i = 0; i < objects->len; i++) {
        const DataObject *object = &g_array_index(objects, DataObject, i);
        if (!object->is_indirect && address - (base + (uintptr_t)object->offset) < object->size)
            return object;
    }
    return NULL;
}

static bool is_readable(uintptr_t address, size_t size)
{
    if (callers_hold(address))
        return true;
    const Allocation *allocation = heap_at(address);
    const Thread *holder = stacks_holder(address);
    return allocation != NULL ? address + size <= allocation->end
           : holder != NULL   ? stacks_frame_at(holder, address + size) != NULL &&
                                  address > holder->frames[holder->depth].pointer - (1 << 16)
                            : statics_from(address) != NULL && (uintptr_t)statics_from(address)->offset <= address;
}

static bool search_objects(PointerSearch *search, const GArray *objects, uintptr_t base)
{
    for (guint i = 0; i < objects->len; i++)
        if (pointer_search_from(search, &g_array_index(objects, DataObject, i), base))
            return true;
    return false;
}

/* Short chains first, so that an array is not named after a structure that also refers to it. */
static bool search_program(PointerSearch *search)
{
    const Thread *first = &observer.threads[0];
    for (search->max_pointers = 1; search->max_pointers <= MAX_POINTERS_FOLLOWED; search->max_pointers++) {
        if (region.data != 0 && search_objects(search, function_at(region.code)->shared, region.data))
            return true;
        if (search_objects(search, callers_variables(), 0))
            return true;
        for (guint depth = first->depth; depth > 0; depth--)
            if (search_objects(search, function_at(first->frames[depth].code)->locals,
                               first->frames[depth].pointer + FRAME_POINTER_TO_BASE))
                return true;
        if (search_objects(search, statics_all(), 0))
            return true;
    }
    return false;
}

static bool has_origin(uintptr_t address, gconstpointer allocation)
{
    const Allocation *other = heap_at(address);
    return other != NULL && other->origin == ((const Allocation *)allocation)->origin;
}

static NamedMemory name_by_origin(const Allocation *allocation)
{
    PointerSearch search = {.is_readable = is_readable, .is_wanted = has_origin, .data = allocation};
    if (search_program(&search))
        return (NamedMemory){.name = search.name,
                             .element_size = shape_element_size(&search.shape),
                             .declared = search.declared,
                             .shape = search.shape};
    CodeLine line = sites_line_of(allocation->code);
    if (line.file == NULL || source_file_is_system(line.file))
        line = sites_line_of(allocation->caller);
    g_autofree char *name =
        line.file != NULL ? g_strdup_printf("allocation at %s:%d", line.file, line.line) : g_strdup("an allocation");
    return (NamedMemory){.name = g_intern_string(name), .declared = line};
}

static NamedMemory name_allocation(const Allocation *allocation)
{
    static GHashTable *by_origin;
    if (by_origin == NULL)
        by_origin = g_hash_table_new(NULL, NULL);
    NamedMemory *known = g_hash_table_lookup(by_origin, GSIZE_TO_POINTER(allocation->origin));
    if (known == NULL) {
        known = g_new(NamedMemory, 1);
        *known = name_by_origin(allocation);
        g_hash_table_insert(by_origin, GSIZE_TO_POINTER(allocation->origin), known);
    }
    NamedMemory named = *known;
    named.start = allocation->start;
    named.end = allocation->end;
    return named;
}

/* What a region hands back has no place in the debug information, but its directive names it. */
static NamedMemory name_by_clauses(void)
{
    const CodeLine line = sites_line_of(region.code);
    g_autofree char *listed = directive_results(line);
    g_autofree char *unknown = g_strdup_printf("variables of the region at %s:%d", line.file ?: "?", line.line);
    return (NamedMemory){.name = g_intern_string(listed ?: unknown), .declared = line, .is_variable = listed != NULL};
}

/* An array of variable length lies below the frame's fixed variables, and reaches up to whatever comes next. */
static bool name_variable_length(const Activation *frame, uintptr_t address, NamedMemory *named)
{
    const Function *body = function_at(region.code);
    const GArray *const lists[] = {function_at(frame->code)->locals, body->shared, callers_variables()};
    const uintptr_t bases[] = {frame->pointer + FRAME_POINTER_TO_BASE, region.data, 0};
    uintptr_t end = region.data > address ? MIN(region.data, frame->pointer) : frame->pointer;
    *named = (NamedMemory){0};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            DataObject object = g_array_index(lists[list], DataObject, i);
            const uintptr_t place = bases[list] + (uintptr_t)object.offset;
            if (stacks_holder(place) == NULL)
                continue;
            const uintptr_t start = object.is_indirect ? *(const uintptr_t *)place : place;
            object.offset = 0;
            if (start > address)
                end = MIN(end, start);
            else if (object.size == 0 && start > named->start &&
                     stacks_frame_at(stacks_holder(address), start) == frame)
                *named = named_object(&object, start);
        }
    }
    named->end = end;
    return named->name != NULL && stacks_holder(named->start) != NULL;
}

static NamedMemory name_on_stack(const Thread *holder, uintptr_t address)
{
    const Function *body = function_at(region.code);
    const DataObject *object = object_at(body->shared, region.data, address);
    if (object != NULL)
        return named_object(object, region.data);
    if (address - region.data < body->shared_size)
        return name_by_clauses();
    const Activation *frame = stacks_frame_at(holder, address);
    if (frame == NULL)
        return (NamedMemory){.name = g_intern_static_string("thread-private data")};
    const Function *function = function_at(frame->code);
    object = object_at(function->locals, frame->pointer + FRAME_POINTER_TO_BASE, address);
    if (object != NULL)
        return named_object(object, frame->pointer + FRAME_POINTER_TO_BASE);
    NamedMemory named;
    if (name_variable_length(frame, address, &named))
        return named;
    g_autofree char *name = g_strdup_printf("stack of %.*s", (int)strcspn(function->name, "."), function->name);
    return (NamedMemory){.name = g_intern_string(name), .declared = module_line_at(frame->code)};
}

NamedMemory names_find(uintptr_t address)
{
    const Thread *holder = stacks_holder(address);
    if (holder != NULL)
        return name_on_stack(holder, address);
    const Allocation *allocation = heap_at(address);
    if (allocation != NULL)
        return name_allocation(allocation);
    const DataObject *object = statics_from(address);
    if (object != NULL && (uintptr_t)object->offset <= address)
        return named_object(object, 0);
    /* The executable has its own copy of a library's variable, where no debug information places that. */
    Dwfl_Module *module = module_at(address);
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name =
        module != NULL ? dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL) : NULL;
    if (name == NULL || offset >= symbol.st_size)
        return (NamedMemory){.name = g_intern_static_string("other memory")};
    g_autofree char *plain = g_strndup(name, strcspn(name, "@."));
    return (NamedMemory){.name = g_intern_string(plain),
                         .start = address - offset,
                         .end = address - offset + symbol.st_size,
                         .is_variable = true};
}

uintptr_t names_next_start(uintptr_t address)
{
    const Allocation *allocation = heap_from(address);
    const DataObject *object = statics_from(address);
    uintptr_t next = MIN(allocation != NULL ? allocation->start : UINTPTR_MAX,
                         object != NULL ? (uintptr_t)object->offset : UINTPTR_MAX);
    return next > address ? next : UINTPTR_MAX;
}

char *names_describe(const NamedMemory *named, uintptr_t address, GArray *subscripts)
{
    if (named->shape.has_type)
        return shape_describe(&named->shape, named->name, address - named->start, named->end - named->start,
                              subscripts);
    return named->end > named->start + (named->is_variable ? sizeof(double) : 0)
               ? g_strdup_printf("byte %zu of %s%s", (size_t)(address - named->start), named->is_variable ? "" : "the ",
                                 named->name)
               : g_strconcat(named->is_variable ? "" : "the ", named->name, NULL);
}
