#pragma once

#include <stddef.h>

/* The candidate that `name` is most likely a slip for; NULL if none is near. */
const char *spelling_nearest(const char *name, const char *const *candidates, size_t count);
