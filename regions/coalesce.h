#pragma once

#include "regions/box_ops.h"

/* Replaces disjoint `boxes` by fewer that hold the same elements, and sorts them. */
void boxes_coalesce(GArray *boxes);
