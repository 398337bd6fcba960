/*
 * The checker's own account of what an iteration takes from outside and what it writes. It starts from the plain
 * accesses, and owes nothing to the planner's.
 */
#pragma once

#include "model/access/relations.h"

typedef struct LiveIn LiveIn;

/* Keeps a reference to `relations`. Each relation below is worked out when it is first asked for. */
LiveIn *live_in_new(const Relations *relations);
void live_in_free(LiveIn *live_in);

/* Instance -> element, for an access by its position. Of a read, only where no write of its iteration came first. */
__isl_keep isl_map *live_in_by_instance(LiveIn *live_in, guint access);

/* The same as iteration -> element. */
__isl_keep isl_map *live_in_by_iteration(LiveIn *live_in, guint access);
