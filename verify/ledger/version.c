#include "verify/ledger/version.h"

typedef struct {
    guint64 filling;
    ElementSet *set;
} Buffered;

void version_clear(gpointer data)
{
    Version *version = data;
    g_clear_pointer(&version->live, set_unref);
    g_clear_pointer(&version->received, rank_sets_free);
    g_clear_pointer(&version->buffered, g_hash_table_unref);
    g_clear_pointer(&version->read, rank_sets_free);
    g_clear_pointer(&version->snapshots, g_ptr_array_unref);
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
               : set_subtract(part, rank_sets_at(version->received, holder.rank));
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
        rank_sets_grow(&version->received, holder.rank, part);
}

ElementSet *version_in_no_array(const Version *version, const ElementSet *part)
{
    ElementSet *rest = version->in_array ? NULL : set_ref(part);
    for (guint i = 0; i < rank_sets_count(version->received); i++) {
        g_autoptr(ElementSet) before = rest;
        rest = set_subtract(before, version->received->items[i].set);
    }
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
    g_autoptr(ElementSet) unread = set_subtract(part, rank_sets_at(version->read, rank));
    if (unread != NULL)
        rank_sets_grow(&version->read, rank, part);
    return set_count(unread);
}

int version_compare_origins(const Version *a, const Version *b)
{
    const int64_t left[] = {a->writer, a->line, a->in_array, (intptr_t)a->snapshots};
    const int64_t right[] = {b->writer, b->line, b->in_array, (intptr_t)b->snapshots};
    for (size_t i = 0; i < G_N_ELEMENTS(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

/* Returns whether nothing is left. */
static bool narrow_set(ElementSet **set, const ElementSet *live)
{
    g_autoptr(ElementSet) before = *set;
    *set = set_intersect(before, live);
    return *set == NULL;
}

static gboolean forget_overwritten_filling(G_GNUC_UNUSED gpointer key, gpointer buffered, gpointer live)
{
    return narrow_set(&((Buffered *)buffered)->set, live);
}

/* What a rank has of an overwritten value must not pass for the new one, once both are in one version. */
static void forget_overwritten(const Version *version)
{
    rank_sets_narrow(version->received, version->live);
    rank_sets_narrow(version->read, version->live);
    if (version->buffered != NULL)
        g_hash_table_foreach_remove(version->buffered, forget_overwritten_filling, version->live);
}

/* Fillings are numbered upwards, and only a temporary's last one can still be asked about. */
static void absorb_filling(gpointer key, gpointer value, gpointer data)
{
    Version *version = data;
    const Buffered *other = value;
    const Buffered *own = version->buffered != NULL ? g_hash_table_lookup(version->buffered, key) : NULL;
    const Holder holder = {.rank = (int)(guint)GPOINTER_TO_SIZE(key),
                           .buffer = (guint)(GPOINTER_TO_SIZE(key) >> 32),
                           .filling = other->filling};
    if (own == NULL || own->filling <= other->filling)
        deliver_to_temporary(version, other->set, holder);
}

void version_absorb(Version *version, Version *other)
{
    forget_overwritten(version);
    forget_overwritten(other);
    set_grow(&version->live, other->live);
    rank_sets_grow_by_all(&version->received, other->received);
    rank_sets_grow_by_all(&version->read, other->read);
    if (other->buffered != NULL)
        g_hash_table_foreach(other->buffered, absorb_filling, version);
    version_clear(other);
}
