#include "verify/ledger/version.h"

typedef struct {
    guint64 filling;
    ElementSet *set;
} Buffered;

void version_clear(gpointer data)
{
    Version *version = data;
    g_clear_pointer(&version->live, set_unref);
    g_clear_pointer(&version->received, g_hash_table_unref);
    g_clear_pointer(&version->buffered, g_hash_table_unref);
    g_clear_pointer(&version->read, g_hash_table_unref);
    g_clear_pointer(&version->snapshots, g_ptr_array_unref);
}

static const ElementSet *set_of_rank(GHashTable *sets, int rank)
{
    return sets != NULL ? g_hash_table_lookup(sets, GINT_TO_POINTER(rank)) : NULL;
}

static void grow_set_of_rank(GHashTable **sets, int rank, const ElementSet *more)
{
    if (*sets == NULL)
        *sets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)set_unref);
    g_hash_table_insert(*sets, GINT_TO_POINTER(rank), set_union(set_of_rank(*sets, rank), more));
}

bool version_is_by(const Version *version, int rank)
{
    return version->writer == rank || version->writer == EVERY_RANK;
}

/* NULL if that filling has received nothing of it. */
static Buffered *buffered_in(const Version *version, Holder holder)
{
    Buffered *buffered = version->buffered != NULL
                             ? g_hash_table_lookup(version->buffered, holder_key(holder.rank, holder.buffer))
                             : NULL;
    return buffered != NULL && buffered->filling == holder.filling ? buffered : NULL;
}

ElementSet *version_lacking(const Version *version, const ElementSet *part, Holder holder)
{
    if (holder.buffer != 0) {
        const Buffered *buffered = buffered_in(version, holder);
        return set_subtract(part, buffered != NULL ? buffered->set : NULL);
    }
    return version_is_by(version, holder.rank) && version->in_array
               ? NULL
               : set_subtract(part, set_of_rank(version->received, holder.rank));
}

static void buffered_free(gpointer buffered)
{
    set_unref(((Buffered *)buffered)->set);
    g_free(buffered);
}

static void deliver_to_temporary(Version *version, const ElementSet *part, Holder holder)
{
    Buffered *buffered = buffered_in(version, holder);
    if (buffered != NULL) {
        set_grow(&buffered->set, part);
        return;
    }
    if (version->buffered == NULL)
        version->buffered = g_hash_table_new_full(NULL, NULL, NULL, buffered_free);
    g_hash_table_insert(version->buffered, holder_key(holder.rank, holder.buffer),
                        g_memdup2(&(Buffered){holder.filling, set_ref(part)}, sizeof(Buffered)));
}

void version_deliver(Version *version, const ElementSet *part, Holder holder)
{
    if (part != NULL && holder.buffer != 0)
        deliver_to_temporary(version, part, holder);
    else if (part != NULL && !(version_is_by(version, holder.rank) && version->in_array))
        grow_set_of_rank(&version->received, holder.rank, part);
}

static void take_away(G_GNUC_UNUSED gpointer rank, gpointer received, gpointer data)
{
    ElementSet **rest = data;
    g_autoptr(ElementSet) before = *rest;
    *rest = set_subtract(before, received);
}

ElementSet *version_in_no_array(const Version *version, const ElementSet *part)
{
    ElementSet *rest = version->in_array ? NULL : set_ref(part);
    if (version->received != NULL)
        g_hash_table_foreach(version->received, take_away, &rest);
    return rest;
}

char *version_describe(const Version *version)
{
    if (version->line < 0)
        return g_strdup_printf("last written by rank %d", version->writer);
    if (version->line == 0)
        return g_strdup_printf("only its owner, rank %d, starts with it", version->writer);
    return version->writer == EVERY_RANK
               ? g_strdup_printf("last written by every rank at line %d", version->line)
               : g_strdup_printf("last written by rank %d at line %d", version->writer, version->line);
}

int64_t version_note_read(Version *version, const ElementSet *part, int rank)
{
    if (version_is_by(version, rank))
        return 0;
    g_autoptr(ElementSet) unread = set_subtract(part, set_of_rank(version->read, rank));
    if (unread != NULL)
        grow_set_of_rank(&version->read, rank, part);
    return set_count(unread);
}
