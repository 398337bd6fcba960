/* References to variables: where their lanes lie, whether that is in bounds, and moving values to and from there. */
#include "model/eval/machine.h"

#include <string.h>

static int64_t subscript_at(const EvalNode *subscript, const int64_t *values, size_t lane)
{
    return subscript->shape == SHAPE_VARYING ? values[lane] : ramp_at(values[0], subscript->slope, lane);
}

static _Noreturn void fail_out_of_bounds(const EvalNode *node, LaneMachine *machine, const Point *element, size_t lane,
                                         bool is_write)
{
    Fault *fault = machine->fault;
    fault_set(fault, FAULT_OUT_OF_BOUNDS, node->expr->span, "this subscript is outside the array");
    fault->reference = node->expr;
    fault->is_write = is_write;
    fault->element = *element;
    int depth = 0;
    for (const Variable *index = node->expr->inner_index; index != NULL; index = index->outer_index)
        fault->indices[depth++] = ramp_at(*frame_control(machine->frame, index),
                                          index == machine->strip_index ? machine->strip_step : 0, lane);
    longjmp(*machine->on_fault, 1);
}

static LanePlace locate_each_lane(EvalNode *node, LaneMachine *machine, const int64_t *const *subscripts, Lanes lanes,
                                  bool is_write)
{
    for (size_t lane = 0; lane < lanes.count; lane++) {
        Point element;
        bool inside = true;
        uint64_t offset = 0;
        for (int d = 0; d < node->count; d++) {
            const Range *bounds = &node->layout->bounds.range[d];
            element.at[d] = subscript_at(node->operand[d], subscripts[d], lane);
            inside &= element.at[d] >= bounds->lo && element.at[d] <= bounds->hi;
            offset += ((uint64_t)element.at[d] - (uint64_t)bounds->lo) * (uint64_t)node->stride[d];
        }
        if (!inside)
            fail_out_of_bounds(node, machine, &element, lanes.first + lane, is_write);
        node->offsets[lane] = (int64_t)offset;
    }
    return (LanePlace){.offsets = node->offsets};
}

LanePlace locate_lanes(EvalNode *reference, LaneMachine *machine, Lanes lanes, bool is_write)
{
    const int64_t *subscripts[BOX_MAX_DIMS];
    for (int d = 0; d < reference->count; d++)
        subscripts[d] = reference->operand[d]->control != NULL
                            ? run_shifted_control(reference->operand[d], machine, lanes)
                            : node_run(reference->operand[d], machine, lanes);

    LanePlace place = {0, 0, NULL};
    for (int d = 0; d < reference->count; d++) {
        const Range *bounds = &reference->layout->bounds.range[d];
        const int64_t first = subscripts[d][0];
        const int64_t slope = lanes.count > 1 ? reference->operand[d]->slope : 0;
        const __int128 last = first + (__int128)slope * (int64_t)(lanes.count - 1);
        const bool evenly_spaced = lanes.count == 1 || reference->operand[d]->shape != SHAPE_VARYING;
        if (!evenly_spaced || first < bounds->lo || first > bounds->hi || last < bounds->lo || last > bounds->hi)
            return locate_each_lane(reference, machine, subscripts, lanes, is_write);
        place.first += (first - bounds->lo) * reference->stride[d];
        place.stride += slope * reference->stride[d];
    }
    return place;
}

void append_lane_offsets(GArray *offsets, LanePlace place, size_t count)
{
    const guint before = offsets->len;
    g_array_set_size(offsets, before + (guint)count);
    for (size_t lane = 0; lane < count; lane++)
        g_array_index(offsets, int64_t, before + lane) = place_at(place, lane);
}

static inline void copy_element(void *to, const void *from, size_t size)
{
    if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else
        memmove(to, from, size);
}

/* NULL if the values lie in the left elements. */
static char *memory_of(const EvalNode *reference, const LaneMachine *machine)
{
    const GArray *bindings = machine->work != NULL ? machine->work->bindings : NULL;
    for (guint i = 0; bindings != NULL && i < bindings->len; i++)
        if (g_array_index(bindings, Binding, i).reference == reference->expr)
            return g_array_index(bindings, Binding, i).memory;
    return machine->frame->base[reference->expr->variable->id];
}

