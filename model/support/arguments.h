/* Building command lines. GLib 2.68 adds only one argument at a time. */
#pragma once

#include <glib.h>

/* Up to the first NULL. */
static inline void arguments_add_list(GStrvBuilder *builder, const char *const *list)
{
    for (; *list != NULL; list++)
        g_strv_builder_add(builder, *list);
}

#define arguments_add(builder, ...) arguments_add_list(builder, (const char *const[]){__VA_ARGS__, NULL})
