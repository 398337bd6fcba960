/* One convex part of an isl set, read out as plain integers, so that its points can be tested without isl. */
#pragma once

#include "model/polyhedra/polyhedra.h"

/* Dimensions and divisions together. */
enum { POLYHEDRON_MAX_TERMS = 128 };

/* floor(numerator / denominator), where the numerator uses the dimensions and the earlier divisions. */
typedef struct {
    LinearForm *numerator;
    int64_t denominator;
} Division;

typedef struct {
    int dims, divisions;
    Division *division;
    GPtrArray *constraints; /* LinearForm, each of which must not be negative */
} Polyhedron;

/* NULL if a coefficient is too large, or there are too many terms. Its divisions must be explicit. */
Polyhedron *polyhedron_new(__isl_keep isl_basic_set *set);

/* Without constraints. Its last division is the function's value. */
Polyhedron *polyhedron_of_function(__isl_keep isl_aff *function);
void polyhedron_free(Polyhedron *polyhedron);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Polyhedron, polyhedron_free)

/*
 * Narrows a range for each dimension to what the constraints plainly allow, and sets one for each division. An end at
 * BOX_MAX_COORDINATE is open. False if the polyhedron turns out to have no point there.
 */
bool polyhedron_narrow(const Polyhedron *polyhedron, Range *ranges);

/* Sets the divisions' ranges to all that they can be within the dimensions' ranges, whatever the constraints say. */
void polyhedron_bound_divisions(const Polyhedron *polyhedron, Range *ranges);

/* Whether the form is at least 0 wherever its `count` terms lie in those ranges. */
bool form_holds_throughout(const LinearForm *form, const Range *ranges, int count);

static inline Wide form_value(const LinearForm *form, const Wide *terms, int count)
{
    Wide sum = form->constant;
    for (int k = 0; k < count; k++)
        if (form->coefficient[k] != 0)
            sum += form->coefficient[k] * terms[k];
    return sum;
}

/* Sets the term of one division from those before it. */
static inline void polyhedron_divide(const Polyhedron *polyhedron, int k, Wide *terms)
{
    const Division *division = &polyhedron->division[k];
    terms[polyhedron->dims + k] =
        quotient_rounded_down(form_value(division->numerator, terms, polyhedron->dims + k), division->denominator);
}

static inline int polyhedron_terms(const Polyhedron *polyhedron)
{
    return polyhedron->dims + polyhedron->divisions;
}
