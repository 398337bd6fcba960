/* The first rank to reach a phase plans it for all. */
#include "model/rank/ghost_regions.h"
#include "model/rank/inferred_regions.h"
#include "model/rank/phase_pipeline.h"
#include "model/rank/regions_of_share.h"

typedef struct {
    Execution *execution;
    const Phase *phase;
    const Frame *frame;
    PhasePlan *plan;
    const Partition *partition; /* the plan's, or its redundant one */
    Fault *fault;
} Planning;

/* A region for each rank of the partition's stretch; for a serial phase, whose ranks all do the same, just one. */
static GPtrArray *regions_by_rank(const Planning *planning, const Variable *variable, FootprintKind kind)
{
    Execution *execution = planning->execution;
    const ParallelLoop *loop = phase_loop(planning->phase);
    const RegionClauseKind clause = kind == FOOTPRINT_NEEDED ? CLAUSE_RECV : CLAUSE_SEND;
    const Partition *partition = planning->partition;
    const int ranks = planning->phase->kind == PHASE_SERIAL ? 1 : partition->end_rank - partition->first_rank;
    g_autofree Portion *portions = g_new(Portion, (size_t)ranks);
    for (int rank = 0; rank < ranks; rank++)
        portions[rank] = partition_portion(partition, partition->first_rank + rank);
    if (kind == FOOTPRINT_MUST_WRITE || loop == NULL || !parallel_declares_region(loop, clause, variable))
        return infer_regions(&(Inference){.execution = execution,
                                          .relations = planning->plan->relations,
                                          .frame = planning->frame,
                                          .portions = portions,
                                          .count = (guint)ranks},
                             variable, kind);
    GPtrArray *regions = region_list_new(ranks);
    for (int rank = 0; rank < ranks && planning->fault->kind == FAULT_NONE; rank++)
        if (portions[rank].count > 0)
            regions->pdata[rank] = declared_region(execution, planning->plan, planning->frame, variable, clause,
                                                   portions[rank], planning->fault);
    return regions;
}

static RegionTable *table_of(const Planning *planning, const Variable *variable, FootprintKind kind, bool united)
{
    RegionTables *tables = planning->execution->planner->tables;
    g_autoptr(GPtrArray) regions = regions_by_rank(planning, variable, kind);
    if (!united && planning->phase->kind != PHASE_SERIAL)
        return region_table_from(tables, planning->partition->first_rank, regions);
    g_autoptr(GArray) boxes = box_array_new();
    for (guint rank = 0; rank < regions->len; rank++) {
        const Region *region = regions->pdata[rank];
        if (region != NULL)
            g_array_append_vals(boxes, region->boxes, region->count);
    }
    g_autoptr(Region) all = region_from_array(boxes);
    return region_table_uniform(tables, all);
}

/* Whether what ranks may write was inferred, and exactly. */
static bool must_write_all(const Planning *planning, const VariableRegions *regions)
{
    const ParallelLoop *loop = phase_loop(planning->phase);
    return planning->plan->relations->exact && regions->reduction == NULL && !planning->execution->has_widened &&
           planning->execution->options.regions != REGIONS_BOX &&
           (loop == NULL || !parallel_declares_region(loop, CLAUSE_SEND, regions->variable));
}

static void replace_table(RegionTable **table, RegionTable *taken)
{
    region_table_unref(*table);
    *table = taken;
}

static void add_redundant_iterations(const Planning *planning, VariableRegions *regions)
{
    Planning redundant = *planning;
    redundant.partition = planning->partition->redundant;
    g_autoptr(RegionTable) needed = table_of(&redundant, regions->variable, FOOTPRINT_NEEDED, false);
    replace_table(&regions->needed, planner_unite(planning->execution->planner, regions->needed, needed));
    if (regions->reduction != NULL)
        regions->redundant = table_of(&redundant, regions->variable, FOOTPRINT_MAY_WRITE, false);
}

static VariableRegions plan_variable(const Planning *planning, const VariableUse *use)
{
    const Variable *variable = use->variable;
    const ParallelLoop *loop = phase_loop(planning->phase);
    if (phase_carries(planning->phase, variable)) {
        RegionTable *inherited = table_of(planning, variable, FOOTPRINT_INHERITED, false);
        return (VariableRegions){
            .variable = variable, .is_carried = true, .needed = inherited, .fetched = region_table_ref(inherited)};
    }
    VariableRegions regions = {.variable = variable,
                               .reduction = loop != NULL ? parallel_find_reduction(loop, variable) : NULL,
                               .needed = table_of(planning, variable, FOOTPRINT_NEEDED, false),
                               .may_write = NULL,
                               .must_write = NULL};
    if (use->written || (loop != NULL && parallel_declares_region(loop, CLAUSE_SEND, variable))) {
        regions.may_write =
            table_of(planning, variable, FOOTPRINT_MAY_WRITE, regions.reduction != NULL && variable->shadow == NULL);
        if (regions.reduction != NULL && variable->shadow != NULL)
            replace_table(&regions.may_write, regions_within_shadow(planning->execution, variable, regions.may_write));
        regions.must_write = must_write_all(planning, &regions)
                                 ? region_table_ref(regions.may_write)
                                 : table_of(planning, variable, FOOTPRINT_MUST_WRITE, false);
    }
    if (planning->partition->redundant != NULL)
        add_redundant_iterations(planning, &regions);
    regions.fetched = loop != NULL ? regions_to_fetch(planning->execution, variable, regions.needed)
                                   : region_table_ref(regions.needed);
    return regions;
}

