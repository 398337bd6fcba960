#include "verify/ledger/buffers.h"

typedef struct {
    const Account *source;
    guint64 number;
} Filling;

typedef struct {
    guint buffer;
    const Account *host;
    ElementSet *displaced;
} Landing;

struct Buffers {
    GHashTable *fillings; /* holder_key -> Filling */
    GHashTable *landings; /* rank -> array of Landing */
    guint64 last_filling;
};

Buffers *buffers_new(void)
{
    Buffers *buffers = g_new(Buffers, 1);
    *buffers = (Buffers){.fillings = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .landings = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    return buffers;
}

void buffers_free(Buffers *buffers)
{
    g_hash_table_unref(buffers->fillings);
    g_hash_table_unref(buffers->landings);
    g_free(buffers);
}

Holder buffers_holder(const Buffers *buffers, int rank, guint buffer)
{
    const Filling *filling = buffer != 0 ? g_hash_table_lookup(buffers->fillings, holder_key(rank, buffer)) : NULL;
    return (Holder){.rank = rank, .buffer = buffer, .filling = filling != NULL ? filling->number : 0};
}

static GArray *landings_of(const Buffers *buffers, int rank)
{
    return g_hash_table_lookup(buffers->landings, GINT_TO_POINTER(rank));
}

static void overwrite_landings(const Buffers *buffers, int rank, const Account *host, const ElementSet *elements)
{
    const GArray *landings = landings_of(buffers, rank);
    for (guint i = 0; landings != NULL && i < landings->len; i++) {
        Landing *landing = &g_array_index(landings, Landing, i);
        g_autoptr(ElementSet) lost = landing->host == host ? set_intersect(landing->displaced, elements) : NULL;
        if (lost == NULL)
            continue;
        g_autoptr(ElementSet) before = landing->displaced;
        landing->displaced = set_subtract(before, lost);
        g_hash_table_remove(buffers->fillings, holder_key(rank, landing->buffer));
    }
}

Holder buffers_store(Buffers *buffers, int rank, guint buffer, const Account *account, const ElementSet *elements)
{
    if (buffer == 0) {
        overwrite_landings(buffers, rank, account, elements);
        return array_of(rank);
    }
    const Filling *filling = g_hash_table_lookup(buffers->fillings, holder_key(rank, buffer));
    if (filling == NULL || filling->source != account)
        g_hash_table_insert(buffers->fillings, holder_key(rank, buffer),
                            g_memdup2(&(Filling){account, ++buffers->last_filling}, sizeof(Filling)));
    return buffers_holder(buffers, rank, buffer);
}

static void landing_clear(gpointer landing)
{
    set_unref(((Landing *)landing)->displaced);
}

void buffers_land(Buffers *buffers, int rank, guint buffer, const Account *host, const ElementSet *elements)
{
    overwrite_landings(buffers, rank, host, elements);
    GArray *landings = landings_of(buffers, rank);
    if (landings == NULL) {
        landings = g_array_new(FALSE, FALSE, sizeof(Landing));
        g_array_set_clear_func(landings, landing_clear);
        g_hash_table_insert(buffers->landings, GINT_TO_POINTER(rank), landings);
    }
    const Landing landing = {.buffer = buffer, .host = host, .displaced = set_ref(elements)};
    g_array_append_val(landings, landing);
}

ElementSet *buffers_displaced(const Buffers *buffers, int rank, const Account *host, const ElementSet *set)
{
    const GArray *landings = landings_of(buffers, rank);
    ElementSet *displaced = NULL;
    for (guint i = 0; landings != NULL && i < landings->len; i++) {
        const Landing *landing = &g_array_index(landings, Landing, i);
        g_autoptr(ElementSet) common = landing->host == host ? set_intersect(landing->displaced, set) : NULL;
        set_grow(&displaced, common);
    }
    return displaced;
}

ElementSet *buffers_reset(Buffers *buffers, int rank, guint buffer, const Account **host)
{
    g_hash_table_remove(buffers->fillings, holder_key(rank, buffer));
    GArray *landings = landings_of(buffers, rank);
    for (guint i = 0; landings != NULL && i < landings->len; i++) {
        Landing *landing = &g_array_index(landings, Landing, i);
        if (landing->buffer == buffer) {
            ElementSet *displaced = g_steal_pointer(&landing->displaced);
            *host = landing->host;
            g_array_remove_index(landings, i);
            return displaced;
        }
    }
    return NULL;
}
