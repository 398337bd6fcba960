#include "model/rank/work.h"

#include "model/footprint/footprint.h"
#include "model/step/slicing.h"

typedef struct {
    const Execution *execution;
    const Work *work;
    GArray *late; /* boxes of counters */
} Incoming;

/* Borrowed until the next plan is stored. */
static const Footprint *touched_by(const Execution *execution, const Relations *relations, guint id)
{
    const guint64 key[] = {PLAN_TOUCHED, relations->id, id};
    Footprint *footprint = memo_find(execution->plans, key, sizeof key);
    if (footprint == NULL) {
        const Instance *instance = execution->instance;
        footprint = footprint_new(relations, scenario_variable(instance->scenario, id), NULL,
                                  &instance->layout[id].bounds, FOOTPRINT_TOUCHED);
        memo_store(execution->plans, key, sizeof key, footprint, (GDestroyNotify)footprint_free,
                   relations_bytes(relations));
    }
    return footprint;
}

static void hold_back_iterations(const Piece *piece, gpointer data)
{
    const Incoming *incoming = data;
    for (guint i = 0; i < incoming->work->phase_count; i++)
        footprint_append_iterations(touched_by(incoming->execution, incoming->work->relations[i], piece->array),
                                    &piece->box, incoming->late);
}

/* Returns how many of the shares come early. */
static guint split_portion(Portion portion, const GArray *late_boxes, GArray *shares)
{
    if (late_boxes->len == 0)
        return g_array_append_vals(shares, portion.shares, portion.count)->len;
    g_autoptr(Region) all = portion_region(portion);
    g_autoptr(Region) held_back = region_from_array(late_boxes);
    g_autoptr(Region) early = region_subtract(all, held_back);
    if (early->count == 0) {
        g_array_append_vals(shares, portion.shares, portion.count);
        return 0;
    }
    g_autoptr(Region) late = region_intersect(all, held_back);
    region_append_shares(early, shares);
    region_append_shares(late, shares);
    return early->count;
}

static double count_iterations(Portion portion)
{
    double count = 0;
    for (guint i = 0; i < portion.count; i++)
        count += (double)share_count(&portion.shares[i]);
    return count;
}

static size_t written_bytes(const Instance *instance, const Phase *phase)
{
    size_t bytes = 0;
    for (guint i = 0; i < phase->uses->len; i++)
        bytes += phase_use(phase, i)->written ? instance_bytes(instance, phase_use(phase, i)->variable) : 0;
    return bytes;
}

static Outcome evaluate_within_memory(Rank *rank, const Work *work, const Phase *phase, Portion part)
{
    MemoryBudget *budget = &rank->execution->memory;
    if (budget->limit == 0)
        return work->evaluate(rank, part, work->data);
    const size_t before = memory_in_use();
    Outcome outcome = work->evaluate(rank, part, work->data);
    const size_t gained = memory_gained_since(before);
    if (phase_is_replicated(phase) && step_rank(rank->step) == 0)
        budget->replicated += MIN(gained, written_bytes(budget->instance, phase));
    const double needed = MAX((double)(before + gained + budget->instance->frame_size),
                              (double)budget->replicated * budget->instance->ranks);
    if (outcome.fault.kind == FAULT_NONE)
        memory_budget_allows(budget, needed, phase, &outcome.fault);
    return outcome;
}

/* A part of the work takes its share of the memory traffic, which the first part finds out for them all. */
Fault work_run_part(Rank *rank, const Work *work, Portion part, Portion whole, double *memory_bytes)
{
    const Phase *phase = work->relations[0]->phase;
    const Outcome outcome = evaluate_within_memory(rank, work, phase, part);
    /* Other ranks would go on while this one took its time. */
    if (outcome.fault.kind == FAULT_LIMIT)
        return outcome.fault;
    rank_count_flops(rank, phase, outcome.flops);
    WorkRecord record = {.flops = outcome.flops, .operations = outcome.operations};
    if (part.count > 0 && cost_wants_touches(rank->host->cost, step_rank(rank->step), &record)) {
        if (*memory_bytes < 0)
            *memory_bytes = memory_traffic(rank, work);
        record.memory_bytes = *memory_bytes * (count_iterations(part) / count_iterations(whole));
    }
    if (is_same_on_all_ranks(rank, phase))
        arrears_charge(rank, phase, part, &outcome);
    else
        rank_spend(rank, phase, part, &record);
    return outcome.fault;
}

/* The redundant iterations come first. Each takes as long as one of the rank's own, but the program's flops omit it. */
static Fault run_expanded(Rank *rank, const Work *work, Portion own)
{
    const Phase *phase = work->relations[0]->phase;
    const Portion redundant = partition_portion(work->partition->redundant, step_rank(rank->step));
    double memory_bytes = cost_charges_memory(rank->host->cost) && own.count > 0 ? memory_traffic(rank, work) : -1;
    if (redundant.count > 0) {
        const Outcome outcome = work->evaluate_redundant(rank, redundant, work->data);
        if (outcome.fault.kind == FAULT_LIMIT)
            return outcome.fault;
        const WorkEvent announced = {
            .phase = phase, .portion = redundant, .trips = work->partition->trips, .is_redundant = true};
        rank_announce(rank, (Event){EVENT_WORK, .work = announced});
        const double share = count_iterations(redundant) / MAX(count_iterations(own), 1);
        cost_spend_work(rank->host->cost, step_rank(rank->step),
                        &(WorkRecord){.flops = outcome.flops,
                                      .operations = outcome.operations,
                                      .memory_bytes = MAX(memory_bytes, 0) * share});
        if (outcome.fault.kind != FAULT_NONE)
            return outcome.fault;
    }
    return work_run_part(rank, work, own, own, &memory_bytes);
}

WorkDone work_run(Rank *rank, const Work *work)
{
    const Portion portion = partition_portion(work->partition, step_rank(rank->step));
    rank_announce(rank, (Event){EVENT_SHARE, .work = {.portion = portion, .trips = work->partition->trips}});
    if (work->partition->redundant != NULL) {
        work->finish_exchange(rank->step);
        return (WorkDone){NULL, portion, run_expanded(rank, work, portion)};
    }
    g_autoptr(GArray) late = work->can_split && rank->execution->options.overlaps ? box_array_new() : NULL;
    double memory_bytes = -1;
    if (late == NULL ||
        !step_start_early_work(rank->step, hold_back_iterations, &(Incoming){rank->execution, work, late})) {
        work->finish_exchange(rank->step);
        return (WorkDone){NULL, portion, work_run_part(rank, work, portion, portion, &memory_bytes)};
    }
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(Share));
    const guint early = split_portion(portion, late, shares);
    WorkDone done = {shares, {(const Share *)shares->data, shares->len}, {0}};
    done.fault = work_run_part(rank, work, (Portion){done.portion.shares, early}, done.portion, &memory_bytes);
    work->finish_exchange(rank->step);
    if (done.fault.kind == FAULT_NONE && early < shares->len)
        done.fault = work_run_part(rank, work, (Portion){done.portion.shares + early, shares->len - early},
                                   done.portion, &memory_bytes);
    return done;
}

void work_done_clear(WorkDone *done)
{
    g_clear_pointer(&done->split, g_array_unref);
}
