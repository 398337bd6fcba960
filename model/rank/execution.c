#include "model/rank/execution.h"

enum { PLAN_BYTES = 128 << 20 };

/* Of an irregular distribution. Each plan and directory has a box for each, and a time loop's must all stay at hand. */
enum { PLAN_BYTES_PER_RUN = 16 << 10 };

Execution *execution_new(const Instance *instance, const Frame *initial, RunOptions options)
{
    const bool on_demand = options.protocol != PROTOCOL_AUTO;
    const Pass broken = injection_pass(options.injection);
    const CommOptions commopt = {on_demand ? 0 : options.passes, on_demand, options.reckless_passes | 1U << broken};
    Execution *execution = g_new(Execution, 1);
    Evaluator *evaluator = evaluator_new(instance);
    if (options.fine_costs != NULL)
        evaluator_weigh_operations(evaluator, options.fine_costs->weights);
    *execution = (Execution){.instance = instance,
                             .options = options,
                             .evaluator = evaluator,
                             .analyzer = analyzer_new(instance, evaluator),
                             .planner = planner_new(instance->ranks),
                             .events = events_new(),
                             .commopt = comm_program_new(instance, evaluator, initial, commopt),
                             .plans = memo_new(PLAN_BYTES),
                             .last_shares = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                             .warnings = g_ptr_array_new_with_free_func(g_free),
                             .had_two_iterations = g_new0(bool, instance->scenario->phases->len)};
    for (guint id = 0; id < instance->scenario->phases->len; id++)
        g_ptr_array_add(execution->last_shares, g_array_new(FALSE, FALSE, sizeof(Share)));
    execution->planner->seams = injection_seams(options.injection);
    execution->planner->options = options;
    for (guint i = 0; i < instance->owner_tables->len; i++) {
        const size_t runs = (size_t)((const OwnerTable *)instance->owner_tables->pdata[i])->first[instance->ranks];
        memo_widen(execution->plans, runs * PLAN_BYTES_PER_RUN);
        memo_widen(execution->planner->results, runs * PLAN_BYTES_PER_RUN);
    }
    if (broken != PASS_COUNT) {
        CommProgram *careful =
            comm_program_new(instance, evaluator, initial, (CommOptions){commopt.passes, on_demand, 0});
        execution->strikes = ABS(execution->commopt->counters[broken] - careful->counters[broken]);
        comm_program_free(careful);
    }
    return execution;
}

/* To overlap an exchange, each rank asks isl its own questions. That changes what isl's later answers cost it. */
void execution_stand_alone(const Execution *execution)
{
    if (execution->options.overlaps)
        analyzer_forgo_allowances(execution->analyzer);
}

void execution_free(Execution *execution)
{
    g_ptr_array_unref(execution->last_shares);
    memo_free(execution->plans);
    comm_program_free(execution->commopt);
    planner_free(execution->planner);
    analyzer_free(execution->analyzer);
    evaluator_free(execution->evaluator);
    events_free(execution->events);
    g_ptr_array_unref(execution->warnings);
    g_free(execution->had_two_iterations);
    g_free(execution);
}

Footprint *execution_footprint(Execution *execution, const Relations *relations, const Variable *variable,
                               const Expr *only, FootprintKind kind)
{
    const Box *bounds = &execution->instance->layout[variable->id].bounds;
    g_autoptr(Footprint) footprint = footprint_new(relations, variable, only, bounds, kind);
    Box hull;
    if (execution->options.injection != INJECT_MISS_READ || kind != FOOTPRINT_NEEDED ||
        !footprint_hull(footprint, &hull))
        return g_steal_pointer(&footprint);
    execution->strikes++;
    return footprint_of_nothing(bounds);
}

void execution_warn_of_widening(Execution *execution, const Phase *phase, const Variable *variable)
{
    execution->has_widened = true;
    const Source *source = execution->instance->scenario->source;
    char *warning = g_strdup_printf(
        "%s:%d: a region of %s has too many pieces and is widened to its bounding box, so more may move than must",
        source->name, source_line(source, phase->stmt->span), variable->name);
    if (g_ptr_array_find_with_equal_func(execution->warnings, warning, g_str_equal, NULL))
        g_free(warning);
    else
        g_ptr_array_add(execution->warnings, warning);
}

/* As `i in k .. k on A[i]` is. */
static bool is_meant_to_run_once(const Source *source, const ParallelLoop *loop)
{
    g_autofree char *first = source_text(source, loop->range[0].first->span);
    g_autofree char *last = source_text(source, loop->range[0].last->span);
    return loop->dims == 1 && g_str_equal(first, last);
}

void execution_warn_of_idle_loops(const Execution *execution)
{
    const Scenario *scenario = execution->instance->scenario;
    for (guint id = 0; id < scenario->phases->len; id++) {
        const Phase *phase = scenario_phase(scenario, id);
        if (phase->kind == PHASE_PARALLEL && !execution->had_two_iterations[id] &&
            !is_meant_to_run_once(scenario->source, phase_loop(phase)))
            g_ptr_array_add(
                execution->warnings,
                g_strdup_printf(
                    "%s:%d: this parallel loop never had two iterations, so the run says nothing of its races",
                    scenario->source->name, source_line(scenario->source, phase->stmt->span)));
    }
}
