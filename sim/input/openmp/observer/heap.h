/* The program's live allocations. */
#pragma once

#include "sim/input/openmp/observer/observer.h"

typedef struct {
    uintptr_t start, end;
    uint64_t origin;           /* a digest of the calls that made it */
    uintptr_t code;            /* the call that made it, or else one to the function that did */
    uintptr_t caller;          /* of that function */
    uint64_t segment, stretch; /* in which it was made */
    bool is_freed;             /* but kept until the stretch ends */
} Allocation;

void heap_add(void *start, size_t size, uintptr_t code);

/* The first that ends after the address; or NULL. */
const Allocation *heap_from(uintptr_t address);

/* The one that holds it; or NULL. */
const Allocation *heap_at(uintptr_t address);

/* False if it must not be freed yet; heap_end_stretch then does that. */
bool heap_remove(void *start, uintptr_t code);
/* What ranks did to such memory need not be sent. For the time before the history ends. */
void heap_erase_freed(void);
void heap_end_stretch(void);

/* The innermost frames of rank 0 are gone, up to `end`. */
void heap_pop_frames(uintptr_t end);
