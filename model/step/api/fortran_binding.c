/* Lower case, a trailing underscore, and every argument by reference. */
#include "model/step/api/api.h"

/* Only Fortran calls these, so no header declares them. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

void step_init_c_order_(void)
{
    api_init(THIS_CALL, false);
}

void step_init_fortran_order_(void)
{
    api_init(THIS_CALL, true);
}

void step_finalize_(void)
{
    api_finalize(THIS_CALL);
}

void step_get_rank_(STEP_ARG *rank)
{
    *rank = api_rank(THIS_CALL)->rank;
}

void step_get_commsize_(STEP_ARG *size)
{
    *size = api_rank(THIS_CALL)->ranks;
}

void step_get_loopbounds_(const STEP_ARG *chunk, STEP_ARG *first, STEP_ARG *last)
{
    api_loop_bounds(THIS_CALL, *chunk, first, last);
}

void step_barrier_(void)
{
    api_barrier(THIS_CALL);
}

void step_init_arrayregions_(void *array, const STEP_ARG *type, const STEP_ARG *dimensions, ...)
{
    STEP_ARG bounds[2 * BOX_MAX_DIMS] = {0};
    va_list arguments;
    va_start(arguments, dimensions);
    for (int i = 0; *dimensions <= BOX_MAX_DIMS && i / 2 < *dimensions; i++)
        // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start in a file that is built twice
        bounds[i] = *va_arg(arguments, const STEP_ARG *);
    va_end(arguments);
    API_CALL(api_register, LANGUAGE_FORTRAN, array, *type, *dimensions, bounds);
}

void step_construct_begin_(const STEP_ARG *construct)
{
    API_CALL(api_begin, *construct);
}

void step_construct_end_(const STEP_ARG *construct)
{
    API_CALL(api_end, *construct);
}

void step_compute_loopslices_(const STEP_ARG *first, const STEP_ARG *last, const STEP_ARG *increment,
                              const STEP_ARG *chunks)
{
    API_CALL(api_compute_slices, *first, *last, *increment, *chunks);
}

void step_set_recvregions_(void *array, const STEP_ARG *chunks, const STEP_ARG *table)
{
    API_CALL(api_set_recv, array, *chunks, table);
}

void step_set_sendregions_(void *array, const STEP_ARG *chunks, const STEP_ARG *table)
{
    API_CALL(api_set_send, array, *chunks, table, false);
}

void step_set_interlaced_sendregions_(void *array, const STEP_ARG *chunks, const STEP_ARG *table)
{
    API_CALL(api_set_send, array, *chunks, table, true);
}

void step_set_reduction_sendregions_(void *array, const STEP_ARG *chunks, const STEP_ARG *table)
{
    API_CALL(api_set_reduction_region, array, *chunks, table);
}

void step_register_alltoall_partial_(void *array, G_GNUC_UNUSED const STEP_ARG *algorithm,
                                     G_GNUC_UNUSED const STEP_ARG *tag)
{
    API_CALL(api_exchange, array, EXCHANGE_PENDING);
}

void step_alltoall_partial_(void *array, G_GNUC_UNUSED const STEP_ARG *algorithm, G_GNUC_UNUSED const STEP_ARG *tag)
{
    API_CALL(api_exchange, array, EXCHANGE_PARTIAL);
}

void step_alltoall_partial_interlaced_(void *array, G_GNUC_UNUSED const STEP_ARG *algorithm,
                                       G_GNUC_UNUSED const STEP_ARG *tag)
{
    API_CALL(api_exchange, array, EXCHANGE_PARTIAL);
}

void step_alltoall_full_(void *array, G_GNUC_UNUSED const STEP_ARG *algorithm, G_GNUC_UNUSED const STEP_ARG *tag)
{
    API_CALL(api_exchange, array, EXCHANGE_FULL);
}

void step_alltoall_full_interlaced_(void *array, G_GNUC_UNUSED const STEP_ARG *algorithm,
                                    G_GNUC_UNUSED const STEP_ARG *tag)
{
    API_CALL(api_exchange, array, EXCHANGE_FULL);
}

void step_alltoall_(G_GNUC_UNUSED const STEP_ARG *algorithm, G_GNUC_UNUSED const STEP_ARG *tag)
{
    API_CALL(api_exchange_all);
}

void step_flush_(void)
{
    API_CALL(api_flush);
}

void step_initreduction_(void *variable, const STEP_ARG *op, const STEP_ARG *type)
{
    API_CALL(api_init_reduction, LANGUAGE_FORTRAN, variable, *op, *type);
}

void step_reduction_(void *variable)
{
    API_CALL(api_reduce, variable);
}
