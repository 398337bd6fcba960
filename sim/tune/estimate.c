#include "sim/tune/estimate.h"

#include "model/eval/control.h"
#include "model/rank/phase_plan.h"
#include "model/step/timetable.h"
#include "sim/launch/message_time.h"
#include "sim/launch/platform.h"
#include "sim/launch/platform_costs.h"
#include "sim/run/run_inputs.h"

#include <math.h>

/* A Host's function gets no pointer of ours. */
static struct {
    double latency, bandwidth, overhead;
    bool has_factors;
} network;

/* Every route is taken to have two links. */
static MessageTime time_of_message(size_t bytes)
{
    const MessageTime factor = network.has_factors ? message_time_factors((double)bytes) : (MessageTime){1, 1};
    return (MessageTime){2 * network.latency * factor.latency + network.overhead,
                         (double)bytes / network.bandwidth * factor.transfer + network.overhead};
}

/* A rank in one round of messages. */
typedef struct {
    double clock;
    double ready; /* when the last of its messages is under way */
    double in, out;
} RankClock;

typedef struct {
    Execution *execution;
    Cursor cursor;
    Frame *frame;
    int ranks;
    double speed;
    RankClock *clocks;
    GPtrArray *states; /* Directory, by variable id */
    double messages;
    Fault fault;
} Estimate;

static void set_state(const Estimate *estimate, const Variable *variable, Directory *taken)
{
    directory_unref(estimate->states->pdata[variable->id]);
    estimate->states->pdata[variable->id] = taken;
}

static double latest(const Estimate *estimate)
{
    double clock = 0;
    for (int rank = 0; rank < estimate->ranks; rank++)
        clock = fmax(clock, estimate->clocks[rank].clock);
    return clock;
}

static void pass_collective(Estimate *estimate, size_t bytes)
{
    const MessageTime time = time_of_message(bytes);
    const double end = latest(estimate) + ceil(log2(estimate->ranks)) * (time.latency + time.transfer);
    for (int rank = 0; rank < estimate->ranks; rank++)
        estimate->clocks[rank].clock = end;
    estimate->messages += estimate->ranks * ceil(log2(estimate->ranks));
}

static void add_message(Estimate *estimate, const Hop *hop, size_t bytes)
{
    const MessageTime time = time_of_message(bytes);
    RankClock *sender = &estimate->clocks[hop->from];
    RankClock *receiver = &estimate->clocks[hop->to];
    const double ready = fmax(sender->clock, receiver->clock) + time.latency;
    sender->ready = fmax(sender->ready, ready);
    receiver->ready = fmax(receiver->ready, ready);
    sender->out += time.transfer;
    receiver->in += time.transfer;
    estimate->messages++;
}

static void end_round(const Estimate *estimate)
{
    for (RankClock *own = estimate->clocks; own < estimate->clocks + estimate->ranks; own++)
        *own = (RankClock){.clock = fmax(own->clock, own->ready + fmax(own->in, own->out))};
}

static gint compare_rounds(gconstpointer a, gconstpointer b)
{
    return (int)((const Hop *)a)->round - (int)((const Hop *)b)->round;
}

static void pass_exchange(Estimate *estimate, const GArray *loads)
{
    static const Host host = {.message_time = time_of_message};
    const Load *all = (const Load *)loads->data;
    g_autoptr(Timetable) timetable = planner_timetable(estimate->execution->planner, all, loads->len, &host);
    g_autoptr(GArray) hops = g_array_copy(timetable->hops);
    g_array_sort(hops, compare_rounds);
    size_t bytes = 0;
    for (guint i = 0; i < hops->len; i++) {
        const Hop *hop = hop_at(hops, i);
        const Hop *next = i + 1 < hops->len ? hop + 1 : NULL;
        bytes += (size_t)box_volume(&load_transfer(&all[hop->load], hop->transfer)->box) * all[hop->load].element_size;
        if (next != NULL && next->round == hop->round && next->from == hop->from && next->to == hop->to)
            continue;
        if (timetable->is_broadcast) {
            pass_collective(estimate, bytes);
            return;
        }
        add_message(estimate, hop, bytes);
        bytes = 0;
        if (next == NULL || next->round != hop->round)
            end_round(estimate);
    }
}

