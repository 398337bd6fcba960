/*
 * Sets that lie side by side are found by their hulls. Where the hulls pile up, the sets are united into one map from
 * elements to positions. A query's part of that map then says which sets it meets, and where, at a cost that follows
 * the query and not the number of sets.
 */
#include "verify/sets/set_index.h"

#include "verify/sets/hull_index.h"
#include "verify/sets/set_pool.h"

struct SetIndex {
    GPtrArray *sets;
    HullIndex *hulls;
    GArray *found;
    bool may_use_map;
    Bands *map; /* NULL until it is needed */
};

typedef struct {
    guint position;
    ElementSet *common;
} Meeting;

static bool any_is_affine(const ElementSet *const *sets, guint count)
{
    for (guint i = 0; i < count; i++)
        if (sets[i] != NULL && sets[i]->affine != NULL)
            return true;
    return false;
}

static HullIndex *index_of_hulls(const ElementSet *const *sets, guint count)
{
    g_autofree const Box **hulls = g_new(const Box *, count);
    guint kept = 0;
    for (guint i = 0; i < count; i++)
        if (sets[i] != NULL)
            hulls[kept++] = &sets[i]->hull;
    return hull_index_new(hulls, kept);
}

SetIndex *set_index_new(const ElementSet *const *sets, guint count)
{
    SetIndex *index = g_new(SetIndex, 1);
    *index = (SetIndex){.sets = g_ptr_array_new_full(count, (GDestroyNotify)set_unref),
                        .hulls = index_of_hulls(sets, count),
                        .found = g_array_new(FALSE, FALSE, sizeof(guint))};
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(index->sets, set_ref(sets[i]));
    index->may_use_map = hull_index_is_crowded(index->hulls) && !any_is_affine(sets, count);
    return index;
}

bool set_index_is_crowded(const SetIndex *index)
{
    return index->may_use_map;
}

void set_index_free(SetIndex *index)
{
    g_ptr_array_unref(index->sets);
    hull_index_free(index->hulls);
    g_array_unref(index->found);
    bands_unref(index->map);
    g_free(index);
}

/* NULL if the sets overlap, as after a race: an element would then have several positions. */
static Bands *map_of(const GPtrArray *sets)
{
    g_autoptr(GPtrArray) labelled = bands_list_new();
    uint64_t size = 0;
    for (guint i = 0; i < sets->len; i++) {
        const Bands *bands = set_bands(sets->pdata[i]);
        if (bands == NULL)
            return NULL;
        g_ptr_array_add(labelled, bands_with_label(bands, i));
        size += bands->size;
    }
    g_autoptr(Bands) map = bands_unite_all((const Bands *const *)labelled->pdata, labelled->len);
    return map != NULL && map->size == size ? g_steal_pointer(&map) : NULL;
}

/* The steps of a time loop write the same sets, and so get the same map. */
static void find_map(SetIndex *index, SetPool *pool)
{
    g_autoptr(GArray) key = set_list_key(KEY_MAP, (const ElementSet *const *)index->sets->pdata, index->sets->len);
    index->map = bands_ref(memo_find(pool->memo, key->data, key->len * sizeof(guint64)));
    if (index->map == NULL && (index->map = map_of(index->sets)) != NULL)
        memo_store(pool->memo, key->data, key->len * sizeof(guint64), bands_ref(index->map),
                   (GDestroyNotify)bands_unref, index->map->bytes);
    index->may_use_map = index->map != NULL;
}

static void meeting_clear(gpointer meeting)
{
    set_unref(((Meeting *)meeting)->common);
}

static GArray *meetings_in_map(const Bands *map, const ElementSet *query)
{
    SetPool *pool = query->space->pool;
    const guint64 key[] = {KEY_SPLIT, map->id, set_id(query)};
    GArray *meetings = memo_find(pool->memo, key, sizeof key);
    if (meetings != NULL)
        return g_array_ref(meetings);
    meetings = g_array_new(FALSE, FALSE, sizeof(Meeting));
    g_array_set_clear_func(meetings, meeting_clear);
    g_autoptr(Bands) met = bands_combine(SET_INTERSECT, map, set_bands(query));
    g_autoptr(GArray) parts = met != NULL ? bands_by_label(met) : NULL;
    size_t bytes = 0;
    for (guint i = 0; parts != NULL && i < parts->len; i++) {
        const LabelledBands *part = &g_array_index(parts, LabelledBands, i);
        const Meeting meeting = {part->label, part->bands->size == set_bands(query)->size
                                                  ? set_ref(query)
                                                  : set_of_bands(query->space, bands_ref(part->bands))};
        g_array_append_val(meetings, meeting);
        bytes += sizeof(ElementSet) + part->bands->bytes;
    }
    memo_store(pool->memo, key, sizeof key, g_array_ref(meetings), (GDestroyNotify)g_array_unref, bytes);
    return meetings;
}

void set_index_visit(SetIndex *index, const ElementSet *query, NeighbourVisitor visit, gpointer data)
{
    if (index->may_use_map && index->map == NULL && query->affine == NULL)
        find_map(index, query->space->pool);
    if (index->map != NULL && query->affine == NULL) {
        g_autoptr(GArray) meetings = meetings_in_map(index->map, query);
        for (guint i = 0; i < meetings->len; i++) {
            const Meeting *meeting = &g_array_index(meetings, Meeting, i);
            visit(meeting->position, meeting->common, index->sets->pdata[meeting->position], data);
        }
        return;
    }
    hull_index_search(index->hulls, &query->hull, index->found);
    for (guint i = 0; i < index->found->len; i++)
        visit(g_array_index(index->found, guint, i), query, NULL, data);
}

/* Few sets are quicker compared in pairs, which the caller has to do anyway to name two that meet. */
bool sets_plainly_apart(const ElementSet *const *sets, guint count)
{
    if (count <= HULLS_IN_A_CROWD || any_is_affine(sets, count))
        return false;
    g_autoptr(HullIndex) hulls = index_of_hulls(sets, count);
    if (!hull_index_is_crowded(hulls))
        return false;
    g_autoptr(ElementSet) all = set_union_of(sets, count);
    __int128 sum = 0;
    for (guint i = 0; i < count; i++)
        sum += set_count(sets[i]);
    return set_count(all) == sum;
}

bool shares_are_apart(SetPool *pool, const Share *const *shares, guint count)
{
    g_autoptr(GPtrArray) list = bands_list_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(list, bands_of_share(pool->bands, &(Layout){.bounds.dims = shares[i]->dims}, shares[i]));
    return !bands_overlap((const Bands *const *)list->pdata, list->len);
}
