/* The few functions of the runtime that can be replaced, so that it can be broken on purpose. */
#pragma once

#include "model/step/step.h"
#include "model/step/timetable.h"

struct StepSeams {
    FetchPlan *(*fetch)(Planner *planner, const Directory *state, const RegionTable *needed);
    Directory *(*overwrite)(Planner *planner, const Directory *state, const RegionTable *written,
                            const GPtrArray *entries);
    GArray *(*route)(const Routing *routing);
    int (*rounds_of_gathering)(int ranks); /* in a large reduction */
    void (*set_delays)(GArray *hops);      /* of a pipeline */
    void (*flush_and_snapshot)(Step *step);
    void (*compare)(ElementType type, const char *before, const char *after, size_t count, guint8 *changed);
    Scalar (*identity)(ReduceOp op, ElementType type);
    bool (*lets_through)(int source, int destination); /* NULL if every message is posted */
};

extern const StepSeams step_sound_seams;
