/* What an atomic access tells the observer, for the hooks and for the guards of C++'s static variables. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Before a store of that memory order. */
void atomics_note_store(const volatile void *address, size_t size, int order, uintptr_t code);
