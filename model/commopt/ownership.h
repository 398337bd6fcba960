/* Which iterations fall to a rank when each runs on the owner of an element. */
#pragma once

#include "model/access/relations.h"

/*
 * Ownership goes on round-robin past an array's ends, so an iteration whose element is out of bounds still has a rank
 * to evaluate its mask, or to fault on.
 */

/* Element -> its owner. */
__isl_give isl_map *owner_map(isl_ctx *isl, const Mapping *mapping);

/* Iteration -> the owner of its home element. NULL if a subscript is unknown. */
__isl_give isl_map *runner_map(const Relations *relations, const Mapping *mapping);

/* Appends the slices of the counters in `range` for which `part` owns the position `first + pitch * counter`. */
void narrow_to_owner(const Slice *range, int64_t first, int64_t pitch, const Axis *axis, int part, GArray *slices);

typedef struct Ownership Ownership;

/* NULL if a subscript is unknown. If `always_fails`, no iteration gets past its subscripts, so those may be anything.
 * Borrows the mapping. */
Ownership *ownership_new(const Relations *relations, const Mapping *mapping, const Share *extent, bool always_fails);
void ownership_free(Ownership *ownership);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ownership, ownership_free)

/* No other of the ranks has a share. */
Range ownership_candidates(const Ownership *ownership, int ranks);

/* Appends the rank's shares of the extent. False if they are too many, or too intricate for isl. */
bool ownership_append_shares(const Ownership *ownership, int rank, GArray *shares);

/* Whether each subscript is `a * index + b`, with an index of its own. Only then does the next apply. */
bool ownership_is_linear(const Ownership *ownership);

/* Appends the shares whose home lies in the rank's block or that near it, with corners. They may overlap. */
bool ownership_append_nearby(const Ownership *ownership, int rank, const ShadowShape *distance, GArray *shares);
