/* A scenario with values for its parameters, and so a shape for each variable. */
#pragma once

#include "model/listing/listing.h"
#include "model/scenario/scenario.h"
#include "regions/mapping.h"

/* Ghost cells around a rank's block: the faces, which lie off it in one dimension, and perhaps the corners. */
typedef struct {
    int64_t below[BOX_MAX_DIMS], above[BOX_MAX_DIMS];
    bool periodic[BOX_MAX_DIMS];
    bool corners;
} ShadowShape;

/*
 * What the parameters and the number of ranks fix for a whole run: where each variable lies and who owns its elements.
 * All ranks and the checker share one.
 */
typedef struct {
    const Scenario *scenario;
    int ranks;
    Scalar *parameter; /* by variable id, like the next four */
    Layout *layout;
    Mapping *mapping;
    ShadowShape *shadow;
    size_t *offset; /* in a frame */
    size_t frame_size;
    GPtrArray *owner_tables; /* that the mappings point to */
    bool *has_values;        /* by variable id; NULL if all do */
    Listing *listing;
} Instance;

/* `definitions` is NULL or a NULL-terminated list of "NAME=VALUE". Borrows `scenario`. */
Instance *instance_new(const Scenario *scenario, int ranks, const char *const *definitions, GError **error);

/* The parameter that "NAME=VALUE" sets, and its value. NULL, with an error, if either is wrong. */
const Variable *instance_read_definition(const Scenario *scenario, int ranks, const char *definition, Scalar *value,
                                         GError **error);

/* Keeps only the values that steer the run. False, with an error, if that depends on what it computes. */
bool instance_drop_values(Instance *instance, GError **error);

/* For instance_new, once the layouts are known. */
Listing *instance_list(const Instance *instance);
void instance_free(Instance *instance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Instance, instance_free)

static inline bool instance_has_values(const Instance *instance, const Variable *variable)
{
    return instance->has_values == NULL || instance->has_values[variable->id];
}

/* What its values take in memory. */
static inline size_t instance_bytes(const Instance *instance, const Variable *variable)
{
    return instance_has_values(instance, variable) ? layout_bytes(&instance->layout[variable->id]) : 0;
}
