/* What follows from the order of instances: those that a `break` skips, and reads that an earlier write covers. */
#include "model/access/walker.h"

#include <isl/space.h>

static int depth_of(const LoopLevel *level)
{
    return level != NULL ? level->depth : 0;
}

static int common_depth(const LoopLevel *a, const LoopLevel *b)
{
    while (a != b) {
        if (depth_of(a) > depth_of(b))
            a = a->outer;
        else if (b != NULL)
            b = b->outer;
    }
    return depth_of(a);
}

/* Instance of `access` -> the instances of another statement that run before it and share its first counters. */
static isl_map *earlier_instances(const Walker *walker, const Access *access, const LoopLevel *level, guint order,
                                  int shared_counters)
{
    isl_space *pairs = isl_space_map_from_set(isl_set_get_space(walker->universe));
    const unsigned depth = (unsigned)common_depth(access->level, level);
    isl_map *earlier = order < access->order ? isl_map_lex_ge_first(pairs, depth) : isl_map_lex_gt_first(pairs, depth);
    for (int d = 0; d < shared_counters; d++)
        earlier = isl_map_equate(earlier, isl_dim_in, d, isl_dim_out, d);
    return earlier;
}

static void apply_break(const Walker *walker, const Break *leaving, Access *access)
{
    const int depth = depth_of(leaving->reach.level);
    const bool leaves_phase = leaving->reach.loop == NULL;
    if (leaves_phase ? access->order < leaving->order : common_depth(access->level, leaving->reach.level) < depth)
        return;
    if (!leaving->reach.exact) {
        access->exact = false;
        return;
    }
    isl_map *earlier = earlier_instances(walker, access, leaving->reach.level, leaving->order, depth - 1);
    isl_set *skipped = isl_map_domain(isl_map_intersect_range(earlier, isl_set_copy(leaving->reach.instances)));
    access->touched = isl_map_subtract_domain(access->touched, skipped);
}

void apply_breaks(const Walker *walker)
{
    const GPtrArray *accesses = walker->relations->accesses;
    for (guint i = 0; i < walker->breaks->len; i++) {
        const Break *leaving = &g_array_index(walker->breaks, Break, i);
        /* Nothing in a while loop is exact to begin with. */
        const bool in_while = leaving->reach.loop != NULL && leaving->reach.loop->kind == STMT_WHILE;
        for (guint k = 0; !in_while && k < accesses->len; k++)
            apply_break(walker, leaving, accesses->pdata[k]);
    }
}

bool can_go_wrong_between_iterations(const Variable *variable, const LoopLevel *level)
{
    for (; variable->role == ROLE_PRIVATE && level != NULL; level = level->outer)
        if (level->loop->kind == STMT_PARALLEL && parallel_shares(level->loop, variable))
            return true;
    return variable->is_tracked;
}

static void settle_inexact(const Walker *walker, Access *access)
{
    Relations *relations = walker->relations;
    relations->exact = false;
    const Variable *variable = access->reference->variable;
    isl_set *inside = set_from_box(isl_set_get_ctx(walker->universe), &walker->instance->layout[variable->id].bounds);
    access->touched = isl_map_intersect_range(access->touched, inside);
    if (!can_go_wrong_between_iterations(variable, access->level))
        return;
    if (relations->traced == NULL)
        relations->traced = g_new0(bool, walker->instance->scenario->variables->len);
    relations->traced[variable->id] = true;
}

static isl_map *without_own_writes(const Walker *walker, const Access *read)
{
    const Relations *relations = walker->relations;
    isl_map *exposed = isl_map_copy(read->touched);
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *write = relations_access(relations, i);
        if (!write->is_write || !write->exact || write->reference->variable != read->reference->variable)
            continue;
        isl_map *earlier = earlier_instances(walker, read, write->level, write->order, relations->iteration_dims);
        isl_map *covered = isl_map_apply_range(earlier, isl_map_copy(write->touched));
        /* Subtracting cuts a relation into pieces even where it removes nothing. */
        if (isl_map_is_disjoint(exposed, covered) == isl_bool_true)
            isl_map_free(covered);
        else
            exposed = isl_map_subtract(exposed, covered);
    }
    return exposed;
}

isl_map *relation_by_iteration(const Relations *relations, isl_map *by_instance)
{
    const unsigned outer = (unsigned)relations->iteration_dims;
    const unsigned inner = (unsigned)isl_map_dim(by_instance, isl_dim_in) - outer;
    return isl_map_remove_redundancies(isl_map_project_out(isl_map_copy(by_instance), isl_dim_in, outer, inner));
}

void derive_exposed(const Walker *walker)
{
    const Relations *relations = walker->relations;
    for (guint i = 0; i < relations->accesses->len; i++) {
        Access *access = relations->accesses->pdata[i];
        if (!access->exact)
            settle_inexact(walker, access);
        if (!access->reference->variable->is_tracked)
            continue;
        access->exposed = access->is_write ? isl_map_copy(access->touched) : without_own_writes(walker, access);
        access->by_iteration = relation_by_iteration(relations, access->exposed);
    }
}