static const void *gather_from(const EvalNode *reference, const char *base, LanePlace place, size_t count)
{
    const size_t size = reference->size;
    if (place.offsets == NULL && (place.stride == 1 || count == 1))
        return base + (size_t)place.first * size;
    for (size_t lane = 0; lane < count; lane++)
        copy_element((char *)reference->buffer + lane * size, base + (size_t)place_at(place, lane) * size, size);
    return reference->buffer;
}

const void *gather_lanes(const EvalNode *reference, const LaneMachine *machine, LanePlace place, size_t count)
{
    return gather_from(reference, memory_of(reference, machine), place, count);
}

void *lanes_in_memory(const EvalNode *reference, const LaneMachine *machine, LanePlace place, size_t count)
{
    return place.offsets == NULL && (place.stride == 1 || count == 1)
               ? memory_of(reference, machine) + (size_t)place.first * reference->size
               : NULL;
}

void scatter_lanes(const EvalNode *reference, const LaneMachine *machine, LanePlace place, const void *values,
                   size_t value_pitch, size_t count)
{
    const size_t size = reference->size;
    char *base = memory_of(reference, machine);
    if (place.offsets == NULL && place.stride == 1 && value_pitch == size && count > 1) {
        memmove(base + (size_t)place.first * size, values, count * size);
        return;
    }
    for (size_t lane = 0; lane < count; lane++) {
        Scalar value;
        copy_element(&value, (const char *)values + lane * value_pitch, size);
        copy_element(base + (size_t)place_at(place, lane) * size, &value, size);
    }
}

static const void *run_load(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    const LanePlace place = locate_lanes(node, machine, lanes, false);
    trace_access(node, machine, place, lanes, false);
    if (node->shape == SHAPE_UNIFORM)
        lanes.count = 1;
    const char *base = memory_of(node, machine);
    return base != NULL ? gather_from(node, base, place, lanes.count)
                        : gather_from(node, memory_of(machine->left, machine),
                                      locate_lanes(machine->left, machine, lanes, true), lanes.count);
}

static const void *run_load_scalar(EvalNode *node, LaneMachine *machine, Lanes lanes)
{
    trace_access(node, machine, (LanePlace){0, 0, NULL}, lanes, false);
    return machine->frame->base[node->expr->variable->id];
}

static const void *run_load_lanes(EvalNode *node, G_GNUC_UNUSED LaneMachine *machine, Lanes lanes)
{
    return (const char *)node->buffer + lanes.first * node->size;
}

EvalNode *compile_reference(const ActionCompiler *compiler, const Expr *reference, bool is_write)
{
    const Variable *variable = reference->variable;
    void *lane_storage = compiler->lane_storage != NULL ? g_hash_table_lookup(compiler->lane_storage, variable) : NULL;
    if (lane_storage != NULL) {
        EvalNode *node = eval_node_new(compiler, reference, run_load_lanes, SHAPE_VARYING, variable->type);
        node->buffer = lane_storage;
        return node;
    }

    EvalNode *subscripts[BOX_MAX_DIMS] = {NULL};
    Shape shape = SHAPE_UNIFORM;
    for (int d = 0; d < reference->count; d++) {
        subscripts[d] = compile_subscript(compiler, reference->operand[d]);
        shape = subscripts[d]->shape != SHAPE_UNIFORM ? SHAPE_VARYING : shape;
    }
    EvalNode *node =
        eval_node_new(compiler, reference, reference->count > 0 ? run_load : run_load_scalar, shape, variable->type);
    node->layout = &compiler->evaluator->instance->layout[variable->id];
    node->count = reference->count;
    for (int d = 0; d < reference->count; d++) {
        node->operand[d] = subscripts[d];
        node->stride[d] = layout_stride(node->layout, d);
    }
    node->offsets = compiler_allocate(compiler, sizeof(int64_t) * (compiler->strip_index != NULL ? STRIP_LANES : 1));
    if (compiler->strip_references != NULL)
        g_array_append_vals(compiler->strip_references, &(StripReference){.node = node, .is_write = is_write}, 1);
    return node;
}
