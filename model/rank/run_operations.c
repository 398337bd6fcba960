/*
 * The operations that prepare and move a forall's data. One may run ahead of its forall, so it leaves any error in the
 * scenario for that to run into, and goes on with nothing to move.
 */
#include "model/rank/rank.h"
#include "model/rank/reference_regions.h"

static Relations *relations_of(const Rank *rank, const CommForall *forall)
{
    return analyzer_relations(rank->execution->analyzer, forall->phase, rank->frame);
}

static Partition *bounds_of(const Rank *rank, const Relations *relations)
{
    Fault left_for_later;
    return relations != NULL ? partition_for(rank->execution, relations, rank->frame, &left_for_later) : NULL;
}

static Portion portion_in(const Rank *rank, const CommOp *bnd)
{
    const Partition *bounds = rank_result(rank, bnd)->bounds;
    return bounds != NULL ? partition_portion(bounds, step_rank(rank->step)) : (Portion){NULL, 0};
}

static void run_bnd(Rank *rank, const CommOp *bnd)
{
    g_autoptr(Relations) relations = relations_of(rank, bnd->forall);
    rank_result(rank, bnd)->bounds = bounds_of(rank, relations);
}

static StepBuffer *allocate(Rank *rank, const CommOp *operation, size_t bytes)
{
    StepBuffer *buffer = step_buffer_new(rank->step, BUFFER_ARRAY + 1 + operation->id, bytes);
    if (buffer == NULL)
        fault_set(&rank->fault, FAULT_LIMIT, operation->ref->expr->span, "there is no memory for this temporary");
    OpResult *result = rank_result(rank, operation);
    result->buffer = buffer;
    result->has_buffer = true;
    result->buffer_bytes = bytes;
    return buffer;
}

static void run_alloc(Rank *rank, const CommOp *alloc)
{
    allocate(rank, alloc, alloc->bytes);
}

static void run_sect(Rank *rank, const CommOp *sect)
{
    g_autoptr(Relations) relations = relations_of(rank, sect->forall);
    rank_result(rank, sect)->regions = reference_section(rank->execution, relations, sect->ref);
}

static RegionTable *needed_by(const Rank *rank, const CommRef *ref, const Partition *bounds)
{
    g_autoptr(Relations) relations = relations_of(rank, ref->forall);
    return reference_regions(rank->execution, relations, bounds, ref, FOOTPRINT_NEEDED);
}

static StepInspection *inspect(const Rank *rank, const CommOp *schedule)
{
    const CommRef *ref = schedule->ref;
    g_autoptr(Relations) relations = relations_of(rank, ref->forall);
    request_on_demand(rank, ref->prerequisites, relations, rank_result(rank, schedule->bnd)->bounds);
    step_flush(rank->step);
    const Portion portion = portion_in(rank, schedule->bnd);
    g_autoptr(GArray) bindings = forall_bindings(rank, ref->forall);
    g_autoptr(GArray) offsets =
        eval_forall_offsets(rank->execution->evaluator, rank->frame, &(ForallWork){ref->forall->phase->stmt, bindings},
                            ref->expr, &portion);
    return step_inspect(rank->step, rank_array(rank, ref), offsets);
}

static void run_schedule(Rank *rank, const CommOp *schedule)
{
    g_assert(schedule->ref != NULL &&
             (schedule->bnd != NULL || (!ref_is_inspected(schedule->ref) && schedule->ref->class != CLASS_COPY)));
    OpResult *result = rank_result(rank, schedule);
    rank_announce(rank, (Event){EVENT_CONSTRUCT_BEGIN,
                                .construct = {.kind = CONSTRUCT_SCHEDULE, .phase = schedule->forall->phase}});
    if (ref_is_inspected(schedule->ref))
        result->inspection = inspect(rank, schedule);
    else
        result->owners = step_owners(rank_array(rank, schedule->ref));
    if (schedule->ref->class == CLASS_COPY)
        result->regions = needed_by(rank, schedule->ref, rank_result(rank, schedule->bnd)->bounds);
    rank_announce(rank, (Event){.kind = EVENT_CONSTRUCT_END});
}

