#include "model/step/spare_memory.h"

#include <sys/mman.h>

/* Used again and again, a mapping ends up with all its pages, on every rank. So large ones are always new. */
enum { MOST_BYTES_IN_ONE = 1 << 20, MOST_MAPPINGS_KEPT = 64, MOST_BYTES_TAKEN = 256 << 20 };

typedef struct {
    char *memory;
    size_t size;
} SpareMapping;

struct SpareMemory {
    size_t taken;
    guint count;
    SpareMapping kept[MOST_MAPPINGS_KEPT];
};

SpareMemory *spare_memory_new(void)
{
    return g_new0(SpareMemory, 1);
}

void spare_memory_free(SpareMemory *spare)
{
    for (guint i = 0; i < spare->count; i++)
        munmap(spare->kept[i].memory, spare->kept[i].size);
    g_free(spare);
}

char *spare_memory_take(SpareMemory *spare, size_t size)
{
    char *memory = NULL;
    for (guint i = spare->count; memory == NULL && i-- > 0;) {
        if (spare->kept[i].size == size) {
            memory = spare->kept[i].memory;
            spare->kept[i] = spare->kept[--spare->count];
        }
    }
    if (memory == NULL)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    spare->taken += memory != MAP_FAILED ? size : 0;
    return memory != MAP_FAILED ? memory : NULL;
}

void spare_memory_return(SpareMemory *spare, char *memory, size_t size)
{
    if (size <= MOST_BYTES_IN_ONE && spare->taken <= MOST_BYTES_TAKEN && spare->count < MOST_MAPPINGS_KEPT)
        spare->kept[spare->count++] = (SpareMapping){memory, size};
    else
        munmap(memory, size);
    spare->taken -= size;
}
