#include "model/rank/partition.h"

#include "model/commopt/ownership.h"
#include "model/eval/shadow_shape.h"
#include "model/scenario/forall.h"
#include "model/step/slicing.h"

static bool read_grid(const ParallelLoop *loop, const Frame *frame, int ranks, int *grid, Fault *fault)
{
    if (loop->grid[0] == NULL) {
        grid_default(ranks, loop->dims, grid);
        return true;
    }
    int64_t sizes[BOX_MAX_DIMS];
    for (int d = 0; d < loop->dims; d++)
        sizes[d] = *frame_control(frame, loop->grid[d]->variable);
    return grid_from_sizes(ranks, loop->dims, sizes, grid) ||
           fault_set(fault, FAULT_ERROR, span_join(loop->grid[0]->span, loop->grid[loop->dims - 1]->span), BAD_GRID);
}

static bool read_schedule(const ParallelLoop *loop, const Frame *frame, int ranks, Schedule *schedule, Fault *fault)
{
    if (loop->chunk_size != NULL) {
        schedule->chunk_size = *frame_control(frame, loop->chunk_size->variable);
        if (schedule->chunk_size < 1)
            return fault_set(fault, FAULT_ERROR, loop->chunk_size->span, "a chunk size is at least 1");
    }
    return read_grid(loop, frame, ranks, schedule->grid, fault);
}

static void start_dealing(Partition *partition, int first_rank, int end_rank)
{
    partition->first_rank = partition->end_rank = first_rank;
    partition->first = g_new(guint, (size_t)(end_rank - first_rank) + 1);
    partition->first[0] = 0;
}

/* The shares since the last call are that rank's. Ranks come in turn. */
static void end_portion(Partition *partition, int rank)
{
    if (partition->shares->len == 0) {
        partition->first_rank = partition->end_rank = rank + 1;
        return;
    }
    guint *mark = &partition->first[rank - partition->first_rank];
    mark[1] = partition->shares->len;
    partition->end_rank = mark[1] > mark[0] ? rank + 1 : partition->end_rank;
}

/* A forall without a home element is cut along its first range alone, since the others may depend on that. */
static bool deal_by_schedule(Partition *partition, const Phase *phase, const Share *extent, const Frame *frame,
                             int ranks, Fault *fault)
{
    Schedule schedule = {.dims = phase->kind == PHASE_FORALL ? 1 : extent->dims, .grid = {ranks}};
    for (int d = 0; d < schedule.dims; d++)
        schedule.count[d] = partition->trips[d].count;
    if (phase->kind == PHASE_PARALLEL && !read_schedule(phase_loop(phase), frame, ranks, &schedule, fault))
        return false;
    const int dealt_to = phase->kind == PHASE_MASTER ? 1 : ranks;
    start_dealing(partition, 0, dealt_to);
    long double left = share_count(extent);
    const bool is_counted = left < (long double)INT64_MAX;
    for (int rank = 0; rank < dealt_to && (left > 0 || !is_counted); rank++) {
        Share share = slicing_share(&schedule, rank);
        for (; share.dims < extent->dims; share.dims++)
            share.slice[share.dims] = extent->slice[share.dims];
        if (!share_is_empty(&share)) {
            g_array_append_val(partition->shares, share);
            left -= share_count(&share);
        }
        end_portion(partition, rank);
    }
    return true;
}

/* Whether an operand that is the same in all iterations, such as table[k], can't be evaluated. */
static bool has_failing_part(Evaluator *evaluator, const Frame *frame, const ParallelLoop *loop, const Expr *expr,
                             Fault *fault)
{
    for (int i = 0; i < (expr->kind == EXPR_CHOICE ? 1 : expr->count); i++) {
        const Expr *part = expr->operand[i];
        if (part != NULL &&
            (expr_uses_index(part, loop) ? has_failing_part(evaluator, frame, loop, part, fault)
                                         : !eval_expression(evaluator, frame, part, &(Scalar){0}, fault)))
            return true;
    }
    return false;
}

static void append_redundant(const GArray *nearby, Portion own, GArray *shares)
{
    g_autoptr(Region) all = portion_region((Portion){(const Share *)nearby->data, nearby->len});
    g_autoptr(Region) owned = portion_region(own);
    g_autoptr(Region) others = region_subtract(all, owned);
    region_append_shares(others, shares);
}

static bool deal_redundant(const Execution *execution, Partition *partition, const Stmt *loop,
                           const Ownership *ownership, const Frame *frame, Fault *fault)
{
    const Instance *instance = execution->instance;
    ShadowShape distance;
    if (!shadow_shape_expanded(execution->evaluator, instance, frame, loop, &distance, fault))
        return false;
    Partition *redundant = partition->redundant = g_rc_box_new0(Partition);
    redundant->shares = g_array_new(FALSE, FALSE, sizeof(Share));
    start_dealing(redundant, 0, instance->ranks);
    g_autoptr(GArray) nearby = g_array_new(FALSE, FALSE, sizeof(Share));
    for (int rank = 0; rank < instance->ranks; rank++) {
        if (!ownership_is_linear(ownership) ||
            !ownership_append_nearby(ownership, rank, &distance, g_array_set_size(nearby, 0)))
            return fault_set(fault, FAULT_ERROR, loop->parallel->home->span,
                             "with 'expand', each subscript of 'on' is written a * i + b, with an index of its own");
        append_redundant(nearby, partition_portion(partition, rank), redundant->shares);
        end_portion(redundant, rank);
    }
    return true;
}

