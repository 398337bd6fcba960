/*
 * Atomic operations and fences. One thread runs at a time, so each is done with plain loads and stores.
 *
 * They order ranks as in C11: a value carries the moments of the releases that led to it, and a load that acquires it
 * learns those. A relaxed store carries its rank's last fence, and what a relaxed load finds is learnt at the next.
 */
#include "sim/input/openmp/entries/atomics.h"

#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/observer/flags.h"
#include "sim/input/openmp/observer/ordering.h"
#include "sim/input/openmp/observer/turns.h"

/* gcc may add hints above the order. */
enum { ORDER_MASK = 0x7fff };

typedef struct {
    Stamp fence;
    GArray *loaded; /* Stamp; or NULL */
} Fences;

static struct {
    uint64_t stretch;
    GHashTable *carried; /* address -> a list of Stamp, with one for each rank at most */
    Fences *by_rank;
} atomics;

static GHashTable *carried(void)
{
    if (atomics.carried == NULL) {
        atomics.carried = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        atomics.by_rank = g_new0(Fences, (size_t)observer.ranks);
    }
    if (atomics.stretch != observer.stretches)
        g_hash_table_remove_all(atomics.carried);
    atomics.stretch = observer.stretches;
    return atomics.carried;
}

static bool acquires(int order)
{
    return (order & ORDER_MASK) != __ATOMIC_RELAXED && (order & ORDER_MASK) != __ATOMIC_RELEASE;
}

static bool releases(int order)
{
    order &= ORDER_MASK;
    return order == __ATOMIC_RELEASE || order == __ATOMIC_ACQ_REL || order == __ATOMIC_SEQ_CST;
}

static GArray *with_stamp(GArray *stamps, Stamp stamp)
{
    stamps = stamps != NULL ? stamps : g_array_new(FALSE, FALSE, sizeof(Stamp));
    for (guint i = 0; i < stamps->len; i++) {
        Stamp *same = &g_array_index(stamps, Stamp, i);
        if (same->rank == stamp.rank) {
            same->clock = MAX(same->clock, stamp.clock);
            return stamps;
        }
    }
    return g_array_append_val(stamps, stamp);
}

static void mark(uintptr_t address, size_t size, bool is_write, uintptr_t code)
{
    shadow_mark(address, MIN(size, BLOCK_BYTES - address % BLOCK_BYTES), is_write, true, code);
}

static void note_load(const volatile void *address, size_t size, int order, uintptr_t code)
{
    IN_OBSERVER;
    if (!was_in_program)
        return;
    counters.reads++;
    const GArray *stamps = observer.compares ? g_hash_table_lookup(carried(), (const void *)address) : NULL;
    for (guint i = 0; stamps != NULL && i < stamps->len; i++) {
        const Stamp stamp = g_array_index(stamps, Stamp, i);
        Fences *own = &atomics.by_rank[observer.running->rank];
        if (acquires(order))
            ordering_acquire(stamp);
        else if (!ordering_knows(stamp))
            own->loaded = with_stamp(own->loaded, stamp);
    }
    mark((uintptr_t)address, size, false, code);
}

/* An update passes on what the old value carried, unless its own moment comes after all that. */
static void note_store(const volatile void *address, size_t size, int order, bool is_update, uintptr_t code)
{
    IN_OBSERVER;
    if (!was_in_program)
        return;
    mark((uintptr_t)address, size, true, code);
    if (!observer.compares)
        return;
    gpointer key = (void *)address;
    if (g_hash_table_size(carried()) > 0 && (!is_update || (acquires(order) && releases(order))))
        g_hash_table_remove(atomics.carried, key);
    const Stamp stamp = releases(order) ? segment_close() : atomics.by_rank[observer.running->rank].fence;
    if (stamp.clock <= observer.running->stretch_start)
        return;
    GArray *stamps = g_hash_table_lookup(atomics.carried, key);
    if (stamps == NULL)
        g_hash_table_insert(atomics.carried, key, with_stamp(NULL, stamp));
    else
        with_stamp(stamps, stamp);
}

void atomics_note_store(const volatile void *address, size_t size, int order, uintptr_t code)
{
    counters.writes++;
    note_store(address, size, order, false, code);
}

