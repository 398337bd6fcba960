#include "model/rank/injection.h"

const char *const injection_names[] = {"none",
                                       "drop-message",
                                       "shrink-region",
                                       "skip-invalidation",
                                       "stale-holder",
                                       "skip-merge",
                                       "old-snapshot",
                                       "compare-values",
                                       "wrong-identity",
                                       "withhold-message",
                                       "early-forward",
                                       "skip-round",
                                       "skip-gather",
                                       "late-tile",
                                       "skip-iteration",
                                       "miss-read",
                                       "stale-inspection",
                                       "illegal-hoist",
                                       "illegal-fuse",
                                       "illegal-start",
                                       NULL};
G_STATIC_ASSERT(G_N_ELEMENTS(injection_names) == INJECT_ILLEGAL_START + 2);

const StepSeams *injection_seams(Injection injection)
{
    switch (injection) {
    case INJECT_NOTHING:
    case INJECT_SKIP_ITERATION:
    case INJECT_MISS_READ:
    case INJECT_STALE_INSPECTION:
    case INJECT_ILLEGAL_HOIST:
    case INJECT_ILLEGAL_FUSE:
    case INJECT_ILLEGAL_START:
        return &step_sound_seams;
    case INJECT_IN_RUNTIME:
        break; /* as do its other faults, which have no names here */
    }
    return step_fault_seams((StepFault)(injection - INJECT_IN_RUNTIME));
}

Pass injection_pass(Injection injection)
{
    switch (injection) {
    case INJECT_ILLEGAL_HOIST:
        return PASS_HOIST;
    case INJECT_ILLEGAL_FUSE:
        return PASS_FUSE;
    case INJECT_ILLEGAL_START:
        return PASS_START;
    case INJECT_NOTHING:
    case INJECT_IN_RUNTIME:
    case INJECT_SKIP_ITERATION:
    case INJECT_MISS_READ:
    case INJECT_STALE_INSPECTION:
        break;
    }
    return PASS_COUNT;
}
