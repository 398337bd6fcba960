/* Compiles statements into actions, and runs those. Assignments and counted loops have their own files. */
#include "model/eval/drift.h"
#include "model/eval/machine.h"

#include <math.h>
#include <string.h>

enum { MAX_WHILE_TRIPS = 100 * 1000 * 1000 };

static ActionFlow run_block(Action *action, LaneMachine *machine, Lanes lanes)
{
    for (guint i = 0; i < action->items->len; i++) {
        Action *item = action->items->pdata[i];
        if (item->run(item, machine, lanes) == FLOW_BREAK)
            return FLOW_BREAK;
    }
    return FLOW_NEXT;
}

static ActionFlow run_if(Action *action, LaneMachine *machine, Lanes lanes)
{
    /* A copy, since the condition may point at a variable that a branch stores to. */
    int64_t *truth = action->scratch[0];
    memcpy(truth, node_run(action->value, machine, lanes), MAX(sizeof *truth, lanes.count * node_pitch(action->value)));
    for (size_t done = 0; done < lanes.count;) {
        const Lanes run = next_branch_run(action->value, truth, lanes, done);
        Action *branch = truth[done] != 0 ? action->body : action->otherwise;
        machine->operations += branch != NULL ? branch->operations * (double)run.count : 0;
        if (branch != NULL && branch->run(branch, machine, run) == FLOW_BREAK)
            return FLOW_BREAK;
        done += run.count;
    }
    return FLOW_NEXT;
}

static void fail_if_endless(const Action *action, LaneMachine *machine, int trips)
{
    if (recurrence_found(action->recurrence, machine->frame, trips))
        machine_fail(machine, FAULT_LIMIT, action->stmt->span,
                     "this while loop repeats itself, and so would reach the limit of 100,000,000 trips");
    if (trips >= DRIFT_FIRST_LOOK && (trips & (trips - 1)) == 0 &&
        loop_drifts(action->evaluator, action->evaluator->instance->scenario, machine->frame, action->stmt,
                    MAX_WHILE_TRIPS - trips))
        machine_fail(machine, FAULT_LIMIT, action->stmt->span,
                     "this while loop counts away from its bound, and so would reach the limit of 100,000,000 trips");
}

static ActionFlow run_while(Action *action, LaneMachine *machine, Lanes lanes)
{
    for (int trips = 0; node_integer(action->value, machine) != 0; trips++) {
        if (action->stmt->endless)
            machine_fail(machine, FAULT_ERROR, action->stmt->span, ENDLESS_LOOP);
        if (trips == MAX_WHILE_TRIPS)
            machine_fail(machine, FAULT_LIMIT, action->stmt->span,
                         "this while loop reached the limit of 100,000,000 trips");
        if (trips % RECURRENCE_STRIDE == 0 && trips > 0)
            fail_if_endless(action, machine, trips);
        machine->operations += action->trip.each;
        if (action->body->run(action->body, machine, lanes) == FLOW_BREAK)
            break;
    }
    return FLOW_NEXT;
}

static ActionFlow run_break(G_GNUC_UNUSED Action *action, G_GNUC_UNUSED LaneMachine *machine, G_GNUC_UNUSED Lanes lanes)
{
    return FLOW_BREAK;
}

static ActionFlow run_work(Action *action, LaneMachine *machine, Lanes lanes)
{
    const double *flops = node_run(action->value, machine, lanes);
    for (size_t lane = 0; lane < lanes.count; lane++) {
        const double amount = flops[action->value->shape == SHAPE_VARYING ? lane : 0];
        if (!(amount >= 0 && amount <= 1e30))
            machine_fail(machine, FAULT_ERROR, action->stmt->value->span, "'work' takes from 0 to 1e30 flops");
        machine->flops += amount;
        machine->operations += amount;
    }
    return FLOW_NEXT;
}

static void trace_whole_array(const Action *action, const LaneMachine *machine)
{
    const bool *traced = machine->observer->traced;
    if (traced == NULL || !traced[action->stmt->target->variable->id])
        return;
    for (int64_t offset = box_volume(&action->target->layout->bounds) - 1; offset >= 0; offset--)
        trace_access(action->target, machine, (LanePlace){.first = offset}, ONE_LANE, true);
}

static ActionFlow run_fill(Action *action, LaneMachine *machine, Lanes lanes)
{
    const Layout *layout = action->target->layout;
    const Layout row_major = {layout->bounds, layout->element_size, false};
    char *values = action->keeps_values ? machine->frame->base[action->stmt->target->variable->id] : NULL;
    if (values != NULL)
        memset(values, 0, layout_bytes(layout));
    for (guint i = 0; i < action->items->len; i++) {
        EvalNode *value = action->items->pdata[i];
        const Point element = layout_point(&row_major, i);
        const void *item = node_run(value, machine, lanes);
        if (values != NULL)
            scatter_lanes(action->target, machine, (LanePlace){.first = layout_offset(layout, &element)}, item, 0, 1);
        machine_charge(machine, value, lanes);
    }
    trace_whole_array(action, machine);
    return FLOW_NEXT;
}

