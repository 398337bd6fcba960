/* Where a run's time and traffic go: by rank, by source line and by array. */
#pragma once

#include "model/listing/listing.h"
#include "sim/record/window.h"

#include <jansson.h>

typedef struct Profile Profile;

/* Borrows `listing`. */
Profile *profile_new(const Listing *listing);
void profile_free(Profile *profile);

/* `causes` has the seconds of its stretch by Cause. */
void profile_record(Profile *profile, const Moment *moment, const double *causes);
void profile_confirm(Profile *profile);

/* Sets "time", "waiting", "collective_paths", "lines" and "arrays". `minimum_bytes` is by variable id, or NULL. */
void profile_describe(const Profile *profile, const int64_t *minimum_bytes, json_t *report);
