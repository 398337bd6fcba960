/* Moves an operation before its loop, if it runs on every trip and nothing in the loop changes its inputs. */
#include "model/commopt/describe.h"
#include "model/commopt/passes.h"

static char *change_within(const CommProgram *program, const CommOp *operation, const Phase *loop)
{
    g_auto(Inputs) inputs = inputs_of(operation);
    g_autofree bool *within = paths_within(program->analysis->paths, loop);
    return find_change(program, &inputs, within);
}

bool could_leave_loop(const CommProgram *program, const CommOp *operation, const Phase *loop)
{
    if (loop == NULL || !pass_is_on(program, PASS_HOIST) || is_scatter_start(operation))
        return false;
    g_autofree char *change = change_within(program, operation, loop);
    return change == NULL;
}

/* One that has left an inner loop runs only if that loop does. */
static bool runs_on_every_trip(const CommProgram *program, const CommOp *operation, const Phase *loop)
{
    const CommAnalysis *analysis = program->analysis;
    const Phase *site = scenario_phase(program->instance->scenario, operation->site);
    return paths_always_passes(analysis->paths, loop, loop_body_start(loop), site->id) &&
           (site->kind != PHASE_LOOP_ENTER ||
            (site->stmt->kind == STMT_FOR &&
             analyzer_loop_always_runs(analysis->analyzer, &site->stmt->range, analysis->initial)));
}

static const CommOp *prerequisite_within(const CommOp *operation, const Phase *loop)
{
    const CommOp *uses[] = {operation->bnd, operation->alloc, operation->sect, operation->schedule};
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        if (uses[i] != NULL && loop_holds(loop, uses[i]->site))
            return uses[i];
    const bool evaluates = operation->kind == COMM_SCHEDULE || operation->kind == COMM_GET_SCALAR;
    for (guint i = 0; evaluates && i < operation->ref->prerequisites->len; i++) {
        const CommOp *mover = ((const CommRef *)operation->ref->prerequisites->pdata[i])->mover;
        if (mover != NULL && loop_holds(loop, mover->site))
            return mover;
    }
    return NULL;
}

static const CommOp *rival_for_temporary(const CommProgram *program, const CommOp *start, const Phase *loop)
{
    for (guint id = 0; start->alloc != NULL && id < program->operations->len; id++) {
        const CommOp *other = operation_at(program, id);
        if (other != start && !other->is_removed && other->alloc == start->alloc && loop_holds(loop, other->site))
            return other;
    }
    return NULL;
}

static char *objection(const CommProgram *program, const CommOp *operation, const Phase *loop)
{
    if (!runs_on_every_trip(program, operation, loop))
        return g_strdup("it may not run on every trip");
    const bool careful = !pass_is_reckless(program, PASS_HOIST);
    char *change = careful ? change_within(program, operation, loop) : NULL;
    if (change != NULL)
        return change;
    const CommOp *prerequisite = prerequisite_within(operation, loop);
    if (prerequisite != NULL) {
        g_autofree char *name = name_operation(program, prerequisite);
        return g_strdup_printf("%s stays in the loop", name);
    }
    const CommOp *rival = careful ? rival_for_temporary(program, operation, loop) : NULL;
    return rival != NULL ? g_strdup_printf("line %d overwrites its temporary", forall_line(program, rival->forall))
                         : NULL;
}

static void hoist_from(CommProgram *program, const Phase *loop)
{
    for (guint id = 0; id < program->operations->len; id++) {
        CommOp *operation = operation_at(program, id);
        if (operation->is_removed || operation->kind == COMM_COMPUTE || is_scatter_start(operation) ||
            paths_loop_of(program->analysis->paths, operation->site) != loop)
            continue;
        const bool moved_before = program->foralls->pdata[operation->site] == NULL;
        g_autofree char *reason = objection(program, operation, loop);
        if (reason != NULL) {
            g_autofree char *name = name_operation(program, operation);
            note_refusal(program, operation->forall, "%s not hoisted%s: %s", name, moved_before ? " further" : "",
                         reason);
            continue;
        }
        g_ptr_array_remove(program->sites[operation->site].operations, operation);
        g_ptr_array_add(program->sites[loop->id].operations, operation);
        operation->site = loop->id;
        program->counters[PASS_HOIST] += !moved_before;
    }
}

/* An inner loop ends before the loop around it does. */
void pass_hoist(CommProgram *program)
{
    const Scenario *scenario = program->instance->scenario;
    for (guint id = 0; id < scenario->phases->len; id++)
        if (scenario_phase(scenario, id)->kind == PHASE_LOOP_REPEAT)
            hoist_from(program, paths_loop_of(program->analysis->paths, id));
}
