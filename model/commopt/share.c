/* The search that all sharing passes make: back through the text, for the nearest operation that will do. */
#include "model/commopt/describe.h"
#include "model/commopt/passes.h"

/* Keeps the time in step with the length of the text. */
enum { MAX_CANDIDATES = 64 };

static bool concerns(const Sharing *sharing, const CommOp *operation)
{
    return !operation->is_removed && operation->kind == sharing->kind &&
           (operation->kind != COMM_SCHEDULE || operation->ref->class == sharing->class) &&
           !is_scatter_start(operation);
}

static char *objection_to(const CommProgram *program, const Sharing *sharing, const CommOp *earlier,
                          const CommOp *later)
{
    if (!paths_precedes(program->analysis->paths, earlier->site, later->site))
        return g_strdup("that one doesn't run on every path to here");
    return pass_is_reckless(program, sharing->pass) ? NULL : sharing->objection(program, earlier, later);
}

/* Failing that, notes why the nearest match wouldn't do, or else how the nearest candidate differs. */
static CommOp *find_survivor(const CommProgram *program, const Sharing *sharing, const CommOp *later)
{
    const CommOp *nearest = NULL;
    g_autofree char *reason = NULL;
    bool matched = false;
    for (guint id = later->id, tried = 0; id-- > 0 && tried < MAX_CANDIDATES;) {
        CommOp *earlier = operation_at(program, id);
        if (!concerns(sharing, earlier) ||
            (sharing->same_array && earlier->ref->expr->variable != later->ref->expr->variable))
            continue;
        tried++;
        const char *difference = sharing->difference(program, earlier, later);
        g_autofree char *objection =
            difference != NULL ? g_strdup(difference) : objection_to(program, sharing, earlier, later);
        if (objection == NULL)
            return earlier;
        if (nearest == NULL || (!matched && difference == NULL)) {
            nearest = earlier;
            matched = difference == NULL;
            g_free(reason);
            reason = g_steal_pointer(&objection);
        }
    }
    g_autofree char *name = name_operation(program, later);
    if (nearest != NULL)
        note_refusal(program, later->forall, "%s not shared with line %d: %s", name,
                     forall_line(program, nearest->forall), reason);
    return NULL;
}

void share_operations(CommProgram *program, const Sharing *sharing)
{
    for (guint id = 0; id < program->operations->len; id++) {
        CommOp *later = operation_at(program, id);
        CommOp *survivor = concerns(sharing, later) ? find_survivor(program, sharing, later) : NULL;
        if (survivor == NULL)
            continue;
        if (sharing->absorb != NULL)
            sharing->absorb(program, survivor, later);
        replace_operation(program, later, survivor);
        program->counters[sharing->pass]++;
    }
}
