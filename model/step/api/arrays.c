/* A program's arrays, known by their addresses, and its tables of regions. */
#include "model/step/api/api.h"

#define NEW_ARRAY G_MAXUINT64
#define MAX_ARRAY_BYTES (INT64_C(1) << 46)

void api_array_free(gpointer data)
{
    ApiArray *array = data;
    g_clear_pointer(&array->replicated_send, region_table_unref);
    g_clear_pointer(&array->reduction_region, region_table_unref);
    g_free(array->before_reduction);
    g_free(array);
}

/* Fortran's REAL*16 is not C's long double, so it goes as any other 16 bytes would. */
static ApiArray shape_of(const ApiRank *rank, Language language, void *base, STEP_ARG type)
{
    static const ElementType types[] = {
        [STEP_INTEGER] = TYPE_INT32,    [STEP_REAL] = TYPE_FLOAT,     [STEP_DOUBLE_PRECISION] = TYPE_DOUBLE,
        [STEP_COMPLEX] = TYPE_CFLOAT,   [STEP_INTEGER1] = TYPE_INT8,  [STEP_INTEGER2] = TYPE_INT16,
        [STEP_INTEGER4] = TYPE_INT32,   [STEP_INTEGER8] = TYPE_INT64, [STEP_REAL4] = TYPE_FLOAT,
        [STEP_REAL8] = TYPE_DOUBLE,     [STEP_REAL16] = TYPE_LDOUBLE, [STEP_COMPLEX8] = TYPE_CFLOAT,
        [STEP_COMPLEX16] = TYPE_CDOUBLE};
    if (type < 0 || type >= (STEP_ARG)G_N_ELEMENTS(types))
        api_refuse(rank->call, "%d is an unknown type; give one such as STEP_INTEGER4 or STEP_REAL8", type);
    if (base == NULL)
        api_refuse(rank->call, "the address is null");
    const bool is_opaque = language == LANGUAGE_FORTRAN && type == STEP_REAL16;
    ApiArray shape = {.base = base,
                      .type = is_opaque ? TYPE_CDOUBLE : types[type],
                      .is_fortran = language == LANGUAGE_FORTRAN,
                      .is_opaque = is_opaque};
    shape.layout = (Layout){.element_size = element_info(shape.type)->size, .column_major = rank->column_major};
    return shape;
}

static bool has_shape(const ApiArray *array, const ApiArray *shape)
{
    return array != NULL && array->type == shape->type && array->is_opaque == shape->is_opaque &&
           box_equal(&array->layout.bounds, &shape->layout.bounds);
}

/* Whether freed memory comes back at the same address can differ between ranks, so one decides for all what is new. */
static ApiArray *find_or_add(const ApiRank *rank, GHashTable *by_base, const ApiArray *shape)
{
    const ApiArray *known = g_hash_table_lookup(by_base, shape->base);
    const guint64 id = api_follow(rank, has_shape(known, shape) ? known->id : NEW_ARRAY);
    ApiArray *array = id != NEW_ARRAY ? rank->arrays->pdata[id] : g_memdup2(shape, sizeof *shape);
    if (id == NEW_ARRAY) {
        array->id = rank->arrays->len;
        array->handle = step_register(rank->step, array->id, array->base, &array->layout, array->type);
        if (array->is_fortran)
            step_mark_fortran(array->handle);
        g_ptr_array_add(rank->arrays, array);
    } else if (g_hash_table_lookup(by_base, array->base) == array) {
        g_hash_table_remove(by_base, array->base);
    }
    array->base = shape->base;
    step_move(array->handle, array->base);
    g_hash_table_insert(by_base, array->base, array);
    api_announce_use(rank, array, ARRAY_NAMED, NULL);
    return array;
}

