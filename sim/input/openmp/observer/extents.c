#include "sim/input/openmp/observer/extents.h"

#include "sim/input/openmp/observer/names.h"
#include "sim/input/openmp/observer/outbox.h"
#include "sim/input/openmp/observer/sites.h"
#include "sim/input/openmp/observer/stacks.h"
#include "sim/input/symbols/address_tree.h"

enum { LARGEST_ELEMENT = 512 };

typedef struct {
    guint id;
    int64_t size;
    int64_t row_bytes;  /* places are multiples of this */
    GHashTable *vacant; /* size -> a list of the starts of freed places */
} NamedArray;

typedef struct {
    uintptr_t start, end;
    ArrayBytes bytes;
    bool is_distributed; /* some rank alone has written to it */
} Extent;

uintptr_t extents_lowest_on_stack = UINTPTR_MAX;

static struct {
    GTree *by_end; /* Extent */
    Extent *recent;
    GHashTable *by_name; /* NamedArray */
    GPtrArray *by_id;
} known;

__attribute__((constructor(101))) static void extents_start(void)
{
    known.by_end = address_tree_new();
    known.by_name = g_hash_table_new(NULL, NULL);
    known.by_id = g_ptr_array_new();
}

static NamedArray *array_new(const NamedMemory *named)
{
    const bool has_elements = named->element_size > 0 && named->element_size <= LARGEST_ELEMENT;
    g_autoptr(GArray) extents = shape_inner_extents(has_elements ? &named->shape : &(MemoryShape){0});
    g_array_append_vals(extents, &(int64_t){(int64_t)(has_elements ? named->element_size : sizeof(double))}, 1);
    NamedArray *array = g_new(NamedArray, 1);
    *array = (NamedArray){.id = known.by_id->len, .row_bytes = 1, .vacant = g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < extents->len; i++)
        array->row_bytes *= g_array_index(extents, int64_t, i);
    outbox_send(MESSAGE_ARRAY, g_variant_new("(@su*)", outbox_text(named->name), sites_of_line(named->declared),
                                             g_variant_new_fixed_array(G_VARIANT_TYPE_INT64, extents->data,
                                                                       extents->len, sizeof(int64_t))));
    return array;
}

static NamedArray *array_named(const NamedMemory *named)
{
    NamedArray *array = g_hash_table_lookup(known.by_name, named->name);
    if (array == NULL) {
        g_hash_table_insert(known.by_name, (gpointer)named->name, array = array_new(named));
        g_ptr_array_add(known.by_id, array);
    }
    return array;
}

static ArrayBytes take_place(NamedArray *array, size_t size)
{
    GSList *vacant = g_hash_table_lookup(array->vacant, GSIZE_TO_POINTER(size));
    const int64_t start = vacant != NULL ? (int64_t)GPOINTER_TO_SIZE(vacant->data) : array->size;
    if (vacant != NULL)
        g_hash_table_insert(array->vacant, GSIZE_TO_POINTER(size), g_slist_delete_link(vacant, vacant));
    else
        array->size += ((int64_t)size + array->row_bytes - 1) / array->row_bytes * array->row_bytes;
    return (ArrayBytes){array->id, start, start + (int64_t)size};
}

static void vacate(ArrayBytes bytes)
{
    GHashTable *vacant = ((NamedArray *)known.by_id->pdata[bytes.array])->vacant;
    gpointer size = GSIZE_TO_POINTER(bytes.end - bytes.start);
    g_hash_table_insert(vacant, size,
                        g_slist_prepend(g_hash_table_lookup(vacant, size), GSIZE_TO_POINTER(bytes.start)));
}

/* The first that ends after the address; or NULL. */
static Extent *extent_from(uintptr_t address)
{
    if (known.recent == NULL || address < known.recent->start || address >= known.recent->end)
        known.recent = address_tree_above(known.by_end, address);
    return known.recent;
}

/* What has no known bounds gets those of the run. */
static Extent *extent_at(AddressRun run)
{
    Extent *next = extent_from(run.start);
    if (next != NULL && next->start <= run.start)
        return next;
    const NamedMemory named = names_find(run.start);
    const bool has_bounds = named.end > named.start;
    uintptr_t start = has_bounds ? named.start : run.start;
    const uintptr_t end = MIN(has_bounds ? named.end : MIN(run.end, names_next_start(run.start)),
                              next != NULL ? next->start : UINTPTR_MAX);
    for (const Extent *before; (before = extent_from(start)) != next;)
        start = before->end;
    Extent *extent = g_new(Extent, 1);
    *extent = (Extent){start, end, take_place(array_named(&named), end - start), false};
    g_tree_insert(known.by_end, GSIZE_TO_POINTER(end), extent);
    if (stacks_holder(start) != NULL)
        extents_lowest_on_stack = MIN(extents_lowest_on_stack, start);
    return extent;
}

static ArrayBytes bytes_of(const Extent *extent, AddressRun run)
{
    return (ArrayBytes){extent->bytes.array,
                        extent->bytes.start + (int64_t)(MAX(run.start, extent->start) - extent->start),
                        extent->bytes.start + (int64_t)(MIN(run.end, extent->end) - extent->start)};
}

void extents_add_stored(guint round, PartRole role, int rank, AddressRun run)
{
    while (run.start < run.end && stacks_owner(run.start) == NULL) {
        Extent *extent = extent_at(run);
        extent->is_distributed |= role == PART_WRITTEN;
        steps_add(round, role, rank, bytes_of(extent, run));
        run.start = extent->end;
    }
}

uintptr_t extents_add_distributed(guint round, PartRole role, int rank, AddressRun run)
{
    uintptr_t first = 0;
    for (const Extent *extent;
         run.start < run.end && (extent = extent_from(run.start)) != NULL && extent->start < run.end;
         run.start = extent->end) {
        if (!extent->is_distributed)
            continue;
        steps_add(round, role, rank, bytes_of(extent, run));
        first = first != 0 ? first : MAX(run.start, extent->start);
    }
    return first;
}

bool extents_any_distributed(uintptr_t start, uintptr_t end)
{
    for (const Extent *extent; (extent = extent_from(start)) != NULL && extent->start < end; start = extent->end)
        if (extent->is_distributed)
            return true;
    return false;
}

void extents_forget(uintptr_t start, uintptr_t end)
{
    const Extent *extent = NULL;
    while ((extent = extent_from(start)) != NULL && extent->start < end) {
        (extent->is_distributed ? extents_release : vacate)(extent->bytes);
        known.recent = NULL;
        g_tree_remove(known.by_end, GSIZE_TO_POINTER(extent->end));
    }
    if (start <= extents_lowest_on_stack && end > extents_lowest_on_stack)
        extents_lowest_on_stack = end;
}

ArrayBytes extents_borrow(AddressRun run)
{
    const NamedMemory named = names_find(run.start);
    return take_place(array_named(&named), run.end - run.start);
}

void extents_release(ArrayBytes bytes)
{
    steps_add(0, PART_FRESH, STREAM_ALL_RANKS, bytes);
    vacate(bytes);
}
