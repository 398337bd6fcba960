#include "model/footprint/inspection.h"

#include "model/scenario/steering.h"

struct Inspector {
    const Instance *instance;
    const Phase *phase;
    bool *computed, *needed; /* by variable id */
    Evaluator *evaluator;
};

typedef struct {
    GArray *offsets;
    bool with_reads, with_writes;
} InspectedOffsets;

/* `sources` and `settled` may be NULL. */
static Inspector *inspector_knowing(const Instance *instance, Analyzer *analyzer, const Phase *phase,
                                    const bool *sources, const bool *settled)
{
    const Scenario *scenario = instance->scenario;
    Inspector *inspector = g_new(Inspector, 1);
    *inspector = (Inspector){.instance = instance,
                             .phase = phase,
                             .computed = written_arrays(scenario),
                             .needed = g_new0(bool, scenario->variables->len),
                             .evaluator = NULL};
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        const bool outlasts_phase = variable->role == ROLE_SHARED && variable->is_written;
        inspector->computed[id] |=
            !instance_has_values(instance, variable) ||
            (outlasts_phase && !g_ptr_array_find((GPtrArray *)analyzer_inputs(analyzer, phase), variable, NULL));
    }
    spread_computed(phase->stmt, inspector->computed);
    for (guint id = 0; sources != NULL && id < scenario->variables->len; id++)
        inspector->computed[id] &= !sources[id] || !instance_has_values(instance, scenario_variable(scenario, id));
    gather_needed_but(phase->stmt, inspector->computed, settled, inspector->needed);
    inspector->evaluator = evaluator_new_partial(instance, inspector->needed);
    return inspector;
}

Inspector *inspector_new(const Instance *instance, Analyzer *analyzer, const Phase *phase)
{
    return inspector_knowing(instance, analyzer, phase, NULL, NULL);
}

static bool is_while(const Stmt *stmt, G_GNUC_UNUSED gpointer data)
{
    return stmt->kind == STMT_WHILE;
}

/* The shared variables that no iteration reads once it has written them. What it stores there can't steer it. */
static bool *settled_variables(const Scenario *scenario, const Relations *relations)
{
    bool *settled = g_new(bool, scenario->variables->len);
    const bool repeats_unseen = stmt_visit(relations->phase->stmt, is_while, NULL);
    for (guint id = 0; id < scenario->variables->len; id++)
        settled[id] = scenario_variable(scenario, id)->is_tracked && !repeats_unseen;
    const guint count = relations->accesses->len;
    for (guint pair = 0; pair < count * count; pair++) {
        const Access *write = relations_access(relations, pair / count);
        const Access *read = relations_access(relations, pair % count);
        if (write->is_write && !read->is_write && write->reference->variable == read->reference->variable &&
            (write->order < read->order || levels_in_common(write->level, read->level) > relations->iteration_dims))
            settled[read->reference->variable->id] = false;
    }
    return settled;
}

Inspector *inspector_new_at_run_time(const Instance *instance, Analyzer *analyzer, const Relations *relations)
{
    g_autofree bool *settled = settled_variables(instance->scenario, relations);
    g_autofree bool *sources = g_new0(bool, instance->scenario->variables->len);
    gather_index_sources(relations->phase->stmt, settled, sources);
    return inspector_knowing(instance, analyzer, relations->phase, sources, settled);
}

bool inspector_evaluates(const Inspector *inspector, const Variable *variable)
{
    return inspector->needed[variable->id];
}

void inspector_free(Inspector *inspector)
{
    evaluator_free(inspector->evaluator);
    g_free(inspector->computed);
    g_free(inspector->needed);
    g_free(inspector);
}

typedef struct {
    const bool *computed;
    const Variable *variable;
} VariableQuestion;

/* A branch on computed data can be taken both ways, but not a loop. */
static bool is_obstacle(const Steering *steering, gpointer data)
{
    const VariableQuestion *question = data;
    const bool matters = steering->kind == STEERS_ENDING || steering->kind == STEERS_BOUND ||
                         (steering->kind == STEERS_SUBSCRIPT && steering->reference->variable == question->variable);
    return matters && expr_find_member(steering->expr, question->computed, true) != NULL;
}

static bool is_break(const Stmt *stmt, G_GNUC_UNUSED gpointer data)
{
    return stmt->kind == STMT_BREAK;
}

static bool breaks_on_computed(const Stmt *stmt, gpointer computed)
{
    return stmt->kind == STMT_IF && expr_find_member(stmt->value, computed, true) != NULL &&
           stmt_visit(stmt, is_break, NULL);
}

static void on_places(void *data, LanePlace place, size_t count, bool is_write)
{
    const InspectedOffsets *findings = data;
    const bool is_one_element = place.offsets == NULL && place.stride == 0;
    if (is_write ? findings->with_writes : findings->with_reads)
        append_lane_offsets(findings->offsets, place, is_one_element ? 1 : count);
}

bool inspector_can_tell(const Inspector *inspector, const Variable *variable)
{
    const Stmt *stmt = inspector->phase->stmt;
    return !stmt_visit_steering(stmt, is_obstacle, &(VariableQuestion){inspector->computed, variable}) &&
           !stmt_visit(stmt, breaks_on_computed, inspector->computed) && stmt->mask_from == NULL &&
           (stmt->kind != STMT_FORALL || stmt->body != NULL);
}

static Region *inspect(Inspector *inspector, const Frame *frame, const Variable *variable, Portion portion,
                       InspectedOffsets findings)
{
    const Stmt *stmt = inspector->phase->stmt;
    if (!inspector_can_tell(inspector, variable))
        return NULL;
    g_autofree bool *traced = g_new0(bool, inspector->instance->scenario->variables->len);
    traced[variable->id] = true;
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(int64_t));
    findings.offsets = offsets;
    const Observer observer = {traced, .places = on_places, .data = &findings, .locates = true};
    for (guint i = 0; i < portion.count; i++)
        if (eval_statement(inspector->evaluator, frame, stmt, &portion.shares[i], &observer).fault.kind != FAULT_NONE)
            return NULL;
    return region_from_offsets(&inspector->instance->layout[variable->id], offsets);
}

Region *inspector_region(Inspector *inspector, const Frame *frame, const Variable *variable, Portion portion,
                         bool with_writes)
{
    return inspect(inspector, frame, variable, portion,
                   (InspectedOffsets){.with_reads = true, .with_writes = with_writes});
}

Region *inspector_writes(Inspector *inspector, const Frame *frame, const Variable *variable, Portion portion)
{
    return inspect(inspector, frame, variable, portion, (InspectedOffsets){.with_writes = true});
}

static bool writes_on_computed(const Stmt *stmt, gpointer data)
{
    const VariableQuestion *question = data;
    return stmt->kind == STMT_IF && expr_find_member(stmt->value, question->computed, true) != NULL &&
           stmt_writes(stmt, question->variable);
}

bool inspector_is_sure_of_writes(const Inspector *inspector, const Variable *variable)
{
    return !stmt_visit(inspector->phase->stmt, writes_on_computed, &(VariableQuestion){inspector->computed, variable});
}