static void regions_clear(gpointer data)
{
    VariableRegions *regions = data;
    g_clear_pointer(&regions->needed, region_table_unref);
    g_clear_pointer(&regions->fetched, region_table_unref);
    g_clear_pointer(&regions->redundant, region_table_unref);
    g_clear_pointer(&regions->may_write, region_table_unref);
    g_clear_pointer(&regions->must_write, region_table_unref);
}

static void plan_clear(gpointer data)
{
    PhasePlan *plan = data;
    relations_unref(plan->relations);
    g_clear_pointer(&plan->partition, partition_unref);
    g_array_unref(plan->variables);
    g_clear_pointer(&plan->tiling, tiling_free);
    g_clear_pointer(&plan->pipeline, pipeline_plan_free);
}

void phase_plan_unref(PhasePlan *plan)
{
    g_rc_box_release_full(plan, plan_clear);
}

PhasePlan *phase_plan_copy(const PhasePlan *plan)
{
    PhasePlan *copy = g_rc_box_new(PhasePlan);
    *copy = (PhasePlan){.relations = relations_ref(plan->relations),
                        .partition = g_rc_box_acquire(plan->partition),
                        .variables = g_array_copy(plan->variables)};
    g_array_set_clear_func(copy->variables, regions_clear);
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        const RegionTable *const tables[] = {regions->needed, regions->fetched, regions->may_write, regions->must_write,
                                             regions->redundant};
        for (size_t k = 0; k < G_N_ELEMENTS(tables); k++)
            if (tables[k] != NULL)
                region_table_ref(tables[k]);
    }
    return copy;
}

static size_t plan_bytes(const PhasePlan *plan)
{
    size_t bytes = sizeof *plan + relations_bytes(plan->relations) + plan->partition->bytes;
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        bytes += regions->needed->bytes + (regions->may_write != NULL ? regions->may_write->bytes : 0);
    }
    return bytes +
           (plan->pipeline != NULL ? pipeline_plan_bytes(plan->pipeline) + plan->tiling->count * sizeof(Share) : 0);
}

static PhasePlan *plan_phase(Execution *execution, const Relations *relations, const Frame *frame, Fault *fault)
{
    const Phase *phase = relations->phase;
    g_autoptr(PhasePlan) plan = g_rc_box_new0(PhasePlan);
    plan->relations = relations_ref(relations);
    plan->variables = g_array_new(FALSE, FALSE, sizeof(VariableRegions));
    g_array_set_clear_func(plan->variables, regions_clear);
    Planning planning = {.execution = execution, .phase = phase, .frame = frame, .plan = plan, .fault = fault};
    plan->partition = partition_for(execution, relations, frame, fault);
    if (plan->partition == NULL)
        return NULL;
    planning.partition = plan->partition;
    for (guint i = 0; i < phase->uses->len; i++) {
        if (!phase_use(phase, i)->variable->is_tracked)
            continue;
        const VariableRegions regions = plan_variable(&planning, phase_use(phase, i));
        g_array_append_val(plan->variables, regions);
    }
    if (phase_is_pipeline(phase) && fault->kind == FAULT_NONE)
        phase_plan_add_pipeline(execution, plan, frame, fault);
    return fault->kind == FAULT_NONE ? g_steal_pointer(&plan) : NULL;
}

PhasePlan *phase_plan_for(Execution *execution, const Phase *phase, const Frame *frame, Fault *fault)
{
    fault->kind = FAULT_NONE;
    g_autoptr(Relations) relations = analyzer_relations(execution->analyzer, phase, frame);
    const guint64 key[] = {PLAN_OF_PHASE, relations != NULL ? relations->id : 0};
    PhasePlan *known = memo_find(execution->plans, key, sizeof key);
    if (known != NULL)
        return g_rc_box_acquire(known);
    g_autoptr(PhasePlan) plan = relations != NULL ? plan_phase(execution, relations, frame, fault) : NULL;
    if (analyzer_failed(execution->analyzer))
        fault_set(fault, FAULT_LIMIT, phase->stmt->span, ANALYZER_FAILURE);
    if (plan == NULL || fault->kind != FAULT_NONE)
        return NULL;
    memo_store(execution->plans, key, sizeof key, g_rc_box_acquire(plan), (GDestroyNotify)phase_plan_unref,
               plan_bytes(plan));
    return g_steal_pointer(&plan);
}
