#include "model/rank/regions_of_share.h"

#include "model/step/slicing.h"

enum { MAX_BOXED_CHUNKS = 1 << 16, MAX_DECLARED_CHUNKS = 1 << 20 };

typedef struct {
    Evaluator *evaluator;
    const Frame *frame;
    Fault *fault;
    const PhasePlan *plan;
    RegionClauseKind kind;
    const Variable *variable;
    const Box *bounds;
} ClauseEvaluation;

static bool evaluate(const ClauseEvaluation *clauses, const Expr *expr, int64_t *value)
{
    Scalar scalar;
    const bool ok = eval_expression(clauses->evaluator, clauses->frame, expr, &scalar, clauses->fault);
    *value = ok ? scalar.int64 : 0;
    return ok;
}

/* False if nothing is left of it, or on a fault. */
static bool clipped_range(const ClauseEvaluation *clauses, const RegionDimension *dimension, const Range *bounds,
                          Range *range)
{
    *range = *bounds;
    if (dimension->lo == NULL)
        return true;
    int64_t first = 0;
    int64_t last = 0;
    int64_t step = 0;
    if (!evaluate(clauses, dimension->lo, &first) || !evaluate(clauses, dimension->hi, &last) ||
        !evaluate(clauses, dimension->step, &step))
        return false;
    if (step == 0)
        return fault_set(clauses->fault, FAULT_ERROR, dimension->step->span, "a region's step can't be zero");
    const __int128 pitch = ABS((__int128)step);
    const __int128 from = MAX(step > 0 ? first : last, bounds->lo);
    const __int128 lo = from + ((first - from) % pitch + pitch) % pitch;
    const __int128 hi = MIN(step > 0 ? last : first, bounds->hi);
    if (lo <= hi)
        *range = range_make((int64_t)lo, (int64_t)hi, (int64_t)MIN(pitch, hi - lo + 1));
    return lo <= hi;
}

static void append_clause(const ClauseEvaluation *clauses, const RegionClause *clause, const Box *bounds, GArray *boxes)
{
    Box box = {.dims = bounds->dims};
    for (int d = 0; d < box.dims; d++)
        if (!clipped_range(clauses, &clause->dimension[d], &bounds->range[d], &box.range[d]))
            return;
    g_array_append_val(boxes, box);
}

static void enter_chunk(const PhasePlan *plan, const Frame *frame, const Share *chunk)
{
    const ParallelLoop *loop = phase_loop(plan->relations->phase);
    for (int d = 0; d < loop->dims; d++) {
        const int64_t first = trips_index(&plan->partition->trips[d], chunk->slice[d].first);
        const int64_t last = trips_index(&plan->partition->trips[d], chunk->slice[d].last);
        *frame_control(frame, loop->chunk_lo[d]) = MIN(first, last);
        *frame_control(frame, loop->chunk_hi[d]) = MAX(first, last);
    }
}

typedef void (*ChunkVisitor)(const Share *chunk, GArray *boxes, gconstpointer data);

static int64_t count_chunks(Portion portion)
{
    int64_t count = 0;
    for (guint i = 0; i < portion.count; i++) {
        const Box numbers = share_chunk_numbers(&portion.shares[i]);
        count += MIN(box_volume(&numbers), G_MAXINT);
    }
    return count;
}

static Region *unite_chunks(Portion portion, ChunkVisitor append, gconstpointer data)
{
    g_autoptr(GArray) boxes = box_array_new();
    for (guint i = 0; i < portion.count; i++) {
        const Layout chunks = {.bounds = share_chunk_numbers(&portion.shares[i])};
        Point number = box_first_point(&chunks.bounds);
        do {
            const Share chunk = share_chunk(&portion.shares[i], &number);
            append(&chunk, boxes, data);
        } while (layout_next_point(&chunks, &chunks.bounds, 0, &number));
    }
    return region_from_array(boxes);
}

static void append_declared(const Share *chunk, GArray *boxes, gconstpointer data)
{
    const ClauseEvaluation *clauses = data;
    const GPtrArray *regions = phase_loop(clauses->plan->relations->phase)->regions;
    enter_chunk(clauses->plan, clauses->frame, chunk);
    for (guint i = 0; i < regions->len && clauses->fault->kind == FAULT_NONE; i++) {
        const RegionClause *clause = regions->pdata[i];
        if (clause->kind == clauses->kind && clause->variable == clauses->variable)
            append_clause(clauses, clause, clauses->bounds, boxes);
    }
}

Region *declared_region(const Execution *execution, const PhasePlan *plan, const Frame *frame, const Variable *variable,
                        RegionClauseKind kind, Portion portion, Fault *fault)
{
    if (count_chunks(portion) > MAX_DECLARED_CHUNKS) {
        fault_set(fault, FAULT_LIMIT, plan->relations->phase->stmt->span,
                  "declared regions are limited to 1,048,576 chunks a rank");
        return NULL;
    }
    const ClauseEvaluation clauses = {.evaluator = execution->evaluator,
                                      .frame = frame,
                                      .fault = fault,
                                      .plan = plan,
                                      .kind = kind,
                                      .variable = variable,
                                      .bounds = &execution->instance->layout[variable->id].bounds};
    g_autoptr(Region) region = unite_chunks(portion, append_declared, &clauses);
    return fault->kind == FAULT_NONE ? g_steal_pointer(&region) : NULL;
}

static Region *bounds_of(const Footprint *footprint, Portion portion)
{
    bool widened_anyway = false;
    g_autoptr(Region) exact = footprint_region(footprint, portion, &widened_anyway);
    return region_bounds(exact);
}

static void append_bounds(const Share *chunk, GArray *boxes, gconstpointer footprint)
{
    g_autoptr(Region) bounds = bounds_of(footprint, (Portion){chunk, 1});
    g_array_append_vals(boxes, bounds->boxes, bounds->count);
}

Region *boxed_region(const Footprint *footprint, Portion portion, bool *widened)
{
    if (count_chunks(portion) <= MAX_BOXED_CHUNKS)
        return unite_chunks(portion, append_bounds, footprint);
    *widened = true;
    return bounds_of(footprint, portion);
}
