/* A collective as MPI itself runs it, but for a large reduction: MPIs halve only those with their own operators. */
#include "model/step/runtime.h"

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

static void all_reduce(const Step *step, const Collective *reduction)
{
    if (combiner_key == MPI_KEYVAL_INVALID)
        MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &combiner_key, NULL);
    const size_t size = element_info(reduction->type)->size;
    MPI_Datatype element = MPI_DATATYPE_NULL;
    MPI_Type_contiguous((int)size, MPI_BYTE, &element);
    MPI_Type_commit(&element);
    MPI_Type_set_attr(element, combiner_key, (void *)&reduce_info(reduction->op)->combine[reduction->type]);
    MPI_Op operation = MPI_OP_NULL;
    MPI_Op_create(combine, 1, &operation);
    g_autofree char *own = g_memdup2(reduction->data, reduction->bytes);
    MPI_Allreduce(own, reduction->data, (int)(reduction->bytes / size), element, operation, step->communicator);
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
    char *nowhere = step_or_nowhere(step, NULL);
    MPI_Op operation = MPI_OP_NULL;
    MPI_Op_create(leave_alone, 1, &operation);
    MPI_Allreduce(nowhere, nowhere + MAX_BYTES_PER_CALL, (int)bytes, MPI_BYTE, operation, step->communicator);
    MPI_Op_free(&operation);
}

void collective_run_flat(const Step *step, const Collective *collective)
{
    const bool is_left_to_mpi = step->host != NULL && step->host->has_chosen_allreduce;
    if (!is_left_to_mpi && collective_run_by_halving(step, collective, NULL, step->rank))
        return;
    if (collective->kind == COLLECTIVE_BARRIER)
        MPI_Barrier(step->communicator);
    else if (collective->kind == COLLECTIVE_BROADCAST)
        MPI_Bcast(step_or_nowhere(step, collective->data), (int)collective->bytes, MPI_BYTE, collective->root,
                  step->communicator);
    else if (collective->data != NULL)
        all_reduce(step, collective);
    else
        all_reduce_nothing(step, collective->bytes);
}
