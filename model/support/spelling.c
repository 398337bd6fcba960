#include "model/support/spelling.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Edits between two names, a swap of neighbours counting as one and case as none; gives up past `limit`. */
static bool within_edits(const char *a, const char *b, int limit)
{
    for (; *a != '\0' && g_ascii_tolower(*a) == g_ascii_tolower(*b); a++)
        b++;
    if (*a == '\0' || *b == '\0')
        return strlen(a) + strlen(b) <= (size_t)limit;
    if (limit == 0)
        return false;
    return within_edits(a + 1, b, limit - 1) || within_edits(a, b + 1, limit - 1) ||
           within_edits(a + 1, b + 1, limit - 1) ||
           (a[0] == b[1] && a[1] == b[0] && within_edits(a + 2, b + 2, limit - 1));
}

const char *spelling_nearest(const char *name, const char *const *candidates, size_t count)
{
    const int limit = (int)MIN(strlen(name) / 3, 2);
    const char *best = NULL;
    for (int edits = 0; best == NULL && edits <= limit; edits++)
        for (size_t i = 0; i < count; i++)
            if (within_edits(name, candidates[i], edits) && (best == NULL || strcmp(candidates[i], best) < 0))
                best = candidates[i];
    return best;
}