static void request(const Estimate *estimate, const Variable *variable, const RegionTable *needed, GArray *loads)
{
    const Directory *state = estimate->states->pdata[variable->id];
    if (needed->is_empty || state->count == 0)
        return;
    g_autoptr(FetchPlan) plan = planner_fetch(estimate->execution->planner, state, needed);
    set_state(estimate, variable, directory_ref(plan->next));
    if (plan->transfers->len > 0)
        g_array_append_vals(loads,
                            &(Load){.plan = g_steal_pointer(&plan),
                                    .element_size = estimate->execution->instance->layout[variable->id].element_size},
                            1);
}

static void load_clear(gpointer load)
{
    fetch_plan_unref((FetchPlan *)((Load *)load)->plan);
}

static bool is_written_apart(const Phase *phase, const VariableRegions *regions)
{
    return regions->may_write != NULL && !regions->may_write->is_empty && regions->reduction == NULL &&
           !phase_is_replicated(phase);
}

static void fetch(Estimate *estimate, const Phase *phase, const PhasePlan *plan)
{
    g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(Load));
    g_array_set_clear_func(loads, load_clear);
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        request(estimate, regions->variable, regions->fetched, loads);
        g_autoptr(WritePlan) writes =
            is_written_apart(phase, regions)
                ? planner_writes(estimate->execution->planner, regions->may_write, regions->must_write)
                : NULL;
        if (writes != NULL)
            request(estimate, regions->variable, writes->prefetched, loads);
    }
    if (loads->len > 0)
        pass_exchange(estimate, loads);
}

static void write_apart(const Estimate *estimate, const Variable *variable, const RegionTable *may,
                        const RegionTable *must)
{
    Planner *planner = estimate->execution->planner;
    g_autoptr(WritePlan) writes = planner_writes(planner, may, must);
    set_state(estimate, variable, planner_commit(planner, estimate->states->pdata[variable->id], writes));
}

static void commit(Estimate *estimate, const Phase *phase, const PhasePlan *plan)
{
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        const Variable *variable = regions->variable;
        const Directory *state = estimate->states->pdata[variable->id];
        if (is_written_apart(phase, regions))
            write_apart(estimate, variable, regions->may_write, regions->must_write);
        else if (regions->may_write != NULL && !regions->may_write->is_empty && state->count > 0)
            set_state(estimate, variable, planner_replicate(estimate->execution->planner, state, regions->may_write));
        if (regions->reduction != NULL)
            pass_collective(estimate, layout_bytes(&estimate->execution->instance->layout[variable->id]));
    }
}

static double evaluate(Estimate *estimate, const Phase *phase, const Share *share)
{
    const Outcome outcome = cursor_evaluate(&estimate->cursor, phase, share, NULL);
    estimate->fault = outcome.fault.kind != FAULT_NONE ? outcome.fault : estimate->fault;
    return (estimate->execution->options.counted == COUNT_OPERATIONS ? outcome.operations : outcome.flops) /
           estimate->speed;
}

static void work(Estimate *estimate, const Phase *phase, const Partition *partition)
{
    const bool is_shared_out = phase_loop(phase) != NULL && !phase_is_replicated(phase);
    const double seconds = is_shared_out ? 0 : evaluate(estimate, phase, NULL);
    for (int rank = 0; rank < (phase->kind == PHASE_MASTER ? 1 : estimate->ranks); rank++) {
        const Portion portion = is_shared_out ? partition_portion(partition, rank) : (Portion){0};
        estimate->clocks[rank].clock += seconds;
        for (guint i = 0; i < portion.count; i++)
            estimate->clocks[rank].clock += evaluate(estimate, phase, &portion.shares[i]);
    }
}

