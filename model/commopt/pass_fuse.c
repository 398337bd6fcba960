/* Runs adjacent forall statements as one loop, with all their communication first. */
#include "model/commopt/passes.h"

#include <isl/space.h>

enum { MAX_FORALLS_IN_A_GROUP = 11 };

/* Pairs of iterations in which the two touch one element. */
static __isl_give isl_map *meetings(const CommProgram *program, const CommRef *a, const CommRef *b)
{
    return isl_map_apply_range(in_context(program, isl_map_copy(a->touched)),
                               isl_map_reverse(isl_map_copy(b->touched)));
}

static bool may_meet(const CommRef *a, const CommRef *b)
{
    return a->expr->variable == b->expr->variable && (a->touched != NULL || !a->exact) &&
           (b->touched != NULL || !b->exact);
}

/*
 * Fused, the statements run iteration by iteration, where each ran to its end before. That changes no value if every
 * pair of iterations that touch one element is an iteration with itself, so if the meetings lie within the identity.
 * When isl can't tell, they count as meeting.
 */
static bool meet_across_indices(const CommProgram *program, const CommRef *a, const CommRef *b)
{
    if (!may_meet(a, b))
        return false;
    g_autoptr(isl_map) pairs = meetings(program, a, b);
    g_autoptr(isl_map) same_index = isl_map_identity(isl_map_get_space(pairs));
    return isl_map_is_subset(pairs, same_index) != isl_bool_true;
}

static bool depends_across_indices(const CommProgram *program, const CommForall *writer, const CommForall *other)
{
    bool depends = meet_across_indices(program, writer->left, other->left);
    for (guint i = 0; !depends && i < other->reads->len; i++)
        depends = meet_across_indices(program, writer->left, forall_read(other, i));
    return depends;
}

static bool reads_what_is_written(const CommProgram *program, const CommForall *writer, const CommRef *ref)
{
    if (!may_meet(writer->left, ref))
        return false;
    g_autoptr(isl_map) pairs = meetings(program, writer->left, ref);
    return isl_map_is_empty(pairs) != isl_bool_true;
}

/* Inspectors run before the loop too. */
static bool fetches_what_is_written(const CommProgram *program, const CommForall *writer, const CommForall *later)
{
    bool fetches = false;
    for (guint i = 0; !fetches && i < later->reads->len; i++) {
        const CommRef *ref = forall_read(later, i);
        fetches = ref_may_be_remote(ref) && reads_what_is_written(program, writer, ref);
        for (guint k = 0; !fetches && k < ref->prerequisites->len; k++)
            fetches = reads_what_is_written(program, writer, ref->prerequisites->pdata[k]);
    }
    return fetches;
}

static const char *reason_to_stand_alone(const CommForall *forall)
{
    const Stmt *stmt = forall->phase->stmt;
    if (stmt->body == NULL || stmt->mask_from != NULL)
        return "a mask has to be saved";
    g_autoptr(GPtrArray) references = forall_range_references(stmt);
    for (guint i = 0; i < references->len; i++)
        if (((const Expr *)references->pdata[i])->count > 0)
            return "a range reads an array";
    return forall_scatters(stmt) ? "a scatter runs alone" : NULL;
}

static guint foralls_of_the_text(const CommForall *member)
{
    guint count = 1;
    for (guint i = 1; i < member->group->len; i++)
        count += member_at(member, i)->phase->stmt->origin != member_at(member, i - 1)->phase->stmt->origin;
    return count;
}

static char *dependence(const CommProgram *program, const CommForall *earlier, const CommForall *later)
{
    for (guint i = 0; i < earlier->group->len; i++) {
        const CommForall *member = member_at(earlier, i);
        const char *written = member->left->expr->variable->name;
        if (fetches_what_is_written(program, member, later))
            return g_strdup_printf("it fetches %s, which line %d writes", written,
                                   line_of(program, member->left->expr->span));
        if (depends_across_indices(program, member, later) || depends_across_indices(program, member, member))
            return g_strdup_printf("%s carries a dependence across indices", written);
        if (depends_across_indices(program, later, member) || depends_across_indices(program, later, later))
            return g_strdup_printf("%s carries a dependence across indices", later->left->expr->variable->name);
    }
    return NULL;
}

static char *objection(const CommProgram *program, const CommForall *earlier, const CommForall *later)
{
    const Paths *paths = program->analysis->paths;
    if (earlier->phase->id + 1 != later->phase->id || !paths_precedes(paths, earlier->phase->id, later->phase->id))
        return g_strdup("another statement or a branch lies between");
    const char *reason = reason_to_stand_alone(earlier);
    reason = reason != NULL ? reason : reason_to_stand_alone(later);
    reason = reason != NULL ? reason : difference_in_bounds(program, member_at(earlier, 0), later);
    if (reason != NULL)
        return g_strdup(reason);
    if (earlier->phase->stmt->origin != later->phase->stmt->origin &&
        foralls_of_the_text(earlier) == MAX_FORALLS_IN_A_GROUP)
        return g_strdup_printf("a group holds %d foralls at most", MAX_FORALLS_IN_A_GROUP);
    return pass_is_reckless(program, PASS_FUSE) ? NULL : dependence(program, earlier, later);
}

void pass_fuse(CommProgram *program)
{
    const CommForall *earlier = NULL;
    for (guint id = 0; id < program->foralls->len; id++) {
        CommForall *later = program->foralls->pdata[id];
        if (later == NULL)
            continue;
        g_autofree char *reason = earlier != NULL ? objection(program, earlier, later) : NULL;
        if (reason != NULL) {
            note_refusal(program, later, "not fused with line %d: %s", forall_line(program, earlier), reason);
        } else if (earlier != NULL) {
            g_ptr_array_unref(later->group);
            later->group = g_ptr_array_ref(earlier->group);
            g_ptr_array_add(later->group, later);
            program->counters[PASS_FUSE] += earlier->phase->stmt->origin != later->phase->stmt->origin;
        }
        earlier = later;
    }
}
