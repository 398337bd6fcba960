#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { NUMBER_LIST_MAX = 100000 };

/*
 * Fills `numbers` (int64_t) with those of "1,2,7", "1..8" or "1,2,4,...,1024", each once. The dots continue the three
 * numbers before them by their common ratio, or the last two by their difference.
 */
bool number_list_read(const char *option, const char *text, int64_t least, int64_t greatest, GArray *numbers,
                      GError **error);
