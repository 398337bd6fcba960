/* Makes each group's operations, and takes operations out again. */
#include "model/commopt/passes.h"

static CommOp *append(const CommProgram *program, CommOpKind kind, const CommForall *forall, const CommRef *ref,
                      CommOp *bnd)
{
    CommOp *operation = g_new(CommOp, 1);
    *operation = (CommOp){.kind = kind,
                          .id = program->operations->len,
                          .forall = forall,
                          .ref = ref,
                          .bnd = bnd,
                          .parts = g_ptr_array_new(),
                          .site = member_at(forall, 0)->phase->id};
    if (ref != NULL)
        g_ptr_array_add(operation->parts, (gpointer)ref);
    g_ptr_array_add(program->operations, operation);
    g_ptr_array_add(program->sites[operation->site].operations, operation);
    return operation;
}

void operation_free(CommOp *operation)
{
    g_ptr_array_unref(operation->parts);
    g_free(operation);
}

static CommOp *append_alloc(const CommProgram *program, const CommRef *ref)
{
    CommOp *alloc = append(program, COMM_ALLOC, ref->forall, ref, NULL);
    alloc->bytes = instance_bytes(program->instance, ref->expr->variable);
    return alloc;
}

static void append_start(const CommProgram *program, CommRef *ref, const CommOp *uses)
{
    ref->mover = append(program, COMM_START, ref->forall, ref, uses->bnd);
    ref->mover->alloc = uses->alloc;
    ref->mover->sect = uses->sect;
    ref->mover->schedule = uses->schedule;
}

/* Whether it has no effect but a result for other operations. */
static bool only_prepares(const CommOp *operation)
{
    switch (operation->kind) {
    case COMM_BND:
    case COMM_ALLOC:
    case COMM_SECT:
    case COMM_SCHEDULE:
        return true;
    case COMM_START:
    case COMM_GET_SCALAR:
    case COMM_COMPUTE:
    case COMM_KIND_COUNT:
        break;
    }
    return false;
}

static bool needs_operations(const CommProgram *program, const CommRef *ref)
{
    switch (ref->class) {
    case CLASS_GATHER:
    case CLASS_SCATTER:
        return true;
    case CLASS_GET_SCALAR:
    case CLASS_SHIFT:
    case CLASS_COPY:
        return !program->options.on_demand;
    case CLASS_REPLICATED:
    case CLASS_LOCAL:
    case CLASS_IN_RANGE:
    case CLASS_SHADOW:
        break;
    }
    return false;
}

static void lower_read(const CommProgram *program, CommRef *ref, CommOp *bnd)
{
    if (!needs_operations(program, ref))
        return;
    if (ref->class == CLASS_GET_SCALAR) {
        ref->mover = append(program, COMM_GET_SCALAR, ref->forall, ref, NULL);
        return;
    }
    CommOp uses = {.bnd = bnd};
    if (ref->class != CLASS_SHIFT) {
        uses.alloc = append_alloc(program, ref);
        uses.sect = append(program, COMM_SECT, ref->forall, ref, NULL);
    }
    uses.schedule = append(program, COMM_SCHEDULE, ref->forall, ref, ref->class != CLASS_SHIFT ? bnd : NULL);
    append_start(program, ref, &uses);
}

/* A scatter is never fused, so only a group's first statement can be one. */
static void lower_group(const CommProgram *program, const CommForall *leader)
{
    CommOp uses = {.bnd = append(program, COMM_BND, leader, NULL, NULL)};
    for (guint i = 0; i < leader->group->len; i++)
        for (guint k = 0; k < member_at(leader, i)->reads->len; k++)
            lower_read(program, member_at(leader, i)->reads->pdata[k], uses.bnd);
    const bool scatters = forall_scatters(leader->phase->stmt);
    if (scatters) {
        uses.alloc = append_alloc(program, leader->left);
        uses.schedule = append(program, COMM_SCHEDULE, leader, leader->left, uses.bnd);
    }
    append(program, COMM_COMPUTE, leader, NULL, uses.bnd);
    if (scatters)
        append_start(program, leader->left, &uses);
}

void lower_foralls(CommProgram *program)
{
    for (guint id = 0; id < program->foralls->len; id++) {
        const CommForall *forall = program->foralls->pdata[id];
        if (forall != NULL && member_at(forall, 0) == forall)
            lower_group(program, forall);
    }
}

static void remove_operation(const CommProgram *program, CommOp *operation)
{
    operation->is_removed = true;
    g_ptr_array_remove(program->sites[operation->site].operations, operation);
}

void replace_operation(const CommProgram *program, CommOp *removed, CommOp *survivor)
{
    remove_operation(program, removed);
    if (removed->ref != NULL && removed->ref->mover == removed)
        ((CommRef *)removed->ref)->mover = survivor;
    for (guint id = removed->id + 1; id < program->operations->len; id++) {
        CommOp *user = operation_at(program, id);
        CommOp **uses[] = {&user->bnd, &user->alloc, &user->sect, &user->schedule};
        for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
            if (*uses[i] == removed)
                *uses[i] = survivor;
    }
}

/* An operation uses only earlier ones. */
void remove_unused_operations(const CommProgram *program)
{
    g_autofree bool *used = g_new0(bool, program->operations->len);
    for (guint id = program->operations->len; id-- > 0;) {
        CommOp *operation = operation_at(program, id);
        if (!operation->is_removed && !used[id] && only_prepares(operation))
            remove_operation(program, operation);
        const CommOp *uses[] = {operation->bnd, operation->alloc, operation->sect, operation->schedule};
        for (size_t i = 0; !operation->is_removed && i < G_N_ELEMENTS(uses); i++)
            if (uses[i] != NULL)
                used[uses[i]->id] = true;
    }
}
