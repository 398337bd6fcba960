/* A scenario with values for its parameters, and so a shape for each variable. */
#pragma once

#include "model/scenario/scenario.h"
#include "regions/mapping.h"

typedef struct {
    const Scenario *scenario;
    int ranks;
    Scalar *parameter; /* by variable id, like the next three */
    Layout *layout;
    Mapping *mapping;
    size_t *offset; /* in a frame */
    size_t frame_size;
} Instance;

/* `definitions` is NULL or a NULL-terminated list of "NAME=VALUE". Borrows `scenario`. */
Instance *instance_new(const Scenario *scenario, int ranks, const char *const *definitions, GError **error);
void instance_free(Instance *instance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Instance, instance_free)
