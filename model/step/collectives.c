/* Reductions and barriers. */
#include "model/step/runtime.h"

#include <string.h>

/* An MPI operation is handed no context but the datatype, so the combiner travels as an attribute of that. */
static int combiner_key = MPI_KEYVAL_INVALID;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature
static void combine(void *in, void *inout, int *count, MPI_Datatype *type)
{
    const Combiner *combiner = NULL;
    int found = 0;
    MPI_Type_get_attr(*type, combiner_key, (void *)&combiner, &found);
    (*combiner)(inout, in, (size_t)*count);
}

static void all_reduce(ElementType type, ReduceOp op, const char *mine, char *combined, size_t bytes)
{
    if (combiner_key == MPI_KEYVAL_INVALID)
        MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &combiner_key, NULL);
    const size_t size = element_info(type)->size;
    MPI_Datatype element = MPI_DATATYPE_NULL;
    MPI_Type_contiguous((int)size, MPI_BYTE, &element);
    MPI_Type_commit(&element);
    MPI_Type_set_attr(element, combiner_key, (void *)&reduce_info(op)->combine[type]);
    MPI_Op operation = MPI_OP_NULL;
    MPI_Op_create(combine, 1, &operation);
    for (size_t at = 0; at < bytes; at += MAX_BYTES_PER_CALL)
        MPI_Allreduce(mine + at, combined + at, (int)(MIN(MAX_BYTES_PER_CALL, bytes - at) / size), element, operation,
                      MPI_COMM_WORLD);
    MPI_Op_free(&operation);
    MPI_Type_free(&element);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature
static void leave_alone(G_GNUC_UNUSED void *in, G_GNUC_UNUSED void *inout, G_GNUC_UNUSED int *count,
                        G_GNUC_UNUSED MPI_Datatype *type)
{
}

static void all_reduce_nothing(const Step *step, size_t bytes)
{
    MPI_Op operation = MPI_OP_NULL;
    MPI_Op_create(leave_alone, 1, &operation);
    for (size_t at = 0; at < bytes; at += MAX_BYTES_PER_CALL)
        MPI_Allreduce(step->nowhere, step->nowhere + MAX_BYTES_PER_CALL, (int)MIN(MAX_BYTES_PER_CALL, bytes - at),
                      MPI_BYTE, operation, MPI_COMM_WORLD);
    MPI_Op_free(&operation);
}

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
    g_autofree char *mine = array->base != NULL ? array_pack_region(array, region) : NULL;
    g_autofree char *combined = mine != NULL ? g_malloc(bytes) : NULL;
    step_announce(step, (Event){EVENT_WAIT, .wait = {.kind = WAIT_IN_REDUCTION}});
    if (mine != NULL) {
        all_reduce(array->type, reduction->op, mine, combined, bytes);
        array_unpack_region(array, region, combined);
    } else {
        all_reduce_nothing(step, bytes);
    }
    step_announce_region(step, EVENT_REDUCTION_END, array, region, combined);
}

void step_barrier(Step *step)
{
    step_announce(step, (Event){EVENT_WAIT, .wait = {.kind = WAIT_IN_BARRIER}});
    MPI_Barrier(MPI_COMM_WORLD);
    step_announce(step, (Event){.kind = EVENT_BARRIER});
}
