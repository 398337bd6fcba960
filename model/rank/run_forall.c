/* A group of forall statements: its operations in turn, and the computation among them. */
#include "model/rank/ghost_regions.h"
#include "model/rank/reference_regions.h"
#include "model/rank/work.h"
#include "model/scenario/forall.h"

static void bind(const Rank *rank, const CommRef *ref, GArray *bindings)
{
    const CommOp *start = ref != NULL ? ref->mover : NULL;
    const StepBuffer *buffer =
        start != NULL ? rank_result(rank, start->alloc != NULL ? start->alloc : start)->buffer : NULL;
    if (buffer != NULL)
        g_array_append_vals(bindings,
                            &(Binding){.reference = ref->expr, .buffer = buffer->id, .memory = buffer->memory}, 1);
}

GArray *forall_bindings(const Rank *rank, const CommForall *forall)
{
    GArray *bindings = g_array_new(FALSE, FALSE, sizeof(Binding));
    for (guint i = 0; i < forall->reads->len; i++)
        bind(rank, forall->reads->pdata[i], bindings);
    bind(rank, forall->left, bindings);
    return bindings;
}

void request_on_demand(const Rank *rank, const GPtrArray *refs, const Relations *relations, const Partition *bounds)
{
    for (guint i = 0; i < refs->len; i++) {
        const CommRef *ref = refs->pdata[i];
        if (ref->mover != NULL || !ref->expr->variable->is_tracked)
            continue;
        g_autoptr(RegionTable) needed = reference_regions(rank->execution, relations, bounds, ref, FOOTPRINT_NEEDED);
        g_autoptr(RegionTable) fetched = regions_to_fetch(rank->execution, ref->expr->variable, needed);
        step_request(rank->step, rank_array(rank, ref), fetched);
    }
}

static void prepare_writes(const Rank *rank, const CommRef *left, const Relations *relations, const Partition *bounds)
{
    StepArray *array = rank_array(rank, left);
    if (left->class == CLASS_SCATTER) {
        step_prepare_scatter(rank->step, array);
        return;
    }
    g_autoptr(RegionTable) must = reference_regions(rank->execution, relations, bounds, left, FOOTPRINT_MUST_WRITE);
    g_autoptr(RegionTable) may = reference_regions(rank->execution, relations, bounds, left, FOOTPRINT_MAY_WRITE);
    if (left->class == CLASS_REPLICATED)
        step_replicated_write(rank->step, array, must);
    else
        step_owners_write(rank->step, array, may, must);
}

static void announce_regions(const Rank *rank, const CommForall *forall, const Relations *relations,
                             const Partition *bounds)
{
    for (guint i = 0; rank->execution->options.announces_needs && i < forall->reads->len; i++) {
        const CommRef *ref = forall->reads->pdata[i];
        if (!ref->expr->variable->is_tracked)
            continue;
        g_autoptr(RegionTable) needed = reference_regions(rank->execution, relations, bounds, ref, FOOTPRINT_NEEDED);
        rank_announce_region(rank, EVENT_NEED, ref->expr->variable, needed);
    }
    if (forall->left == NULL)
        return;
    g_autoptr(RegionTable) may =
        reference_regions(rank->execution, relations, bounds, forall->left, FOOTPRINT_MAY_WRITE);
    rank_announce_region(rank, EVENT_MAY_WRITE, forall->left->expr->variable, may);
}

static void announce_work(const Rank *rank, const CommForall *forall, const Relations *relations,
                          const Partition *bounds, const GArray *bindings, const WorkDone *done)
{
    g_autofree BufferUse *uses = g_new(BufferUse, bindings->len);
    for (guint i = 0; i < bindings->len; i++)
        uses[i] =
            (BufferUse){g_array_index(bindings, Binding, i).reference, g_array_index(bindings, Binding, i).buffer};
    rank_announce(rank, (Event){EVENT_PHASE_BEGIN, .work = {.phase = forall->phase}});
    announce_regions(rank, forall, relations, bounds);
    rank_announce_work_end(
        rank, (WorkEvent){.phase = forall->phase,
                          .portion = done->portion,
                          .trips = bounds->trips,
                          .uses = uses,
                          .use_count = bindings->len,
                          .fused = forall->group->len > 1 || done->split != NULL ? forall->group->len : 0});
}

/* By variable id; NULL if no statement of the group has one. */
static bool *traced_in(const Rank *rank, const GPtrArray *group_relations)
{
    const guint count = rank->execution->instance->scenario->variables->len;
    bool *traced = NULL;
    for (guint i = 0; i < group_relations->len; i++) {
        const Relations *relations = group_relations->pdata[i];
        if (relations->traced != NULL && traced == NULL)
            traced = g_new0(bool, count);
        for (guint id = 0; relations->traced != NULL && id < count; id++)
            traced[id] |= relations->traced[id];
    }
    return traced;
}

typedef struct {
    const ForallWork *works;
    guint count, faulted;
    Observer observer;
} Group;

