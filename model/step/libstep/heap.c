#include "model/step/libstep/heap.h"

#include <stdlib.h>

void *__wrap_malloc(size_t size)
{
    return malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return realloc(memory, size);
}

void __wrap_free(void *memory)
{
    free(memory);
}
