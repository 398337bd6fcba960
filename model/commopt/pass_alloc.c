/* Reuses a dead temporary for another of the same type, mapping and size. */
#include "model/commopt/passes.h"

static const char *compare(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    return earlier->ref->expr->variable->type != later->ref->expr->variable->type
               ? "the types differ"
               : difference_in_bounds(program, earlier->forall, later->forall);
}

static bool has_start_that_could_leave(const CommProgram *program, const CommOp *alloc, const Phase *loop)
{
    for (guint id = alloc->id; id < program->operations->len; id++) {
        const CommOp *start = operation_at(program, id);
        if (!start->is_removed && start->alloc == alloc && could_leave_loop(program, start, loop))
            return true;
    }
    return false;
}

/* Two starts that take turns in one temporary must both stay in their loop, which would move more. */
static char *objection(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    if (end_of_life(program, earlier) > later->site)
        return g_strdup("that temporary is still in use");
    const Phase *loop = paths_loop_of(program->analysis->paths, earlier->site);
    if (has_start_that_could_leave(program, earlier, loop) || has_start_that_could_leave(program, later, loop))
        return g_strdup("that would keep a start from being hoisted");
    return change_between(program, earlier, later);
}

static void make_room(G_GNUC_UNUSED const CommProgram *program, CommOp *earlier, const CommOp *later)
{
    earlier->bytes = MAX(earlier->bytes, later->bytes);
}

void pass_alloc(CommProgram *program)
{
    share_operations(program, &(Sharing){PASS_ALLOC, COMM_ALLOC, .difference = compare, objection, make_room});
}