static Outcome evaluate(Rank *rank, Portion portion, gpointer data)
{
    Group *group = data;
    return eval_forall(rank->execution->evaluator, rank->frame, group->works, group->count, &portion, &group->observer,
                       &group->faulted);
}

/* Not if its stores have to wait for all its reads, or a saved mask fixes the order of its iterations. */
static bool can_split(const CommForall *leader)
{
    const Stmt *stmt = leader->phase->stmt;
    return leader->group->len > 1 || (stmt->body != NULL && stmt->mask_from == NULL &&
                                      !forall_reads_left_elsewhere(stmt) && !forall_scatters(stmt));
}

static void work(Rank *rank, const CommForall *leader, const GPtrArray *relations, const Partition *bounds)
{
    const guint count = leader->group->len;
    g_autoptr(GPtrArray) bindings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree ForallWork *works = g_new(ForallWork, count);
    bool exact = true;
    for (guint i = 0; i < count; i++) {
        exact &= ((const Relations *)relations->pdata[i])->exact;
        g_ptr_array_add(bindings, forall_bindings(rank, member_at(leader, i)));
        works[i] = (ForallWork){member_at(leader, i)->phase->stmt, bindings->pdata[i]};
    }
    g_autofree bool *traced = traced_in(rank, relations);
    Group group = {works, count, 0, rank_observer(rank, traced, exact)};
    const Work whole = {.relations = (const Relations *const *)relations->pdata,
                        .phase_count = relations->len,
                        .partition = bounds,
                        .can_split = can_split(leader),
                        .evaluate = evaluate,
                        .finish_exchange = step_flush,
                        .data = &group};
    g_auto(WorkDone) done = work_run(rank, &whole);
    for (guint i = 0; i < count && !rank_has_fault(rank); i++) {
        if (i == group.faulted)
            rank->fault = done.fault;
        announce_work(rank, member_at(leader, i), relations->pdata[i], bounds, bindings->pdata[i], &done);
    }
}

/* NULL after setting the rank's fault. The bounds may come from an earlier operation, which would not have faulted. */
static GPtrArray *relations_of_group(Rank *rank, const CommForall *leader)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)relations_unref);
    for (guint i = 0; i < leader->group->len; i++) {
        Relations *relations = analyzer_relations(rank->execution->analyzer, member_at(leader, i)->phase, rank->frame);
        if (relations == NULL) {
            fault_set(&rank->fault, FAULT_LIMIT, member_at(leader, i)->phase->stmt->span, ANALYZER_FAILURE);
            return NULL;
        }
        g_ptr_array_add(all, relations);
    }
    g_autoptr(Partition) own = partition_for(rank->execution, all->pdata[0], rank->frame, &rank->fault);
    return own != NULL ? g_steal_pointer(&all) : NULL;
}

void run_compute(Rank *rank, const CommOp *compute)
{
    const CommForall *leader = compute->forall;
    g_autoptr(GPtrArray) relations = relations_of_group(rank, leader);
    const Partition *bounds = rank_result(rank, compute->bnd)->bounds;
    if (relations != NULL && bounds == NULL)
        fault_set(&rank->fault, FAULT_LIMIT, leader->phase->stmt->span,
                  "the bounds of this forall could not be worked out");
    if (relations == NULL || bounds == NULL) {
        step_flush(rank->step);
        rank_announce_work_end(rank, (WorkEvent){.phase = leader->phase});
        return;
    }
    itinerary_note_portions(rank, bounds);
    for (guint i = 0; i < leader->group->len; i++) {
        const CommForall *forall = member_at(leader, i);
        request_on_demand(rank, forall->reads, relations->pdata[i], bounds);
        if (forall->left != NULL)
            prepare_writes(rank, forall->left, relations->pdata[i], bounds);
    }
    work(rank, leader, relations, bounds);
}

void run_forall(Rank *rank, const CommForall *leader)
{
    const GPtrArray *operations = rank->execution->commopt->sites[leader->phase->id].operations;
    rank_announce(rank, (Event){EVENT_PHASE_BEGIN, .work = {.phase = leader->phase}});
    for (guint i = 0; i < leader->group->len; i++)
        fetch_scalars(rank, analyzer_inputs(rank->execution->analyzer, member_at(leader, i)->phase));
    for (guint i = 0; i < operations->len && !rank_has_fault(rank); i++) {
        const CommOp *operation = operations->pdata[i];
        /* The last start may stay in flight while the computation begins. */
        if (operation->kind != COMM_COMPUTE || !rank->execution->options.overlaps)
            step_flush(rank->step);
        run_operation(rank, operation);
    }
    for (guint i = 0; i < operations->len; i++)
        if (((const CommOp *)operations->pdata[i])->into_left)
            free_result(rank, operations->pdata[i]);
    if (rank->execution->options.protocol == PROTOCOL_STEP_FULL && leader->left != NULL && !rank_has_fault(rank)) {
        if (leader->left->class != CLASS_REPLICATED && leader->left->expr->variable->shadow == NULL)
            step_request_all(rank->step, rank_array(rank, leader->left));
        step_flush(rank->step);
    }
}
