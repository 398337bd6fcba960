/* Seeded boxes, and their meaning in isl. */
#pragma once

#include "model/polyhedra/polyhedra.h"
#include "regions/region.h"

/* Within origin .. origin + extent - 1 in each dimension. */
Box random_box(GRand *random, int dims, int64_t origin, int extent);
Region *random_region(GRand *random, int dims, int64_t origin, int extent);

__isl_give isl_set *set_from_boxes(isl_ctx *ctx, int dims, const Box *boxes, guint count);
