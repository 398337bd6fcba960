#include "model/support/freed_memory.h"

#include <malloc.h>

enum { LARGEST_KEPT_BUFFER = 32 << 20, MOST_KEPT_BYTES = 256 << 20 };

void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BUFFER);
    mallopt(M_TRIM_THRESHOLD, MOST_KEPT_BYTES);
}
