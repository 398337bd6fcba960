/* Compiles expressions into nodes, and runs those. References are in reference.c. */
#include "model/eval/machine.h"
#include "model/scenario/steering.h"

#include <string.h>

static EvalNode *compile(const ActionCompiler *compiler, const Expr *expr, bool priced);

EvalNode *eval_node_new(const ActionCompiler *compiler, const Expr *expr, EvalNodeRun run, Shape shape,
                        ElementType type)
{
    EvalNode *node = compiler_allocate(compiler, sizeof(EvalNode));
    *node = (EvalNode){.run = run, .shape = shape, .type = type, .size = element_info(type)->size, .expr = expr};
    node->buffer = compiler_allocate(compiler, node->size * (shape == SHAPE_VARYING ? STRIP_LANES : 1));
    return node;
}

static EvalNode *with_operand(EvalNode *node, EvalNode *operand)
{
    node->operand[node->count++] = operand;
    node->flops += operand->flops;
    return node;
}

static size_t values_in(const EvalNode *node, Lanes lanes)
{
    return node->shape == SHAPE_VARYING ? lanes.count : 1;
}

static const void *run_constant(EvalNode *node, G_GNUC_UNUSED LaneMachine *machine, G_GNUC_UNUSED Lanes lanes)
{
    return node->buffer;
}

static EvalNode *compile_constant(const ActionCompiler *compiler, const Expr *expr, const void *value)
{
    EvalNode *node = eval_node_new(compiler, expr, run_constant, SHAPE_UNIFORM, expr->type);
    memcpy(node->buffer, value, node->size);
    return node;
}

/* Works out now what has only constant operands, unless that faults: the code may never run. */
static EvalNode *fold_constants(EvalNode *node)
{
    for (int i = 0; i < node->count; i++)
        if (node->operand[i]->run != run_constant)
            return node;
    Fault fault;
    jmp_buf on_fault;
    if (setjmp(on_fault) == 0) {
        node_run(node, &(LaneMachine){.fault = &fault, .on_fault = &on_fault}, ONE_LANE);
        node->run = run_constant;
    }
    return node;
}

static EvalNode *compile_control(const ActionCompiler *compiler, const Expr *expr, const Variable *control,
                                 int64_t shift)
{
    EvalNode *node = eval_node_new(compiler, expr, run_shifted_control,
                                   control == compiler->strip_index ? SHAPE_RAMP : SHAPE_UNIFORM, TYPE_INT64);
    node->control = control;
    node->shift = shift;
    return node;
}

static const void *run_spread_ramp(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    const int64_t first = *(const int64_t *)node_run(node->operand[0], machine, lanes);
    const int64_t slope = node->operand[0]->slope;
    int64_t *values = node->buffer;
    for (size_t lane = 0; lane < lanes.count; lane++)
        values[lane] = ramp_at(first, slope, lane);
    return values;
}

static EvalNode *without_ramp(const ActionCompiler *compiler, EvalNode *node)
{
    if (node->shape != SHAPE_RAMP)
        return node;
    return with_operand(eval_node_new(compiler, node->expr, run_spread_ramp, SHAPE_VARYING, TYPE_INT64), node);
}

void convert_lanes(ElementType to, ElementType from, void *out, const void *in, size_t count)
{
    const ElementInfo *source = element_info(from);
    if (source->wide == to) {
        source->widen(out, in, count);
        return;
    }
    Scalar wide[STRIP_LANES];
    if (source->wide != from)
        source->widen(wide, in, count);
    element_info(to)->from_wide[source->wide](out, source->wide != from ? wide : in, count);
}

static const void *run_conversion(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    EvalNode *operand = node->operand[0];
    convert_lanes(node->type, operand->type, node->buffer, node_run(operand, machine, lanes), values_in(node, lanes));
    return node->buffer;
}

EvalNode *compile_conversion(const ActionCompiler *compiler, EvalNode *value, ElementType type)
{
    if (value->type == type)
        return value;
    value = without_ramp(compiler, value);
    return fold_constants(
        with_operand(eval_node_new(compiler, value->expr, run_conversion, value->shape, type), value));
}

