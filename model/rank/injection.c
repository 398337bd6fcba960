#include "model/rank/injection.h"

const char *const injection_names[] = {"none",           "drop-message",     "shrink-region",  "skip-invalidation",
                                       "stale-holder",   "skip-merge",       "old-snapshot",   "compare-values",
                                       "wrong-identity", "withhold-message", "skip-iteration", "miss-read",
                                       "illegal-hoist",  "illegal-fuse",     "illegal-start",  NULL};
G_STATIC_ASSERT(G_N_ELEMENTS(injection_names) == INJECT_ILLEGAL_START + 2);

const StepSeams *injection_seams(Injection injection)
{
    return injection >= INJECT_IN_RUNTIME && injection < INJECT_SKIP_ITERATION
               ? step_fault_seams((StepFault)(injection - INJECT_IN_RUNTIME))
               : &step_sound_seams;
}

Pass injection_pass(Injection injection)
{
    static const Pass passes[] = {PASS_HOIST, PASS_FUSE, PASS_START};
    return injection >= INJECT_ILLEGAL_HOIST ? passes[injection - INJECT_ILLEGAL_HOIST] : PASS_COUNT;
}
