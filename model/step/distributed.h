/*
 * Distributed arrays, whose elements have owners. A start moves its elements from their owners whether or not the
 * receiver has them, once the owners have fetched what others wrote there. Each start is an exchange of its own.
 */
#pragma once

#include "model/step/step.h"
#include "regions/mapping.h"

/* A temporary, laid out like the array whose values it holds. It costs only the pages that are touched. */
typedef struct {
    guint id;
    char *memory; /* NULL if it has no size, or once its values have landed */
    size_t size;
} StepBuffer;

/* `id` names it in events. NULL if there is no memory. */
StepBuffer *step_buffer_new(Step *step, guint id, size_t size);
void step_buffer_free(Step *step, StepBuffer *buffer);

/* From now on only its owner has each element. Borrows `mapping`. */
void step_distribute(Step *step, StepArray *array, const Mapping *mapping);

/* Where the elements of any array of that mapping come from. A new reference. */
Directory *step_owners(const StepArray *array);

/* Brings each rank its region: into a temporary, or if that is NULL into the array's ghost cells. The latter stays
 * pending until a flush. */
void step_start(Step *step, StepArray *array, const Directory *owners, const RegionTable *needed,
                const StepBuffer *into);

/* The temporary's contents have been stored in this region of the array, which stands in for it from now on. */
void step_buffer_land(Step *step, StepBuffer *buffer, const StepArray *array, const Region *region);

/*
 * Owners are about to write within their own parts. That counts at once for later requests, so several statements
 * can be announced before one flush.
 */
void step_owners_write(Step *step, StepArray *array, const RegionTable *may_write, const RegionTable *must_write);

/* Which elements this rank named to which owners, and which other ranks named to it. It suits any array of that
 * mapping and storage order. */
typedef struct StepInspection StepInspection;

/* Tells the owners. `offsets` (int64_t) may repeat, and are reordered. */
StepInspection *step_inspect(Step *step, const StepArray *array, GArray *offsets);
void step_inspection_free(StepInspection *inspection);

/* Brings the named elements, which lie in the same region `within` on all ranks, into a temporary. */
void step_gather(Step *step, StepArray *array, const StepInspection *inspection, const RegionTable *within,
                 const StepBuffer *into);

/* Owners fetch their whole parts, which a scatter will commit. Pending until a flush. */
void step_prepare_scatter(Step *step, StepArray *array);

/* Takes the named elements from a temporary to their owners. */
void step_scatter(Step *step, StepArray *array, const StepInspection *inspection, const StepBuffer *from);
