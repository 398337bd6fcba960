/* The stack of constructs, and the writes and reductions that are declared in them. */
#include "model/step/runtime.h"

void step_construct_begin(Step *step, ConstructKind kind)
{
    const Construct construct = {kind, step->writes->len, step->reductions->len};
    g_array_append_val(step->constructs, construct);
}

static Construct *innermost(const Step *step)
{
    return &g_array_index(step->constructs, Construct, step->constructs->len - 1);
}

void step_declare_writes(Step *step, StepArray *array, const RegionTable *may_write, const RegionTable *must_write)
{
    const DeclaredWrite write = {array, planner_writes(step->planner, may_write, must_write), NULL, false};
    g_array_append_val(step->writes, write);
    step_request(step, array, write.plan->prefetched);
}

/* Whoever has an old value folds it in, so none needs to move. */
void step_declare_reduction(Step *step, StepArray *array, ReduceOp op, const RegionTable *region)
{
    const DeclaredReduction reduction = {.array = array,
                                         .op = op,
                                         .region = region_table_ref(region),
                                         .seeded = reduce_has_identity(op) && !region->is_empty
                                                       ? planner_last_writers(step->planner, array->state, region)
                                                       : region_table_ref(region),
                                         .is_started = false,
                                         .is_seeded = false};
    g_array_append_val(step->reductions, reduction);
    step_request(step, array, reduction.seeded);
}

static void seed_reductions(const Step *step)
{
    for (guint i = innermost(step)->first_reduction; i < step->reductions->len; i++) {
        DeclaredReduction *reduction = &g_array_index(step->reductions, DeclaredReduction, i);
        if (reduction->is_seeded)
            continue;
        reduction_seed(step, reduction);
        reduction->is_seeded = true;
    }
}

/* A snapshot or an accumulator has to start from what the exchange brings. */
static bool work_must_wait(const Step *step)
{
    bool must = false;
    for (guint i = 0; i < step->writes->len; i++)
        must |= !g_array_index(step->writes, DeclaredWrite, i).plan->interlaced->is_empty;
    for (guint i = 0; i < step->reductions->len; i++)
        for (guint k = 0; k < step->pending->len; k++)
            must |= g_array_index(step->pending, PendingFetch, k).array ==
                    g_array_index(step->reductions, DeclaredReduction, i).array;
    return must;
}

bool step_start_early_work(Step *step, PieceVisitor incoming, gpointer data)
{
    if (step->pending->len == 0 || work_must_wait(step))
        return false;
    step->in_flight = exchange_post(step, true);
    exchange_visit_incoming(step->in_flight, incoming, data);
    if (step->constructs->len > 0)
        seed_reductions(step);
    return true;
}

void step_snapshot(const Step *step)
{
    for (guint i = innermost(step)->first_write; i < step->writes->len; i++)
        if (!g_array_index(step->writes, DeclaredWrite, i).is_started)
            interlace_snapshot(step, &g_array_index(step->writes, DeclaredWrite, i));
}

void step_flush_and_snapshot(Step *step)
{
    step_flush(step);
    step_snapshot(step);
}

void step_start_work(Step *step)
{
    step->planner->seams->flush_and_snapshot(step);
    for (guint i = innermost(step)->first_write; i < step->writes->len; i++) {
        DeclaredWrite *write = &g_array_index(step->writes, DeclaredWrite, i);
        if (!write->is_started)
            step_announce_region(step, EVENT_MAY_WRITE, write->array,
                                 region_table_at(write->plan->may_write, step->rank), NULL);
        write->is_started = true;
    }
    for (guint i = innermost(step)->first_reduction; i < step->reductions->len; i++) {
        DeclaredReduction *reduction = &g_array_index(step->reductions, DeclaredReduction, i);
        if (!reduction->is_started)
            reduction_announce_updates(step, reduction);
        reduction->is_started = true;
    }
    seed_reductions(step);
}

static Construct *construct_at(const Step *step, guint depth)
{
    return &g_array_index(step->constructs, Construct, depth);
}

static void commit_write(Step *step, guint position)
{
    const DeclaredWrite *write = &g_array_index(step->writes, DeclaredWrite, position);
    interlace_mark_changes(step, write);
    if (!write->plan->may_write->is_empty)
        array_set_state(write->array, planner_commit(step->planner, write->array->state, write->plan));
    g_array_remove_index(step->writes, position);
    for (guint depth = 0; depth < step->constructs->len; depth++)
        construct_at(step, depth)->first_write -= construct_at(step, depth)->first_write > position;
}

static void end_reduction(Step *step, guint position, bool combines)
{
    const DeclaredReduction *reduction = &g_array_index(step->reductions, DeclaredReduction, position);
    if (combines && reduction->goes_to_owners) {
        contributions_combine(step, reduction);
    } else if (combines) {
        reduction_combine(step, reduction);
        step_replicated_write(step, reduction->array, reduction->region);
    }
    g_array_remove_index(step->reductions, position);
    for (guint depth = 0; depth < step->constructs->len; depth++)
        construct_at(step, depth)->first_reduction -= construct_at(step, depth)->first_reduction > position;
}

bool step_writes_overlap(const Step *step, const StepArray *array)
{
    bool overlap = false;
    for (guint i = 0; i < step->writes->len; i++) {
        const DeclaredWrite *write = &g_array_index(step->writes, DeclaredWrite, i);
        overlap |= write->array == array && !write->plan->interlaced->is_empty;
    }
    return overlap;
}

void step_commit_writes(Step *step, const StepArray *array)
{
    for (guint i = step->writes->len; i-- > 0;)
        if (g_array_index(step->writes, DeclaredWrite, i).array == array)
            commit_write(step, i);
}

void step_end_reduction(Step *step, const StepArray *array, bool combines)
{
    for (guint i = step->reductions->len; i-- > 0;)
        if (g_array_index(step->reductions, DeclaredReduction, i).array == array)
            end_reduction(step, i, combines);
}

bool step_construct_end(Step *step, ConstructKind kind)
{
    if (step->constructs->len == 0 || innermost(step)->kind != kind)
        return false;
    const Construct construct = *innermost(step);
    step_flush(step);
    while (step->writes->len > construct.first_write)
        commit_write(step, construct.first_write);
    while (step->reductions->len > construct.first_reduction)
        end_reduction(step, construct.first_reduction, true);
    g_array_set_size(step->constructs, step->constructs->len - 1);
    return true;
}