/* A forall meets a failing subscript by itself, unless its mask keeps it from that. */
static bool deal_by_owner(const Execution *execution, Partition *partition, const Relations *relations,
                          const Share *extent, const Frame *frame, Fault *fault)
{
    const Instance *instance = execution->instance;
    const ParallelLoop *loop = phase_loop(relations->phase);
    const Expr *home = loop->home;
    const bool is_forall = relations->phase->kind == PHASE_FORALL;
    const bool fails = has_failing_part(execution->evaluator, frame, loop, home, is_forall ? &(Fault){0} : fault);
    if (fails && !is_forall)
        return false;
    g_autoptr(Ownership) ownership = ownership_new(relations, &instance->mapping[home->variable->id], extent, fails);
    if (ownership == NULL && mapping_table_dimension(&instance->mapping[home->variable->id]) >= 0)
        return fault_set(fault, FAULT_LIMIT, home->span,
                         "this element's owner comes from a table, so its subscript must be written a * i + b");
    if (ownership == NULL)
        return fault_set(fault, FAULT_LIMIT, home->span,
                         "this element's owner can't be worked out: a subscript may overflow or divide by zero");
    const Range candidates = ownership_candidates(ownership, instance->ranks);
    start_dealing(partition, (int)candidates.lo, (int)candidates.hi + 1);
    for (int rank = (int)candidates.lo; rank <= candidates.hi; rank++) {
        if (!ownership_append_shares(ownership, rank, partition->shares))
            return fault_set(
                fault, FAULT_LIMIT, home->span,
                "the iterations that own this element fall into more than the limit of 262,144 pieces a rank");
        end_portion(partition, rank);
    }
    return loop->expand == NULL ||
           deal_redundant(execution, partition, relations->phase->stmt, ownership, frame, fault);
}

/* A share in the middle loses its first row. */
static void skip_iteration(Execution *execution, const Partition *partition)
{
    const guint position = partition->shares->len / 2;
    Slice *slice = &g_array_index(partition->shares, Share, position).slice[0];
    slice->first += slice->length < slice->period ? slice->period : 1;
    execution->strikes++;
    if (slice->first <= slice->last)
        return;
    g_array_remove_index(partition->shares, position);
    for (int i = 0; i <= partition->end_rank - partition->first_rank; i++)
        partition->first[i] -= partition->first[i] > position;
}

static Partition *partition_new(Execution *execution, const Relations *relations, const Frame *frame, Fault *fault)
{
    const Phase *phase = relations->phase;
    const int ranks = execution->instance->ranks;
    g_autoptr(Partition) partition = g_rc_box_new0(Partition);
    partition->id = relations->id;
    partition->shares = g_array_new(FALSE, FALSE, sizeof(Share));
    Share extent;
    if (!relations_extent(relations, execution->evaluator, frame, &extent, partition->trips, fault))
        return NULL;
    execution->had_two_iterations[phase->id] |= share_count(&extent) > 1;
    if (share_is_empty(&extent) && phase->kind == PHASE_FORALL)
        return g_steal_pointer(&partition);
    if (phase_is_replicated(phase)) {
        g_array_append_val(partition->shares, extent);
        partition->end_rank = ranks;
        return g_steal_pointer(&partition);
    }
    const bool dealt = phase_loop(phase) != NULL && phase_loop(phase)->home != NULL && !share_is_empty(&extent)
                           ? deal_by_owner(execution, partition, relations, &extent, frame, fault)
                           : deal_by_schedule(partition, phase, &extent, frame, ranks, fault);
    if (dealt && execution->options.injection == INJECT_SKIP_ITERATION && extent.dims > 0 && partition->shares->len > 0)
        skip_iteration(execution, partition);
    return dealt ? g_steal_pointer(&partition) : NULL;
}

static bool same_shares(const GArray *a, const GArray *b)
{
    bool same = a->len == b->len;
    for (guint i = 0; same && i < a->len; i++) {
        const Share *share = &g_array_index(a, Share, i);
        same = memcmp(share->slice, g_array_index(b, Share, i).slice, (size_t)share->dims * sizeof(Slice)) == 0;
    }
    return same;
}

/* A loop whose accesses move is often dealt out alike in every trip. Returns the bytes that it has to itself. */
static size_t pool_shares(const Execution *execution, const Phase *phase, Partition *partition)
{
    gpointer *last = &execution->last_shares->pdata[phase->id];
    g_autoptr(GArray) before = *last;
    const bool is_same = same_shares(before, partition->shares);
    if (is_same) {
        g_array_unref(partition->shares);
        partition->shares = g_array_ref(before);
    }
    *last = g_array_ref(partition->shares);
    return is_same ? 0 : partition->shares->len * sizeof(Share);
}

Partition *partition_for(Execution *execution, const Relations *relations, const Frame *frame, Fault *fault)
{
    const guint64 key[] = {PLAN_PARTITION, relations->id};
    Partition *partition = memo_find(execution->plans, key, sizeof key);
    if (partition == NULL) {
        partition = partition_new(execution, relations, frame, fault);
        if (partition == NULL)
            return NULL;
        partition->bytes = pool_shares(execution, relations->phase, partition) +
                           (size_t)(partition->end_rank - partition->first_rank) * sizeof(guint);
        if (partition->redundant != NULL)
            partition->bytes += partition->redundant->shares->len * sizeof(Share);
        memo_store(execution->plans, key, sizeof key, partition, (GDestroyNotify)partition_unref, partition->bytes);
    }
    return g_rc_box_acquire(partition);
}

static void partition_clear(gpointer data)
{
    Partition *partition = data;
    g_array_unref(partition->shares);
    g_free(partition->first);
    g_clear_pointer(&partition->redundant, partition_unref);
}

void partition_unref(Partition *partition)
{
    g_rc_box_release_full(partition, partition_clear);
}
