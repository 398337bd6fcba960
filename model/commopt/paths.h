/* The paths through a scenario's phases. Any loop may have no trip, and any branch may go either way. */
#pragma once

#include "model/scenario/scenario.h"

typedef struct Paths Paths;

Paths *paths_new(const Scenario *scenario);
void paths_free(Paths *paths);

/* The entry of the innermost loop around a phase, or NULL. A loop's own entry lies outside it. */
const Phase *paths_loop_of(const Paths *paths, guint phase);

static inline bool loop_holds(const Phase *enter, guint phase)
{
    return enter == NULL || (phase > enter->id && phase < enter->jump);
}

/* Whether every path to `later` passes `earlier`, in the same trip of each loop around that. */
bool paths_precedes(const Paths *paths, guint earlier, guint later);

/* Whether every path from `earlier` passes `later` before it ends or comes round again. */
bool paths_leads_to(const Paths *paths, guint earlier, guint later);

/* Whether every trip of the loop, which begins at `body`, passes the phase. */
bool paths_always_passes(const Paths *paths, const Phase *enter, guint body, guint phase);

/* Sets of phases. The first has those that may run from the start of `earlier` to the start of `later`. */
bool *paths_between(const Paths *paths, guint earlier, guint later);
bool *paths_within(const Paths *paths, const Phase *enter);
