#include "sim/exec/execution.h"

enum { PHASE_PLAN_BYTES = 128 << 20 };

Execution *execution_new(const Instance *instance, ExecutionOptions options)
{
    Execution *execution = g_new(Execution, 1);
    Evaluator *evaluator = evaluator_new(instance);
    *execution = (Execution){instance,
                             options,
                             evaluator,
                             analyzer_new(instance, evaluator),
                             planner_new(instance->ranks),
                             events_new(),
                             memo_new(PHASE_PLAN_BYTES),
                             g_ptr_array_new_with_free_func(g_free)};
    return execution;
}

void execution_free(Execution *execution)
{
    memo_free(execution->phase_plans);
    planner_free(execution->planner);
    analyzer_free(execution->analyzer);
    evaluator_free(execution->evaluator);
    events_free(execution->events);
    g_ptr_array_unref(execution->warnings);
    g_free(execution);
}
