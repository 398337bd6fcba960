#include "sim/run/heap.h"

#ifdef HAS_MIMALLOC

#include <mimalloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LEAST_SPARSE_BYTES = 128 << 10 };

void heap_use_huge_pages(void)
{
    mi_option_enable(mi_option_large_os_pages);
}

/*
 * Every rank has whole arrays and touches its own part. mimalloc would write all their zeros, where glibc leaves that
 * to the kernel, in small pages.
 */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
void *calloc(size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes < LEAST_SPARSE_BYTES)
        return mi_calloc(count, size);
    const bool uses_huge_pages = mi_option_is_enabled(mi_option_large_os_pages);
    mi_option_disable(mi_option_large_os_pages);
    char *memory = mi_malloc(bytes);
    mi_option_set_enabled(mi_option_large_os_pages, uses_huge_pages);
    if (memory == NULL)
        return NULL;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t head = -(uintptr_t)memory % page;
    const size_t pages = (bytes - head) / page * page;
    /* The ends first, since touching those may bring a huge page. */
    memset(memory, 0, head);
    memset(memory + head + pages, 0, bytes - head - pages);
    if (madvise(memory + head, pages, MADV_DONTNEED) != 0)
        memset(memory + head, 0, pages);
    return memory;
}

#else

void heap_use_huge_pages(void)
{
}

#endif
