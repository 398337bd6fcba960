#include "model/commopt/homes.h"

struct Homes {
    const Mapping *mapping;
    Layout counters;
    Enumeration *enumeration;
    int ranks;
    bool is_dealt;
    GHashTable *dealt; /* rank -> the positions (int64_t) of its iterations among the counters, if it has any */
};

Homes *homes_new(const Relations *relations, const Mapping *mapping, const Share *extent)
{
    isl_pw_aff *any_index = ((const LoopLevel *)relations->levels->pdata[0])->index_value;
    const int counters = isl_pw_aff_dim(any_index, isl_dim_in);
    isl_set *instances = isl_set_add_dims(set_from_share(isl_pw_aff_get_ctx(any_index), extent), isl_dim_set,
                                          (unsigned)(counters - extent->dims));
    for (int d = extent->dims; d < counters; d++)
        instances = isl_set_fix_si(instances, isl_dim_set, (unsigned)d, 0);
    Homes *homes = g_new(Homes, 1);
    *homes = (Homes){.mapping = mapping,
                     .counters.bounds.dims = extent->dims,
                     .enumeration = enumeration_new(instances),
                     .ranks = 1,
                     .dealt = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    for (int d = 0; d < extent->dims; d++)
        homes->counters.bounds.range[d] = (Range){extent->slice[d].first, extent->slice[d].last, 1};
    for (int d = 0; d < mapping->bounds.dims; d++) {
        const int64_t lo = mapping->bounds.range[d].lo;
        enumeration_add_subscript(homes->enumeration,
                                  mapping->axis[d].parts > 1 ? isl_pw_aff_copy(relations->home[d]) : NULL, lo, lo);
        homes->ranks *= MAX(mapping->axis[d].parts, 1);
    }
    return homes;
}

void homes_free(Homes *homes)
{
    enumeration_free(homes->enumeration);
    g_hash_table_unref(homes->dealt);
    g_free(homes);
}

double homes_cost(Homes *homes)
{
    return homes->is_dealt ? 0 : enumeration_cost(homes->enumeration, NULL) / homes->ranks;
}

/* Ownership goes on round-robin past the array's ends. */
static void deal(const int64_t *counters, const Box *home, gpointer data)
{
    const Homes *homes = data;
    Point element = box_first_point(home);
    for (int d = 0; d < home->dims; d++) {
        const Axis *axis = &homes->mapping->axis[d];
        const int64_t lo = homes->mapping->bounds.range[d].lo;
        const __int128 round = axis->parts > 1 ? (__int128)axis->block * axis->parts : 1;
        element.at[d] = (int64_t)(lo + (((__int128)element.at[d] - lo) % round + round) % round);
    }
    Point iteration = {{0}};
    memcpy(iteration.at, counters, (size_t)homes->counters.bounds.dims * sizeof *counters);
    const int64_t position = layout_offset(&homes->counters, &iteration);
    gpointer owner = GINT_TO_POINTER(mapping_owner(homes->mapping, &element));
    GArray *positions = g_hash_table_lookup(homes->dealt, owner);
    if (positions == NULL)
        g_hash_table_insert(homes->dealt, owner, positions = g_array_new(FALSE, FALSE, sizeof(int64_t)));
    g_array_append_val(positions, position);
}

Region *homes_of_rank(Homes *homes, int rank)
{
    if (!homes->is_dealt)
        enumeration_visit(homes->enumeration, NULL, deal, homes);
    homes->is_dealt = true;
    GArray *positions = g_hash_table_lookup(homes->dealt, GINT_TO_POINTER(rank));
    return positions != NULL ? region_from_offsets(&homes->counters, positions) : region_new(NULL, 0);
}
