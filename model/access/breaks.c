/* The order of instances, and those that a `break` skips. */
#include "model/access/walker.h"

#include <isl/space.h>

int levels_in_common(const LoopLevel *a, const LoopLevel *b)
{
    while (a != b) {
        if (level_depth(a) > level_depth(b))
            a = a->outer;
        else if (b != NULL)
            b = b->outer;
    }
    return level_depth(a);
}

/*
 * Two statements share the counters of the loops around both. An instance y of the other statement runs before the
 * instance x of this one if y is lexicographically less than x in those counters; if they are equal in those, the
 * order of the text decides. Counters of deeper loops are left free. Equating the first `shared_counters` keeps both
 * instances within one iteration, or one run of an inner loop.
 */
__isl_give isl_map *earlier_instances(const Access *access, const LoopLevel *level, guint order, int shared_counters)
{
    isl_space *pairs = isl_space_map_from_set(isl_space_domain(isl_map_get_space(access->touched)));
    const unsigned depth = (unsigned)levels_in_common(access->level, level);
    isl_map *earlier = order < access->order ? isl_map_lex_ge_first(pairs, depth) : isl_map_lex_gt_first(pairs, depth);
    for (int d = 0; d < shared_counters; d++)
        earlier = isl_map_equate(earlier, isl_dim_in, d, isl_dim_out, d);
    return earlier;
}

/*
 * An instance is skipped if an instance of the `break` comes before it in the same run of the loop that is left. So the
 * skipped instances are the domain of "earlier instances", once its range is cut down to where the `break` is reached.
 */
static void apply_break(const Break *leaving, Access *access)
{
    const int depth = level_depth(leaving->reach.level);
    const bool leaves_phase = leaving->reach.loop == NULL;
    if (leaves_phase ? access->order < leaving->order : levels_in_common(access->level, leaving->reach.level) < depth)
        return;
    if (!leaving->reach.exact) {
        access->exact = false;
        return;
    }
    isl_map *earlier = earlier_instances(access, leaving->reach.level, leaving->order, depth - 1);
    isl_set *skipped = isl_map_domain(isl_map_intersect_range(earlier, isl_set_copy(leaving->reach.instances)));
    if (access->enumeration != NULL)
        enumeration_leave_out(access->enumeration, isl_set_copy(skipped));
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
            apply_break(leaving, accesses->pdata[k]);
    }
}
