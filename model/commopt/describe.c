#include "model/commopt/describe.h"

#include "model/commopt/passes.h"

static const struct {
    const char *name;
    char letter; /* of its result */
} kinds[COMM_KIND_COUNT] = {
    [COMM_BND] = {"bnd", 'b'},           [COMM_ALLOC] = {"alloc", 't'}, [COMM_SECT] = {"sect", 's'},
    [COMM_SCHEDULE] = {"schedule", 'p'}, [COMM_START] = {"start", 0},   [COMM_GET_SCALAR] = {"get scalar", 0},
    [COMM_COMPUTE] = {"compute", 0},
};

const char *describe_class(const CommRef *ref)
{
    static const char *const shifts[] = {
        [SHIFT_PLAIN] = "shift", [SHIFT_CIRCULAR] = "shift (circular)", [SHIFT_END_OFF] = "shift (end-off)"};
    switch (ref->class) {
    case CLASS_REPLICATED:
        return "replicated";
    case CLASS_LOCAL:
        return "local";
    case CLASS_IN_RANGE:
        return "read by a range";
    case CLASS_SHADOW:
        return "shadow";
    case CLASS_GET_SCALAR:
        return "get scalar";
    case CLASS_SHIFT:
        return shifts[ref->shift];
    case CLASS_COPY:
        return "copy section";
    case CLASS_GATHER:
        return "gather";
    case CLASS_SCATTER:
        return "scatter";
    }
    g_assert_not_reached();
}

static char *text_of(const CommProgram *program, const Expr *expr)
{
    return source_text(program->instance->scenario->source, expr->span);
}

char *name_operation(const CommProgram *program, const CommOp *operation)
{
    if (operation->ref == NULL)
        return g_strdup(kinds[operation->kind].name);
    g_autofree char *text = text_of(program, operation->ref->expr);
    return g_strdup_printf("%s of %s", kinds[operation->kind].name, text);
}

char *name_result(const CommProgram *program, const CommOp *operation)
{
    guint number = 0;
    for (guint id = 0; id <= operation->id; id++)
        number += operation_at(program, id)->kind == operation->kind;
    return g_strdup_printf("%c%u", kinds[operation->kind].letter, number);
}

static void append_taken(GString *text, const char *before, char *taken)
{
    g_autofree char *words = taken;
    g_string_append_printf(text, "%s%s", before, words);
}

static void append_use(GString *text, const char *before, const CommProgram *program, const CommOp *used)
{
    if (used != NULL)
        append_taken(text, before, name_result(program, used));
}

static void append_start(GString *text, const CommProgram *program, const CommOp *start)
{
    append_use(text, " within ", program, start->sect);
    append_use(text, " by ", program, start->schedule);
    append_use(text, start->ref->class == CLASS_SCATTER ? " from " : " into ", program, start->alloc);
    if (start->alloc == NULL)
        append_taken(text, " into ",
                     start->into_left ? text_of(program, start->forall->left->expr) : g_strdup("ghost cells"));
}

static void append_compute(GString *text, const CommProgram *program, const CommForall *leader)
{
    for (guint i = 0; i < leader->group->len; i++) {
        const CommRef *left = member_at(leader, i)->left;
        append_taken(text, i > 0 ? ", " : " ", left != NULL ? text_of(program, left->expr) : g_strdup("the mask"));
    }
}

char *describe_operation(const CommProgram *program, const CommOp *operation)
{
    const ParallelLoop *loop = operation->forall->phase->stmt->parallel;
    GString *text = g_string_new(NULL);
    if (kinds[operation->kind].letter != 0) {
        append_use(text, "", program, operation);
        g_string_append(text, " = ");
    }
    const bool inspects = operation->kind == COMM_SCHEDULE && ref_is_inspected(operation->ref);
    g_string_append(text, inspects ? "schedule, by inspecting" : kinds[operation->kind].name);
    for (guint i = 0; i < (operation->kind == COMM_START ? operation->parts->len : operation->ref != NULL); i++)
        append_taken(text, i > 0 ? ", " : " ", text_of(program, ((const CommRef *)operation->parts->pdata[i])->expr));
    if (operation->kind == COMM_BND && loop->home != NULL)
        append_taken(text, " on the owner of ", text_of(program, loop->home));
    else if (operation->kind == COMM_BND)
        g_string_append(text, loop->everywhere ? " on every rank" : " in equal chunks");
    else if (operation->kind == COMM_COMPUTE)
        append_compute(text, program, operation->forall);
    if (operation->kind == COMM_START)
        append_start(text, program, operation);
    else
        append_use(text, " over ", program, operation->bnd);
    return g_string_free(text, FALSE);
}