void check_divisors(LaneMachine *machine, Operator op, const EvalNode *divisor, const void *values, Lanes lanes)
{
    if ((op != OP_DIV && op != OP_REM && op != OP_MOD) || !element_is_integer(divisor->type))
        return;
    for (size_t lane = 0; lane < values_in(divisor, lanes); lane++)
        if (((const int64_t *)values)[lane] == 0)
            machine_fail(machine, FAULT_ERROR, divisor->expr->span, "integer division by zero");
}

static const void *run_unary(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    node->kernel(node->buffer, node_run(node->operand[0], machine, lanes), NULL, values_in(node, lanes),
                 KERNEL_LANEWISE);
    return node->buffer;
}

static const void *run_binary(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    const void *left = node_run(node->operand[0], machine, lanes);
    const void *right = node_run(node->operand[1], machine, lanes);
    check_divisors(machine, node->expr->op, node->operand[1], right, lanes);
    const KernelMode mode = node->operand[0]->shape == node->operand[1]->shape ? KERNEL_LANEWISE
                            : node->operand[0]->shape == SHAPE_UNIFORM         ? KERNEL_LEFT_UNIFORM
                                                                               : KERNEL_RIGHT_UNIFORM;
    node->kernel(node->buffer, left, right, values_in(node, lanes), mode);
    return node->buffer;
}

/* Sums and multiples of ramps are ramps. A uniform integer is a ramp without slope. */
static const void *run_linear(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    const uint64_t a = *(const uint64_t *)node_run(node->operand[0], machine, lanes);
    const uint64_t b = *(const uint64_t *)node_run(node->operand[1], machine, lanes);
    const uint64_t a_slope = (uint64_t)node->operand[0]->slope;
    const uint64_t b_slope = (uint64_t)node->operand[1]->slope;
    const Operator op = node->expr->op;
    *(uint64_t *)node->buffer = op == OP_ADD ? a + b : op == OP_SUB ? a - b : a * b;
    node->slope = (int64_t)(op == OP_ADD   ? a_slope + b_slope
                            : op == OP_SUB ? a_slope - b_slope
                                           : a * b_slope + b * a_slope);
    return node->buffer;
}

static bool is_linear(const Expr *expr, const EvalNode *left, const EvalNode *right)
{
    if (expr->type != TYPE_INT64 || left->shape == SHAPE_VARYING || right->shape == SHAPE_VARYING)
        return false;
    return expr->op == OP_ADD || expr->op == OP_SUB ||
           (expr->op == OP_MUL && (left->shape == SHAPE_UNIFORM || right->shape == SHAPE_UNIFORM));
}

/* NULL unless there is a node that does this operation together with those below it. */
static EvalNode *compile_fused(const ActionCompiler *compiler, const Expr *expr, EvalNode *left, EvalNode *right)
{
    if (left->control == NULL || right->run != run_constant || expr->type != TYPE_INT64 ||
        (expr->op != OP_ADD && expr->op != OP_SUB))
        return compile_chain(compiler, expr, left, right);
    const uint64_t constant = *(const uint64_t *)right->buffer;
    EvalNode *node = compile_control(compiler, expr, left->control,
                                     (int64_t)((uint64_t)left->shift + (expr->op == OP_ADD ? constant : 0 - constant)));
    node->flops = left->flops + right->flops;
    return node;
}

