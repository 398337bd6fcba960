#include "model/step/api/api.h"

void STEP_INIT_C_ORDER(void)
{
    api_init(THIS_CALL, false);
}

void STEP_INIT_FORTRAN_ORDER(void)
{
    api_init(THIS_CALL, true);
}

void STEP_FINALIZE(void)
{
    api_finalize(THIS_CALL);
}

void STEP_GET_RANK(STEP_ARG *rank)
{
    *rank = api_rank(THIS_CALL)->rank;
}

void STEP_GET_COMMSIZE(STEP_ARG *size)
{
    *size = api_rank(THIS_CALL)->ranks;
}

void STEP_GET_LOOPBOUNDS(STEP_ARG chunk, STEP_ARG *first, STEP_ARG *last)
{
    api_loop_bounds(THIS_CALL, chunk, first, last);
}

void STEP_BARRIER(void)
{
    api_barrier(THIS_CALL);
}

void STEP_INIT_ARRAYREGIONS(void *array, STEP_ARG type, STEP_ARG dimensions, ...)
{
    STEP_ARG bounds[2 * BOX_MAX_DIMS] = {0};
    va_list arguments;
    va_start(arguments, dimensions);
    for (int i = 0; dimensions <= BOX_MAX_DIMS && i / 2 < dimensions; i++)
        // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start in a file that is built twice
        bounds[i] = va_arg(arguments, STEP_ARG);
    va_end(arguments);
    API_CALL(api_register, LANGUAGE_C, array, type, dimensions, bounds);
}

void STEP_CONSTRUCT_BEGIN(STEP_ARG construct)
{
    API_CALL(api_begin, construct);
}

void STEP_CONSTRUCT_END(STEP_ARG construct)
{
    API_CALL(api_end, construct);
}

void STEP_COMPUTE_LOOPSLICES(STEP_ARG first, STEP_ARG last, STEP_ARG increment, STEP_ARG chunks)
{
    API_CALL(api_compute_slices, first, last, increment, chunks);
}

void STEP_SET_RECVREGIONS(void *array, STEP_ARG chunks, const STEP_ARG *table)
{
    API_CALL(api_set_recv, array, chunks, table);
}

void STEP_SET_SENDREGIONS(void *array, STEP_ARG chunks, const STEP_ARG *table)
{
    API_CALL(api_set_send, array, chunks, table, false);
}

void STEP_SET_INTERLACED_SENDREGIONS(void *array, STEP_ARG chunks, const STEP_ARG *table)
{
    API_CALL(api_set_send, array, chunks, table, true);
}

void STEP_SET_REDUCTION_SENDREGIONS(void *array, STEP_ARG chunks, const STEP_ARG *table)
{
    API_CALL(api_set_reduction_region, array, chunks, table);
}

void STEP_REGISTER_ALLTOALL_PARTIAL(void *array, G_GNUC_UNUSED STEP_ARG algorithm, G_GNUC_UNUSED STEP_ARG tag)
{
    API_CALL(api_exchange, array, EXCHANGE_PENDING);
}

void STEP_ALLTOALL_PARTIAL(void *array, G_GNUC_UNUSED STEP_ARG algorithm, G_GNUC_UNUSED STEP_ARG tag)
{
    API_CALL(api_exchange, array, EXCHANGE_PARTIAL);
}

void STEP_ALLTOALL_PARTIAL_INTERLACED(void *array, G_GNUC_UNUSED STEP_ARG algorithm, G_GNUC_UNUSED STEP_ARG tag)
{
    API_CALL(api_exchange, array, EXCHANGE_PARTIAL);
}

void STEP_ALLTOALL_FULL(void *array, G_GNUC_UNUSED STEP_ARG algorithm, G_GNUC_UNUSED STEP_ARG tag)
{
    API_CALL(api_exchange, array, EXCHANGE_FULL);
}

void STEP_ALLTOALL_FULL_INTERLACED(void *array, G_GNUC_UNUSED STEP_ARG algorithm, G_GNUC_UNUSED STEP_ARG tag)
{
    API_CALL(api_exchange, array, EXCHANGE_FULL);
}

void STEP_ALLTOALL(G_GNUC_UNUSED STEP_ARG algorithm, G_GNUC_UNUSED STEP_ARG tag)
{
    API_CALL(api_exchange_all);
}

void STEP_FLUSH(void)
{
    API_CALL(api_flush);
}

void STEP_INITREDUCTION(void *variable, STEP_ARG op, STEP_ARG type)
{
    API_CALL(api_init_reduction, LANGUAGE_C, variable, op, type);
}

void STEP_REDUCTION(void *variable)
{
    API_CALL(api_reduce, variable);
}
