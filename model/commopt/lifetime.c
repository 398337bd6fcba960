/* A temporary or a schedule lives until its last user is done, and through every loop that it was made outside of. */
#include "model/commopt/passes.h"

static guint after_use(const CommProgram *program, const CommOp *operation, const CommForall *user)
{
    const Paths *paths = program->analysis->paths;
    guint end = member_at(user, user->group->len - 1)->phase->id + 1;
    for (const Phase *loop = paths_loop_of(paths, user->phase->id); !loop_holds(loop, operation->site);
         loop = paths_loop_of(paths, loop->id))
        end = loop->jump;
    return end;
}

static bool is_used_by(const CommOp *operation, const CommRef *ref)
{
    const CommOp *start = ref != NULL ? ref->mover : NULL;
    return start != NULL && (start->alloc == operation || (start->schedule == operation && start->ref == ref));
}

guint end_of_life(const CommProgram *program, const CommOp *operation)
{
    guint end = operation->site + 1;
    for (guint id = operation->site; id < program->foralls->len; id++) {
        const CommForall *forall = program->foralls->pdata[id];
        bool uses = forall != NULL && is_used_by(operation, forall->left);
        for (guint i = 0; forall != NULL && !uses && i < forall->reads->len; i++)
            uses = is_used_by(operation, forall_read(forall, i));
        const guint after = uses ? after_use(program, operation, forall) : 0;
        end = MAX(end, after);
    }
    return end;
}

void place_frees(const CommProgram *program)
{
    for (guint id = 0; id < program->operations->len; id++) {
        CommOp *operation = operation_at(program, id);
        if (!operation->is_removed && (operation->kind == COMM_ALLOC || operation->kind == COMM_SCHEDULE))
            g_ptr_array_add(program->sites[end_of_life(program, operation)].frees, operation);
    }
}
