/* Which iterations each rank runs. */
#pragma once

#include "regions/mapping.h"
#include "regions/region.h"

typedef struct {
    int dims;
    int64_t count[BOX_MAX_DIMS]; /* iterations of each range */
    int grid[BOX_MAX_DIMS];      /* ranks along it; they are numbered row-major */
    int64_t chunk_size;          /* 0 for one chunk per rank */
} Schedule;

/* Part `part` of `parts`. Without a chunk size, the first count mod parts are one iteration longer. */
Slice slicing_slice(int64_t count, int parts, int part, int64_t chunk_size);

Share slicing_share(const Schedule *schedule, int rank);

/* A share's chunks, numbered by the points of a box. The share must not be empty. */
Box share_chunk_numbers(const Share *share);
Share share_chunk(const Share *share, const Point *number);

/* The same points as a union of boxes. */
Region *share_region(const Share *share);
Region *portion_region(Portion portion);

/* A Share for each box. */
void region_append_shares(const Region *region, GArray *shares);

/* The elements that a rank owns. */
Region *mapping_region(const Mapping *mapping, int rank);
