#include "model/eval/machine.h"

#include <string.h>

static const Observer nobody;

Evaluator *evaluator_new(const Instance *instance)
{
    return evaluator_new_partial(instance, instance->has_values);
}

Evaluator *evaluator_new_partial(const Instance *instance, const bool *has_values)
{
    Evaluator *evaluator = g_new(Evaluator, 1);
    *evaluator = (Evaluator){.instance = instance,
                             .has_values = has_values,
                             .compiled = g_hash_table_new(NULL, NULL),
                             .blocks = g_ptr_array_new_with_free_func(g_free),
                             .lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                             .arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                             .recurrences = g_ptr_array_new_with_free_func((GDestroyNotify)recurrence_free),
                             .strip_log = strip_log_new()};
    return evaluator;
}

void evaluator_weigh_operations(Evaluator *evaluator, OperationWeights weights)
{
    evaluator->weights = weights;
}

void evaluator_free(Evaluator *evaluator)
{
    g_hash_table_unref(evaluator->compiled);
    g_ptr_array_unref(evaluator->blocks);
    g_ptr_array_unref(evaluator->lists);
    g_ptr_array_unref(evaluator->arrays);
    g_ptr_array_unref(evaluator->recurrences);
    strip_log_free(evaluator->strip_log);
    g_free(evaluator);
}

gpointer compiler_allocate(const ActionCompiler *compiler, size_t size)
{
    gpointer block = g_malloc0(size);
    g_ptr_array_add(compiler->evaluator->blocks, block);
    return block;
}

LaneMachine machine_new(const Frame *frame, const Observer *observer, Fault *fault)
{
    return (LaneMachine){.frame = frame, .observer = observer != NULL ? observer : &nobody, .fault = fault};
}

void machine_fail(LaneMachine *machine, FaultKind kind, Span span, const char *message)
{
    fault_set(machine->fault, kind, span, message);
    longjmp(*machine->on_fault, 1);
}

static EvalNode *compiled_expression(Evaluator *evaluator, const Expr *expr)
{
    EvalNode *node = g_hash_table_lookup(evaluator->compiled, expr);
    if (node == NULL) {
        node = compile_value(&(ActionCompiler){.evaluator = evaluator}, expr, false);
        g_hash_table_insert(evaluator->compiled, (gpointer)expr, node);
    }
    return node;
}

bool eval_expression(Evaluator *evaluator, const Frame *frame, const Expr *expr, Scalar *value, Fault *fault)
{
    jmp_buf on_fault;
    if (setjmp(on_fault) != 0)
        return false;
    EvalNode *node = compiled_expression(evaluator, expr);
    LaneMachine machine = {.frame = frame, .observer = &nobody, .fault = fault, .on_fault = &on_fault};
    *value = (Scalar){.complex128 = 0};
    memcpy(value, node_run(node, &machine, ONE_LANE), node->size);
    return true;
}

bool eval_trips(Evaluator *evaluator, const Frame *frame, const LoopRange *range, Trips *trips, Fault *fault)
{
    jmp_buf on_fault;
    if (setjmp(on_fault) != 0)
        return false;
    EvalNode *const bound[] = {compiled_expression(evaluator, range->first),
                               compiled_expression(evaluator, range->last),
                               compiled_expression(evaluator, range->step)};
    *trips = machine_trips(&(LaneMachine){.frame = frame, .observer = &nobody, .fault = fault, .on_fault = &on_fault},
                           bound);
    return true;
}

static void run_guarded(Action *action, LaneMachine *machine, Outcome *outcome)
{
    jmp_buf on_fault;
    machine->on_fault = &on_fault;
    if (setjmp(on_fault) == 0)
        outcome->broke = action->run(action, machine, ONE_LANE) == FLOW_BREAK;
    machine->on_fault = NULL;
}

Outcome eval_statement(Evaluator *evaluator, const Frame *frame, const Stmt *stmt, const Share *share,
                       const Observer *observer)
{
    if (stmt->kind == STMT_FORALL)
        return eval_forall(evaluator, frame, &(ForallWork){stmt, NULL}, 1, share != NULL ? &(Portion){share, 1} : NULL,
                           observer, &(guint){0});
    Action *action = g_hash_table_lookup(evaluator->compiled, stmt);
    if (action == NULL) {
        action = compile_statement(&(ActionCompiler){.evaluator = evaluator, .outermost = stmt->parallel}, stmt);
        action->operations = stmt_operations(stmt, &evaluator->weights);
        g_hash_table_insert(evaluator->compiled, (gpointer)stmt, action);
    }
    Outcome outcome = {0};
    LaneMachine machine = machine_new(frame, observer, &outcome.fault);
    machine.share = share;
    run_guarded(action, &machine, &outcome);
    outcome.flops = machine.flops;
    outcome.operations = action->operations + machine.operations;
    return outcome;
}

char *eval_describe_scalars(const Instance *instance, const Frame *frame, const Expr *expr)
{
    GString *text = g_string_new(NULL);
    for (guint id = 0; id < instance->scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(instance->scenario, id);
        if (variable->dims > 0 || expr_find_reference(expr, variable) == NULL)
            continue;
        g_autofree char *value = element_to_string(
            variable->type, variable->role == ROLE_PARAMETER ? &instance->parameter[id] : frame->base[id]);
        g_string_append_printf(text, "%s%s = %s", text->len > 0 ? ", " : "", variable->name, value);
    }
    return g_string_free(text, FALSE);
}
