/* Which path each line's collectives took, and why. */
#pragma once

#include "model/listing/listing.h"
#include "sim/record/stopwatch.h"

#include <jansson.h>

typedef struct CollectiveLog CollectiveLog;

/* Borrows `listing`. */
CollectiveLog *collective_log_new(const Listing *listing);
void collective_log_free(CollectiveLog *log);

/* `past` is the stretch that the event ends. */
void collective_log_follow(CollectiveLog *log, const Event *event, const Stretch *past);

json_t *collective_log_describe(const CollectiveLog *log);
