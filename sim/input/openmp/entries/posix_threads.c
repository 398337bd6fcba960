/* What programs use of POSIX threads beside OpenMP, themselves or through C++'s library. */
#include "sim/input/openmp/entries/atomics.h"
#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/entries/locks.h"
#include "sim/input/symbols/elf_file.h"
#include "sim/input/symbols/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>

static bool is_recursive(const pthread_mutex_t *mutex)
{
    enum { KIND_MASK = 3 };
    return (mutex->__data.__kind & KIND_MASK) == PTHREAD_MUTEX_RECURSIVE;
}

ENTRY(int, __wrap_pthread_mutex_lock, const pthread_mutex_t *mutex)
{
    lock_take(mutex, is_recursive(mutex), FOR_A_LOCK, CALLER);
    return 0;
}

ENTRY(int, __wrap_pthread_mutex_trylock, const pthread_mutex_t *mutex)
{
    return lock_take(mutex, is_recursive(mutex), NULL, CALLER) > 0 ? 0 : EBUSY;
}

ENTRY(int, __wrap_pthread_mutex_unlock, const pthread_mutex_t *mutex)
{
    lock_release(mutex);
    return 0;
}

ENTRY(int, __wrap_pthread_spin_lock, const void *lock)
{
    lock_take(lock, false, FOR_A_LOCK, CALLER);
    return 0;
}

ENTRY_ALIAS(__wrap_pthread_rwlock_wrlock, __wrap_pthread_spin_lock);
ENTRY_ALIAS(__wrap_pthread_rwlock_unlock, __wrap_pthread_mutex_unlock);
ENTRY_ALIAS(__wrap_pthread_spin_unlock, __wrap_pthread_mutex_unlock);

ENTRY(int, __wrap_pthread_spin_trylock, const void *lock)
{
    return lock_take(lock, false, NULL, CALLER) > 0 ? 0 : EBUSY;
}
ENTRY_ALIAS(__wrap_pthread_rwlock_trywrlock, __wrap_pthread_spin_trylock);

/* Readers take turns too. */
static int take_to_read(const void *lock, const char *what, uintptr_t code)
{
    if (lock_take(lock, true, what, code) == 0)
        return EBUSY;
    lock_share(lock);
    return 0;
}

ENTRY(int, __wrap_pthread_rwlock_rdlock, const void *lock)
{
    return take_to_read(lock, FOR_A_LOCK, CALLER);
}

ENTRY(int, __wrap_pthread_rwlock_tryrdlock, const void *lock)
{
    return take_to_read(lock, NULL, CALLER);
}

ENTRY(int, __wrap_pthread_once, pthread_once_t *control, void (*routine)(void))
{
    lock_take(control, false, "for this to be done once", CALLER);
    const bool is_first = *control == PTHREAD_ONCE_INIT;
    const int status = pthread_once(control, routine);
    (is_first ? lock_pass_on : lock_release)(control);
    return status;
}

/* A C++ function's static variable. Its guard's first byte says that it is made, and the caller has acquired that. */
ENTRY(int, __wrap___cxa_guard_acquire, const char *guard)
{
    lock_take(guard, false, "for this variable to be made", CALLER);
    if (*guard == 0)
        return 1;
    lock_release(guard);
    return 0;
}

ENTRY(void, __wrap___cxa_guard_release, char *guard)
{
    atomics_note_store(guard, 1, __ATOMIC_RELEASE, CALLER);
    *guard = 1;
    lock_pass_on(guard);
}
ENTRY_ALIAS(__wrap___cxa_guard_abort, __wrap_pthread_mutex_unlock);

/* A library may have threads of its own, but the program's code runs only on the ranks'. */
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*serve)(void *), void *data)
{
    IN_OBSERVER;
    const char *path = was_in_program ? module_path((uintptr_t)serve) : NULL;
    if (path != NULL && (strstr(path, "libstdc++") != NULL || elf_file_has(path, ELF_IMPORTS, "__tsan_init")))
        observer_give_up(0, "the program starts a thread of its own, and only OpenMP's can be followed");
    return ((__typeof__(pthread_create) *)dlsym(RTLD_NEXT, __func__))(thread, attributes, serve, data);
}

/* With one thread at a time, nothing would end such a wait. */
#define REAL_WAIT(name, parameters, ...)                                                                      \
    EXPORTED int name parameters                                                                              \
    {                                                                                                         \
        IN_OBSERVER;                                                                                          \
        if (was_in_program && observer.compares)                                                              \
            observer_give_up(0, "a rank calls %s, and only OpenMP's waits and locks can be followed", #name); \
        return ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))(__VA_ARGS__);                                    \
    }

REAL_WAIT(pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *mutex), condition, mutex)
REAL_WAIT(pthread_barrier_wait, (pthread_barrier_t * barrier), barrier)

ENTRY(int, __wrap_sem_wait, sem_t *semaphore)
{
    if (observer.compares)
        observer_give_up(CALLER, "a rank calls sem_wait, and only OpenMP's waits and locks can be followed");
    return sem_wait(semaphore);
}
