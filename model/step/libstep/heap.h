/* `regsim cc` has the linker route a program's use of the heap through these. `regsim exec` brings its own. */
#pragma once

#include <stddef.h>

// NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker sets the names
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);
void __wrap_free(void *memory);
// NOLINTEND(clang-diagnostic-reserved-identifier)
