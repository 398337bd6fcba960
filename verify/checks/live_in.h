/*
 * The checker's own account of what an iteration takes from outside and what it writes. It starts from the plain
 * accesses, and owes nothing to the planner's.
 */
#pragma once

#include "model/access/relations.h"
#include "verify/sets/element_set.h"

typedef struct LiveIn LiveIn;

/* Keeps a reference to `relations`. Each relation below is worked out when it is first asked for. */
LiveIn *live_in_new(const Relations *relations);
void live_in_free(LiveIn *live_in);

/*
 * Instance -> element, for an access by its position. Of a read, only where no write of its iteration came first. NULL
 * if that is beyond isl's allowance; the images and searches below then go through the instances.
 */
__isl_keep isl_map *live_in_by_instance(LiveIn *live_in, guint access);

/* Whether a moment of isl's time shows that empty. */
bool live_in_is_plainly_empty(LiveIn *live_in, guint access);

/* As live_in_by_instance, but iteration -> element. */
__isl_keep isl_map *live_in_by_iteration(LiveIn *live_in, guint access);

/* Its elements for those iterations. */
ElementSet *live_in_image(LiveIn *live_in, guint access, const SetSpace *space, Portion portion);

/* Writes the counters of its first instance in the share that has the element. False if there is none. */
bool live_in_find_instance(LiveIn *live_in, guint access, const Share *share, const Point *element, int64_t *counters);

/* For a read in a pipeline: what the portion touches where no write of any iteration came first. */
ElementSet *live_in_of_nest(LiveIn *live_in, guint access, const SetSpace *space, Portion portion);

/* The instances of `read` that get a value which `write` stored. All accesses to their variable must be exact. */
__isl_give isl_set *reads_of_write(const Relations *relations, const Access *write, const Access *read);
