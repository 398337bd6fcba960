/* Gives each reference to a distributed array the first class that fits. */
#include "model/commopt/ownership.h"
#include "model/commopt/passes.h"

/* Many times what isl needs to find a shift. What takes it longer is none. */
enum { SHIFT_EFFORT = 200000 };

static const ParallelLoop *loop_of(const CommRef *ref)
{
    return ref->forall->phase->stmt->parallel;
}

static const Mapping *home_mapping(const CommProgram *program, const CommRef *ref)
{
    return &program->instance->mapping[loop_of(ref)->home->variable->id];
}

/* If so, `partner` leads from the reference's distributed dimensions to the home element's. */
static bool has_mapping_of_home(const CommProgram *program, const CommRef *ref, int *partner)
{
    return loop_of(ref)->home != NULL &&
           mapping_pair_axes(ref_mapping(program, ref), home_mapping(program, ref), partner);
}

/* How much greater the dimension's subscripts are than its partner's, for the same owner. */
static int64_t origin_gap(const CommProgram *program, const CommRef *ref, int d, int partner)
{
    return ref_mapping(program, ref)->bounds.range[d].lo - home_mapping(program, ref)->bounds.range[partner].lo;
}

static bool is_spelt_like_home(const CommProgram *program, const CommRef *ref, int d, int partner)
{
    return origin_gap(program, ref, d, partner) == 0 &&
           expr_equal(ref->expr->operand[d], loop_of(ref)->home->operand[partner]);
}

static bool is_ever_evaluated(const CommRef *ref)
{
    return ref->touched != NULL || !ref->exact;
}

static bool is_local(const CommProgram *program, const CommRef *ref)
{
    const Mapping *mapping = ref_mapping(program, ref);
    int partner[BOX_MAX_DIMS] = {0};
    bool spelt_like_home = has_mapping_of_home(program, ref, partner);
    for (int d = 0; spelt_like_home && d < ref->expr->count; d++)
        spelt_like_home = mapping->axis[d].parts <= 1 || is_spelt_like_home(program, ref, d, partner[d]);
    if (spelt_like_home || program->instance->ranks == 1 || !is_ever_evaluated(ref))
        return true;
    if (loop_of(ref)->home == NULL || ref->touched == NULL)
        return false;
    g_autoptr(isl_map) owner = isl_map_apply_range(in_context(program, isl_map_copy(ref->touched)),
                                                   owner_map(isl_map_get_ctx(ref->touched), mapping));
    return isl_map_is_subset(owner, ref->forall->runner) == isl_bool_true;
}

static bool takes_remainder(const Expr *expr, const ParallelLoop *loop)
{
    bool found = (expr->op == OP_REM || expr->op == OP_MOD) && expr_uses_index(expr, loop);
    for (int i = 0; !found && i < expr->count; i++)
        found = takes_remainder(expr->operand[i], loop);
    return found;
}

/*
 * How far the subscript lies from the home element's: { subscript(i) - home(i) } over all iterations i and all values
 * of the scalars. Inverting the home's subscript and composing gives the pairs, and their differences are the offsets.
 * A single offset makes the reference a shift along this dimension.
 */
static __isl_give isl_set *offsets_along(const CommProgram *program, const CommRef *ref, int d, int partner)
{
    isl_map *subscript = in_context(program, isl_map_copy(ref->touched));
    subscript = isl_map_project_out(subscript, isl_dim_out, (unsigned)d + 1, (unsigned)(ref->expr->count - d - 1));
    subscript = isl_map_project_out(subscript, isl_dim_out, 0, (unsigned)d);
    isl_map *home = isl_map_from_pw_aff(isl_pw_aff_copy(ref->forall->relations->home[partner]));
    return isl_set_project_out_all_params(isl_map_deltas(isl_map_apply_range(isl_map_reverse(home), subscript)));
}