void api_register(ApiRank *rank, Language language, void *base, STEP_ARG type, STEP_ARG dims, const STEP_ARG *bounds)
{
    if (dims < 1 || dims > BOX_MAX_DIMS)
        api_refuse(rank->call, "an array has 1 to %d dimensions, not %d", BOX_MAX_DIMS, dims);
    STEP_ARG arguments[1 + 2 * BOX_MAX_DIMS] = {type};
    memcpy(arguments + 1, bounds, 2 * (size_t)dims * sizeof(STEP_ARG));
    api_agree(rank, "types or bounds", arguments, (1 + 2 * (size_t)dims) * sizeof(STEP_ARG));
    Box box = {.dims = dims};
    for (int d = 0; d < dims; d++, bounds += 2) {
        if (bounds[1] < bounds[0]) {
            g_hash_table_remove(rank->by_base, base);
            return;
        }
        box.range[d] = (Range){bounds[0], bounds[1], 1};
    }
    ApiArray shape = shape_of(rank, language, base, type);
    shape.layout.bounds = box;
    if (box_volume(&box) > MAX_ARRAY_BYTES / (int64_t)shape.layout.element_size)
        api_refuse(rank->call, "the array is larger than the limit of 64 TiB");
    find_or_add(rank, rank->by_base, &shape);
}

ApiArray *api_find(const ApiRank *rank, const void *base)
{
    ApiArray *array = g_hash_table_lookup(rank->by_base, base);
    const guint64 id = array != NULL ? array->id : NEW_ARRAY;
    api_agree(rank, "arrays", &id, sizeof id);
    if (array != NULL)
        api_announce_use(rank, array, ARRAY_NAMED, NULL);
    return array;
}

ApiArray *api_reduced_variable(ApiRank *rank, Language language, void *base, STEP_ARG type)
{
    const ApiArray shape = shape_of(rank, language, base, type);
    const ApiArray *array = g_hash_table_lookup(rank->by_base, base);
    const bool is_array = array != NULL && array->type == shape.type;
    const STEP_ARG arguments[] = {type, is_array};
    api_agree(rank, "variables", arguments, sizeof arguments);
    return is_array ? api_find(rank, base) : find_or_add(rank, rank->scalars, &shape);
}

void api_announce_use(const ApiRank *rank, ApiArray *array, ArrayUse use, const RegionTable *table)
{
    GPtrArray *named = api_construct(rank, api_depth(rank))->arrays;
    if (!g_ptr_array_find(named, array, NULL))
        g_ptr_array_add(named, array);
    const Region *own = table != NULL ? region_table_at(table, rank->rank) : NULL;
    g_autoptr(Region) around = own != NULL && own->count > 0 ? region_bounds(own) : NULL;
    const ArrayEvent event = {.array = array->id,
                              .use = use,
                              .base = array->base,
                              .layout = &array->layout,
                              .type = array->type,
                              .box = around != NULL ? around->boxes : NULL};
    api_announce(rank, (Event){EVENT_ARRAY, .array = event});
}

static Region *clipped_region(const Box *bounds, const STEP_ARG *ends)
{
    Box box = *bounds;
    for (int d = 0; d < box.dims; d++, ends += 2) {
        box.range[d] = (Range){MAX(ends[0], bounds->range[d].lo), MIN(ends[1], bounds->range[d].hi), 1};
        if (box.range[d].lo > box.range[d].hi)
            return NULL;
    }
    return region_new(&box, 1);
}

/* Every rank hands in every rank's regions, so ranks that share a planner share the reading of them too. */
RegionTable *api_table(const ApiRank *rank, const ApiArray *array, STEP_ARG chunks, const STEP_ARG *table)
{
    api_check_chunks(rank, chunks);
    if (table == NULL)
        api_refuse(rank->call, "the table is null");
    const Box *bounds = &array->layout.bounds;
    const size_t per_chunk = 2 * (size_t)bounds->dims;
    const size_t bytes = (size_t)chunks * per_chunk * sizeof(STEP_ARG);
    api_agree(rank, "regions", table, bytes);

    g_autoptr(GByteArray) key =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)bounds->range, sizeof bounds->range);
    g_byte_array_append(key, (const guint8 *)table, (guint)bytes);
    const RegionTable *known = memo_find(rank->planner->results, key->data, key->len);
    if (known != NULL)
        return region_table_ref(known);
    g_autoptr(GPtrArray) regions = region_list_new(rank->ranks);
    for (size_t chunk = 0; chunk < (size_t)chunks; chunk++)
        regions->pdata[chunk] = clipped_region(bounds, table + chunk * per_chunk);
    RegionTable *read = region_table_new(rank->planner->tables, regions);
    memo_store(rank->planner->results, key->data, key->len, region_table_ref(read), (GDestroyNotify)region_table_unref,
               read->bytes);
    return read;
}
