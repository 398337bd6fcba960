/* Cutting one box by many. */
#pragma once

#include "regions/box_ops.h"

/* Appends disjoint boxes that make up `box` less the `cutters` at the given positions (guint). */
void overlay_subtract(const Box *box, const Box *cutters, const GArray *positions, GArray *rest);

/* `covering` holds the positions (guint, in no particular order) of the boxes that contain `cell`. */
typedef void (*OverlayVisitor)(const Box *cell, const GArray *covering, gpointer data);

/* Splits `box` into disjoint cells, none of which is crossed by any of the `cutters` at `positions`. */
void overlay_cells(const Box *box, const Box *cutters, const GArray *positions, OverlayVisitor visit, gpointer data);
