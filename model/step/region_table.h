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
    bool is_uniform;  /* every rank has the one region */
    int first, count; /* else the ranks outside these have none */
    Region *nothing;  /* borrowed, also where it stands among the regions */
    Region *regions[];
} RegionTable;

RegionTables *region_tables_new(int ranks);

/* All its tables must be gone by then. */
void region_tables_free(RegionTables *tables);

/* An array of a region for each rank; NULL stands for an empty one. */
GPtrArray *region_list_new(int ranks);

/* Each returns a new reference, and borrows its regions. */
RegionTable *region_table_new(RegionTables *tables, const GPtrArray *region_list);
RegionTable *region_table_from(RegionTables *tables, int first_rank, const GPtrArray *region_list); /* a short list */
RegionTable *region_table_uniform(RegionTables *tables, const Region *region);
RegionTable *region_table_ref(const RegionTable *table);
void region_table_unref(RegionTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RegionTable, region_table_unref)

/* Those of all its regions in turn; of a uniform table, once. */
GArray *region_table_boxes(const RegionTable *table);

static inline const Region *region_table_at(const RegionTable *table, int rank)
{
    const int position = table->is_uniform ? 0 : rank - table->first;
    return position >= 0 && position < table->count ? table->regions[position] : table->nothing;
}

/* The ranks from `first` up to this one, which is left out, hold all the regions that aren't empty. */
static inline int region_table_end(const RegionTable *table)
{
    return table->is_uniform ? table->ranks : table->first + table->count;
}