static void pass_phase(Estimate *estimate, const Phase *phase)
{
    if (phase->kind == PHASE_SWAP) {
        gpointer *a = &estimate->states->pdata[phase->stmt->target->variable->id];
        gpointer *b = &estimate->states->pdata[phase->stmt->value->variable->id];
        gpointer first = *a;
        *a = *b;
        *b = first;
        frame_swap(estimate->frame, phase->stmt->target->variable, phase->stmt->value->variable);
    } else if (!phase_is_evaluated(phase)) {
        pass_collective(estimate, 1);
    } else if (phase->is_local) {
        work(estimate, phase, NULL);
    } else {
        g_autoptr(PhasePlan) plan = phase_plan_for(estimate->execution, phase, estimate->frame, &estimate->fault);
        if (plan == NULL)
            return;
        fetch(estimate, phase, plan);
        work(estimate, phase, plan->partition);
        commit(estimate, phase, plan);
    }
}

static void walk(Estimate *estimate)
{
    const Instance *instance = estimate->execution->instance;
    Planner *planner = estimate->execution->planner;
    for (guint id = 0; id < instance->scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(instance->scenario, id);
        g_ptr_array_add(estimate->states, planner_initial(planner));
        g_autoptr(RegionTable) owned =
            variable->distribution != NULL ? planner_owned(planner, &instance->mapping[id]) : NULL;
        if (owned != NULL)
            write_apart(estimate, variable, owned, owned);
    }
    for (const Phase *phase = NULL;
         estimate->fault.kind == FAULT_NONE && (phase = cursor_advance(&estimate->cursor, &estimate->fault)) != NULL;)
        pass_phase(estimate, phase);
}

bool estimate_is_possible(const Scenario *scenario)
{
    for (guint id = 0; id < scenario->phases->len; id++)
        if (scenario_phase(scenario, id)->kind == PHASE_EXCHANGE || phase_is_pipeline(scenario_phase(scenario, id)))
            return false;
    return true;
}

/* A platform's file keeps its figures to itself, so the built-in ones stand in. */
static bool settle_machine(RunOptions *options, FineCosts *fine_costs, GError **error)
{
    if (!platform_is_built_in(options->platform))
        options->platform = "flat";
    if (!platform_settle_costs(options, fine_costs, error))
        return false;
    network.latency = options->latency;
    network.bandwidth = options->bandwidth;
    network.overhead = options->overhead;
    network.has_factors = options->network == NETWORK_SMPI;
    return true;
}

json_t *estimate_run(const Scenario *scenario, const RunOptions *given, GError **error)
{
    RunOptions options = *given;
    FineCosts fine_costs;
    g_autofree char *platform = run_platform(given, scenario);
    options.platform = platform;
    options.protocol = PROTOCOL_STEP;
    options.ranks = MAX(options.ranks, 1);
    g_autoptr(Instance) instance = settle_machine(&options, &fine_costs, error)
                                       ? instance_new(scenario, options.ranks, options.definitions, error)
                                       : NULL;
    g_autoptr(Image) image = instance != NULL && (!options.without_values || instance_drop_values(instance, error))
                                 ? image_new(instance, error)
                                 : NULL;
    g_autoptr(Frame) frame = image != NULL ? frame_new(image, error) : NULL;
    if (frame == NULL)
        return NULL;
    g_autoptr(Execution) execution = execution_new(instance, frame, options);
    g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func((GDestroyNotify)directory_unref);
    g_autofree RankClock *clocks = g_new0(RankClock, (size_t)options.ranks);
    Estimate estimate = {.execution = execution,
                         .cursor = {.scenario = scenario, .evaluator = execution->evaluator, .frame = frame},
                         .frame = frame,
                         .ranks = options.ranks,
                         .speed = options.speed,
                         .clocks = clocks,
                         .states = states};
    walk(&estimate);
    if (estimate.fault.kind == FAULT_NONE)
        return json_pack("{ss sf sf}", "verdict", "unchecked", "simulated_time", latest(&estimate), "messages",
                         estimate.messages);
    fault_set_error(&estimate.fault, scenario->source, error);
    return NULL;
}
