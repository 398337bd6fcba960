/* What a statement does apart from computing values: it costs flops, and it touches elements. */
#include "model/eval/machine.h"
#include "model/scenario/steering.h"

bool has_values(const ActionCompiler *compiler, const Variable *variable)
{
    return compiler->evaluator->has_values == NULL || compiler->evaluator->has_values[variable->id];
}

bool can_evaluate(const ActionCompiler *compiler, const Expr *expr)
{
    const bool *known = compiler->evaluator->has_values;
    return known == NULL || expr_find_member(expr, known, false) == NULL;
}

static const void *run_operands(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    for (int i = 0; i < node->count; i++)
        node_run(node->operand[i], machine, lanes);
    return node->buffer;
}

static const void *run_touch(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    if (machine->observer->locates)
        trace_access(node, machine, locate_lanes(node, machine, lanes, false), lanes, false);
    return node->buffer;
}

static const void *run_known_choice(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    const int64_t *truth = node_run(node->operand[0], machine, lanes);
    for (size_t done = 0; done < lanes.count;) {
        const Lanes run = next_branch_run(node->operand[0], truth, lanes, done);
        EvalNode *branch = node->operand[truth[done] != 0 ? 1 : 2];
        node_run(branch, machine, run);
        machine_charge(machine, branch, run);
        done += run.count;
    }
    return node->buffer;
}

static bool can_locate(const ActionCompiler *compiler, const Expr *reference)
{
    const Variable *variable = reference->variable;
    bool can = variable_is_data(variable) &&
               (compiler->lane_storage == NULL || !g_hash_table_contains(compiler->lane_storage, variable));
    for (int d = 0; can && d < reference->count; d++)
        can = can_evaluate(compiler, reference->operand[d]);
    return can;
}

/* No value passes through it, so it can't keep trips from running side by side. */
static EvalNode *compile_place(const ActionCompiler *compiler, const Expr *reference, bool is_write)
{
    EvalNode *node = compile_reference(compiler, reference, is_write);
    if (compiler->strip_references != NULL)
        g_array_set_size(compiler->strip_references, compiler->strip_references->len - 1);
    return node;
}

EvalNode *compile_effects(const ActionCompiler *compiler, const Expr *expr, bool priced)
{
    if (expr->kind == EXPR_REFERENCE && can_locate(compiler, expr)) {
        EvalNode *touch = compile_place(compiler, expr, false);
        touch->run = run_touch;
        return touch;
    }
    const bool is_choice = expr->kind == EXPR_CHOICE;
    const bool decided = is_choice && can_evaluate(compiler, expr->operand[0]);
    EvalNode *node =
        eval_node_new(compiler, expr, decided ? run_known_choice : run_operands, SHAPE_UNIFORM, TYPE_INT64);
    priced &= expr->kind != EXPR_REFERENCE && !(is_choice && expr->op != OP_NONE);
    node->flops = priced ? expr_own_flops(expr) : 0;
    for (; node->count < expr->count; node->count++) {
        const int i = node->count;
        node->operand[i] = decided && i == 0
                               ? compile_value(compiler, expr->operand[0], false)
                               : compile_effects(compiler, expr->operand[i], priced && !(is_choice && i == 0));
        node->flops += !is_choice || (!decided && i == 1) ? node->operand[i]->flops : 0;
    }
    return node;
}

static const void *run_read_then_value(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    node_run(node->operand[0], machine, lanes);
    return node_run(node->operand[1], machine, lanes);
}

EvalNode *compile_read_then_value(const ActionCompiler *compiler, const Expr *choice, EvalNode *value)
{
    EvalNode *node = eval_node_new(compiler, choice, run_read_then_value, value->shape, value->type);
    node->count = 2;
    node->operand[0] = compile_effects(compiler, choice->operand[0], false);
    node->operand[1] = value;
    node->flops = value->flops;
    return node;
}

