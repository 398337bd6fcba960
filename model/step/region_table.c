#include "model/step/region_table.h"

#include "model/step/validate.h"

struct RegionTables {
    int ranks;
    GHashTable *alive;
    guint64 last_id;
};

static guint table_hash(gconstpointer table)
{
    return ((const RegionTable *)table)->hash;
}

static gboolean table_equal(gconstpointer left, gconstpointer right)
{
    const RegionTable *a = left;
    const RegionTable *b = right;
    bool equal = a->distinct == b->distinct;
    for (int i = 0; equal && a != b && i < a->distinct; i++)
        equal = region_identical(a->regions[i], b->regions[i]);
    return equal;
}

RegionTables *region_tables_new(int ranks)
{
    RegionTables *tables = g_new(RegionTables, 1);
    *tables = (RegionTables){ranks, g_hash_table_new(table_hash, table_equal), 0};
    return tables;
}

void region_tables_free(RegionTables *tables)
{
    g_hash_table_unref(tables->alive);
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
    table->bytes += sizeof(Region *) + region->count * sizeof(Box);
    for (guint i = 0; i < region->count; i++) {
        if (table->is_empty)
            table->bounds = region->boxes[i];
        table->is_empty = false;
        box_enclose(&table->bounds, &region->boxes[i]);
    }
}

static RegionTable *intern(RegionTables *tables, const Region *const *regions, int distinct)
{
    g_autoptr(Region) empty = region_new(NULL, 0);
    RegionTable *table = g_rc_box_alloc0(sizeof(RegionTable) + (size_t)distinct * sizeof(Region *));
    table->ranks = tables->ranks;
    table->is_empty = true;
    table->distinct = distinct;
    for (int i = 0; i < distinct; i++) {
        table->regions[i] = region_ref(regions[i] != NULL ? regions[i] : empty);
        include(table, table->regions[i]);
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

RegionTable *region_table_new(RegionTables *tables, const GPtrArray *region_list)
{
    return intern(tables, (const Region *const *)region_list->pdata, tables->ranks);
}

RegionTable *region_table_uniform(RegionTables *tables, const Region *region)
{
    return intern(tables, &region, 1);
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
    for (int i = 0; i < table->distinct; i++)
        region_unref(table->regions[i]);
}

void region_table_unref(RegionTable *table)
{
    g_rc_box_release_full(table, table_clear);
}
