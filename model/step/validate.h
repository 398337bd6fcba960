/*
 * The rules that the planner's objects keep. A debug build checks each object as it is made, so that a bug in planning
 * stops where it arises, and not phases later as a stale read. They share the planner's box operations, and so are no
 * part of a run's verdict.
 */
#pragma once

#include "model/step/print.h"

#ifdef NDEBUG
enum { VALIDATES_PLANS = false };
#else
enum { VALIDATES_PLANS = true };
#endif

/* Each returns the first rule that is broken, or NULL. */
const char *region_table_flaw(const RegionTable *table);
const char *directory_flaw(const Directory *directory, int ranks);
const char *write_plan_flaw(const WritePlan *plan);

/* `state` and `needed` are what it was planned for. */
const char *fetch_plan_flaw(const FetchPlan *plan, const Directory *state, const RegionTable *needed);

/* In a debug build, aborts with the flaw and the object's text if there is a flaw. */
#define VALIDATE(flaw, text)                                       \
    do {                                                           \
        const char *broken_rule = VALIDATES_PLANS ? (flaw) : NULL; \
        if (broken_rule != NULL)                                   \
            g_error("%s\n%s", broken_rule, text);                  \
    } while (0)
