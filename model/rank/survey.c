/* Each rank inspects its own iterations, and tells the others. The plan is then the usual one, with those tables. */
#include "model/rank/survey.h"

#include "model/footprint/inspection.h"
#include "model/step/survey.h"

/* Beyond that many partial results for each element, all ranks had better reduce together. */
enum { MOST_CONTRIBUTIONS = 4 };

typedef struct {
    Inspector *inspector;
    GArray *surveyed; /* positions (guint) in the plan's variables */
} Survey;

static void survey_clear(gpointer data)
{
    Survey *survey = data;
    inspector_free(survey->inspector);
    g_array_unref(survey->surveyed);
}

static void survey_unref(Survey *survey)
{
    g_rc_box_release_full(survey, survey_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_unref)

static bool is_worth_surveying(const PhasePlan *plan, const VariableRegions *regions, const Inspector *beforehand,
                               const Inspector *at_run_time)
{
    const Variable *variable = regions->variable;
    const ParallelLoop *loop = phase_loop(plan->relations->phase);
    if (variable->dims == 0 || variable->shadow != NULL || !relations_trace(plan->relations, variable) ||
        (loop != NULL && (parallel_declares_region(loop, CLAUSE_RECV, variable) ||
                          parallel_declares_region(loop, CLAUSE_SEND, variable))))
        return false;
    return (regions->reduction != NULL || !inspector_can_tell(beforehand, variable)) &&
           inspector_can_tell(at_run_time, variable) && !inspector_evaluates(at_run_time, variable);
}

static Survey *survey_for(const Execution *execution, const PhasePlan *plan)
{
    const guint64 key[] = {PLAN_SURVEY, plan->relations->id};
    Survey *survey = memo_find(execution->plans, key, sizeof key);
    if (survey != NULL)
        return g_rc_box_acquire(survey);
    survey = g_rc_box_new(Survey);
    *survey = (Survey){inspector_new_at_run_time(execution->instance, execution->analyzer, plan->relations),
                       g_array_new(FALSE, FALSE, sizeof(guint))};
    g_autoptr(Inspector) beforehand = inspector_new(execution->instance, execution->analyzer, plan->relations->phase);
    for (guint i = 0; i < plan->variables->len; i++)
        if (is_worth_surveying(plan, phase_plan_regions(plan, i), beforehand, survey->inspector))
            g_array_append_val(survey->surveyed, i);
    memo_store(execution->plans, key, sizeof key, survey, (GDestroyNotify)survey_unref,
               relations_bytes(plan->relations));
    return g_rc_box_acquire(survey);
}

/* Leaves the rank's arrays as they were. NULL if the loop faults. */
static Region *inspect(const Rank *rank, const PhasePlan *plan, Inspector *inspector, const Variable *variable,
                       bool writes)
{
    g_autofree char **kept = g_new0(char *, plan->variables->len);
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        if (regions->may_write != NULL && inspector_evaluates(inspector, regions->variable))
            kept[i] = step_keep_values(rank->step, rank->arrays[regions->variable->id], regions->may_write);
    }
    const Portion portion = partition_portion(plan->partition, step_rank(rank->step));
    Region *found = writes ? inspector_writes(inspector, rank->frame, variable, portion)
                           : inspector_region(inspector, rank->frame, variable, portion, false);
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        if (kept[i] != NULL)
            step_restore_values(rank->step, rank->arrays[regions->variable->id], regions->may_write, kept[i]);
    }
    return found;
}

/* Every rank gets every rank's boxes, and simulated ranks all hold them at once. */
static bool is_too_long(const Execution *execution, const Region *region)
{
    const guint ranks = (guint)execution->instance->ranks;
    return region->count > MAX(64, (1U << 26) / ranks / ranks);
}

