/* What a scenario leaves to choose. */
#include "model/scenario/nest.h"
#include "sim/tune/arrangement.h"

static bool is_not_parameter(const Expr *reference, G_GNUC_UNUSED bool is_write, G_GNUC_UNUSED gpointer data)
{
    const Variable *variable = reference->variable;
    return variable->definition != NULL ? expr_visit_references(variable->definition, is_not_parameter, NULL)
                                        : variable->role != ROLE_PARAMETER;
}

static bool range_moves(const LoopRange *range)
{
    return expr_visit_references(range->first, is_not_parameter, NULL) ||
           expr_visit_references(range->last, is_not_parameter, NULL);
}

static bool is_uneven(const Stmt *stmt, G_GNUC_UNUSED gpointer data)
{
    for (int d = 0; d < stmt_range_count(stmt); d++)
        if (range_moves(stmt->kind == STMT_FOR ? &stmt->range : &stmt->parallel->range[d]))
            return true;
    const bool has_condition =
        stmt->kind == STMT_IF || stmt->kind == STMT_WHILE || stmt->kind == STMT_WORK || stmt->kind == STMT_FORALL;
    return has_condition && stmt->value != NULL && expr_visit_references(stmt->value, is_not_parameter, NULL);
}

static void survey_loop(const Phase *phase, Choices *choices)
{
    const ParallelLoop *loop = phase_loop(phase);
    choices->is_uneven |= stmt_visit(phase->stmt, is_uneven, NULL);
    if (phase->kind != PHASE_PARALLEL)
        return;
    const Stmt *inner[BOX_MAX_DIMS];
    const int dims = MIN(loop->dims + nest_splittable_loops(phase->stmt, inner), ARRANGEMENT_MAX_DIMS);
    if (loop->home == NULL)
        choices->dims[PLACED_BY_LOOPS] = MAX(choices->dims[PLACED_BY_LOOPS], dims);
    if (loop->is_pipeline)
        choices->pipeline_dims = MAX(choices->pipeline_dims, MIN(loop->dims, ARRANGEMENT_MAX_DIMS));
}

Choices choices_of(const Scenario *scenario)
{
    Choices choices = {0};
    for (guint id = 0; id < scenario->phases->len; id++)
        if (phase_loop(scenario_phase(scenario, id)) != NULL)
            survey_loop(scenario_phase(scenario, id), &choices);
    int tracked_dims = 0;
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        tracked_dims = MAX(tracked_dims, variable->is_tracked && variable->top_level ? variable->dims : 0);
        choices.array_dims = MAX(choices.array_dims, variable->distribution != NULL ? variable->dims : 0);
    }
    g_autoptr(GHashTable) statements = g_hash_table_new(NULL, NULL);
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        if (variable->distribution == NULL || variable->dims != choices.array_dims)
            continue;
        g_hash_table_add(statements, (gpointer)variable->distribution);
        for (int d = 0; variable->shadow != NULL && d < variable->dims; d++)
            choices.keeps_blocks[d] |= variable->distribution->format[d] == FORMAT_BLOCK;
    }
    choices.distributions = (int)g_hash_table_size(statements);
    choices.array_dims = choices.distributions > 0 ? choices.array_dims : tracked_dims;
    choices.dims[PLACED_BY_OWNERS] = MIN(choices.array_dims, ARRANGEMENT_MAX_DIMS);
    return choices;
}
