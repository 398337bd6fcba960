/*
 * A copy of an isl relation in plain integers. An image under it takes microseconds, where isl takes a millisecond, and
 * a loop asks for one for each rank and reference in each trip.
 */
#pragma once

#include "model/polyhedra/polyhedra.h"

typedef struct IntegerRelation IntegerRelation;

/* NULL if it has too many dimensions or constraints, or numbers that are too large. */
IntegerRelation *integer_relation_new(__isl_keep isl_map *relation);
void integer_relation_free(IntegerRelation *relation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IntegerRelation, integer_relation_free)

/*
 * Appends the boxes, which may overlap, that the share reaches within `bounds`. `arguments` has a value for each of the
 * relation's parameters. False, appending none, if that would take so many cases that isl is the better choice.
 */
bool integer_relation_image(const IntegerRelation *relation, const int64_t *arguments, const Share *share,
                            const Box *bounds, GArray *boxes);
