#include "model/polyhedra/allowance.h"

#include "model/polyhedra/polyhedra.h"

/* A question about plain accesses takes less than the least allowance, which lasts about a millisecond. */
enum { LEAST_OPERATIONS = 10000, OPERATIONS_PER_ELEMENT = 1, ELEMENTS_WORTH_ASKING = 256, SLOWDOWN_ON_A_HASH = 16 };

Allowance allowance_open(isl_ctx *isl, double elements)
{
    const unsigned long usual = isl_ctx_get_max_operations(isl);
    const Allowance allowance = {.isl = isl,
                                 .usual = usual,
                                 .is_binding =
                                     isfinite(elements) && usual > 0 && isl_ctx_last_error(isl) == isl_error_none};
    isl_ctx_reset_operations(isl);
    if (allowance.is_binding)
        isl_ctx_set_max_operations(isl, LEAST_OPERATIONS + (unsigned long)elements * OPERATIONS_PER_ELEMENT);
    return allowance;
}

Allowance allowance_open_on(__isl_keep isl_map *relation, double elements)
{
    isl_ctx *isl = isl_map_get_ctx(relation);
    isl_ctx_reset_operations(isl);
    const bool has_other_way = isfinite(elements) && isl_ctx_last_error(isl) == isl_error_none;
    const bool is_hashed = has_other_way && map_is_hashed(relation);
    const double worth = is_hashed ? elements / SLOWDOWN_ON_A_HASH : elements;
    const bool is_refused = (is_hashed && worth < LEAST_OPERATIONS) || (has_other_way && map_is_tangled(relation));
    Allowance allowance = allowance_open(isl, worth);
    allowance.is_binding |= is_refused;
    if (is_refused)
        isl_ctx_set_max_operations(isl, 1);
    return allowance;
}

/* Running out can bring other errors after it, so the kind of the last one says nothing. */
bool allowance_close(Allowance allowance)
{
    isl_ctx_set_max_operations(allowance.isl, allowance.usual);
    isl_ctx_reset_operations(allowance.isl);
    if (!allowance.is_binding || isl_ctx_last_error(allowance.isl) == isl_error_none)
        return true;
    isl_ctx_reset_error(allowance.isl);
    return false;
}

bool allowance_is_futile(double elements, double shortfall)
{
    return isfinite(elements) && (elements <= ELEMENTS_WORTH_ASKING || elements <= 4 * shortfall);
}
