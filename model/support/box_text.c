#include "model/support/box_text.h"

#include <glib.h>
#include <inttypes.h>

char *box_describe(const char *name, const Box *box)
{
    GString *text = g_string_new(name);
    for (int d = 0; d < box->dims; d++) {
        const Range *range = &box->range[d];
        g_string_append_printf(text, "[%" PRId64, range->lo);
        if (range->hi != range->lo)
            g_string_append_printf(text, "..%" PRId64, range->hi);
        if (range->step != 1)
            g_string_append_printf(text, " step %" PRId64, range->step);
        g_string_append_c(text, ']');
    }
    return g_string_free(text, FALSE);
}

char *point_describe(const char *name, int dims, const Point *point)
{
    Box box = {.dims = dims};
    for (int d = 0; d < dims; d++)
        box.range[d] = (Range){point->at[d], point->at[d], 1};
    return box_describe(name, &box);
}
