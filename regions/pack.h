/* Copying a box of an array to and from a buffer, where its elements lie side by side in storage order. */
#pragma once

#include "regions/box.h"

size_t pack_size(const Layout *layout, const Box *box);
void pack_box(const Layout *layout, const Box *box, const void *array, void *buffer);
void unpack_box(const Layout *layout, const Box *box, void *array, const void *buffer);
