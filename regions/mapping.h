/* How an array's elements are dealt to ranks. Like the box type, it is shared by the runtime and the checkers. */
#pragma once

#include "regions/box.h"

/* Who owns each position, counted from 0, of a dimension that is dealt out by a table. */
typedef struct {
    int64_t count;
    int *owner;
    Range *runs;    /* of consecutive positions: by owner, ascending */
    int64_t *first; /* owner -> position in `runs`, with an end mark */
} OwnerTable;

/* Blocks of one dimension go round the `parts` in turn. HPF's `block` has blocks so long that they go round once. */
typedef struct {
    int parts; /* 0 if the dimension is not distributed */
    int64_t block;
    bool cyclic;
    const OwnerTable *table; /* in place of blocks, unless NULL; equal tables are one object. No other dimension is then
                                distributed. */
} Axis;

/* Ranks are numbered row-major over the distributed dimensions. */
typedef struct {
    bool is_distributed;
    Box bounds;
    Axis axis[BOX_MAX_DIMS];
} Mapping;

static inline bool grid_factor(int ranks, int dims, int largest, int *grid)
{
    for (int first = 1; dims > 0 && first <= largest && first <= ranks; first++) {
        if (ranks % first == 0 && grid_factor(ranks / first, dims - 1, first, grid + 1)) {
            grid[0] = first;
            return true;
        }
    }
    return dims == 0 && ranks == 1;
}

/* The lexicographically smallest list of non-increasing factors of `ranks`. */
static inline void grid_default(int ranks, int dims, int *grid)
{
    grid_factor(ranks, dims, ranks, grid);
}

/* A grid that the user gave. False unless it has room for exactly the ranks. */
static inline bool grid_from_sizes(int ranks, int dims, const int64_t *sizes, int *grid)
{
    for (int d = 0; d < dims; d++) {
        if (sizes[d] < 1 || ranks % sizes[d] != 0)
            return false;
        grid[d] = (int)sizes[d];
        ranks /= grid[d];
    }
    return ranks == 1;
}
#define BAD_GRID "the sizes in 'onto' must be positive and multiply to P, the number of ranks"

/* Of the `count` members from `origin` on, those that `part` gets when blocks are dealt round-robin. */
static inline Slice slice_dealt(int64_t origin, int64_t count, int parts, int part, int64_t block)
{
    const int64_t length = block < count ? block : count > 0 ? count : 1;
    const int64_t first = part * length;
    const int64_t period = parts * length;
    if (first >= count)
        return (Slice){origin, origin - 1, 1, 1};
    const int64_t end = first + (count - 1 - first) / period * period + length;
    return (Slice){origin + first, origin + (end < count ? end : count) - 1, length, period};
}

/* The rank's place along a distributed dimension. */
static inline int mapping_coordinate(const Mapping *mapping, int rank, int dim)
{
    for (int d = mapping->bounds.dims - 1; d > dim; d--)
        rank /= mapping->axis[d].parts > 0 ? mapping->axis[d].parts : 1;
    return rank % mapping->axis[dim].parts;
}

/* The subscripts that a rank owns, unless a table tells them. */
static inline Share mapping_part(const Mapping *mapping, int rank)
{
    Share part = {.dims = mapping->bounds.dims};
    for (int d = 0; d < part.dims; d++) {
        const Range *range = &mapping->bounds.range[d];
        const Axis *axis = &mapping->axis[d];
        part.slice[d] = axis->parts == 0 ? (Slice){range->lo, range->hi, 1, 1}
                                         : slice_dealt(range->lo, range_count(range), axis->parts,
                                                       mapping_coordinate(mapping, rank, d), axis->block);
    }
    return part;
}

/* The dimension that a table deals out; -1 if there is none. */
static inline int mapping_table_dimension(const Mapping *mapping)
{
    int d = mapping->bounds.dims - 1;
    while (d >= 0 && mapping->axis[d].table == NULL)
        d--;
    return d;
}

/* Under any mapping, a rank's subscripts are this many disjoint pieces. */
static inline int64_t mapping_piece_count(const Mapping *mapping, int rank)
{
    const int d = mapping_table_dimension(mapping);
    return d < 0 ? 1 : mapping->axis[d].table->first[rank + 1] - mapping->axis[d].table->first[rank];
}

static inline Share mapping_piece(const Mapping *mapping, int rank, int64_t i)
{
    const int d = mapping_table_dimension(mapping);
    if (d < 0)
        return mapping_part(mapping, rank);
    const Range *run = &mapping->axis[d].table->runs[mapping->axis[d].table->first[rank] + i];
    Share piece = share_of_box(&mapping->bounds);
    piece.slice[d] = (Slice){mapping->bounds.range[d].lo + run->lo, mapping->bounds.range[d].lo + run->hi, 1, 1};
    return piece;
}

static inline int mapping_owner(const Mapping *mapping, const Point *element)
{
    const int by_table = mapping_table_dimension(mapping);
    if (by_table >= 0)
        return mapping->axis[by_table].table->owner[element->at[by_table] - mapping->bounds.range[by_table].lo];
    int64_t rank = 0;
    for (int d = 0; d < mapping->bounds.dims; d++) {
        const Axis *axis = &mapping->axis[d];
        if (axis->parts > 0)
            rank = rank * axis->parts + (element->at[d] - mapping->bounds.range[d].lo) / axis->block % axis->parts;
    }
    return (int)rank;
}

static inline bool axis_equal(const Axis *a, const Axis *b)
{
    return a->parts == b->parts && a->block == b->block && a->cyclic == b->cyclic && a->table == b->table;
}

static inline bool mapping_equal(const Mapping *a, const Mapping *b)
{
    bool equal = a->is_distributed == b->is_distributed && a->bounds.dims == b->bounds.dims;
    for (int d = 0; equal && d < a->bounds.dims; d++)
        equal = a->bounds.range[d].lo == b->bounds.range[d].lo && a->bounds.range[d].hi == b->bounds.range[d].hi &&
                axis_equal(&a->axis[d], &b->axis[d]);
    return equal;
}

/* Whether the distributed dimensions, in order, are dealt out alike. If so, `partner` leads from a's to b's. */
static inline bool mapping_pair_axes(const Mapping *a, const Mapping *b, int *partner)
{
    for (int d = 0, e = 0;; d++, e++) {
        while (d < a->bounds.dims && a->axis[d].parts == 0)
            d++;
        while (e < b->bounds.dims && b->axis[e].parts == 0)
            e++;
        if (d == a->bounds.dims || e == b->bounds.dims)
            return d == a->bounds.dims && e == b->bounds.dims;
        if (!axis_equal(&a->axis[d], &b->axis[e]))
            return false;
        partner[d] = e;
    }
}
