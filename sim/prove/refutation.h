/* Looks for a run that fails where a proof was left open. Only a run that has failed refutes. */
#pragma once

#include "sim/study/jobs.h"
#include "verify/proof/proof.h"

typedef struct {
    json_t *report; /* of the failing run; NULL if none was found */
    char *command;
    bool is_least; /* no smaller parameters can fail that claim */
    int runs;
} Refutation;

/* `given` has the options that pin parameters, and `ranks` is 0 if P is free. `time_limit` is on the monotonic clock.
 */
Refutation refutation_search(const Proof *proof, const char *const *given, int ranks, gint64 time_limit);
void refutation_clear(Refutation *refutation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Refutation, refutation_clear)
