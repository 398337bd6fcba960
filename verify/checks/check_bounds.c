/* Each subscript stays within its own dimension. isl shows it for exact accesses; the evaluator stops at the others. */
#include "model/access/family.h"
#include "verify/checker.h"

#include <isl/space.h>

void report_out_of_bounds(const Judgement *judgement, const Witness *witness, const Point *element)
{
    const Variable *variable = witness->reference->variable;
    Violation *violation =
        judgement_violation(judgement, VIOLATION_OUT_OF_BOUNDS, listed(judgement->verifier, variable), witness->rank);
    if (violation == NULL)
        return;
    g_autofree char *name = violation_name_element(violation, element);
    g_autofree char *shape =
        box_describe(variable->name, &judgement->verifier->scenario->instance->layout[variable->id].bounds);
    violation_say(violation, witness->reference->span, "rank %d %s %s, which is outside %s", witness->rank,
                  witness->is_write ? "writes" : "reads", name, shape);
    note_witness(judgement, violation, witness, NULL);
}

/* The least access outside the array: its counters, and then its subscripts. */
typedef struct {
    const Box *bounds;
    int counters;
    bool is_found;
    int64_t coordinates[MAX_PAIR_COORDINATES];
} Stray;

static void keep_least_stray(const int64_t *counters, const Box *touched, gpointer data)
{
    Stray *stray = data;
    if (hull_within(touched, stray->bounds) ||
        (stray->is_found && counters_compare(counters, stray->coordinates, stray->counters) >= 0))
        return;
    stray->is_found = true;
    memcpy(stray->coordinates, counters, (size_t)stray->counters * sizeof *counters);
    for (int d = 0; d < touched->dims; d++)
        stray->coordinates[stray->counters + d] = touched->range[d].lo;
}

/* Taking the array's box from a relation's range leaves the accesses outside it. */
static void find_stray(isl_ctx *isl, const Access *access, Stray *stray)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (gpointer)access);
    const double cost = accesses_cost(alone);
    if (!allowance_is_futile(cost, 0)) {
        const Allowance allowance = allowance_open_on(access->touched, cost);
        g_autoptr(isl_set) outside =
            isl_map_wrap(isl_map_subtract_range(isl_map_copy(access->touched), set_from_box(isl, stray->bounds)));
        stray->is_found = set_least_point(outside, stray->coordinates);
        if (allowance_close(allowance))
            return;
    }
    stray->is_found = false;
    enumeration_visit(access->enumeration, NULL, keep_least_stray, stray);
}

static __isl_give isl_set *trips_with_strays(const Relations *family, gconstpointer data)
{
    const ScenarioChecks *checks = data;
    isl_ctx *isl = analyzer_isl(checks->analyzer);
    isl_set *straying = isl_set_empty(isl_space_params_alloc(isl, 0));
    for (guint i = 0; i < family->accesses->len; i++) {
        const Access *access = relations_access(family, i);
        isl_set *inside = set_from_box(isl, &checks->instance->layout[access->reference->variable->id].bounds);
        straying =
            isl_set_union(straying, isl_map_params(isl_map_subtract_range(isl_map_copy(access->touched), inside)));
    }
    return straying;
}

bool check_bounds(const Judgement *judgement)
{
    const ScenarioChecks *checks = judgement->verifier->scenario;
    if (family_rules_out(judgement->relations, trips_with_strays, checks))
        return true;
    bool within = true;
    for (guint i = 0; i < judgement->relations->accesses->len; i++) {
        const Access *access = relations_access(judgement->relations, i);
        const Variable *variable = access->reference->variable;
        if (!access->exact || variable->dims == 0)
            continue;
        Stray stray = {.bounds = &checks->instance->layout[variable->id].bounds,
                       .counters = isl_map_dim(access->touched, isl_dim_in)};
        find_stray(analyzer_isl(checks->analyzer), access, &stray);
        if (!stray.is_found)
            continue;
        Point element;
        for (int d = 0; d < variable->dims; d++)
            element.at[d] = stray.coordinates[stray.counters + d];
        const Witness witness = witness_of_instance(judgement, access, stray.coordinates);
        report_out_of_bounds(judgement, &witness, &element);
        within = false;
    }
    return within;
}