static EvalNode *compile_operation(const ActionCompiler *compiler, const Expr *expr, bool priced)
{
    EvalNode *left = compile(compiler, expr->operand[0], priced);
    EvalNode *right = expr->count == 2 ? compile(compiler, expr->operand[1], priced) : NULL;
    EvalNode *fused = right != NULL ? compile_fused(compiler, expr, left, right) : NULL;
    if (fused != NULL) {
        fused->flops += priced ? expr_own_flops(expr) : 0;
        return fused->control != NULL ? fused : fold_constants(fused);
    }
    const bool linear = right != NULL && is_linear(expr, left, right);
    if (!linear) {
        left = without_ramp(compiler, left);
        right = right != NULL ? without_ramp(compiler, right) : NULL;
    }
    EvalNode *node = eval_node_new(compiler, expr,
                                   linear          ? run_linear
                                   : right != NULL ? run_binary
                                                   : run_unary,
                                   right != NULL ? shape_of_both(left->shape, right->shape) : left->shape, expr->type);
    node->kernel = kernel_for(expr->op, left->type);
    with_operand(node, left);
    if (right != NULL)
        with_operand(node, right);
    node->flops += priced ? expr_own_flops(expr) : 0;
    return fold_constants(node);
}

Lanes next_branch_run(const EvalNode *condition, const int64_t *truth, Lanes lanes, size_t done)
{
    size_t end = condition->shape == SHAPE_UNIFORM ? lanes.count : done + 1;
    while (end < lanes.count && (truth[end] != 0) == (truth[done] != 0))
        end++;
    return (Lanes){lanes.first + done, end - done};
}

static const void *run_choice(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    const int64_t *truth = node_run(node->operand[0], machine, lanes);
    for (size_t done = 0; done < lanes.count;) {
        const Lanes run = next_branch_run(node->operand[0], truth, lanes, done);
        EvalNode *branch = node->operand[truth[done] != 0 ? 1 : 2];
        const char *values = node_run(branch, machine, run);
        machine_charge(machine, branch, run);
        if (run.count == lanes.count && branch->shape == node->shape)
            return values;
        for (size_t lane = 0; lane < run.count; lane++)
            memcpy((char *)node->buffer + (done + lane) * node->size, values + lane * node_pitch(branch), node->size);
        done += run.count;
    }
    return node->buffer;
}

static EvalNode *compile_choice(const ActionCompiler *compiler, const Expr *expr, bool priced)
{
    if (expr_ignores_condition(expr))
        return compile_read_then_value(compiler, expr, compile_value(compiler, expr->operand[1], priced));
    EvalNode *condition = compile_value(compiler, expr->operand[0], false);
    EvalNode *then = compile_value(compiler, expr->operand[1], priced && expr->op == OP_NONE);
    EvalNode *otherwise = compile_value(compiler, expr->operand[2], priced && expr->op == OP_NONE);
    const Shape shape = shape_of_both(condition->shape, shape_of_both(then->shape, otherwise->shape));
    EvalNode *node = eval_node_new(compiler, expr, run_choice, shape, expr->type);
    with_operand(with_operand(with_operand(node, condition), then), otherwise);
    node->flops = 0;
    return node;
}

static EvalNode *compile(const ActionCompiler *compiler, const Expr *expr, bool priced)
{
    switch (expr->kind) {
    case EXPR_REFERENCE:
        if (expr->variable->role == ROLE_PARAMETER)
            return compile_constant(compiler, expr, &compiler->evaluator->instance->parameter[expr->variable->id]);
        if (expr->variable->role == ROLE_CONTROL && expr->variable->type == TYPE_INT64 && expr->type == TYPE_INT64)
            return compile_control(compiler, expr, expr->variable, 0);
        return compile_conversion(compiler, compile_reference(compiler, expr, false), expr->type);
    case EXPR_CONVERT:
        return compile_conversion(compiler, compile(compiler, expr->operand[0], priced), expr->type);
    case EXPR_OPERATION:
        return compile_operation(compiler, expr, priced);
    case EXPR_CHOICE:
        return compile_choice(compiler, expr, priced);
    case EXPR_CONSTANT:
    case EXPR_TEXT:
        break;
    }
    return compile_constant(compiler, expr, &expr->constant);
}

EvalNode *compile_value(const ActionCompiler *compiler, const Expr *expr, bool priced)
{
    return without_ramp(compiler, compile(compiler, expr, priced));
}

EvalNode *compile_subscript(const ActionCompiler *compiler, const Expr *expr)
{
    return compile(compiler, expr, false);
}
