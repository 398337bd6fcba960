/* Each subscript stays within its own dimension. isl shows it for exact accesses; the evaluator stops at the others. */
#include "verify/checker.h"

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

/* Taking the array's box from a relation's range leaves the accesses outside it; the least is the witness. */
bool check_bounds(const Judgement *judgement)
{
    const Verifier *verifier = judgement->verifier;
    bool within = true;
    for (guint i = 0; i < judgement->relations->accesses->len; i++) {
        const Access *access = relations_access(judgement->relations, i);
        const Variable *variable = access->reference->variable;
        if (!access->exact || variable->dims == 0)
            continue;
        isl_ctx_reset_operations(analyzer_isl(verifier->scenario->analyzer));
        isl_set *inside = set_from_box(analyzer_isl(verifier->scenario->analyzer),
                                       &verifier->scenario->instance->layout[variable->id].bounds);
        g_autoptr(isl_set) outside = isl_map_wrap(isl_map_subtract_range(isl_map_copy(access->touched), inside));
        int64_t coordinates[MAX_PAIR_COORDINATES];
        if (!set_least_point(outside, coordinates))
            continue;
        Point element;
        for (int d = 0; d < variable->dims; d++)
            element.at[d] = coordinates[isl_map_dim(access->touched, isl_dim_in) + d];
        const Witness witness = witness_of_instance(judgement, access, coordinates);
        report_out_of_bounds(judgement, &witness, &element);
        within = false;
    }
    return within;
}
