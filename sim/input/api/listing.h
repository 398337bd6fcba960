/*
 * A compiled program as checkers and reports want it: an instance with a phase for each place that calls the API, and a
 * variable for each array. It grows as the program runs.
 */
#pragma once

#include "model/eval/instance.h"
#include "model/events/events.h"

enum { LISTING_MAX_ARRAYS = 1 << 18 };

typedef struct Listing Listing;

Listing *listing_new(const char *program, int ranks);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

const Instance *listing_instance(const Listing *listing);

/* The place that `caller` returns to. It has a file and a line if the program has debug information. */
const Phase *listing_place(Listing *listing, const char *call, const void *caller);

/* Does nothing if it is known. The name is the first argument at `place`. False past the limit. */
bool listing_add_array(Listing *listing, const ArrayEvent *array, const Phase *place);
