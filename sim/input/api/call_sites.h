/* Lists a program of the STEP API as it runs: a site for each place that calls the API, and each array that it names.
 */
#pragma once

#include "model/events/events.h"
#include "model/listing/listing.h"

enum { CALL_SITES_MAX_ARRAYS = 1 << 18 };

typedef struct CallSites CallSites;

/* Borrows `listing`. */
CallSites *call_sites_new(Listing *listing);

/* The place that `caller` returns to. It has a file and a line if the program has debug information. */
const Site *call_sites_find(CallSites *sites, const char *call, const void *caller);

/* Does nothing if it is known. The name is the first argument at `site`. False past the limit. */
bool call_sites_add_array(const CallSites *sites, const ArrayEvent *array, const Site *site);
