/* The planner's account of what an iteration must have before it starts. The checker has its own, in verify/. */
#pragma once

#include "model/access/relations.h"

/* Instance -> element: what the read touches, less what its own iteration has certainly written by then. */
__isl_give isl_map *needed_by_read(const Relations *relations, const Access *read);

/* From a relation on instances to one on iterations. */
__isl_give isl_map *relation_by_iteration(const Relations *relations, __isl_take isl_map *by_instance);
