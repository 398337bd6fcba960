/* A binary search for a bound, which neither bsearch nor GLib has. */
#pragma once

#include <glib.h>

/* The first `i` below `count` for which `condition` holds, else `count`. It must hold for all later ones too. */
#define FIRST_WHERE(i, count, condition)                   \
    ({                                                     \
        guint first_ = 0;                                  \
        for (guint past_ = (count); first_ < past_;) {     \
            const guint i = first_ + (past_ - first_) / 2; \
            if (condition)                                 \
                past_ = i;                                 \
            else                                           \
                first_ = i + 1;                            \
        }                                                  \
        first_;                                            \
    })
