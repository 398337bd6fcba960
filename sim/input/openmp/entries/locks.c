/*
 * Locks and `critical`. Taking a lock orders nothing by itself (see history.c), unless it can't have gone the
 * other way: because its last holder is known to have taken it first, or has passed it on like a semaphore.
 */
#include "sim/input/openmp/entries/locks.h"

#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/observer/history.h"
#include "sim/input/openmp/observer/ordering.h"
#include "sim/input/openmp/observer/turns.h"

typedef struct {
    Thread *holder; /* or NULL */
    int depth;
    Stamp taken, released;
    Stamp passed_on; /* its last release by another rank than took it, or after a barrier */
} Lock;

static GHashTable *locks;

static Lock *lock_at(const void *address)
{
    if (locks == NULL)
        locks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Lock *lock = g_hash_table_lookup(locks, address);
    if (lock == NULL)
        g_hash_table_insert(locks, (gpointer)address, lock = g_new0(Lock, 1));
    return lock;
}

static guint guard_hash(gconstpointer guard)
{
    return g_direct_hash(((const LockSet *)guard)->lock) ^ g_direct_hash(((const LockSet *)guard)->rest);
}

static gboolean guards_equal(gconstpointer a, gconstpointer b)
{
    const LockSet *left = a;
    const LockSet *right = b;
    return left->lock == right->lock && left->is_shared == right->is_shared && left->rest == right->rest;
}

static const LockSet *guard_with(const LockSet *rest, const void *lock, bool is_shared)
{
    static GHashTable *known;
    if (known == NULL)
        known = g_hash_table_new(guard_hash, guards_equal);
    const LockSet wanted = {lock, is_shared, rest};
    LockSet *guard = g_hash_table_lookup(known, &wanted);
    if (guard == NULL)
        g_hash_table_add(known, guard = g_memdup2(&wanted, sizeof wanted));
    return guard;
}

static const LockSet *guard_without(const LockSet *guard, const void *lock)
{
    return guard == NULL         ? NULL
           : guard->lock == lock ? guard->rest
                                 : guard_with(guard_without(guard->rest, lock), guard->lock, guard->is_shared);
}

static Stamp close_segment(void)
{
    return observer.compares ? segment_close() : (Stamp){0};
}

int lock_take(const void *address, bool nests, const char *what, uintptr_t code)
{
    IN_OBSERVER;
    Thread *own = observer.running;
    if (nests && lock_at(address)->holder == own)
        return ++lock_at(address)->depth;
    if (address != &history_atomic_lock)
        turns_poll((uintptr_t)address, code);
    while (lock_at(address)->holder != NULL) {
        if (what == NULL)
            return 0;
        turns_wait(address, what, code);
    }
    Lock *lock = lock_at(address);
    const Stamp now = close_segment();
    if (observer.compares && ordering_knows(lock->taken))
        ordering_learn(lock->released);
    if (observer.compares)
        ordering_learn(lock->passed_on);
    lock->holder = own;
    lock->taken = now;
    own->guard = guard_with(own->guard, address, false);
    return lock->depth = 1;
}

void lock_share(const void *address)
{
    IN_OBSERVER;
    observer.running->guard = guard_with(guard_without(observer.running->guard, address), address, true);
}

void lock_release(const void *address)
{
    IN_OBSERVER;
    Lock *lock = lock_at(address);
    if (lock->holder == NULL || --lock->depth > 0)
        return;
    lock->released = close_segment();
    if (lock->holder != observer.running || lock->taken.clock <= lock->holder->stretch_start)
        lock->passed_on = lock->released;
    lock->holder->guard = guard_without(lock->holder->guard, address);
    lock->holder = NULL;
    turns_wake(address);
}

void lock_pass_on(const void *address)
{
    lock_release(address);
    IN_OBSERVER;
    lock_at(address)->passed_on = lock_at(address)->released;
}

ENTRY(void, omp_init_lock, const void *address)
{
    IN_OBSERVER;
    Thread *holder = lock_at(address)->holder;
    if (holder != NULL)
        holder->guard = guard_without(holder->guard, address);
    g_hash_table_remove(locks, address);
}

ENTRY(void, omp_set_lock, const void *address)
{
    lock_take(address, false, FOR_A_LOCK, CALLER);
}

ENTRY(void, omp_set_nest_lock, const void *address)
{
    lock_take(address, true, FOR_A_LOCK, CALLER);
}

ENTRY(int, omp_test_lock, const void *address)
{
    return lock_take(address, false, NULL, CALLER);
}

ENTRY(int, omp_test_nest_lock, const void *address)
{
    return lock_take(address, true, NULL, CALLER);
}

ENTRY(void, omp_unset_lock, const void *address)
{
    lock_release(address);
}

#define IN_BOTH_LANGUAGES(alias_name, name) \
    ENTRY_ALIAS(alias_name, name);          \
    ENTRY_ALIAS(alias_name##_, name)

IN_BOTH_LANGUAGES(omp_init_nest_lock, omp_init_lock);
IN_BOTH_LANGUAGES(omp_init_lock_with_hint, omp_init_lock);
IN_BOTH_LANGUAGES(omp_init_nest_lock_with_hint, omp_init_lock);
IN_BOTH_LANGUAGES(omp_destroy_lock, omp_init_lock);
IN_BOTH_LANGUAGES(omp_destroy_nest_lock, omp_init_lock);
IN_BOTH_LANGUAGES(omp_unset_nest_lock, omp_unset_lock);
ENTRY_ALIAS(omp_init_lock_, omp_init_lock);
ENTRY_ALIAS(omp_set_lock_, omp_set_lock);
ENTRY_ALIAS(omp_set_nest_lock_, omp_set_nest_lock);
ENTRY_ALIAS(omp_test_lock_, omp_test_lock);
ENTRY_ALIAS(omp_test_nest_lock_, omp_test_nest_lock);
ENTRY_ALIAS(omp_unset_lock_, omp_unset_lock);

#define FOR_CRITICAL "to enter this critical section"
static const char unnamed_critical;

ENTRY(void, GOMP_critical_start, void)
{
    lock_take(&unnamed_critical, false, FOR_CRITICAL, CALLER);
}

ENTRY(void, GOMP_critical_end, void)
{
    lock_release(&unnamed_critical);
}

ENTRY(void, GOMP_critical_name_start, const void *name)
{
    lock_take(name, false, FOR_CRITICAL, CALLER);
}
ENTRY_ALIAS(GOMP_critical_name_end, omp_unset_lock);

ENTRY(void, GOMP_atomic_start, void)
{
    lock_take(&history_atomic_lock, false, "to make this update", CALLER);
}

ENTRY(void, GOMP_atomic_end, void)
{
    lock_release(&history_atomic_lock);
}