/* Appends what the rank needs, may write and must write. Where it can't tell, the plan's regions stand. */
static void find_own(const Rank *rank, const PhasePlan *plan, Inspector *inspector, const VariableRegions *regions,
                     GPtrArray *own)
{
    const RegionTable *planned[] = {regions->needed, regions->may_write};
    bool is_exact = false;
    for (int writes = 0; writes <= 1; writes++) {
        const Region *safe = planned[writes] != NULL ? region_table_at(planned[writes], step_rank(rank->step)) : NULL;
        g_autoptr(Region) found = safe != NULL && safe->count > 0
                                      ? inspect(rank, plan, inspector, regions->variable, writes)
                                      : region_new(NULL, 0);
        is_exact = found != NULL && !is_too_long(rank->execution, found);
        if (found != NULL && !is_exact)
            execution_warn_of_widening(rank->execution, plan->relations->phase, regions->variable);
        g_ptr_array_add(own, is_exact ? region_ref(found) : found != NULL ? region_bounds(found) : region_ref(safe));
    }
    const bool is_sure =
        is_exact && regions->reduction == NULL && inspector_is_sure_of_writes(inspector, regions->variable);
    g_ptr_array_add(own, is_sure ? region_ref(own->pdata[own->len - 1]) : region_new(NULL, 0));
}

/* An injected fault. Borrowed until the next plan is stored. */
static const GPtrArray *first_findings(Execution *execution, const PhasePlan *plan, GPtrArray *tables)
{
    const guint64 key[] = {PLAN_FIRST_FINDINGS, plan->relations->id};
    const GPtrArray *first = memo_find(execution->plans, key, sizeof key);
    if (first == NULL)
        memo_store(execution->plans, key, sizeof key, g_ptr_array_ref(tables), (GDestroyNotify)g_ptr_array_unref, 0);
    execution->strikes += first != NULL && first != tables;
    return first != NULL ? first : tables;
}

static void replace(RegionTable **table, const RegionTable *by)
{
    RegionTable *old = *table;
    *table = region_table_ref(by);
    region_table_unref(old);
}

static void take_findings(const Execution *execution, VariableRegions *regions, const RegionTable *const *found)
{
    replace(&regions->needed, found[0]);
    replace(&regions->fetched, found[0]);
    if (regions->may_write == NULL)
        return;
    replace(&regions->may_write, found[1]);
    replace(&regions->must_write, found[2]);
    if (regions->reduction == NULL)
        return;
    g_autoptr(RegionTable) all = planner_united(execution->planner, found[1]);
    double contributions = 0;
    for (int rank = 0; rank < execution->instance->ranks; rank++)
        contributions += (double)region_volume(region_table_at(found[1], rank));
    regions->goes_to_homes = reduce_has_identity(regions->reduction->op) &&
                             contributions < MIN(MOST_CONTRIBUTIONS, execution->instance->ranks) *
                                                 (double)region_volume(region_table_at(all, 0));
    if (!regions->goes_to_homes)
        replace(&regions->may_write, all);
}

static void fetch_indices(const Rank *rank, const PhasePlan *plan, const Inspector *inspector)
{
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        if (inspector_evaluates(inspector, regions->variable))
            step_request(rank->step, rank->arrays[regions->variable->id], regions->fetched);
    }
    step_flush(rank->step);
}

PhasePlan *survey_phase(Rank *rank, PhasePlan *plan)
{
    Execution *execution = rank->execution;
    const Phase *phase = plan->relations->phase;
    const bool may_help = execution->options.regions == REGIONS_INSPECT && execution->instance->ranks > 1 &&
                          !plan->relations->exact && phase->kind != PHASE_SERIAL && plan->pipeline == NULL &&
                          plan->partition->redundant == NULL;
    g_autoptr(Survey) survey = may_help ? survey_for(execution, plan) : NULL;
    if (survey == NULL || survey->surveyed->len == 0)
        return g_rc_box_acquire(plan);
    const guint *positions = (const guint *)survey->surveyed->data;
    fetch_indices(rank, plan, survey->inspector);
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func((GDestroyNotify)region_unref);
    for (guint i = 0; i < survey->surveyed->len; i++)
        find_own(rank, plan, survey->inspector, phase_plan_regions(plan, positions[i]), own);
    g_autoptr(GPtrArray) tables =
        step_survey(rank->step, rank->arrays[phase_plan_regions(plan, positions[0])->variable->id], own);
    const GPtrArray *used =
        execution->options.injection == INJECT_STALE_INSPECTION ? first_findings(execution, plan, tables) : tables;
    PhasePlan *surveyed = phase_plan_copy(plan);
    for (guint i = 0; i < survey->surveyed->len; i++)
        take_findings(execution, &g_array_index(surveyed->variables, VariableRegions, positions[i]),
                      (const RegionTable *const *)used->pdata + 3 * (size_t)i);
    return surveyed;
}
