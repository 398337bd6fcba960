/* The processor's time for what the runtime does: copies, and the overheads that SimGrid leaves out. */
#pragma once

#include "model/cost/cost.h"
#include "model/events/events.h"
#include "model/listing/listing.h"

/* For every event, on the rank that announces it. Other ranks run meanwhile, so all listeners must have heard it. */
void cost_spend_on_event(CostModel *model, const Listing *listing, const Event *event);
