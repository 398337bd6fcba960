/* What one rank's work touched of a tracked variable: from the relations if they are exact, else from its trace. */
#include "verify/checker.h"

void visit_touched(const Judgement *judgement, const Variable *variable, int rank, bool written, SetVisitor visit,
                   gpointer data)
{
    const Entry *entry = judgement->entries[rank];
    const Relations *relations = judgement->relations;
    const SetSpace *space = judgement->verifier->spaces[variable->id];
    if (relations_trace(relations, variable)) {
        g_autoptr(ElementSet) set = set_of_runs(space, trace_offsets(entry->trace, variable, written));
        visit(set, data);
        return;
    }
    for (guint i = 0; entry->share != NULL && i < relations->accesses->len; i++) {
        const Access *access = relations_access(relations, i);
        if (access->reference->variable != variable || access->is_write != written)
            continue;
        g_autoptr(ElementSet) set = set_of_image(space, access->by_iteration, relations->id, i, entry->share);
        visit(set, data);
    }
}

static void unite(const ElementSet *set, gpointer all)
{
    set_grow(all, set);
}

ElementSet *all_touched(const Judgement *judgement, const Variable *variable, int rank, bool written)
{
    ElementSet *all = NULL;
    visit_touched(judgement, variable, rank, written, unite, &all);
    return all;
}