static RegionTable *own_regions(const Rank *rank, const CommOp *start)
{
    if (start->ref->class == CLASS_SHIFT)
        return needed_by(rank, start->ref, rank_result(rank, start->bnd)->bounds);
    return planner_intersect(rank->execution->planner, rank_result(rank, start->schedule)->regions,
                             rank_result(rank, start->sect)->regions);
}

static RegionTable *regions_to_move(const Rank *rank, const CommOp *start)
{
    RegionTable *all = own_regions(rank, start);
    for (guint i = 1; i < start->parts->len; i++) {
        const CommRef *part = start->parts->pdata[i];
        fetch_scalars(rank, part->scalars);
        g_autoptr(Relations) relations = relations_of(rank, part->forall);
        g_autoptr(Partition) bounds = bounds_of(rank, relations);
        g_autoptr(RegionTable) more = reference_regions(rank->execution, relations, bounds, part, FOOTPRINT_NEEDED);
        g_autoptr(RegionTable) so_far = all;
        all = planner_unite(rank->execution->planner, so_far, more);
    }
    return all;
}

/* If the left elements are too scattered to be named exactly, the values stay where they arrived. */
static void land(const Rank *rank, const CommOp *start)
{
    const CommForall *forall = start->forall;
    const Partition *bounds = rank_result(rank, start->bnd)->bounds;
    g_autoptr(Relations) relations = relations_of(rank, forall);
    g_autoptr(RegionTable) left =
        reference_regions(rank->execution, relations, bounds, forall->left, FOOTPRINT_MAY_WRITE);
    g_autoptr(RegionTable) surely =
        reference_regions(rank->execution, relations, bounds, forall->left, FOOTPRINT_MUST_WRITE);
    if (left != surely)
        return;
    const Portion portion = portion_in(rank, start->bnd);
    g_autoptr(GArray) bindings = forall_bindings(rank, forall);
    if (instance_has_values(rank->execution->instance, forall->left->expr->variable))
        eval_forall_land(rank->execution->evaluator, rank->frame, &(ForallWork){forall->phase->stmt, bindings},
                         start->ref->expr, &portion);
    step_buffer_land(rank->step, rank_result(rank, start)->buffer, rank_array(rank, forall->left),
                     region_table_at(left, step_rank(rank->step)));
}

static void run_start(Rank *rank, const CommOp *start)
{
    StepArray *array = rank_array(rank, start->ref);
    const OpResult *schedule = rank_result(rank, start->schedule);
    const StepBuffer *buffer = start->alloc != NULL ? rank_result(rank, start->alloc)->buffer : NULL;
    if (start->into_left)
        buffer = allocate(rank, start, instance_bytes(rank->execution->instance, start->ref->expr->variable));
    if (rank_has_fault(rank))
        return;
    if (start->ref->class == CLASS_SCATTER) {
        step_scatter(rank->step, array, schedule->inspection, buffer);
    } else if (start->ref->class == CLASS_GATHER) {
        step_gather(rank->step, array, schedule->inspection, rank_result(rank, start->sect)->regions, buffer);
    } else {
        g_autoptr(RegionTable) regions = regions_to_move(rank, start);
        step_start(rank->step, array, schedule->owners, regions, buffer);
    }
    if (start->into_left)
        land(rank, start);
}

/* What the subscripts read is current on all ranks, so all find the same element. */
static RegionTable *element_for_all(const Rank *rank, const Expr *reference)
{
    const Box *bounds = &rank->execution->instance->layout[reference->variable->id].bounds;
    Box element = *bounds;
    for (int d = 0; d < reference->count; d++) {
        Scalar subscript;
        Fault left_for_later;
        if (!eval_expression(rank->execution->evaluator, rank->frame, reference->operand[d], &subscript,
                             &left_for_later) ||
            subscript.int64 < bounds->range[d].lo || subscript.int64 > bounds->range[d].hi)
            return box_regions(rank->execution, NULL);
        element.range[d] = (Range){subscript.int64, subscript.int64, 1};
    }
    return box_regions(rank->execution, &element);
}

