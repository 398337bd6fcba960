#include "model/step/region_table.h"

#include "model/step/validate.h"

struct RegionTables {
    int ranks;
    GHashTable *alive;
    guint64 last_id;
    Region *nothing;
};

static guint table_hash(gconstpointer table)
{
    return ((const RegionTable *)table)->hash;
}

static gboolean table_equal(gconstpointer left, gconstpointer right)
{
    const RegionTable *a = left;
    const RegionTable *b = right;
    bool equal = a->is_uniform == b->is_uniform && a->first == b->first && a->count == b->count;
    for (int i = 0; equal && a != b && i < a->count; i++)
        equal = region_identical(a->regions[i], b->regions[i]);
    return equal;
}

RegionTables *region_tables_new(int ranks)
{
    RegionTables *tables = g_new(RegionTables, 1);
    *tables = (RegionTables){ranks, g_hash_table_new(table_hash, table_equal), 0, region_new(NULL, 0)};
    return tables;
}

void region_tables_free(RegionTables *tables)
{
    g_hash_table_unref(tables->alive);
    region_unref(tables->nothing);
    g_free(tables);
}

static void unref_if_any(gpointer region)
{
    if (region != NULL)
        region_unref(region);
}

GPtrArray *region_list_new(int ranks)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(unref_if_any);
    g_ptr_array_set_size(list, ranks);
    return list;
}

static void include(RegionTable *table, const Region *region)
{
    table->hash = table->hash * 31 + region_hash(region);
    table->bytes += region->count * sizeof(Box);
    for (guint i = 0; i < region->count; i++) {
        if (table->is_empty)
            table->bounds = region->boxes[i];
        table->is_empty = false;
        box_enclose(&table->bounds, &region->boxes[i]);
    }
}

static bool has_any(const Region *region)
{
    return region != NULL && region->count > 0;
}

static RegionTable *intern(RegionTables *tables, const Region *const *regions, int first, int count, bool is_uniform)
{
    RegionTable *table = g_rc_box_alloc(sizeof(RegionTable) + (size_t)count * sizeof(Region *));
    *table = (RegionTable){.ranks = tables->ranks,
                           .is_empty = true,
                           .bytes = sizeof(RegionTable) + (size_t)count * sizeof(Region *),
                           .hash = (guint)first,
                           .is_uniform = is_uniform,
                           .first = first,
                           .count = count,
                           .nothing = tables->nothing};
    for (int i = 0; i < count; i++) {
        const Region *region = regions[i];
        table->regions[i] = has_any(region) ? region_ref(region) : tables->nothing;
        if (has_any(region))
            include(table, region);
    }
    const RegionTable *known = g_hash_table_lookup(tables->alive, table);
    if (known != NULL) {
        region_table_unref(table);
        return region_table_ref(known);
    }
    VALIDATE(region_table_flaw(table), region_table_describe(table));
    table->id = ++tables->last_id;
    table->owner = tables;
    g_hash_table_add(tables->alive, table);
    return table;
}

RegionTable *region_table_from(RegionTables *tables, int first_rank, const GPtrArray *region_list)
{
    const Region *const *regions = (const Region *const *)region_list->pdata;
    int end = (int)region_list->len;
    while (end > 0 && !has_any(regions[end - 1]))
        end--;
    int first = 0;
    while (first < end && !has_any(regions[first]))
        first++;
    if (tables->ranks == 1)
        return region_table_uniform(tables, end > 0 ? regions[0] : tables->nothing);
    return end > 0 ? intern(tables, regions + first, first_rank + first, end - first, false)
                   : intern(tables, NULL, 0, 0, false);
}

RegionTable *region_table_new(RegionTables *tables, const GPtrArray *region_list)
{
    return region_table_from(tables, 0, region_list);
}

RegionTable *region_table_uniform(RegionTables *tables, const Region *region)
{
    return intern(tables, &region, 0, 1, true);
}

RegionTable *region_table_ref(const RegionTable *table)
{
    return g_rc_box_acquire((RegionTable *)table);
}

static void table_clear(gpointer data)
{
    RegionTable *table = data;
    if (table->owner != NULL)
        g_hash_table_remove(table->owner->alive, table);
    for (int i = 0; i < table->count; i++)
        if (table->regions[i] != table->nothing)
            region_unref(table->regions[i]);
}

void region_table_unref(RegionTable *table)
{
    g_rc_box_release_full(table, table_clear);
}

GArray *region_table_boxes(const RegionTable *table)
{
    GArray *boxes = box_array_new();
    for (int i = 0; i < table->count; i++)
        if (table->regions[i]->count > 0)
            g_array_append_vals(boxes, table->regions[i]->boxes, table->regions[i]->count);
    return boxes;
}
