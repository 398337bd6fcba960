/* Tells the loaded GASP tool of a run's events. */
#pragma once

#include "model/events/events.h"
#include "model/listing/listing.h"

typedef struct GaspView GaspView;

/* Borrows `listing`. */
GaspView *gasp_view_new(const Listing *listing);

/* An EventListener, for the details too. */
void gasp_view_listen(const Event *event, void *view);

/* Ends what is open on ranks that have not finished, and frees the view. */
void gasp_view_close(GaspView *view);
