/* A region of one array for each rank. Immutable and interned, so that equal tables have one id. */
#pragma once

#include "regions/region.h"

typedef struct RegionTables RegionTables;

/*
 * The form in which the runtime is told what a phase reads or writes. It has every rank's region, since what a rank
 * sends follows from what the others need.
 */
typedef struct {
    guint64 id;
    int ranks;
    bool is_empty;
    Box bounds; /* of all the regions; without dimensions if they are empty */
    size_t bytes;
    RegionTables *owner;
    guint hash;
    int distinct; /* 1 if every rank has the same region */
    Region *regions[];
} RegionTable;

RegionTables *region_tables_new(int ranks);

/* All its tables must be gone by then. */
void region_tables_free(RegionTables *tables);

/* An array of a region for each rank; NULL stands for an empty one. */
GPtrArray *region_list_new(int ranks);

/* Each returns a new reference, and borrows its regions. */
RegionTable *region_table_new(RegionTables *tables, const GPtrArray *region_list);
RegionTable *region_table_uniform(RegionTables *tables, const Region *region);
RegionTable *region_table_ref(const RegionTable *table);
void region_table_unref(RegionTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RegionTable, region_table_unref)

static inline const Region *region_table_at(const RegionTable *table, int rank)
{
    return table->regions[table->distinct == 1 ? 0 : rank];
}
