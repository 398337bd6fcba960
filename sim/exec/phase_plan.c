/* The first rank to reach a phase plans it for all. */
#include "sim/exec/regions_of_share.h"

typedef struct {
    Execution *execution;
    const Phase *phase;
    const Frame *frame;
    PhasePlan *plan;
    Fault *fault;
} Planning;

static bool read_grid(const Planning *planning, const ParallelLoop *loop)
{
    const int ranks = planning->execution->instance->ranks;
    int *grid = planning->plan->schedule.grid;
    if (loop->grid[0] == NULL) {
        slicing_default_grid(ranks, loop->dims, grid);
        return true;
    }
    int64_t product = 1;
    for (int d = 0; d < loop->dims; d++) {
        const int64_t size = *frame_control(planning->frame, loop->grid[d]->variable);
        grid[d] = size >= 1 && size <= ranks ? (int)size : 0;
        product = MIN(product * grid[d], G_MAXINT);
    }
    return product == ranks ||
           fault_set(planning->fault, FAULT_ERROR, span_join(loop->grid[0]->span, loop->grid[loop->dims - 1]->span),
                     "the sizes in 'onto' must be positive and multiply to P, the number of ranks");
}

static bool read_schedule(const Planning *planning, const ParallelLoop *loop)
{
    PhasePlan *plan = planning->plan;
    plan->schedule.dims = loop->dims;
    for (int d = 0; d < loop->dims; d++) {
        if (!eval_trips(planning->execution->evaluator, planning->frame, &loop->range[d], &plan->trips[d],
                        planning->fault))
            return false;
        plan->schedule.count[d] = plan->trips[d].count;
    }
    if (loop->chunk_size != NULL) {
        plan->schedule.chunk_size = *frame_control(planning->frame, loop->chunk_size->variable);
        if (plan->schedule.chunk_size < 1)
            return fault_set(planning->fault, FAULT_ERROR, loop->chunk_size->span, "a chunk size is at least 1");
    }
    return read_grid(planning, loop);
}

bool phase_plan_share(const PhasePlan *plan, int rank, Share *share)
{
    *share = slicing_share(&plan->schedule, rank);
    return !share_is_empty(share) && (rank == 0 || plan->relations->phase->kind != PHASE_MASTER);
}

static void warn_of_widening(const Planning *planning, const Variable *variable)
{
    const Source *source = planning->execution->instance->scenario->source;
    char *warning = g_strdup_printf(
        "%s:%d: a region of %s has too many pieces and is widened to its bounding box, so more may move than must",
        source->name, source_line(source, planning->phase->stmt->span), variable->name);
    if (g_ptr_array_find_with_equal_func(planning->execution->warnings, warning, g_str_equal, NULL))
        g_free(warning);
    else
        g_ptr_array_add(planning->execution->warnings, warning);
}

/* A region for each rank; for a serial phase, whose ranks all do the same, just one. */
static GPtrArray *regions_by_rank(const Planning *planning, const Variable *variable, FootprintKind kind)
{
    const Execution *execution = planning->execution;
    const ParallelLoop *loop = phase_loop(planning->phase);
    const RegionClauseKind clause = kind == FOOTPRINT_NEEDED ? CLAUSE_RECV : CLAUSE_SEND;
    const bool may_be_larger = kind != FOOTPRINT_MUST_WRITE;
    const bool declared = may_be_larger && loop != NULL && parallel_declares_region(loop, clause, variable);
    g_autoptr(Footprint) footprint =
        footprint_new(planning->plan->relations, variable, &execution->instance->layout[variable->id].bounds, kind);

    GPtrArray *regions = region_list_new(planning->phase->kind == PHASE_SERIAL ? 1 : execution->instance->ranks);
    bool widened = false;
    for (guint rank = 0; rank < regions->len && planning->fault->kind == FAULT_NONE; rank++) {
        Share share;
        if (!phase_plan_share(planning->plan, (int)rank, &share))
            continue;
        if (declared)
            regions->pdata[rank] =
                declared_region(execution, planning->plan, planning->frame, variable, clause, &share, planning->fault);
        else if (may_be_larger && execution->options.regions == REGIONS_BOX)
            regions->pdata[rank] = boxed_region(footprint, &share, &widened);
        else
            regions->pdata[rank] = footprint_region(footprint, &share, &widened);
    }
    if (widened)
        warn_of_widening(planning, variable);
    return regions;
}

