/* Ranks accumulate in place, and then combine their regions. */
#include "model/step/runtime.h"

#include <string.h>

void reduction_seed(const Step *step, const DeclaredReduction *reduction)
{
    const StepArray *array = reduction->array;
    const Region *region = region_table_at(reduction->region, step->rank);
    const Region *seeded = region_table_at(reduction->seeded, step->rank);
    step_announce_region(step, EVENT_REDUCTION_SEED, array, seeded, NULL);
    if (array->base == NULL)
        return;

    g_autoptr(Region) fresh = region_subtract(region, seeded);
    const size_t bytes = array_region_bytes(array, fresh);
    if (bytes == 0)
        return;
    const Scalar identity = step->planner->seams->identity(reduction->op, array->type);
    g_autofree char *identities = g_malloc(bytes);
    for (size_t at = 0; at < bytes; at += array->layout.element_size)
        memcpy(identities + at, &identity, array->layout.element_size);
    array_unpack_region(array, fresh, identities);
}

void reduction_combine(const Step *step, const DeclaredReduction *reduction)
{
    const StepArray *array = reduction->array;
    const Region *region = region_table_at(reduction->region, step->rank);
    const size_t bytes = array_region_bytes(array, region);
    if (bytes == 0)
        return;
    g_autofree char *packed = array->base != NULL ? array_pack_region(array, region) : NULL;
    g_autofree Piece *pieces = g_new(Piece, region->count);
    for (guint i = 0; i < region->count; i++)
        pieces[i] = (Piece){array->id, PIECE_COPY, region->boxes[i], NULL};
    collective_run(step, (Collective){COLLECTIVE_REDUCTION, packed, bytes, .op = reduction->op}, reduction->array,
                   pieces, region->count);
    if (packed != NULL)
        array_unpack_region(array, region, packed);
    step_announce_region(step, EVENT_REDUCTION_END, array, region, packed);
}
