/* The counters of loops, and the instances that their ranges allow. */
#include "model/access/walker.h"

#include <isl/local_space.h>

/* Leaves room to count the indices of a range whose bounds are unknown. */
#define WIDEST_INDEX (BOX_MAX_COORDINATE / 2)

Value index_interval(const Value *first, const Value *last, const Value *step)
{
    const Wide lo = step->lo > 0 ? first->lo : step->hi < 0 ? last->lo : MIN(first->lo, last->lo);
    const Wide hi = step->lo > 0 ? last->hi : step->hi < 0 ? first->hi : MAX(first->hi, last->hi);
    return (Value){NULL, lo, MAX(lo, hi), false};
}

/* Narrows the reach to where "index op bound" may hold, or where the bound's interval allows. */
static void bound_index(Walker *walker, const Value *index, Operator op, const Value *bound)
{
    const Wide loosest = op == OP_LE ? bound->hi : bound->lo;
    const Value limit = bound->exact != NULL ? value_copy(bound) : value_constant(walker, loosest);
    const Value unbounded = {isl_pw_aff_copy(index->exact), (Wide)INT64_MIN * 4, (Wide)INT64_MAX * 4, false};
    g_auto(Condition) within = value_compare(walker, op, unbounded, limit);
    walker->reach.instances = isl_set_intersect(walker->reach.instances, g_steal_pointer(&within.holds));
    walker->reach.exact &= bound->exact != NULL;
}

static void keep_steps_from(Walker *walker, const Value *index, const Value *first, const Value *step)
{
    if (first->exact == NULL || step->lo != step->hi || step->lo == 0 || ABS(step->lo) > INT64_MAX) {
        walker->reach.exact &= step->lo == step->hi && ABS(step->lo) == 1;
        return;
    }
    isl_pw_aff *distance = isl_pw_aff_sub(isl_pw_aff_copy(index->exact), isl_pw_aff_copy(first->exact));
    isl_val *pitch = isl_val_int_from_si(isl_set_get_ctx(walker->universe), (int64_t)ABS(step->lo));
    walker->reach.instances =
        isl_set_intersect(walker->reach.instances, isl_pw_aff_zero_set(isl_pw_aff_mod_val(distance, pitch)));
}

static void add_level(Walker *walker, const Stmt *loop, const LoopRange *range, const Value *index, int depth)
{
    LoopLevel *level = g_new(LoopLevel, 1);
    *level = (LoopLevel){.outer = walker->reach.level,
                         .depth = depth + 1,
                         .loop = loop,
                         .index = range->index,
                         .index_value = isl_pw_aff_copy(index->exact),
                         .least = (int64_t)CLAMP(index->lo, -WIDEST_INDEX, WIDEST_INDEX),
                         .greatest = (int64_t)CLAMP(index->hi, -WIDEST_INDEX, WIDEST_INDEX)};
    g_ptr_array_add(walker->relations->levels, level);
    walker->reach.level = level;
}

/*
 * With a constant step and an exact first value, the index is first + step * counter, and the instances are those with
 * counter >= 0 whose index has not passed the last value. That is affine, so the stride costs isl no division.
 * Otherwise the index itself stands in for the counter, between the loosest bounds known; a forall's dependent range
 * then keeps its step as (index - first) mod step = 0, and any other range stops being exact.
 */
Value enter_range(Walker *walker, const Stmt *loop, const LoopRange *range)
{
    g_auto(Value) first = affine_value(walker, range->first);
    g_auto(Value) last = affine_value(walker, range->last);
    g_auto(Value) step = affine_value(walker, range->step);
    const int depth = level_depth(walker->reach.level);
    Value index = index_interval(&first, &last, &step);
    index.by_iteration = depth < walker->relations->iteration_dims || first.by_iteration;
    index.exact = isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(walker->universe)), isl_dim_set,
                                           (unsigned)depth);

    const bool counted = (step.lo > 0 || step.hi < 0) && first.exact != NULL && step.exact != NULL &&
                         isl_pw_aff_is_cst(step.exact) == isl_bool_true;
    if (counted && !range->is_dependent) {
        index.exact =
            isl_pw_aff_add(isl_pw_aff_copy(first.exact), isl_pw_aff_mul(index.exact, isl_pw_aff_copy(step.exact)));
        walker->reach.instances = isl_set_lower_bound_si(walker->reach.instances, isl_dim_set, (unsigned)depth, 0);
        bound_index(walker, &index, step.lo > 0 ? OP_LE : OP_GE, &last);
    } else {
        const Value interval = {NULL, index.lo, index.hi, false};
        bound_index(walker, &index, OP_GE, step.lo > 0 ? &first : step.hi < 0 ? &last : &interval);
        bound_index(walker, &index, OP_LE, step.lo > 0 ? &last : step.hi < 0 ? &first : &interval);
        if (range->is_dependent)
            keep_steps_from(walker, &index, &first, &step);
        else
            walker->reach.exact = false;
    }
    add_level(walker, loop, range, &index, depth);
    return index;
}

bool relations_extent(const Relations *relations, Evaluator *evaluator, const Frame *frame, Share *extent, Trips *trips,
                      Fault *fault)
{
    const ParallelLoop *loop = phase_loop(relations->phase);
    *extent = (Share){.dims = relations->iteration_dims};
    for (int d = 0; d < extent->dims; d++) {
        const LoopLevel *level = relations->levels->pdata[d];
        trips[d] = (Trips){0, 1, 0};
        if (!loop->range[d].is_dependent && !eval_trips(evaluator, frame, &loop->range[d], &trips[d], fault))
            return false;
        extent->slice[d] = loop->range[d].is_dependent ? (Slice){level->least, level->greatest, 1, 1}
                                                       : (Slice){0, trips[d].count - 1, 1, 1};
    }
    return true;
}
