/* Two things are alike if they are spelt alike, or if both are known exactly and isl finds them equal. */
#include "model/commopt/passes.h"

static const ParallelLoop *loop_of(const CommForall *forall)
{
    return forall->phase->stmt->parallel;
}

static bool spelt_alike(const Expr *a, const CommForall *in_a, const Expr *b, const CommForall *in_b)
{
    return expr_alike(a, loop_of(in_a), b, loop_of(in_b));
}

static bool equal_maps(const CommProgram *program, __isl_take isl_map *a, __isl_take isl_map *b)
{
    g_autoptr(isl_map) left = in_context(program, a);
    g_autoptr(isl_map) right = in_context(program, b);
    return isl_map_is_equal(left, right) == isl_bool_true;
}

static __isl_give isl_map *on_iterations(const CommForall *forall, __isl_take isl_map *taken)
{
    return isl_map_intersect_domain(taken, isl_set_copy(forall->relations->iterations));
}

static __isl_give isl_map *index_of(const CommForall *forall, int d)
{
    const LoopLevel *level = forall->relations->levels->pdata[d];
    return on_iterations(forall, isl_map_from_pw_aff(isl_pw_aff_copy(level->index_value)));
}

static bool ranges_alike(const CommProgram *program, const CommForall *a, const CommForall *b)
{
    bool alike = loop_of(a)->dims == loop_of(b)->dims;
    for (int d = 0; alike && d < loop_of(a)->dims; d++) {
        const LoopRange *x = &loop_of(a)->range[d];
        const LoopRange *y = &loop_of(b)->range[d];
        alike = (spelt_alike(x->first, a, y->first, b) && spelt_alike(x->last, a, y->last, b) &&
                 spelt_alike(x->step, a, y->step, b)) ||
                (!x->is_dependent && !y->is_dependent && equal_maps(program, index_of(a, d), index_of(b, d)));
    }
    return alike;
}

static bool homes_alike(const CommProgram *program, const CommForall *a, const CommForall *b)
{
    const Expr *x = loop_of(a)->home;
    const Expr *y = loop_of(b)->home;
    if (x == NULL || y == NULL)
        return x == y && loop_of(a)->everywhere == loop_of(b)->everywhere;
    const Mapping *m = &program->instance->mapping[x->variable->id];
    const Mapping *n = &program->instance->mapping[y->variable->id];
    int partner[BOX_MAX_DIMS] = {0};
    if (!mapping_pair_axes(m, n, partner))
        return false;
    bool spelt = true;
    for (int d = 0; d < x->count; d++)
        spelt &= m->axis[d].parts == 0 || (m->bounds.range[d].lo == n->bounds.range[partner[d]].lo &&
                                           spelt_alike(x->operand[d], a, y->operand[partner[d]], b));
    return spelt ||
           equal_maps(program, on_iterations(a, isl_map_copy(a->runner)), on_iterations(b, isl_map_copy(b->runner)));
}

const char *difference_in_bounds(const CommProgram *program, const CommForall *a, const CommForall *b)
{
    return !ranges_alike(program, a, b)  ? "the ranges differ"
           : !homes_alike(program, a, b) ? "the left mappings differ"
                                         : NULL;
}

static bool subscripts_alike(const CommRef *a, const CommRef *b)
{
    bool alike = a->expr->count == b->expr->count;
    for (int d = 0; alike && d < a->expr->count; d++)
        alike = spelt_alike(a->expr->operand[d], a->forall, b->expr->operand[d], b->forall);
    return alike;
}

static bool guards_alike(const CommRef *a, const CommRef *b)
{
    bool alike =
        a->guards->len == b->guards->len && a->forall->phase->stmt->mask_from == b->forall->phase->stmt->mask_from;
    for (guint i = 0; alike && i < a->guards->len; i++) {
        const Guard *x = &g_array_index(a->guards, Guard, i);
        const Guard *y = &g_array_index(b->guards, Guard, i);
        alike = x->holds == y->holds && spelt_alike(x->condition, a->forall, y->condition, b->forall);
    }
    return alike;
}

static __isl_give isl_map *section_of(const CommRef *ref)
{
    return isl_map_from_range(isl_map_range(isl_map_copy(ref->touched)));
}

const char *difference_in_section(const CommProgram *program, const CommRef *a, const CommRef *b)
{
    if (!mapping_equal(ref_mapping(program, a), ref_mapping(program, b)))
        return "the mappings differ";
    const bool alike = (subscripts_alike(a, b) && guards_alike(a, b) && ranges_alike(program, a->forall, b->forall)) ||
                       (a->exact && b->exact && equal_maps(program, section_of(a), section_of(b)));
    return alike ? NULL : "the sections differ";
}

const char *difference_in_pattern(const CommProgram *program, const CommRef *a, const CommRef *b)
{
    if (!mapping_equal(ref_mapping(program, a), ref_mapping(program, b)))
        return "the mappings differ";
    const char *difference = difference_in_bounds(program, a->forall, b->forall);
    if (difference != NULL || (subscripts_alike(a, b) && guards_alike(a, b)))
        return difference;
    return a->exact && b->exact && equal_maps(program, isl_map_copy(a->touched), isl_map_copy(b->touched))
               ? NULL
               : "the sections differ";
}

const char *difference_in_inspection(const CommProgram *program, const CommRef *a, const CommRef *b)
{
    if (!mapping_equal(ref_mapping(program, a), ref_mapping(program, b)))
        return "the mappings differ";
    if (a->expr->variable->column_major != b->expr->variable->column_major)
        return "the storage orders differ";
    if (!subscripts_alike(a, b))
        return "the subscripts differ";
    return guards_alike(a, b) ? difference_in_bounds(program, a->forall, b->forall) : "the masks differ";
}

/* Rank -> element. */
static __isl_give isl_map *needs_of(const CommProgram *program, const CommRef *ref)
{
    return isl_map_apply_range(isl_map_reverse(isl_map_copy(ref->forall->runner)),
                               in_context(program, isl_map_copy(ref->touched)));
}

bool start_covers(const CommProgram *program, const CommOp *start, const CommRef *ref)
{
    g_autoptr(isl_map) lacking = needs_of(program, ref);
    for (guint i = 0; i < start->parts->len; i++) {
        const CommRef *part = start->parts->pdata[i];
        if (difference_in_pattern(program, part, ref) == NULL)
            return true;
        if (part->exact && part->forall->runner != NULL)
            lacking = isl_map_subtract(lacking, needs_of(program, part));
    }
    return isl_map_is_empty(lacking) == isl_bool_true;
}
