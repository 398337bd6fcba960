/* Tells the loaded GASP tool of a run's events. */
#pragma once

#include "model/eval/instance.h"
#include "model/events/events.h"

typedef struct GaspView GaspView;

/* Borrows `instance`. */
GaspView *gasp_view_new(const Instance *instance);

/* An EventListener, for the details too. */
void gasp_view_listen(const Event *event, void *view);

/* Ends what is open on ranks that have not finished, and frees the view. */
void gasp_view_close(GaspView *view);
