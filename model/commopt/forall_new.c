/* Lists a forall statement's references, and what each depends on. */
#include "model/commopt/ownership.h"
#include "model/commopt/passes.h"

#include <isl/space.h>

static void ref_free(gpointer data)
{
    CommRef *ref = data;
    g_array_unref(ref->guards);
    g_ptr_array_unref(ref->prerequisites);
    g_ptr_array_unref(ref->scalars);
    isl_map_free(ref->touched);
    g_free(ref);
}

static CommRef *ref_new(const CommProgram *program, const CommForall *forall, const Expr *expr, RefClass class)
{
    CommRef *ref = g_new(CommRef, 1);
    *ref = (CommRef){.expr = expr,
                     .forall = forall,
                     .class = class,
                     .guards = forall_guards(forall->phase->stmt, expr),
                     .prerequisites = g_ptr_array_new(),
                     .scalars = g_ptr_array_copy(forall->scalars, NULL, NULL),
                     .exact = true};
    /* A subscript of "a op= e" comes twice. Its first evaluation may be guarded, and its last is not. */
    for (guint i = 0; i < forall->relations->accesses->len; i++) {
        const Access *access = relations_access(forall->relations, i);
        if (access->reference != expr)
            continue;
        isl_map_free(ref->touched);
        isl_set *inside = set_from_box(analyzer_isl(program->analysis->analyzer),
                                       &program->instance->layout[expr->variable->id].bounds);
        ref->touched = isl_map_intersect_range(in_context(program, isl_map_copy(access->touched)), inside);
        ref->exact = access->exact && ref->touched != NULL;
    }
    return ref;
}

static void add_reads(const CommProgram *program, const CommForall *forall, GPtrArray *taken, RefClass class)
{
    g_autoptr(GPtrArray) references = taken;
    for (guint i = 0; i < references->len; i++) {
        const Expr *expr = references->pdata[i];
        if (expr->variable->dims > 0 || expr->variable->is_tracked)
            g_ptr_array_add(forall->reads, ref_new(program, forall, expr,
                                                   expr->variable->distribution != NULL ? class : CLASS_REPLICATED));
    }
}

/* Without `all`, only those that the phase's relations follow. */
static void add_scalars(const CommProgram *program, const CommForall *forall, const GPtrArray *references, bool all,
                        GPtrArray *scalars)
{
    const GPtrArray *inputs = analyzer_inputs(program->analysis->analyzer, forall->phase);
    for (guint i = 0; i < references->len; i++) {
        const Expr *reference = references->pdata[i];
        const Variable *variable = reference->variable;
        const bool varies = variable->dims == 0 && variable->role != ROLE_PARAMETER &&
                            !expr_uses_index(reference, forall->phase->stmt->parallel);
        if (varies && (all || g_ptr_array_find((GPtrArray *)inputs, variable, NULL)) &&
            !g_ptr_array_find(scalars, variable, NULL))
            g_ptr_array_add(scalars, (gpointer)variable);
    }
}

static void list_subscripts(const Expr *reference, GPtrArray *references)
{
    for (int d = 0; reference != NULL && d < reference->count; d++)
        expr_list_references(reference->operand[d], references);
}

static void find_dependencies(const CommProgram *program, const CommRef *ref)
{
    const CommForall *forall = ref->forall;
    const bool is_scalar = ref->class == CLASS_GET_SCALAR;
    g_autoptr(GPtrArray) references =
        ref_is_inspected(ref) ? forall_range_references(forall->phase->stmt) : g_ptr_array_new();
    for (guint i = 0; !is_scalar && i < ref->guards->len; i++)
        expr_list_references(g_array_index(ref->guards, Guard, i).condition, references);
    list_subscripts(ref->expr, references);
    if (is_scalar)
        g_ptr_array_set_size(ref->scalars, 0);
    add_scalars(program, forall, references, is_scalar, ref->scalars);
    for (guint i = 0; (is_scalar || ref_is_inspected(ref)) && i < forall->reads->len; i++)
        if (g_ptr_array_find(references, forall_read(forall, i)->expr, NULL))
            g_ptr_array_add(ref->prerequisites, forall->reads->pdata[i]);
}

static __isl_give isl_map *runner_of(const CommProgram *program, const CommForall *forall)
{
    const ParallelLoop *loop = forall->phase->stmt->parallel;
    isl_ctx *isl = analyzer_isl(program->analysis->analyzer);
    if (loop->home != NULL)
        return runner_map(forall->relations, &program->instance->mapping[loop->home->variable->id]);
    if (!loop->everywhere && program->instance->ranks > 1)
        return NULL;
    const Share all = {1, {{0, program->instance->ranks - 1, 1, 1}}};
    return isl_map_from_domain_and_range(isl_set_universe(isl_space_set_alloc(isl, 0, (unsigned)loop->dims)),
                                         set_from_share(isl, &all));
}

CommForall *forall_new(const CommProgram *program, const Phase *phase)
{
    const Stmt *stmt = phase->stmt;
    CommForall *forall = g_new(CommForall, 1);
    *forall = (CommForall){.phase = phase,
                           .relations = symbolic_relations(program, phase),
                           .scalars = g_ptr_array_new(),
                           .reads = g_ptr_array_new_with_free_func(ref_free),
                           .group = g_ptr_array_new()};
    g_ptr_array_add(forall->group, forall);
    forall->runner = runner_of(program, forall);
    if (map_is_tangled(forall->runner))
        forall->runner = isl_map_free(forall->runner);
    g_autoptr(GPtrArray) placing = forall_range_references(stmt);
    list_subscripts(stmt->parallel->home, placing);
    add_scalars(program, forall, placing, false, forall->scalars);

    add_reads(program, forall, forall_range_references(stmt), CLASS_IN_RANGE);
    add_reads(program, forall, forall_body_references(stmt), CLASS_LOCAL);
    if (stmt->body != NULL)
        forall->left = ref_new(program, forall, forall_left(stmt),
                               stmt->parallel->everywhere ? CLASS_REPLICATED
                               : forall_scatters(stmt)    ? CLASS_SCATTER
                                                          : CLASS_LOCAL);
    classify_references(program, forall);
    for (guint i = 0; i < forall->reads->len; i++)
        find_dependencies(program, forall_read(forall, i));
    if (forall->left != NULL)
        find_dependencies(program, forall->left);
    return forall;
}

void forall_free(CommForall *forall)
{
    g_clear_pointer(&forall->left, ref_free);
    g_ptr_array_unref(forall->reads);
    g_ptr_array_unref(forall->scalars);
    g_ptr_array_unref(forall->group);
    isl_map_free(forall->runner);
    g_free(forall);
}
