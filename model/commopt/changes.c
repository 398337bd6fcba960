/* Whether what an operation depends on may be written in some phases. For arrays, isl decides that on regions. */
#include "model/commopt/passes.h"

#include <isl/id.h>

static void add_once(GPtrArray *list, gconstpointer item)
{
    if (item != NULL && !g_ptr_array_find(list, item, NULL))
        g_ptr_array_add(list, (gpointer)item);
}

static void add_all(GPtrArray *list, const GPtrArray *items)
{
    for (guint i = 0; i < items->len; i++)
        add_once(list, items->pdata[i]);
}

static void inputs_add_scalars(const Inputs *inputs, const CommOp *operation)
{
    if (operation->kind == COMM_BND || operation->kind == COMM_ALLOC)
        add_all(inputs->scalars, operation->forall->scalars);
    else if (operation->kind != COMM_SCHEDULE || operation->ref->class != CLASS_SHIFT)
        for (guint i = 0; i < operation->parts->len; i++)
            add_all(inputs->scalars, ((const CommRef *)operation->parts->pdata[i])->scalars);
}

static void add_evaluated(const Inputs *inputs, const CommRef *ref)
{
    g_autoptr(GPtrArray) references = g_ptr_array_new();
    for (guint i = 0; ref_is_inspected(ref) && i < ref->guards->len; i++)
        expr_list_references(g_array_index(ref->guards, Guard, i).condition, references);
    expr_list_references(ref->expr, references);
    for (guint i = 0; i < references->len; i++) {
        const Expr *reference = references->pdata[i];
        if (reference->variable->dims == 0 && !expr_uses_index(reference, ref->forall->phase->stmt->parallel))
            add_once(inputs->scalars, reference->variable);
    }
    add_all(inputs->regions, ref->prerequisites);
    if (ref_is_inspected(ref))
        add_once(inputs->masks, ref->forall->phase->stmt->mask_from);
}

static bool evaluates_its_parts(const CommOp *operation)
{
    switch (operation->kind) {
    case COMM_SCHEDULE:
    case COMM_START:
    case COMM_GET_SCALAR:
    case COMM_COMPUTE:
        return true;
    case COMM_BND:
    case COMM_ALLOC:
    case COMM_SECT:
    case COMM_KIND_COUNT:
        break;
    }
    return false;
}

Inputs inputs_of(const CommOp *operation)
{
    const Inputs inputs = {g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    inputs_add_scalars(&inputs, operation);
    for (guint i = 0; evaluates_its_parts(operation) && i < operation->parts->len; i++) {
        const CommRef *ref = operation->parts->pdata[i];
        if (ref_is_inspected(ref) || ref->class == CLASS_GET_SCALAR)
            add_evaluated(&inputs, ref);
        if (operation->kind != COMM_SCHEDULE)
            add_once(inputs.regions, ref);
    }
    return inputs;
}

void inputs_clear(Inputs *inputs)
{
    g_ptr_array_unref(inputs->scalars);
    g_ptr_array_unref(inputs->regions);
    g_ptr_array_unref(inputs->masks);
}

static bool changes_scalar(const Phase *phase, const Variable *scalar)
{
    return phase_is_control(phase) ? phase->range.index == scalar : stmt_writes(phase->stmt, scalar);
}

/*
 * All that the reference may read, to be intersected with what a phase writes. The scalars are isl parameters, and one
 * that may change has another value in the writer than in the reader. So each that the operation is not known to
 * depend on is projected out, which takes the union over its values.
 */
static __isl_give isl_set *elements_of(const CommProgram *program, const Inputs *inputs, const CommRef *ref)
{
    isl_set *elements = isl_map_range(in_context(program, isl_map_copy(ref->touched)));
    for (int k = isl_set_dim(elements, isl_dim_param) - 1; k >= 0; k--) {
        isl_id *id = isl_set_get_dim_id(elements, isl_dim_param, (unsigned)k);
        if (!g_ptr_array_find(inputs->scalars, isl_id_get_user(id), NULL))
            elements = isl_set_project_out(elements, isl_dim_param, (unsigned)k, 1);
        isl_id_free(id);
    }
    return elements;
}

static bool names_array(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer array)
{
    return reference->variable == array;
}

/* These change which of the array's copies are current, whatever they really write. */
static bool claims_whole_array(const Phase *phase, const Variable *array)
{
    switch (phase->kind) {
    case PHASE_PARALLEL:
        return parallel_declares_region(phase->stmt->parallel, CLAUSE_SEND, array);
    case PHASE_FORALL:
        return forall_scatters(phase->stmt) && stmt_writes(phase->stmt, array);
    case PHASE_SWAP:
        return stmt_writes(phase->stmt, array);
    case PHASE_EXCHANGE:
    case PHASE_WAIT:
        return stmt_visit_references(phase->stmt, names_array, (gpointer)array);
    case PHASE_SERIAL:
    case PHASE_MASTER:
    case PHASE_BARRIER:
    case PHASE_JUMP:
    case PHASE_LOOP_ENTER:
    case PHASE_LOOP_REPEAT:
        break;
    }
    return false;
}

/* The line of a write that may touch what the reference reads, or 0. */
static int line_of_write(const CommProgram *program, const Inputs *inputs, const Phase *phase, const CommRef *ref)
{
    const Variable *array = ref->expr->variable;
    if (phase_is_control(phase) || array->dims == 0 || (ref->touched == NULL && ref->exact))
        return 0;
    if (claims_whole_array(phase, array))
        return line_of(program, phase->stmt->span);
    if (!stmt_writes(phase->stmt, array))
        return 0;
    const Relations *relations = symbolic_relations(program, phase);
    g_autoptr(isl_set) read = elements_of(program, inputs, ref);
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *access = relations_access(relations, i);
        if (!access->is_write || access->reference->variable != array)
            continue;
        g_autoptr(isl_set) written = isl_map_range(in_context(program, isl_map_copy(access->touched)));
        if (isl_set_is_disjoint(read, written) != isl_bool_true)
            return line_of(program, access->reference->span);
    }
    return 0;
}

static char *change_in(const CommProgram *program, const Inputs *inputs, const Phase *phase)
{
    const int line = line_of(program, phase->stmt->span);
    for (guint i = 0; i < inputs->scalars->len; i++) {
        const Variable *scalar = inputs->scalars->pdata[i];
        if (changes_scalar(phase, scalar))
            return g_strdup_printf("%s changes at line %d", scalar->definition != NULL ? "a bound" : scalar->name,
                                   line);
    }
    if (g_ptr_array_find(inputs->masks, phase->stmt, NULL))
        return g_strdup_printf("the mask is evaluated again at line %d", line);
    for (guint i = 0; i < inputs->regions->len; i++) {
        const CommRef *ref = inputs->regions->pdata[i];
        const int written = line_of_write(program, inputs, phase, ref);
        if (written != 0)
            return g_strdup_printf("%s is written at line %d", ref->expr->variable->name, written);
    }
    return NULL;
}

char *find_change(const CommProgram *program, const Inputs *inputs, const bool *phases)
{
    const Scenario *scenario = program->instance->scenario;
    char *change = NULL;
    for (guint id = 0; change == NULL && id < scenario->phases->len; id++)
        if (phases[id])
            change = change_in(program, inputs, scenario_phase(scenario, id));
    return change;
}

char *change_between(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    g_auto(Inputs) inputs = inputs_of(later);
    inputs_add_scalars(&inputs, earlier);
    g_autofree bool *between = paths_between(program->analysis->paths, earlier->site, later->site);
    return find_change(program, &inputs, between);
}