/* A circular shift has a second offset, for the elements that wrap round. */
static bool is_shifted_along(const CommProgram *program, CommRef *ref, int d, int partner)
{
    const Expr *subscript = ref->expr->operand[d];
    if (is_spelt_like_home(program, ref, d, partner))
        return true;
    if (ref->forall->runner == NULL)
        return false;
    g_autoptr(isl_set) offsets = offsets_along(program, ref, d, partner);
    Box hull;
    bool is_box = false;
    if (isl_set_is_empty(offsets) != isl_bool_false || !set_hull(offsets, &hull, &is_box))
        return false;
    Range *ends = &hull.range[0];
    const bool circular = takes_remainder(subscript, loop_of(ref));
    if (ends->lo == ends->hi && ends->lo == origin_gap(program, ref, d, partner))
        return true;
    if (ref_mapping(program, ref)->axis[d].cyclic || (ends->lo != ends->hi && !circular))
        return false;
    if (circular)
        ref->shift = SHIFT_CIRCULAR;
    ends->step = MAX(ends->hi - ends->lo, 1);
    g_autoptr(isl_set) both_ends = set_from_box(isl_set_get_ctx(offsets), &hull);
    return isl_set_is_subset(offsets, both_ends) == isl_bool_true;
}

static bool is_shift(const CommProgram *program, CommRef *ref)
{
    const Expr *mask = ref->forall->phase->stmt->value;
    for (guint i = 0; i < ref->guards->len; i++) {
        const Expr *condition = g_array_index(ref->guards, Guard, i).condition;
        if (condition != mask && expr_uses_index(condition, loop_of(ref)) && expr_is_regular(condition, loop_of(ref)))
            ref->shift = SHIFT_END_OFF;
    }
    int partner[BOX_MAX_DIMS] = {0};
    bool shifted = has_mapping_of_home(program, ref, partner) && ref->touched != NULL;
    if (!shifted)
        return false;
    const Allowance allowance =
        allowance_open(isl_map_get_ctx(ref->touched), map_is_hashed(ref->touched) ? 0 : SHIFT_EFFORT);
    for (int d = 0; shifted && d < ref->expr->count; d++)
        shifted = ref_mapping(program, ref)->axis[d].parts == 0 || is_shifted_along(program, ref, d, partner[d]);
    return allowance_close(allowance) && shifted;
}

static RefClass class_of(const CommProgram *program, CommRef *ref)
{
    if (is_local(program, ref))
        return CLASS_LOCAL;
    if (ref->expr->variable->shadow != NULL)
        return CLASS_SHADOW;
    if (!expr_uses_index(ref->expr, loop_of(ref)))
        return CLASS_GET_SCALAR;
    for (int d = 0; d < ref->expr->count; d++)
        if (!expr_is_regular(ref->expr->operand[d], loop_of(ref)))
            return CLASS_GATHER;
    return is_shift(program, ref) ? CLASS_SHIFT : CLASS_COPY;
}

/* Every rank must know which element a get scalar is for, so it gets what the subscripts read as well. */
static void broadcast_subscripts(const CommForall *forall, const CommRef *scalar)
{
    g_autoptr(GPtrArray) references = g_ptr_array_new();
    expr_list_references(scalar->expr, references);
    for (guint i = 0; i < forall->reads->len; i++) {
        CommRef *ref = forall->reads->pdata[i];
        if (ref->class == CLASS_LOCAL && ref->expr->variable->shadow == NULL &&
            g_ptr_array_find(references, ref->expr, NULL))
            ref->class = CLASS_GET_SCALAR;
    }
}

void classify_references(const CommProgram *program, const CommForall *forall)
{
    for (guint i = 0; i < forall->reads->len; i++) {
        CommRef *ref = forall->reads->pdata[i];
        if (ref->class == CLASS_LOCAL)
            ref->class = class_of(program, ref);
        if (ref->class == CLASS_GET_SCALAR)
            broadcast_subscripts(forall, ref);
    }
}
