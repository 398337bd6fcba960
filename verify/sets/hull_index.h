/* Finds the boxes of a fixed list that may meet another. The checker's own, so that it shares no fault with the
 * planner's. */
#pragma once

#include "regions/box.h"

#include <glib.h>

typedef struct HullIndex HullIndex;

HullIndex *hull_index_new(const Box *const *hulls, guint count);
void hull_index_free(HullIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HullIndex, hull_index_free)

enum { HULLS_IN_A_CROWD = 8 };

/* Whether more boxes than that lie over the average value, in every dimension. A search then finds too many. */
bool hull_index_is_crowded(const HullIndex *index);

/* Replaces the contents of `found` with positions (guint) in the list. They may be more than really meet. */
void hull_index_search(const HullIndex *index, const Box *query, GArray *found);
