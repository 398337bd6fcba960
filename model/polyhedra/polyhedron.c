#include "model/polyhedra/polyhedron.h"

/* Takes the quotient, before it is rounded, that makes the polyhedron's next division. */
static bool add_division(Polyhedron *polyhedron, __isl_take isl_aff *taken)
{
    g_autoptr(isl_aff) quotient = taken;
    const int earlier = polyhedron->divisions;
    Division *division = &polyhedron->division[polyhedron->divisions++];
    division->numerator = g_malloc0(sizeof(LinearForm) + (size_t)polyhedron_terms(polyhedron) * sizeof(int64_t));
    if (quotient == NULL || !val_to_coordinate(isl_aff_get_denominator_val(quotient), &division->denominator) ||
        division->denominator < 1)
        return false;
    quotient = isl_aff_scale_val(quotient, isl_aff_get_denominator_val(quotient));
    int64_t *coefficient = division->numerator->coefficient;
    bool fits = val_to_coordinate(isl_aff_get_constant_val(quotient), &division->numerator->constant);
    for (int d = 0; fits && d < polyhedron->dims; d++)
        fits = val_to_coordinate(isl_aff_get_coefficient_val(quotient, isl_dim_in, d), &coefficient[d]);
    for (int k = 0; fits && k < isl_aff_dim(quotient, isl_dim_div); k++) {
        int64_t factor = 0;
        fits = val_to_coordinate(isl_aff_get_coefficient_val(quotient, isl_dim_div, k), &factor) &&
               (k < earlier || factor == 0);
        coefficient[polyhedron->dims + MIN(k, earlier)] = factor;
    }
    return fits;
}

static Polyhedron *polyhedron_with_room(int dims, int divisions)
{
    if (dims < 0 || divisions < 0 || dims + divisions > POLYHEDRON_MAX_TERMS)
        return NULL;
    Polyhedron *polyhedron = g_new(Polyhedron, 1);
    *polyhedron = (Polyhedron){.dims = dims, .division = g_new(Division, (size_t)divisions)};
    return polyhedron;
}

Polyhedron *polyhedron_new(__isl_keep isl_basic_set *set)
{
    const int divisions = isl_basic_set_dim(set, isl_dim_div);
    g_autoptr(Polyhedron) polyhedron = polyhedron_with_room(isl_basic_set_dim(set, isl_dim_set), divisions);
    if (polyhedron == NULL || (polyhedron->constraints = basic_set_constraints(set)) == NULL)
        return NULL;
    for (int k = 0; k < divisions; k++)
        if (!add_division(polyhedron, isl_basic_set_get_div(set, k)))
            return NULL;
    return g_steal_pointer(&polyhedron);
}

Polyhedron *polyhedron_of_function(__isl_keep isl_aff *function)
{
    const int divisions = isl_aff_dim(function, isl_dim_div);
    g_autoptr(Polyhedron) polyhedron = polyhedron_with_room(isl_aff_dim(function, isl_dim_in), divisions + 1);
    if (polyhedron == NULL)
        return NULL;
    for (int k = 0; k <= divisions; k++)
        if (!add_division(polyhedron, k < divisions ? isl_aff_get_div(function, k) : isl_aff_copy(function)))
            return NULL;
    return g_steal_pointer(&polyhedron);
}

void polyhedron_free(Polyhedron *polyhedron)
{
    for (int k = 0; k < polyhedron->divisions; k++)
        g_free(polyhedron->division[k].numerator);
    g_free(polyhedron->division);
    g_clear_pointer(&polyhedron->constraints, g_ptr_array_unref);
    g_free(polyhedron);
}

/* The greatest value of `sign` times the form, leaving out the term `skipped`. False if it has none. */
static bool greatest_value(const LinearForm *form, int sign, const Range *ranges, int count, int skipped, Wide *value)
{
    *value = (Wide)sign * form->constant;
    for (int k = 0; k < count; k++) {
        const Wide factor = k == skipped ? 0 : (Wide)sign * form->coefficient[k];
        const int64_t end = factor > 0 ? ranges[k].hi : ranges[k].lo;
        if (factor != 0 && (ABS(end) >= BOX_MAX_COORDINATE || __builtin_add_overflow(*value, factor * end, value)))
            return false;
    }
    return true;
}

bool form_holds_throughout(const LinearForm *form, const Range *ranges, int count)
{
    Wide negated = 0;
    return greatest_value(form, -1, ranges, count, -1, &negated) && negated <= 0;
}

/* Returns whether the range became shorter. */
static bool tighten(Range *range, bool is_upper, Wide bound)
{
    int64_t *end = is_upper ? &range->hi : &range->lo;
    if (is_upper ? bound >= *end : bound <= *end)
        return false;
    *end = (int64_t)CLAMP(bound, -BOX_MAX_COORDINATE, BOX_MAX_COORDINATE);
    return true;
}

static bool narrow_divisions(const Polyhedron *polyhedron, Range *ranges)
{
    bool changed = false;
    Wide rest = 0;
    for (int k = 0; k < polyhedron->divisions; k++) {
        const Division *division = &polyhedron->division[k];
        const int term = polyhedron->dims + k;
        for (int sign = -1; sign <= 1; sign += 2)
            if (greatest_value(division->numerator, sign, ranges, term, -1, &rest))
                changed |= tighten(&ranges[term], sign > 0, quotient_rounded_down(sign * rest, division->denominator));
    }
    return changed;
}

void polyhedron_bound_divisions(const Polyhedron *polyhedron, Range *ranges)
{
    for (int k = polyhedron->dims; k < polyhedron_terms(polyhedron); k++)
        ranges[k] = range_unbounded();
    narrow_divisions(polyhedron, ranges);
}

static bool narrow_once(const Polyhedron *polyhedron, Range *ranges)
{
    bool changed = narrow_divisions(polyhedron, ranges);
    Wide rest = 0;
    for (guint i = 0; i < polyhedron->constraints->len; i++) {
        const LinearForm *form = polyhedron->constraints->pdata[i];
        for (int k = 0; k < polyhedron_terms(polyhedron); k++) {
            const int64_t factor = form->coefficient[k];
            if (factor == 0 || !greatest_value(form, 1, ranges, polyhedron_terms(polyhedron), k, &rest))
                continue;
            const Wide bound = quotient_rounded_down(rest, ABS(factor));
            changed |= tighten(&ranges[k], factor < 0, factor < 0 ? bound : -bound);
        }
    }
    return changed;
}

/* Each constraint bounds each of its terms by the ranges of the others. A round for each dimension settles a chain. */
bool polyhedron_narrow(const Polyhedron *polyhedron, Range *ranges)
{
    polyhedron_bound_divisions(polyhedron, ranges);
    for (int round = 0; round <= polyhedron->dims && narrow_once(polyhedron, ranges); round++)
        for (int k = 0; k < polyhedron_terms(polyhedron); k++)
            if (ranges[k].lo > ranges[k].hi)
                return false;
    return true;
}
