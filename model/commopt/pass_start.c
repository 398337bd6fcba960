/* Drops a start whose elements an earlier one brings, or can grow to bring. */
#include "model/commopt/passes.h"

static const char *compare(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    if (earlier->ref->class != later->ref->class)
        return "the classes differ";
    return later->ref->class == CLASS_GATHER ? difference_in_inspection(program, earlier->ref, later->ref) : NULL;
}

static bool is_covered(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    if (later->ref->class == CLASS_GATHER)
        return true;
    g_autofree char *change = change_between(program, earlier, later);
    return change == NULL && start_covers(program, earlier, later->ref);
}

/* Growing must not move what would otherwise have stayed, or keep the earlier start from leaving its loop. */
static char *objection_to_growing(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    const Paths *paths = program->analysis->paths;
    g_auto(Inputs) inputs = inputs_of(later);
    g_autofree bool *between = paths_between(paths, earlier->site, later->site);
    char *change = find_change(program, &inputs, between);
    if (change != NULL)
        return change;
    if (!paths_leads_to(paths, earlier->site, later->site))
        return g_strdup("it needs more elements, and doesn't always run");
    const Phase *loop = paths_loop_of(paths, earlier->site);
    return could_leave_loop(program, earlier, loop) != could_leave_loop(program, later, loop)
               ? g_strdup("only one of them can be hoisted")
               : NULL;
}

static char *objection(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    return (is_covered(program, earlier, later) ? change_between : objection_to_growing)(program, earlier, later);
}

static void grow(const CommProgram *program, CommOp *earlier, const CommOp *later)
{
    if (!is_covered(program, earlier, later))
        g_ptr_array_add(earlier->parts, (gpointer)later->ref);
}

void pass_start(CommProgram *program)
{
    share_operations(program, &(Sharing){PASS_START, COMM_START, .same_array = true, compare, objection, grow});
}
