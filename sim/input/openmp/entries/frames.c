/* The hooks at each function's start and end. */
#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/observer/blind_spots.h"
#include "sim/input/openmp/observer/extents.h"
#include "sim/input/openmp/observer/heap.h"

#include <string.h>

/* Beyond the innermost, sites_of_stretch looks at those that have just returned. */
enum { SPARE_FRAMES = 3 };

static __attribute__((noinline)) void grow(Thread *thread)
{
    IN_OBSERVER;
    thread->frames = g_renew(Activation, thread->frames, (size_t)2 * thread->frame_capacity);
    memset(thread->frames + thread->frame_capacity, 0, thread->frame_capacity * sizeof(Activation));
    thread->frame_capacity *= 2;
}

static __attribute__((noinline)) void forget_variables(uintptr_t end)
{
    IN_OBSERVER;
    heap_pop_frames(end);
}

static inline void pop(Thread *thread)
{
    const uintptr_t end = thread->frames[thread->depth].pointer;
    if (G_UNLIKELY(end > extents_lowest_on_stack) && !observer.is_parallel)
        forget_variables(end);
    thread->depth--;
}

ENTRY(void, __tsan_func_entry, const void *returns_to)
{
    if (G_UNLIKELY(!is_in_program)) {
        /* A library that starts before the observer may call the program's copy of a template. */
        observer.has_stray_code |= observer.running != NULL;
        return;
    }
    Thread *thread = observer.running;
    const uintptr_t pointer = *(const uintptr_t *)__builtin_frame_address(0);
    /* longjmp leaves frames behind. */
    while (G_UNLIKELY(thread->frames[thread->depth].pointer <= pointer))
        pop(thread);
    if (G_UNLIKELY(thread->depth + SPARE_FRAMES >= thread->frame_capacity))
        grow(thread);
    Activation *frame = &thread->frames[++thread->depth];
    const uintptr_t caller = (uintptr_t)returns_to - 1;
    *frame = (Activation){.pointer = pointer,
                          .code = CALLER,
                          .caller = caller,
                          .path = (frame[-1].path + caller) * UINT64_C(0x9e3779b97f4a7c15)};
    blind_spots_add(frame->code);
}

ENTRY(void, __tsan_func_exit, void)
{
    if (is_in_program && observer.running->depth > 0)
        pop(observer.running);
}
