/* Unions of strided boxes. */
#pragma once

#include "regions/box_ops.h"

/*
 * A set of an array's elements, as boxes, so that its size follows its shape and not its volume. Immutable and
 * normalised: its boxes are disjoint, coalesced and sorted. The empty region has none.
 */
typedef struct {
    guint count;
    Box boxes[];
} Region;

/* `boxes` may overlap and come in any order. */
Region *region_new(const Box *boxes, guint count);
Region *region_from_array(const GArray *boxes);

/* Of the elements at these positions (int64_t) in storage, which may repeat. It sorts them. */
Region *region_from_offsets(const Layout *layout, GArray *offsets);
Region *region_ref(const Region *region);
void region_unref(Region *region);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Region, region_unref)

Region *region_union(const Region *a, const Region *b);
Region *region_intersect(const Region *a, const Region *b);
Region *region_subtract(const Region *a, const Region *b);

/* Its bounding box, without strides. */
Region *region_bounds(const Region *region);

/* Around a region that is not empty, with the longest strides that will do. */
Box region_hull(const Region *region);

/* Saturates at INT64_MAX. */
int64_t region_volume(const Region *region);

/* The same boxes. Strides let one set be cut in several ways, so this implies equality but not the reverse. */
bool region_identical(const Region *a, const Region *b);
guint region_hash(const Region *region);
