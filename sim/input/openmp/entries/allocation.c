/* The heap. These stand in for the C library's for the whole process, so that its own allocations are known too. */
#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/observer/extents.h"
#include "sim/input/openmp/observer/heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *start, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *start);

/* The program's call of `new`, while that runs. It tells more than the library's call of malloc. */
static uintptr_t new_at;

static void *known(void *start, size_t size, uintptr_t code)
{
    IN_OBSERVER;
    if (was_in_program && start != NULL) {
        heap_add(start, size, new_at != 0 ? new_at : code);
        new_at = 0;
    }
    return start;
}

/* Programs that write a little past an allocation often get away with it. Here the observer's own data would lie there.
 */
static size_t padded(size_t size)
{
    enum { LEAST = 16, MOST = 512 };
    return is_in_program && size < SIZE_MAX - MOST ? size + CLAMP(size / 4, LEAST, MOST) : size;
}

static void *zeroed(size_t count, size_t size, uintptr_t code)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        bytes = SIZE_MAX;
    return known(__libc_calloc(1, padded(bytes)), bytes, code);
}

EXPORTED void *malloc(size_t size)
{
    return known(__libc_malloc(padded(size)), size, CALLER);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return zeroed(count, size, CALLER);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return known(__libc_memalign(alignment, padded(size)), size, CALLER);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return known(__libc_memalign(alignment, padded(size)), size, CALLER);
}

EXPORTED int posix_memalign(void **start, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0)
        return EINVAL;
    void *made = known(__libc_memalign(alignment, padded(size)), size, CALLER);
    if (made != NULL)
        *start = made;
    return made != NULL ? 0 : ENOMEM;
}

static void release(void *start, uintptr_t code)
{
    IN_OBSERVER;
    if (!was_in_program || start == NULL || heap_remove(start, code))
        __libc_free(start);
}

EXPORTED void free(void *start)
{
    release(start, CALLER);
}

/* The bytes to copy if ranks may hold different versions of the allocation; else 0, and it is forgotten. */
static size_t release_unless_shared(void *start)
{
    IN_OBSERVER;
    const Allocation *old = was_in_program ? heap_at((uintptr_t)start) : NULL;
    if (old != NULL && (observer.compares || extents_any_distributed(old->start, old->end)))
        return old->end - old->start;
    if (old != NULL)
        heap_remove(start, 0);
    return 0;
}

EXPORTED void *realloc(void *start, size_t size)
{
    const size_t held = release_unless_shared(start);
    if (held == 0)
        return known(__libc_realloc(start, size > 0 ? padded(size) : 0), size, CALLER);
    void *moved = known(__libc_malloc(padded(size)), size, CALLER);
    if (moved == NULL)
        return NULL;
    READS(start, MIN(held, size));
    WRITES(moved, MIN(held, size));
    memcpy(moved, start, MIN(held, size));
    release(start, CALLER);
    return moved;
}

/* OpenMP's allocators all take from the one heap. */
ENTRY(void *, GOMP_alloc, size_t alignment, size_t size, G_GNUC_UNUSED uintptr_t allocator)
{
    return known(__libc_memalign(alignment, padded(size)), size, CALLER);
}
ENTRY_ALIAS(omp_aligned_alloc, GOMP_alloc);

ENTRY(void *, omp_alloc, size_t size, G_GNUC_UNUSED uintptr_t allocator)
{
    return known(__libc_malloc(padded(size)), size, CALLER);
}
ENTRY_ALIAS(omp_target_alloc, omp_alloc);

ENTRY(void *, omp_calloc, size_t count, size_t size, G_GNUC_UNUSED uintptr_t allocator)
{
    return zeroed(count, size, CALLER);
}

ENTRY(void, GOMP_free, void *start, G_GNUC_UNUSED uintptr_t allocator)
{
    release(start, CALLER);
}
ENTRY_ALIAS(omp_free, GOMP_free);
ENTRY_ALIAS(omp_target_free, GOMP_free);

/* Its other arguments are an alignment or std::nothrow, if it has any. */
#define OPERATOR_NEW(name)                                          \
    __attribute__((weak)) void *name(size_t size, uintptr_t other); \
    ENTRY(void *, __wrap_##name, size_t size, uintptr_t other)      \
    {                                                               \
        new_at = is_in_program ? CALLER : new_at;                   \
        return name(size, other);                                   \
    }

OPERATOR_NEW(_Znwm)
OPERATOR_NEW(_Znam)
OPERATOR_NEW(_ZnwmRKSt9nothrow_t)
OPERATOR_NEW(_ZnamRKSt9nothrow_t)
OPERATOR_NEW(_ZnwmSt11align_val_t)
OPERATOR_NEW(_ZnamSt11align_val_t)
