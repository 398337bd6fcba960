/* Which path each line's collectives took, and why. */
#pragma once

#include "model/listing/listing.h"
#include "sim/record/window.h"

#include <jansson.h>

typedef struct CollectiveLog CollectiveLog;

/* Borrows `listing`. */
CollectiveLog *collective_log_new(const Listing *listing);
void collective_log_free(CollectiveLog *log);

void collective_log_record(CollectiveLog *log, const Moment *moment);
void collective_log_confirm(const CollectiveLog *log);

json_t *collective_log_describe(const CollectiveLog *log);