static void run_get_scalar(Rank *rank, const CommOp *operation)
{
    const CommRef *ref = operation->ref;
    for (guint i = 0; i < ref->prerequisites->len; i++) {
        const CommRef *prerequisite = ref->prerequisites->pdata[i];
        if (prerequisite->mover != NULL || !prerequisite->expr->variable->is_tracked)
            continue;
        g_autoptr(RegionTable) element = element_for_all(rank, prerequisite->expr);
        step_request(rank->step, rank_array(rank, prerequisite), element);
        step_flush(rank->step);
    }
    g_autoptr(RegionTable) element = element_for_all(rank, ref->expr);
    g_autoptr(Directory) owners = step_owners(rank_array(rank, ref));
    step_start(rank->step, rank_array(rank, ref), owners, element, NULL);
}

static void fetch_operands(const Rank *rank, const CommOp *operation)
{
    const bool needs_nothing = operation->kind == COMM_ALLOC || operation->kind == COMM_COMPUTE ||
                               (operation->kind == COMM_SCHEDULE && operation->bnd == NULL);
    if (!needs_nothing)
        fetch_scalars(rank, operation->ref != NULL ? operation->ref->scalars : operation->forall->scalars);
}

void run_operation(Rank *rank, const CommOp *operation)
{
    static void (*const run[COMM_KIND_COUNT])(Rank *, const CommOp *) = {
        [COMM_BND] = run_bnd,           [COMM_ALLOC] = run_alloc, [COMM_SECT] = run_sect,
        [COMM_SCHEDULE] = run_schedule, [COMM_START] = run_start, [COMM_GET_SCALAR] = run_get_scalar,
        [COMM_COMPUTE] = run_compute,
    };
    if (!is_scatter_start(operation))
        rank_announce(rank, (Event){EVENT_PHASE_BEGIN, .work = {.phase = operation->forall->phase}});
    free_result(rank, operation);
    rank_result(rank, operation)->made_at = rank->course.position + 1;
    fetch_operands(rank, operation);
    run[operation->kind](rank, operation);
    if (operation->kind == COMM_COMPUTE)
        return;
    if (analyzer_failed(rank->execution->analyzer))
        fault_set(&rank->fault, FAULT_LIMIT, operation->forall->phase->stmt->span, ANALYZER_FAILURE);
    if (rank_has_fault(rank))
        rank_announce_work_end(rank, (WorkEvent){.phase = operation->forall->phase});
}

OpResult result_shared_part(const OpResult *result)
{
    return (OpResult){.made_at = result->made_at,
                      .bounds = result->bounds != NULL ? g_rc_box_acquire(result->bounds) : NULL,
                      .regions = result->regions != NULL ? region_table_ref(result->regions) : NULL,
                      .owners = result->owners != NULL ? directory_ref(result->owners) : NULL,
                      .has_buffer = result->has_buffer,
                      .buffer_bytes = result->buffer_bytes};
}

void result_clear_shared_part(OpResult *result)
{
    g_clear_pointer(&result->bounds, partition_unref);
    g_clear_pointer(&result->regions, region_table_unref);
    g_clear_pointer(&result->owners, directory_unref);
    result->made_at = 0;
    result->has_buffer = false;
}

void free_result(const Rank *rank, const CommOp *operation)
{
    OpResult *result = rank_result(rank, operation);
    result_clear_shared_part(result);
    g_clear_pointer(&result->inspection, step_inspection_free);
    if (result->buffer != NULL)
        step_buffer_free(rank->step, g_steal_pointer(&result->buffer));
}

void adopt_result(Rank *rank, const CommOp *operation, const OpResult *shared)
{
    free_result(rank, operation);
    *rank_result(rank, operation) = result_shared_part(shared);
    if (!shared->has_buffer || rank_has_fault(rank))
        return;
    if (allocate(rank, operation, shared->buffer_bytes) == NULL)
        rank_announce_work_end(rank, (WorkEvent){.phase = operation->forall->phase});
}
