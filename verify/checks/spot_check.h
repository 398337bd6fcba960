/* Tests the plain access relations, which planner and checker share, against iterations that are really evaluated. */
#pragma once

#include "model/access/relations.h"

typedef struct SpotChecker SpotChecker;

/* Borrows `instance`. */
SpotChecker *spot_checker_new(const Instance *instance);
void spot_checker_free(SpotChecker *checker);

/* A reference that does something else than its relation says, or NULL. `frame` is as the phase finds it. */
const Expr *spot_check(SpotChecker *checker, const Relations *relations, const Frame *frame);
