#include "tests/support/random_boxes.h"

#include <isl/space.h>

Box random_box(GRand *random, int dims, int64_t origin, int extent)
{
    Box box = {.dims = dims};
    for (int d = 0; d < dims; d++) {
        const int lo = g_rand_int_range(random, 0, extent / 2 + 1);
        const int step = g_rand_boolean(random) ? 1 : g_rand_int_range(random, 1, 6);
        box.range[d] = range_make(origin + lo, origin + g_rand_int_range(random, lo, extent), step);
    }
    return box;
}

Region *random_region(GRand *random, int dims, int64_t origin, int extent)
{
    Box boxes[3];
    const guint count = (guint)g_rand_int_range(random, 0, G_N_ELEMENTS(boxes) + 1);
    for (guint i = 0; i < count; i++)
        boxes[i] = random_box(random, dims, origin, extent);
    return region_new(boxes, count);
}

isl_set *set_from_boxes(isl_ctx *ctx, int dims, const Box *boxes, guint count)
{
    isl_set *set = isl_set_empty(isl_space_set_alloc(ctx, 0, (unsigned)dims));
    for (guint i = 0; i < count; i++)
        set = isl_set_union(set, set_from_box(ctx, &boxes[i]));
    return set;
}