static void run_and_charge(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    node_run(node, machine, lanes);
    machine_charge(machine, node, lanes);
}

static ActionFlow run_assignment(Action *action, LaneMachine *machine, Lanes lanes)
{
    run_and_charge(action->value, machine, lanes);
    EvalNode *target = action->target;
    if (target->layout == NULL) {
        node_run(target, machine, lanes);
    } else if (machine->observer->locates) {
        const LanePlace place = locate_lanes(target, machine, lanes, true);
        if (action->stmt->op != OP_NONE)
            trace_access(target, machine, place, lanes, false);
        trace_access(target, machine, place, lanes, true);
    }
    return FLOW_NEXT;
}

static ActionFlow run_both_ways(Action *action, LaneMachine *machine, Lanes lanes)
{
    node_run(action->value, machine, lanes);
    if (action->body != NULL)
        action->body->run(action->body, machine, lanes);
    const double flops = machine->flops;
    if (action->otherwise != NULL)
        action->otherwise->run(action->otherwise, machine, lanes);
    machine->flops = flops;
    return FLOW_NEXT;
}

bool compile_without_values(const ActionCompiler *compiler, Action *action)
{
    const Stmt *stmt = action->stmt;
    switch (stmt->kind) {
    case STMT_ASSIGN:
        if (has_values(compiler, stmt->target->variable))
            break;
        action->run = run_assignment;
        action->value = compile_effects(compiler, stmt->value, stmt->target->variable->role != ROLE_CONTROL);
        action->value->flops += operator_flops(stmt->op);
        action->target = can_locate(compiler, stmt->target) ? compile_place(compiler, stmt->target, true)
                                                            : compile_effects(compiler, stmt->target, false);
        break;
    case STMT_IF:
    case STMT_WORK:
        if (can_evaluate(compiler, stmt->value))
            break;
        action->run = run_both_ways;
        action->value = compile_effects(compiler, stmt->value, false);
        action->body = compile_statement(compiler, stmt->body);
        action->otherwise = compile_statement(compiler, stmt->otherwise);
        break;
    case STMT_BLOCK:
    case STMT_FILL:
    case STMT_LOAD:
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_BREAK:
    case STMT_PRINT:
    case STMT_MASTER:
    case STMT_PARALLEL:
    case STMT_FORALL:
    case STMT_SWAP:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        break;
    }
    return action->run != NULL;
}

typedef struct {
    const ActionCompiler *compiler;
    const Stmt *loop;
    const Variable *index;
} Likeness;

static bool changes_between_trips(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer data)
{
    const Likeness *likeness = data;
    return reference->variable == likeness->index || stmt_writes(likeness->loop, reference->variable);
}

static bool steers_trips_apart(const Steering *steering, gpointer data)
{
    const Likeness *likeness = data;
    return steering->kind != STEERS_SUBSCRIPT && steering->kind != STEERS_CLAUSE && !steering->is_idle &&
           expr_visit_references(steering->expr, changes_between_trips, (gpointer)likeness);
}

static bool leaves_something_behind(const Stmt *stmt, gpointer data)
{
    const Likeness *likeness = data;
    const Variable *variable = stmt->target != NULL ? stmt->target->variable : NULL;
    return stmt->kind == STMT_PRINT || stmt->loop == likeness->loop ||
           (variable != NULL && has_values(likeness->compiler, variable) &&
            variable->span.start <= likeness->loop->span.start);
}

bool has_like_trips(const ActionCompiler *compiler, const Stmt *loop, const Variable *index)
{
    Likeness likeness = {compiler, loop, index};
    const bool has_saved_mask = loop->kind == STMT_FORALL && (loop->body == NULL || loop->mask_from != NULL);
    return compiler->evaluator->has_values != NULL && !has_saved_mask &&
           !stmt_visit(loop, leaves_something_behind, &likeness) &&
           !stmt_visit_steering(loop, steers_trips_apart, &likeness);
}