static RegionTable *table_of(const Planning *planning, const Variable *variable, FootprintKind kind, bool united)
{
    RegionTables *tables = planning->execution->planner->tables;
    g_autoptr(GPtrArray) regions = regions_by_rank(planning, variable, kind);
    if (!united && planning->phase->kind != PHASE_SERIAL)
        return region_table_new(tables, regions);
    g_autoptr(GArray) boxes = box_array_new();
    for (guint rank = 0; rank < regions->len; rank++) {
        const Region *region = regions->pdata[rank];
        if (region != NULL)
            g_array_append_vals(boxes, region->boxes, region->count);
    }
    g_autoptr(Region) all = region_from_array(boxes);
    return region_table_uniform(tables, all);
}

static VariableRegions plan_variable(const Planning *planning, const VariableUse *use)
{
    const Variable *variable = use->variable;
    const ParallelLoop *loop = phase_loop(planning->phase);
    VariableRegions regions = {variable, loop != NULL ? parallel_find_reduction(loop, variable) : NULL,
                               table_of(planning, variable, FOOTPRINT_NEEDED, false), NULL, NULL};
    if (use->written || (loop != NULL && parallel_declares_region(loop, CLAUSE_SEND, variable))) {
        regions.may_write = table_of(planning, variable, FOOTPRINT_MAY_WRITE, regions.reduction != NULL);
        regions.must_write = table_of(planning, variable, FOOTPRINT_MUST_WRITE, false);
    }
    return regions;
}

static void regions_clear(gpointer data)
{
    VariableRegions *regions = data;
    g_clear_pointer(&regions->needed, region_table_unref);
    g_clear_pointer(&regions->may_write, region_table_unref);
    g_clear_pointer(&regions->must_write, region_table_unref);
}

static void plan_clear(gpointer data)
{
    PhasePlan *plan = data;
    relations_unref(plan->relations);
    g_array_unref(plan->variables);
}

void phase_plan_unref(PhasePlan *plan)
{
    g_rc_box_release_full(plan, plan_clear);
}

static size_t plan_bytes(const PhasePlan *plan)
{
    size_t bytes = sizeof *plan + relations_bytes(plan->relations);
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        bytes += regions->needed->bytes + (regions->may_write != NULL ? regions->may_write->bytes : 0);
    }
    return bytes;
}

static PhasePlan *plan_phase(Execution *execution, const Relations *relations, const Frame *frame, Fault *fault)
{
    const Phase *phase = relations->phase;
    g_autoptr(PhasePlan) plan = g_rc_box_new0(PhasePlan);
    plan->relations = relations_ref(relations);
    plan->variables = g_array_new(FALSE, FALSE, sizeof(VariableRegions));
    g_array_set_clear_func(plan->variables, regions_clear);
    const Planning planning = {execution, phase, frame, plan, fault};
    if (phase_loop(phase) != NULL && !read_schedule(&planning, phase_loop(phase)))
        return NULL;
    for (guint i = 0; i < phase->uses->len; i++) {
        if (!phase_use(phase, i)->variable->is_tracked)
            continue;
        const VariableRegions regions = plan_variable(&planning, phase_use(phase, i));
        g_array_append_val(plan->variables, regions);
    }
    return fault->kind == FAULT_NONE ? g_steal_pointer(&plan) : NULL;
}

PhasePlan *phase_plan_for(Execution *execution, const Phase *phase, const Frame *frame, Fault *fault)
{
    fault->kind = FAULT_NONE;
    g_autoptr(Relations) relations = analyzer_relations(execution->analyzer, phase, frame);
    PhasePlan *known =
        relations != NULL ? memo_find(execution->phase_plans, &relations->id, sizeof relations->id) : NULL;
    if (known != NULL)
        return g_rc_box_acquire(known);
    g_autoptr(PhasePlan) plan = relations != NULL ? plan_phase(execution, relations, frame, fault) : NULL;
    if (analyzer_failed(execution->analyzer))
        fault_set(fault, FAULT_LIMIT, phase->stmt->span, ANALYZER_FAILURE);
    if (plan == NULL || fault->kind != FAULT_NONE)
        return NULL;
    memo_store(execution->phase_plans, &relations->id, sizeof relations->id, g_rc_box_acquire(plan),
               (GDestroyNotify)phase_plan_unref, plan_bytes(plan));
    return g_steal_pointer(&plan);
}
