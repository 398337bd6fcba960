/* Lets one copy or gather of an assignment land in the left array, whose elements are about to be overwritten. */
#include "model/commopt/passes.h"

static bool has_other_user(const CommProgram *program, const CommRef *ref)
{
    for (guint id = ref->forall->phase->id; id < program->foralls->len; id++) {
        const CommForall *forall = program->foralls->pdata[id];
        for (guint i = 0; forall != NULL && i < forall->reads->len; i++)
            if (forall_read(forall, i) != ref && forall_read(forall, i)->mover == ref->mover)
                return true;
    }
    return ref->mover->ref != ref;
}

static bool feeds_inspector(const CommRef *ref)
{
    for (guint i = 0; i < ref->forall->reads->len; i++)
        if (g_ptr_array_find(forall_read(ref->forall, i)->prerequisites, ref, NULL))
            return true;
    return false;
}

static bool is_another_use(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer left)
{
    return reference != left && reference->variable == ((const Expr *)left)->variable;
}

static bool group_uses_left(const CommForall *forall)
{
    for (guint i = 0; i < forall->group->len; i++)
        if (stmt_visit_references(member_at(forall, i)->phase->stmt, is_another_use, (gpointer)forall->left->expr))
            return true;
    return false;
}

static const char *objection(const CommProgram *program, const CommRef *ref)
{
    const CommForall *forall = ref->forall;
    const bool careful = !pass_is_reckless(program, PASS_USELHS);
    if (ref->expr->variable->type != forall->left->expr->variable->type)
        return "the types differ";
    if (has_other_user(program, ref) || feeds_inspector(ref))
        return "its start is shared";
    if (ref->mover->site != member_at(forall, 0)->phase->id)
        return "its start is hoisted";
    if (careful && (ref->guards->len > 0 || forall->phase->stmt->mask_from != NULL))
        return "it is masked";
    if (careful && group_uses_left(forall))
        return "the left array is also read or written here";
    g_autoptr(isl_map) stores = in_context(program, isl_map_copy(forall->left->touched));
    const bool one_to_one = forall->left->exact && isl_map_is_injective(stores) == isl_bool_true;
    return forall->left->class != CLASS_SCATTER && (one_to_one || !careful)
               ? NULL
               : "the left elements aren't known to be distinct";
}

static void land_one_read(CommProgram *program, const CommForall *forall)
{
    for (guint i = 0; i < forall->reads->len; i++) {
        const CommRef *ref = forall_read(forall, i);
        if (ref->class != CLASS_COPY && ref->class != CLASS_GATHER)
            continue;
        const char *reason = objection(program, ref);
        if (reason == NULL) {
            ref->mover->into_left = true;
            ref->mover->alloc = NULL;
            program->counters[PASS_USELHS]++;
            return;
        }
        g_autofree char *text = source_text(program->instance->scenario->source, ref->expr->span);
        note_refusal(program, forall, "%s not received into %s: %s", text, forall->left->expr->variable->name, reason);
    }
}

void pass_uselhs(CommProgram *program)
{
    for (guint id = 0; id < program->foralls->len; id++) {
        const CommForall *forall = program->foralls->pdata[id];
        if (forall != NULL && forall->left != NULL)
            land_one_read(program, forall);
    }
}
