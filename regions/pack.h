/* Copying a box of an array to and from a buffer, where its elements lie side by side in storage order. */
#pragma once

#include "regions/box.h"

#include <glib.h>

size_t pack_size(const Layout *layout, const Box *box);
void pack_box(const Layout *layout, const Box *box, const void *array, void *buffer);
void unpack_box(const Layout *layout, const Box *box, void *array, const void *buffer);

/* Copy single elements, given by their positions in storage, to and from a buffer that has them in that order. */
void pack_listed(const Layout *layout, const int64_t *offsets, size_t count, const void *array, void *buffer);
void unpack_listed(const Layout *layout, const int64_t *offsets, size_t count, void *array, const void *buffer);

/* Sorts positions in storage (int64_t), and drops those that repeat. */
void offsets_sort_unique(GArray *offsets);