static void print_line(const Action *action, const LaneMachine *machine, const Scalar *values)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < action->items->len; i++) {
        const Expr *item = action->stmt->items->pdata[i];
        const bool *is_known = action->scratch[1];
        g_autofree char *text = item->kind == EXPR_TEXT ? g_strdup(item->text)
                                : is_known[i]           ? element_to_string(item->type, &values[i])
                                                        : g_strdup("?");
        if (line->len > 0 && !g_ascii_isspace(line->str[line->len - 1]))
            g_string_append_c(line, ' ');
        g_string_append(line, text);
    }
    machine->observer->print(machine->observer->data, line->str);
}

static ActionFlow run_print(Action *action, LaneMachine *machine, Lanes lanes)
{
    Scalar *values = action->scratch[0];
    for (guint i = 0; i < action->items->len; i++) {
        EvalNode *item = action->items->pdata[i];
        memcpy(&values[i], node_run(item, machine, lanes), item->size);
        machine_charge(machine, item, lanes);
    }
    if (machine->observer->print != NULL)
        print_line(action, machine, values);
    return FLOW_NEXT;
}

static void compile_items(const ActionCompiler *compiler, Action *action)
{
    const Stmt *stmt = action->stmt;
    action->items = g_ptr_array_new();
    g_ptr_array_add(compiler->evaluator->lists, action->items);
    action->keeps_values = stmt->target != NULL && has_values(compiler, stmt->target->variable);
    bool *is_known = action->scratch[1] = compiler_allocate(compiler, stmt->items->len);
    if (stmt->kind == STMT_PRINT)
        action->scratch[0] = compiler_allocate(compiler, stmt->items->len * sizeof(Scalar));
    for (guint i = 0; i < stmt->items->len; i++) {
        gconstpointer item = stmt->items->pdata[i];
        if (stmt->kind == STMT_BLOCK) {
            g_ptr_array_add(action->items, compile_statement(compiler, item));
            continue;
        }
        is_known[i] = stmt->kind == STMT_PRINT ? can_evaluate(compiler, item) : action->keeps_values;
        EvalNode *value = (is_known[i] ? compile_value : compile_effects)(compiler, item, true);
        g_ptr_array_add(action->items, action->keeps_values && action->target != NULL
                                           ? compile_conversion(compiler, value, action->target->type)
                                           : value);
    }
}

/* For the kinds whose parts need no care of their own. */
static void compile_parts(const ActionCompiler *compiler, Action *action, ActionRun run)
{
    const Stmt *stmt = action->stmt;
    action->run = run;
    action->value = stmt->value != NULL ? compile_value(compiler, stmt->value, false) : NULL;
    action->target = stmt->target != NULL ? compile_reference(compiler, stmt->target, true) : NULL;
    action->body = compile_statement(compiler, stmt->body);
    action->otherwise = compile_statement(compiler, stmt->otherwise);
    if (stmt->items != NULL)
        compile_items(compiler, action);
}

static void compile_if(const ActionCompiler *compiler, Action *action)
{
    const Stmt *stmt = action->stmt;
    compile_parts(compiler, action, run_if);
    action->scratch[0] = compiler_allocate(compiler, STRIP_LANES * sizeof(int64_t));
    if (action->body != NULL)
        action->body->operations = branch_operations(stmt, stmt->body, &compiler->evaluator->weights);
    if (action->otherwise != NULL)
        action->otherwise->operations = branch_operations(stmt, stmt->otherwise, &compiler->evaluator->weights);
}

Action *compile_statement(const ActionCompiler *compiler, const Stmt *stmt)
{
    if (stmt == NULL)
        return NULL;
    if (stmt->kind == STMT_MASTER)
        return compile_statement(compiler, stmt->body);
    if (stmt->kind == STMT_BLOCK && stmt->items->len == 1)
        return compile_statement(compiler, stmt->items->pdata[0]);

    Action *action = compiler_allocate(compiler, sizeof(Action));
    action->stmt = stmt;
    if (compile_without_values(compiler, action))
        return action;
    switch (stmt->kind) {
    case STMT_ASSIGN:
        compile_assignment(compiler, action);
        break;
    case STMT_FOR:
    case STMT_PARALLEL:
        compile_loop(compiler, action);
        break;
    case STMT_BLOCK:
        compile_parts(compiler, action, run_block);
        break;
    case STMT_FILL:
        compile_parts(compiler, action, run_fill);
        break;
    case STMT_WHILE:
        compile_parts(compiler, action, run_while);
        action->trip = trip_operations(stmt, &compiler->evaluator->weights);
        action->evaluator = compiler->evaluator;
        action->recurrence = recurrence_new(compiler->evaluator->instance, compiler->evaluator->has_values, stmt);
        g_ptr_array_add(compiler->evaluator->recurrences, action->recurrence);
        break;
    case STMT_BREAK:
        compile_parts(compiler, action, run_break);
        break;
    case STMT_WORK:
        compile_parts(compiler, action, run_work);
        break;
    case STMT_PRINT:
        compile_parts(compiler, action, run_print);
        break;
    case STMT_IF:
        compile_if(compiler, action);
        break;
    case STMT_LOAD:
    case STMT_MASTER:
    case STMT_FORALL:
    case STMT_SWAP:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        g_assert_not_reached(); /* a master was unwrapped above, and the others are run without an action */
    }
    return action;
}
