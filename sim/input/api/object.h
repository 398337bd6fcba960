/* What the dynamic section of a loaded program says. `handle` is from dlopen, and the names last as long as that. */
#pragma once

#include <glib.h>

/* The functions and variables that it takes from libraries. */
GPtrArray *object_imports(void *handle);

GPtrArray *object_libraries(void *handle);

typedef void (*Destructor)(void);

/* In the reverse of the order in which they run. */
const Destructor *object_destructors(void *handle, size_t *count);