/* To store the value that is there already is part of a spin, and no progress. */
#define UPDATE(size, operation, result)                                                                          \
    ENTRY(Word##size, __tsan_atomic##size##_##operation, volatile Word##size *at, Word##size operand, int order) \
    {                                                                                                            \
        turns_look_at(at, CALLER);                                                                               \
        const Word##size old = *at;                                                                              \
        note_load(at, sizeof old, order, CALLER);                                                                \
        *at = (Word##size)(result);                                                                              \
        counters.writes += *at != old;                                                                           \
        note_store(at, sizeof old, order, true, CALLER);                                                         \
        return old;                                                                                              \
    }

/* The sanitizer misses the exchange that ends a reduction. With -fno-inline-atomics, that calls libatomic's name. */
#define ATOMIC_HOOKS(size, bytes, type)                                                                                \
    typedef type Word##size;                                                                                           \
    ENTRY(Word##size, __tsan_atomic##size##_load, const volatile Word##size *at, int order)                            \
    {                                                                                                                  \
        turns_look_at(at, CALLER);                                                                                     \
        note_load(at, sizeof *at, order, CALLER);                                                                      \
        return *at;                                                                                                    \
    }                                                                                                                  \
    ENTRY(void, __tsan_atomic##size##_store, volatile Word##size *at, Word##size value, int order)                     \
    {                                                                                                                  \
        atomics_note_store(at, sizeof value, order, CALLER);                                                           \
        *at = value;                                                                                                   \
    }                                                                                                                  \
    UPDATE(size, exchange, operand)                                                                                    \
    UPDATE(size, fetch_add, old + operand)                                                                             \
    UPDATE(size, fetch_sub, old - operand)                                                                             \
    UPDATE(size, fetch_and, old &operand)                                                                              \
    UPDATE(size, fetch_or, old | operand)                                                                              \
    UPDATE(size, fetch_xor, old ^ operand)                                                                             \
    UPDATE(size, fetch_nand, ~(old & operand))                                                                         \
    ENTRY(int, __tsan_atomic##size##_compare_exchange_strong, volatile Word##size *at, Word##size *expected,           \
          Word##size value, int order, int order_if_failed)                                                            \
    {                                                                                                                  \
        if (*at != *expected)                                                                                          \
            turns_look_at(at, CALLER);                                                                                 \
        const bool is_expected = *at == *expected;                                                                     \
        note_load(at, sizeof value, is_expected ? order : order_if_failed, CALLER);                                    \
        if (!is_expected) {                                                                                            \
            *expected = *at;                                                                                           \
            return false;                                                                                              \
        }                                                                                                              \
        counters.writes += *at != value;                                                                               \
        *at = value;                                                                                                   \
        note_store(at, sizeof value, order, true, CALLER);                                                             \
        return true;                                                                                                   \
    }                                                                                                                  \
    EXPORTED __typeof__(__tsan_atomic##size##_compare_exchange_strong) exchange##size __asm__(                         \
        "__atomic_compare_exchange_" #bytes) __attribute__((alias("__tsan_atomic" #size "_compare_exchange_strong"))); \
    ENTRY_ALIAS(__tsan_atomic##size##_compare_exchange_weak, __tsan_atomic##size##_compare_exchange_strong)

ATOMIC_HOOKS(8, 1, uint8_t);
ATOMIC_HOOKS(16, 2, uint16_t);
ATOMIC_HOOKS(32, 4, uint32_t);
ATOMIC_HOOKS(64, 8, uint64_t);
ATOMIC_HOOKS(128, 16, unsigned __int128);

/* OpenMP's `flush` too. */
ENTRY(void, __tsan_atomic_thread_fence, G_GNUC_UNUSED int order)
{
    IN_OBSERVER;
    if (!was_in_program)
        return;
    if (observer.compares) {
        carried();
        Fences *own = &atomics.by_rank[observer.running->rank];
        flags_note_flush(CALLER);
        own->fence = segment_close();
        for (guint i = 0; own->loaded != NULL && i < own->loaded->len; i++)
            ordering_learn(g_array_index(own->loaded, Stamp, i));
        if (own->loaded != NULL && own->loaded->len > 0) {
            g_array_set_size(own->loaded, 0);
            own->fence = segment_close();
        }
    }
    turns_poll(CALLER, CALLER);
}

ENTRY(void, __tsan_atomic_signal_fence, G_GNUC_UNUSED int order)
{
}
