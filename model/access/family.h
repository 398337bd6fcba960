/*
 * A phase in a loop, such as a step of a wavefront or of a factorisation, has other relations in each trip. Once that
 * has been seen, it is analysed once more with the inputs that change as isl parameters. Those relations are a family,
 * and each later trip's are a member of it, got by putting in numbers. Whatever is worked out from relations can then
 * be worked out on the family, once, and have the numbers put in too. Only exact relations make a family.
 */
#pragma once

#include "model/access/relations.h"

/* Something that follows from one access, by its position. It must hold for relations with parameters too. */
typedef __isl_give isl_map *(*Derivation)(const Relations *relations, guint access);

/* What `derive` gives for these relations. NULL if they are of no family, or it is too hard for that. */
__isl_give isl_map *family_derive(const Relations *relations, Derivation derive, guint access);

/* The values of a family's parameters for which something may be wrong. */
typedef __isl_give isl_set *(*Hazard)(const Relations *family, gconstpointer data);

/* False if they are of no family, or it can't tell. `data` must be the same for all the members. */
bool family_rules_out(const Relations *relations, Hazard hazard, gconstpointer data);
