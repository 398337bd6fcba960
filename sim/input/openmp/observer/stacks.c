#include "sim/input/openmp/observer/stacks.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { USUAL_STACK = 8 << 20, SMALLEST_STACK = 256 << 10, LARGEST_FIRST_STACK = 1 << 30 };

static struct {
    uintptr_t first_floor, first_top, shared_from; /* of rank 0 */
    uintptr_t others;                              /* where theirs begin, end to end */
    size_t size;                                   /* of each of those; 0 until they exist */
} stacks;

void stacks_start(void)
{
    pthread_attr_t attributes;
    void *floor = NULL;
    size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &floor, &size);
    pthread_attr_destroy(&attributes);
    stacks.first_top = (uintptr_t)floor + size;
    stacks.first_floor = stacks.first_top - MIN(size, LARGEST_FIRST_STACK);
}

/* As OpenMP has it: OMP_STACKSIZE counts KiB unless it ends in B, M or G. */
static size_t wanted_size(void)
{
    const char *text = g_getenv("OMP_STACKSIZE");
    char *unit = NULL;
    const guint64 count = text != NULL ? g_ascii_strtoull(text, &unit, 10) : 0;
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    if (count == 0)
        return limit.rlim_cur < LARGEST_FIRST_STACK ? MAX(limit.rlim_cur, USUAL_STACK) : USUAL_STACK;
    const char letter = g_ascii_toupper(unit[strspn(unit, " \t")]);
    return MAX(count << (letter == 'B' ? 0 : letter == 'M' ? 20 : letter == 'G' ? 30 : 10), SMALLEST_STACK);
}

/* Under a limit on address space, they take at most an eighth of that. */
static size_t affordable_size(size_t count)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    return MIN(wanted_size(), MAX(limit.rlim_cur / 8 / count, SMALLEST_STACK));
}

void stacks_start_threads(void *(*serve)(void *))
{
    const size_t count = (size_t)observer.ranks - 1;
    if (count == 0)
        return;
    const size_t page = (size_t)getpagesize();
    const size_t size = affordable_size(count) / page * page + page;
    char *all = mmap(NULL, size * count, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    int failure = all == MAP_FAILED ? errno : 0;
    for (size_t i = 0; i < count && failure == 0; i++) {
        pthread_attr_t attributes;
        pthread_t thread;
        madvise(all + i * size, size, MADV_NOHUGEPAGE);
        mprotect(all + i * size, page, PROT_NONE);
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, all + i * size + page, size - page);
        failure = pthread_create(&thread, &attributes, serve, &observer.threads[i + 1]);
        pthread_attr_destroy(&attributes);
    }
    if (failure != 0)
        observer_give_up(0, "%d threads can't be started: %s", observer.ranks, g_strerror(failure));
    stacks.others = (uintptr_t)all;
    stacks.size = size;
}

void stacks_share_above(uintptr_t address)
{
    stacks.shared_from = address;
}

const Thread *stacks_holder(uintptr_t address)
{
    if (address >= stacks.first_floor && address < stacks.first_top)
        return &observer.threads[0];
    return address - stacks.others < stacks.size * (size_t)(observer.ranks - 1)
               ? &observer.threads[(address - stacks.others) / stacks.size + 1]
               : NULL;
}

const Thread *stacks_owner(uintptr_t address)
{
    const Thread *holder = stacks_holder(address);
    return holder != NULL && (holder->rank != 0 || address < stacks.shared_from) ? holder : NULL;
}

uintptr_t stacks_floor(void)
{
    return stacks.first_floor;
}

const Activation *stacks_frame_at(const Thread *thread, uintptr_t address)
{
    for (guint depth = thread->depth; depth > 0; depth--)
        if (address < thread->frames[depth].pointer)
            return &thread->frames[depth];
    return NULL;
}
