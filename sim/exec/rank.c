/* One rank's way through the phases: what it asks of the runtime before and after its own work. */
#include "model/eval/control.h"
#include "model/step/step.h"
#include "sim/exec/phase_plan.h"

typedef struct {
    Execution *execution;
    const Host *host;
    Frame *frame;
    Cursor cursor;
    Step *step;
    StepArray **arrays; /* by variable id; NULL unless tracked */
    Fault fault;
} Rank;

static void announce(const Rank *rank, Event event)
{
    event.rank = step_rank(rank->step);
    events_announce(rank->execution->events, &event);
}

static void on_access(void *rank, const Expr *reference, int64_t offset, bool is_write)
{
    announce(rank, (Event){EVENT_ACCESS, .access = {reference, offset, is_write}});
}

static void on_iteration(void *rank, const Stmt *loop, const int64_t *indices)
{
    announce(rank, (Event){EVENT_ITERATION, .iteration = {loop, indices}});
}

static void on_print(void *rank, const char *line)
{
    announce(rank, (Event){EVENT_PRINT, .text = line});
}

static void work(Rank *rank, const Phase *phase, const Share *share, const bool *traced)
{
    const Observer observer = {traced, on_access, on_iteration, NULL, on_print, rank};
    const Outcome outcome =
        cursor_evaluate(&rank->cursor, phase, phase->kind == PHASE_PARALLEL ? share : NULL, &observer);
    rank->fault = outcome.fault;
    if (outcome.flops > 0)
        rank->host->compute(outcome.flops);
}

static bool has_fault(const Rank *rank)
{
    return rank->fault.kind != FAULT_NONE;
}

static void announce_work_end(const Rank *rank, const Phase *phase, guint64 inputs, const Share *share)
{
    announce(rank, (Event){EVENT_WORK_END, .work = {phase, inputs, share, has_fault(rank) ? &rank->fault : NULL}});
}

/* Every rank plans for all, so all need the scalars that decide the regions, and before the regions themselves. */
static void fetch_inputs(const Rank *rank, const Phase *phase)
{
    const GPtrArray *inputs = analyzer_inputs(rank->execution->analyzer, phase);
    for (guint i = 0; i < inputs->len; i++) {
        const Variable *input = inputs->pdata[i];
        if (input->is_tracked)
            step_request_all(rank->step, rank->arrays[input->id]);
    }
    step_flush(rank->step);
}

static void declare_regions(const Rank *rank, const PhasePlan *plan)
{
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        StepArray *array = rank->arrays[regions->variable->id];
        step_request(rank->step, array, regions->needed);
        if (regions->may_write == NULL || plan->relations->phase->kind == PHASE_SERIAL)
            continue;
        if (regions->reduction != NULL)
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
        if (regions->may_write == NULL)
            continue;
        if (plan->relations->phase->kind == PHASE_SERIAL)
            step_replicated_write(rank->step, array, regions->must_write);
        else if (rank->execution->options.protocol == PROTOCOL_STEP_FULL)
            step_request_all(rank->step, array);
    }
    step_flush(rank->step);
}

static void run_construct(Rank *rank, const Phase *phase)
{
    static const StepConstructKind kinds[] = {[PHASE_SERIAL] = STEP_CONSTRUCT_PARALLEL,
                                              [PHASE_MASTER] = STEP_CONSTRUCT_MASTER,
                                              [PHASE_PARALLEL] = STEP_CONSTRUCT_LOOP};
    Execution *execution = rank->execution;
    fetch_inputs(rank, phase);
    const guint64 inputs = analyzer_digest_inputs(execution->analyzer, phase, rank->frame);
    g_autoptr(PhasePlan) plan = phase_plan_for(execution, phase, rank->frame, &rank->fault);
    if (plan == NULL) {
        announce_work_end(rank, phase, inputs, NULL);
        return;
    }
    step_construct_begin(rank->step, kinds[phase->kind]);
    declare_regions(rank, plan);
    step_start_work(rank->step);
    Share share;
    const bool busy = phase_plan_share(plan, step_rank(rank->step), &share);
    if (busy)
        work(rank, phase, &share, execution->options.traces ? plan->relations->traced : NULL);
    announce_work_end(rank, phase, inputs, busy ? &share : NULL);
    if (has_fault(rank))
        return;
    step_construct_end(rank->step, kinds[phase->kind]);
    publish_writes(rank, plan);
}

static void run_phase(Rank *rank, const Phase *phase)
{
    announce(rank, (Event){EVENT_PHASE_BEGIN, .work = {.phase = phase}});
    if (phase->kind <= PHASE_PARALLEL) {
        run_construct(rank, phase);
        return;
    }
    if (phase->kind == PHASE_SWAP) {
        const Variable *a = phase->stmt->target->variable;
        const Variable *b = phase->stmt->value->variable;
        frame_swap(rank->frame, a, b);
        step_swap(rank->arrays[a->id], rank->arrays[b->id]);
    } else {
        step_barrier(rank->step);
    }
    announce_work_end(rank, phase, analyzer_digest_inputs(rank->execution->analyzer, phase, rank->frame), NULL);
}

static void run_program(Rank *rank)
{
    while (!has_fault(rank)) {
        const Phase *phase = cursor_advance(&rank->cursor, &rank->fault);
        if (phase != NULL && !phase->is_local) {
            run_phase(rank, phase);
            continue;
        }
        if (phase != NULL)
            work(rank, phase, NULL, NULL);
        if (has_fault(rank))
            announce_work_end(rank, NULL, 0, NULL);
        if (phase == NULL)
            return;
    }
}

/* One variable at a time, which bounds the buffers. */
static void collect_result(const Rank *rank)
{
    const Instance *instance = rank->execution->instance;
    rank->host->meet();
    for (guint id = 0; id < instance->scenario->variables->len; id++) {
        if (rank->arrays[id] != NULL) {
            step_request_on_master(rank->step, rank->arrays[id]);
            step_flush(rank->step);
        }
    }
}

bool execution_run_rank(Execution *execution, const Host *host, Frame *frame)
{
    const Instance *instance = execution->instance;
    const Scenario *scenario = instance->scenario;
    g_autofree StepArray **arrays = g_new0(StepArray *, scenario->variables->len);
    Rank rank = {execution,
                 host,
                 frame,
                 {scenario, execution->evaluator, frame, 0},
                 step_new(execution->planner, execution->events),
                 arrays,
                 {0}};
    for (guint id = 0; id < scenario->variables->len; id++)
        if (scenario_variable(scenario, id)->is_tracked)
            arrays[id] = step_register(rank.step, id, frame->base[id], &instance->layout[id],
                                       scenario_variable(scenario, id)->type);

    run_program(&rank);
    if (!has_fault(&rank))
        announce(&rank, (Event){EVENT_FINISH, .time = host->now()});
    if (!has_fault(&rank) && execution->options.collects_result)
        collect_result(&rank);
    step_free(rank.step);
    return !has_fault(&rank);
}
