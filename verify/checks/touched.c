/* What one rank's work touched of a tracked variable: from the relations if they are exact, else from its trace. */
#include "verify/checker.h"

static void visit_images(const Judgement *judgement, guint number, Portion portion, SetVisitor visit, gpointer data)
{
    const Relations *relations = judgement->relations;
    const Access *access = relations_access(relations, number);
    const SetSpace *space = judgement->verifier->spaces->pdata[access->reference->variable->id];
    g_autoptr(ElementSet) set = live_in_image(judgement->live_in, number, space, portion);
    visit(set, relations->phase->kind == PHASE_FORALL ? access->reference : NULL, data);
}

/* Even a rank without iterations needs a forall's bounds, to know that it has none. */
static bool is_read_by_all(const Relations *relations, const Access *access)
{
    return level_depth(access->level) < relations->iteration_dims && access->reference->count == 0;
}

bool is_read_by_every_rank(const Judgement *judgement, const Variable *variable)
{
    for (guint i = 0; i < judgement->relations->accesses->len; i++) {
        const Access *access = relations_access(judgement->relations, i);
        if (access->reference->variable == variable && is_read_by_all(judgement->relations, access))
            return true;
    }
    return false;
}

void visit_touched(const Judgement *judgement, const Variable *variable, int rank, bool written, SetVisitor visit,
                   gpointer data)
{
    const Entry *entry = judgement->entries[rank];
    const Relations *relations = judgement->relations;
    const SetSpace *space = judgement->verifier->spaces->pdata[variable->id];
    if (relations_trace(relations, variable) && relations->phase->kind != PHASE_FORALL) {
        g_autoptr(ElementSet) set = set_of_runs(space, trace_offsets(entry->trace, variable, NULL, written));
        visit(set, NULL, data);
        return;
    }
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *access = relations_access(relations, i);
        if (access->reference->variable != variable || access->is_write != written)
            continue;
        if (is_read_by_all(relations, access)) {
            g_autoptr(ElementSet) scalar = set_of_boxes(space, &space->layout.bounds, 1);
            visit(scalar, access->reference, data);
            continue;
        }
        if (access->exact) {
            visit_images(judgement, i, entry->portion, visit, data);
            continue;
        }
        g_autoptr(ElementSet) set =
            set_of_runs(space, trace_offsets(entry->trace, variable, access->reference, written));
        visit(set, access->reference, data);
    }
}

static void unite(const ElementSet *set, G_GNUC_UNUSED const Expr *reference, gpointer all)
{
    set_grow(all, set);
}

ElementSet *all_touched(const Judgement *judgement, const Variable *variable, int rank, bool written)
{
    ElementSet *all = NULL;
    visit_touched(judgement, variable, rank, written, unite, &all);
    return all;
}
