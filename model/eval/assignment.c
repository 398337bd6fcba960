/* "target = value" and "target op= value". */
#include "model/eval/machine.h"

#include <string.h>

static const void *run_value(const Action *action, LaneMachine *machine, Lanes lanes)
{
    const void *values = node_run(action->value, machine, lanes);
    machine_charge(machine, action->value, lanes);
    check_divisors(machine, action->stmt->op, action->value, values, lanes);
    return values;
}

/* The new values of `count` distinct elements, in the target's type. */
static const void *combine(const Action *action, const void *old, const void *values, size_t count)
{
    const ElementType stored = action->target->type;
    const ElementType computed = action->value->type;
    const KernelMode mode = action->value->shape == SHAPE_UNIFORM ? KERNEL_RIGHT_UNIFORM : KERNEL_LANEWISE;
    if (stored == computed) {
        action->kernel(action->scratch[0], old, values, count, mode);
        return action->scratch[0];
    }
    convert_lanes(computed, stored, action->scratch[0], old, count);
    action->kernel(action->scratch[1], action->scratch[0], values, count, mode);
    convert_lanes(stored, computed, action->scratch[0], action->scratch[1], count);
    return action->scratch[0];
}

static void update(const Action *action, const LaneMachine *machine, LanePlace place, const void *values, size_t count)
{
    const EvalNode *target = action->target;
    scatter_lanes(target, machine, place, combine(action, gather_lanes(target, machine, place, count), values, count),
                  target->size, count);
}

static void report_terms(const Action *action, const LaneMachine *machine, LanePlace place, const char *values,
                         size_t count)
{
    const Observer *observer = machine->observer;
    const size_t pitch = node_pitch(action->value);
    const size_t together = place.offsets == NULL && place.stride == 0 && pitch != 0 ? count : 1;
    for (size_t lane = 0; lane < count; lane += together)
        observer->terms(observer->data, action->stmt->target->variable, place_at(place, lane), action->value->type,
                        values + lane * pitch, together);
}

static ActionFlow run_update(Action *action, LaneMachine *machine, Lanes lanes)
{
    const char *values = run_value(action, machine, lanes);
    EvalNode *target = action->target;
    const LanePlace place = locate_lanes(target, machine, lanes, true);
    trace_access(target, machine, place, lanes, false);
    trace_store(target, machine, place, lanes);
    if (action->reports_terms && machine->observer->terms != NULL)
        report_terms(action, machine, place, values, lanes.count);

    const size_t pitch = node_pitch(action->value);
    if (lanes.count == 1 || (place.offsets == NULL && place.stride != 0)) {
        update(action, machine, place, values, lanes.count);
    } else if (place.offsets == NULL && pitch != 0 && target->type == action->value->type) {
        action->kernel((void *)gather_lanes(target, machine, place, 1), NULL, values, lanes.count, KERNEL_FOLD);
    } else {
        /* Lanes may meet on an element, so they take turns. */
        for (size_t lane = 0; lane < lanes.count; lane++)
            update(action, machine, (LanePlace){.first = place_at(place, lane)}, values + lane * pitch, 1);
    }
    return FLOW_NEXT;
}

static ActionFlow run_store(Action *action, LaneMachine *machine, Lanes lanes)
{
    const void *values = run_value(action, machine, lanes);
    const LanePlace place = locate_lanes(action->target, machine, lanes, true);
    trace_store(action->target, machine, place, lanes);
    scatter_lanes(action->target, machine, place, values, node_pitch(action->value), lanes.count);
    return FLOW_NEXT;
}

/* To a scalar declared in a strip loop, which has a value for each lane. */
static ActionFlow run_store_lanes(Action *action, LaneMachine *machine, Lanes lanes)
{
    const size_t size = action->target->size;
    char *stored = (char *)action->target->buffer + lanes.first * size;
    const char *values = run_value(action, machine, lanes);
    if (action->stmt->op != OP_NONE)
        memcpy(stored, combine(action, stored, values, lanes.count), lanes.count * size);
    else if (action->value->shape == SHAPE_VARYING)
        memmove(stored, values, lanes.count * size);
    else
        for (size_t lane = 0; lane < lanes.count; lane++)
            memcpy(stored + lane * size, values, size);
    return FLOW_NEXT;
}

void compile_assignment(const ActionCompiler *compiler, Action *action)
{
    const Stmt *stmt = action->stmt;
    const Variable *variable = stmt->target->variable;
    if (stmt->declares && compiler->lane_storage != NULL)
        g_hash_table_insert(compiler->lane_storage, (gpointer)variable,
                            compiler_allocate(compiler, STRIP_LANES * element_info(variable->type)->size));
    action->value = compile_value(compiler, stmt->value, variable->role != ROLE_CONTROL);
    action->target = compile_reference(compiler, stmt->target, true);
    action->run = action->target->layout == NULL ? run_store_lanes : stmt->op == OP_NONE ? run_store : run_update;
    if (stmt->op == OP_NONE) {
        action->value = compile_conversion(compiler, action->value, variable->type);
        if (action->run == run_store && node_is_chain(action->value) && action->value->shape == SHAPE_VARYING)
            action->run = run_store_of_chain;
        return;
    }
    action->value->flops += operator_flops(stmt->op);
    action->kernel = kernel_for(stmt->op, action->value->type);
    for (size_t i = 0; i < G_N_ELEMENTS(action->scratch); i++)
        action->scratch[i] =
            compiler_allocate(compiler, sizeof(Scalar) * (compiler->strip_index != NULL ? STRIP_LANES : 1));
    const Reduction *reduction =
        compiler->outermost != NULL ? parallel_find_reduction(compiler->outermost, variable) : NULL;
    action->reports_terms = reduction != NULL && reduce_rounds(reduction->op, variable->type);
}
