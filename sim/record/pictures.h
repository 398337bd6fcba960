/* The data behind a run's pictures. Their size doesn't grow with the ranks, which are grouped, or with the time. */
#pragma once

#include "model/listing/listing.h"
#include "sim/json/json.h"
#include "sim/record/window.h"
#include "verify/violation.h"

typedef struct Pictures Pictures;

/* Borrows `listing`. */
Pictures *pictures_new(const Listing *listing);
void pictures_free(Pictures *pictures);

void pictures_record(Pictures *pictures, const Moment *moment);
void pictures_confirm(Pictures *pictures);

/* With "timeline", "matrix" and "violations". `violations` may be NULL. */
json_t *pictures_describe(const Pictures *pictures, const GPtrArray *violations);
