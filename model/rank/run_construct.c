/* A serial statement, `master` or a parallel loop: what a rank asks of the runtime before and after its own work. */
#include "model/rank/survey.h"
#include "model/rank/work.h"
#include "model/step/shadows.h"

/* Every rank plans for all, so all need the scalars that decide the regions, and before the regions themselves. */
void fetch_scalars(const Rank *rank, const GPtrArray *scalars)
{
    for (guint i = 0; i < scalars->len; i++) {
        const Variable *scalar = scalars->pdata[i];
        if (scalar->is_tracked)
            step_request_all(rank->step, rank->arrays[scalar->id]);
    }
    step_flush(rank->step);
}

/* Of one variable, over all ranks: what the exchange brings, and the partial results of a reduction. */
static double elements_to_store(const Rank *rank, const VariableRegions *regions)
{
    const double received = step_count_lacking(rank->step, rank->arrays[regions->variable->id], regions->fetched);
    const Region *reduced =
        regions->reduction != NULL && regions->may_write != NULL ? region_table_at(regions->may_write, 0) : NULL;
    double partial = 0;
    for (guint i = 0; reduced != NULL && i < reduced->count; i++)
        partial += (double)box_volume(&reduced->boxes[i]) * rank->execution->instance->ranks;
    return MAX(received, partial);
}

/* Rank 0 answers for all. */
static bool has_memory_for(Rank *rank, const PhasePlan *plan)
{
    const Execution *execution = rank->execution;
    if (execution->memory.limit == 0 || step_rank(rank->step) != 0)
        return true;
    double bytes = 0;
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        if (instance_has_values(execution->instance, regions->variable))
            bytes += elements_to_store(rank, regions) * (double)element_info(regions->variable->type)->size;
    }
    return memory_budget_allows(&execution->memory, bytes, plan->relations->phase, &rank->fault);
}

static void declare_regions(const Rank *rank, const PhasePlan *plan)
{
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        StepArray *array = rank->arrays[regions->variable->id];
        step_request(rank->step, array, regions->fetched);
        if (rank->execution->options.announces_needs)
            rank_announce_region(rank, EVENT_NEED, regions->variable, regions->needed);
        if (regions->may_write == NULL || plan->relations->phase->kind == PHASE_SERIAL)
            continue;
        if (regions->reduction != NULL && regions->variable->shadow != NULL)
            step_declare_contributions(rank->step, array, regions->reduction->op, regions->may_write);
        else if (regions->reduction != NULL && regions->goes_to_homes)
            step_declare_sparse_reduction(rank->step, array, regions->reduction->op, regions->may_write);
        else if (regions->reduction != NULL)
            step_declare_reduction(rank->step, array, regions->reduction->op, regions->may_write);
        else
            step_declare_writes(rank->step, array, regions->may_write, regions->must_write);
    }
}

/* What a serial phase only may write needs no entry: wherever it is written, its last writer writes it too. */
static void publish_writes(const Rank *rank, const PhasePlan *plan)
{
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        StepArray *array = rank->arrays[regions->variable->id];
        if (regions->may_write == NULL && !regions->is_carried)
            continue;
        if (plan->relations->phase->kind == PHASE_SERIAL)
            step_replicated_write(rank->step, array, regions->must_write);
        else if (rank->execution->options.protocol == PROTOCOL_STEP_FULL && regions->variable->shadow == NULL)
            step_request_all(rank->step, array);
    }
    step_flush(rank->step);
}

static Outcome evaluate(Rank *rank, Portion portion, gpointer data)
{
    const Relations *relations = data;
    const Phase *phase = relations->phase;
    const Observer observer = rank_observer(rank, relations->traced, relations->exact);
    Outcome all = {0};
    for (guint i = 0; i < portion.count && all.fault.kind == FAULT_NONE; i++) {
        const Outcome outcome =
            rank_evaluate(rank, phase, phase->kind == PHASE_PARALLEL ? &portion.shares[i] : NULL, &observer);
        all.flops += outcome.flops;
        all.operations += outcome.operations;
        all.fault = outcome.fault;
    }
    return all;
}

static Outcome evaluate_planned(Rank *rank, Portion portion, gpointer plan)
{
    return evaluate(rank, portion, ((PhasePlan *)plan)->relations);
}

/* A reduction counts each iteration once, so what these add to its variables is taken back. */
static Outcome evaluate_redundant(Rank *rank, Portion portion, gpointer data)
{
    const PhasePlan *plan = data;
    g_autofree char **kept = g_new0(char *, plan->variables->len);
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        if (regions->redundant != NULL)
            kept[i] = step_keep_values(rank->step, rank->arrays[regions->variable->id], regions->redundant);
    }
    const Outcome outcome = evaluate_planned(rank, portion, data);
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        if (kept[i] != NULL)
            step_restore_values(rank->step, rank->arrays[regions->variable->id], regions->redundant, kept[i]);
    }
    return outcome;
}

void run_construct_as_visitor(Rank *rank, const Visit *visit)
{
    const Relations *relations = visit->relations;
    const Partition *partition = visit->partition;
    rank_announce(rank, (Event){EVENT_PHASE_BEGIN, .work = {.phase = relations->phase}});
    if (visit->exchanges > 0)
        rank_announce(rank, (Event){EVENT_ABSENCE, .steps = visit->exchanges});
    const Portion portion = partition_portion(partition, step_rank(rank->step));
    rank_announce(rank, (Event){EVENT_SHARE, .work = {.portion = portion, .trips = partition->trips}});
    if (portion.count > 0) {
        const Work work = {.relations = &relations,
                           .phase_count = 1,
                           .partition = partition,
                           .evaluate = evaluate,
                           .data = visit->relations};
        rank->fault = work_run_part(rank, &work, portion, portion, &(double){-1});
    }
    rank_announce_work_end(rank, (WorkEvent){.phase = relations->phase, .portion = portion, .trips = partition->trips});
}

static void take_part(Rank *rank, const Phase *phase, PhasePlan *plan)
{
    step_construct_begin(rank->step, construct_of(phase));
    declare_regions(rank, plan);
    const Relations *relations = plan->relations;
    const Work work = {.relations = &relations,
                       .phase_count = 1,
                       .partition = plan->partition,
                       .can_split = phase->kind == PHASE_PARALLEL,
                       .evaluate = evaluate_planned,
                       .evaluate_redundant = evaluate_redundant,
                       .finish_exchange = step_start_work,
                       .data = plan};
    g_auto(WorkDone) done = plan->pipeline != NULL ? work_run_pipeline(rank, &work, plan) : work_run(rank, &work);
    rank->fault = done.fault;
    rank_announce_work_end(rank, (WorkEvent){.phase = phase, .portion = done.portion, .trips = plan->partition->trips});
    if (rank_has_fault(rank))
        return;
    step_construct_end(rank->step, construct_of(phase));
    publish_writes(rank, plan);
}

void run_construct(Rank *rank, const Phase *phase)
{
    fetch_scalars(rank, analyzer_inputs(rank->execution->analyzer, phase));
    g_autoptr(PhasePlan) inferred = phase_plan_for(rank->execution, phase, rank->frame, &rank->fault);
    g_autoptr(PhasePlan) plan = inferred != NULL ? survey_phase(rank, inferred) : NULL;
    if (plan == NULL || !has_memory_for(rank, plan)) {
        rank_announce_work_end(rank, (WorkEvent){.phase = phase});
        return;
    }
    itinerary_note_plan(rank, plan);
    take_part(rank, phase, plan);
}
