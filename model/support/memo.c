#include "model/support/memo.h"

#include "model/support/digest.h"

/* A step's plans have to last until the other ranks come by, however large they are, or each would plan for all. */
enum { ALWAYS_KEPT = 16 };

typedef struct {
    const void *bytes;
    size_t size;
} MemoKey;

typedef struct {
    MemoKey key;
    GList recency;
    gpointer value;
    GDestroyNotify release;
    size_t cost;
    char key_bytes[];
} MemoEntry;

struct Memo {
    GHashTable *entries;
    GQueue by_recency;
    size_t cost, budget;
};

static guint key_hash(gconstpointer data)
{
    const MemoKey *key = data;
    return (guint)digest_bytes(0, key->bytes, key->size);
}

static gboolean key_equal(gconstpointer a, gconstpointer b)
{
    const MemoKey *left = a;
    const MemoKey *right = b;
    return left->size == right->size && memcmp(left->bytes, right->bytes, left->size) == 0;
}

static void entry_free(gpointer data)
{
    MemoEntry *entry = data;
    entry->release(entry->value);
    g_free(entry);
}

Memo *memo_new(size_t budget_bytes)
{
    Memo *memo = g_new0(Memo, 1);
    memo->entries = g_hash_table_new_full(key_hash, key_equal, entry_free, NULL);
    memo->budget = budget_bytes;
    return memo;
}

void memo_free(Memo *memo)
{
    g_hash_table_unref(memo->entries);
    g_free(memo);
}

void memo_widen(Memo *memo, size_t bytes)
{
    memo->budget += bytes;
}

gpointer memo_find(Memo *memo, const void *key, size_t key_size)
{
    MemoEntry *entry = g_hash_table_lookup(memo->entries, &(MemoKey){key, key_size});
    if (entry == NULL)
        return NULL;
    g_queue_unlink(&memo->by_recency, &entry->recency);
    g_queue_push_head_link(&memo->by_recency, &entry->recency);
    return entry->value;
}

void memo_store(Memo *memo, const void *key, size_t key_size, gpointer value, GDestroyNotify release, size_t bytes)
{
    MemoEntry *entry = g_malloc(sizeof(MemoEntry) + key_size);
    *entry = (MemoEntry){.key = {entry->key_bytes, key_size},
                         .recency = {.data = entry},
                         .value = value,
                         .release = release,
                         .cost = sizeof(MemoEntry) + key_size + bytes};
    memcpy(entry->key_bytes, key, key_size);
    g_queue_push_head_link(&memo->by_recency, &entry->recency);
    memo->cost += entry->cost;
    g_hash_table_add(memo->entries, entry);

    while (memo->cost > memo->budget && memo->by_recency.length > ALWAYS_KEPT) {
        MemoEntry *oldest = g_queue_pop_tail_link(&memo->by_recency)->data;
        memo->cost -= oldest->cost;
        g_hash_table_remove(memo->entries, oldest);
    }
}
