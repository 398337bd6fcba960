/* The memory of temporaries. Ranks in one process hand it on, since a new mapping costs a fault for each page. */
#pragma once

#include <glib.h>

typedef struct SpareMemory SpareMemory;

SpareMemory *spare_memory_new(void);
void spare_memory_free(SpareMemory *spare);

/* With any contents; only the pages that are touched cost memory. NULL if there is none. */
char *spare_memory_take(SpareMemory *spare, size_t size);
void spare_memory_return(SpareMemory *spare, char *memory, size_t size);
