#include "sim/exec/regions_of_share.h"

enum { MAX_BOXED_CHUNKS = 1 << 16, MAX_DECLARED_CHUNKS = 1 << 20 };

typedef struct {
    Evaluator *evaluator;
    const Frame *frame;
    Fault *fault;
} Clauses;

static bool evaluate(const Clauses *clauses, const Expr *expr, int64_t *value)
{
    Scalar scalar;
    const bool ok = eval_expression(clauses->evaluator, clauses->frame, expr, &scalar, clauses->fault);
    *value = ok ? scalar.int64 : 0;
    return ok;
}

/* False if nothing is left of it, or on a fault. */
static bool clipped_range(const Clauses *clauses, const RegionDimension *dimension, const Range *bounds, Range *range)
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

static void append_clause(const Clauses *clauses, const RegionClause *clause, const Box *bounds, GArray *boxes)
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
        const int64_t first = trips_index(&plan->trips[d], chunk->slice[d].first);
        const int64_t last = trips_index(&plan->trips[d], chunk->slice[d].last);
        *frame_control(frame, loop->chunk_lo[d]) = MIN(first, last);
        *frame_control(frame, loop->chunk_hi[d]) = MAX(first, last);
    }
}

Region *declared_region(const Execution *execution, const PhasePlan *plan, const Frame *frame, const Variable *variable,
                        RegionClauseKind kind, const Share *share, Fault *fault)
{
    const Stmt *stmt = plan->relations->phase->stmt;
    const Clauses clauses = {execution->evaluator, frame, fault};
    const Layout chunks = {.bounds = share_chunk_numbers(share)};
    if (box_volume(&chunks.bounds) > MAX_DECLARED_CHUNKS)
        fault_set(fault, FAULT_LIMIT, stmt->span, "declared regions are limited to 1,048,576 chunks a rank");
    g_autoptr(GArray) boxes = box_array_new();
    Point number = box_first_point(&chunks.bounds);
    do {
        const Share chunk = share_chunk(share, &number);
        enter_chunk(plan, frame, &chunk);
        for (guint i = 0; i < stmt->parallel->regions->len && fault->kind == FAULT_NONE; i++) {
            const RegionClause *clause = stmt->parallel->regions->pdata[i];
            if (clause->kind == kind && clause->variable == variable)
                append_clause(&clauses, clause, &execution->instance->layout[variable->id].bounds, boxes);
        }
    } while (fault->kind == FAULT_NONE && layout_next_point(&chunks, &chunks.bounds, 0, &number));
    return fault->kind == FAULT_NONE ? region_from_array(boxes) : NULL;
}

static void append_bounds(const Footprint *footprint, const Share *share, GArray *boxes)
{
    bool widened_anyway = false;
    g_autoptr(Region) exact = footprint_region(footprint, share, &widened_anyway);
    g_autoptr(Region) bounds = region_bounds(exact);
    g_array_append_vals(boxes, bounds->boxes, bounds->count);
}

Region *boxed_region(const Footprint *footprint, const Share *share, bool *widened)
{
    const Layout chunks = {.bounds = share_chunk_numbers(share)};
    g_autoptr(GArray) boxes = box_array_new();
    if (box_volume(&chunks.bounds) > MAX_BOXED_CHUNKS) {
        *widened = true;
        append_bounds(footprint, share, boxes);
        return region_from_array(boxes);
    }
    Point number = box_first_point(&chunks.bounds);
    do {
        const Share chunk = share_chunk(share, &number);
        append_bounds(footprint, &chunk, boxes);
    } while (layout_next_point(&chunks, &chunks.bounds, 0, &number));
    return region_from_array(boxes);
}
