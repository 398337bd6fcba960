/* Deals a loop's iterations out one by one, for a home element whose subscripts are too intricate for isl. */
#pragma once

#include "model/access/relations.h"
#include "regions/region.h"

typedef struct Homes Homes;

/* The subscripts of the dimensions that are dealt out must be known. Borrows the mapping. */
Homes *homes_new(const Relations *relations, const Mapping *mapping, const Share *extent);
void homes_free(Homes *homes);

/* What it costs for each rank: 0 once it has been done, and INFINITY if it can't be. */
double homes_cost(Homes *homes);

/* The counters whose home element the rank owns. The cost must be finite. */
Region *homes_of_rank(Homes *homes, int rank);
