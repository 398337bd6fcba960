/* A spatial index over a fixed list of boxes. */
#pragma once

#include "regions/box_ops.h"

typedef struct BoxIndex BoxIndex;

BoxIndex *box_index_new(const Box *boxes, guint count);
void box_index_free(BoxIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BoxIndex, box_index_free)

/* The positions, ascending, of the boxes that share an element with `query`. Valid until the next search. */
const GArray *box_index_search(BoxIndex *index, const Box *query);

/* The same, but it stops once it has found `enough`. */
const GArray *box_index_search_some(BoxIndex *index, const Box *query, guint enough);
