/* The order of a pipeline's tiles keeps every pair of iterations that touch one element, if either writes it. */
#include "verify/checks/pipeline.h"

#include <isl/space.h>

typedef struct {
    int64_t first, last;
} CellRange;

static gint compare_corners(gconstpointer a, gconstpointer b)
{
    const Share *left = ((const RunTile *)a)->share;
    const Share *right = ((const RunTile *)b)->share;
    for (int d = 0; d < left->dims; d++)
        if (left->slice[d].first != right->slice[d].first)
            return left->slice[d].first < right->slice[d].first ? -1 : 1;
    return 0;
}

static gint compare_ranges(gconstpointer a, gconstpointer b)
{
    return (((const CellRange *)a)->first > ((const CellRange *)b)->first) -
           (((const CellRange *)a)->first < ((const CellRange *)b)->first);
}

/* The distinct counters that tiles have in one range, ascending. NULL if two overlap, or one has holes. */
static GArray *cells_along(const GArray *tiles, int d)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(CellRange));
    for (guint i = 0; i < tiles->len; i++) {
        const Slice *slice = &run_tile(tiles, i)->share->slice[d];
        if (slice->length < slice->period)
            return NULL;
        g_array_append_vals(list, &(CellRange){slice->first, slice->last}, 1);
    }
    g_array_sort(list, compare_ranges);
    CellRange *ranges = (CellRange *)list->data;
    guint kept = 0;
    for (guint i = 0; i < list->len; i++) {
        if (kept == 0 || ranges[i].first > ranges[kept - 1].last)
            ranges[kept++] = ranges[i];
        else if (ranges[i].first != ranges[kept - 1].first || ranges[i].last != ranges[kept - 1].last)
            return NULL;
    }
    return g_array_set_size(g_steal_pointer(&list), kept);
}

GArray *order_tiles(const Judgement *judgement)
{
    g_autoptr(GArray) tiles = g_array_new(FALSE, FALSE, sizeof(RunTile));
    bool is_sound = true;
    for (int rank = 0; rank < judgement->ranks; rank++) {
        const Entry *entry = judgement->entries[rank];
        is_sound &=
            entry->fault != NULL || entry->portion.count == (entry->tiles != NULL ? entry->tiles->marks->len : 0);
        for (guint i = 0; i < entry->portion.count; i++) {
            const RunTile tile = {&entry->portion.shares[i], rank, i};
            is_sound &= i == 0 || compare_corners(run_tile(tiles, tiles->len - 1), &tile) < 0;
            g_array_append_val(tiles, tile);
        }
    }
    g_array_sort(tiles, compare_corners);
    for (int d = 0; d < judgement->relations->iteration_dims; d++) {
        g_autoptr(GArray) ranges = cells_along(tiles, d);
        is_sound &= ranges != NULL;
    }
    if (is_sound)
        return g_steal_pointer(&tiles);
    verifier_give_up(judgement->verifier, judgement->phase->stmt->span,
                     "the ranks did not run this pipeline's tiles in order; that is a bug in regsim");
    return NULL;
}

void report_broken_order(const Judgement *judgement, const Point *element, const Witness *early, const Witness *late)
{
    Violation *violation = report_race(judgement, judgement->phase->stmt, element, early, late);
    if (violation == NULL)
        return;
    int d = 0;
    while (early->value[d] == late->value[d])
        d++;
    violation_note(violation, "the nest runs the first of these first, but its tile comes later");
    violation->hint = g_strdup_printf(
        "give the tiles a size of 1 in '%s', or skew the loop so that no index runs back along this dependence",
        early->index[d]->name);
}

static __isl_give isl_map *within(__isl_take isl_map *pairs, enum isl_dim_type side, int d, int64_t first, int64_t last)
{
    isl_ctx *isl = isl_map_get_ctx(pairs);
    pairs = isl_map_lower_bound_val(pairs, side, (unsigned)d, isl_val_int_from_si(isl, first));
    return isl_map_upper_bound_val(pairs, side, (unsigned)d, isl_val_int_from_si(isl, last));
}

static bool runs_back_in(__isl_keep isl_map *pairs, int d)
{
    g_autoptr(isl_map) backward = isl_map_order_gt(isl_map_copy(pairs), isl_dim_in, d, isl_dim_out, d);
    return isl_map_is_empty(backward) == isl_bool_false;
}

/*
 * `pairs` leads from instances to later ones, and both share a cell in each range before `d`. The tiles are in the
 * wrong order if the later one lies in an earlier cell of range `d`; or in the same, and the question recurs. In a grid
 * that needs a counter which runs backwards, so most loops are cleared without a look at their cells.
 */
static bool find_inversion(const GPtrArray *grid, __isl_keep isl_map *pairs, int d, int64_t *counters)
{
    if (d == (int)grid->len)
        return false;
    isl_ctx_reset_operations(isl_map_get_ctx(pairs));
    const bool here = runs_back_in(pairs, d);
    bool further = false;
    for (int inner = d + 1; inner < (int)grid->len; inner++)
        further = further || runs_back_in(pairs, inner);
    const GArray *cells = grid->pdata[d];
    for (guint i = 0; (here || further) && i < cells->len; i++) {
        const CellRange *cell = &g_array_index(cells, CellRange, i);
        isl_ctx_reset_operations(isl_map_get_ctx(pairs));
        g_autoptr(isl_map) leaving = within(isl_map_copy(pairs), isl_dim_in, d, cell->first, cell->last);
        g_autoptr(isl_set) inverted =
            here ? isl_map_wrap(within(isl_map_copy(leaving), isl_dim_out, d, 0, cell->first - 1)) : NULL;
        g_autoptr(isl_map) staying =
            further ? within(isl_map_copy(leaving), isl_dim_out, d, cell->first, cell->last) : NULL;
        if ((here && set_least_point(inverted, counters)) ||
            (further && find_inversion(grid, staying, d + 1, counters)))
            return true;
    }
    return false;
}

static bool check_pair(const Judgement *judgement, const GPtrArray *grid, const Access *early, const Access *late)
{
    isl_ctx_reset_operations(isl_map_get_ctx(early->touched));
    isl_map *meeting = isl_map_apply_range(isl_map_copy(early->touched), isl_map_reverse(isl_map_copy(late->touched)));
    g_autoptr(isl_map) pairs = isl_map_intersect(meeting, isl_map_lex_lt_first(isl_map_get_space(meeting), grid->len));
    int64_t counters[MAX_PAIR_COORDINATES];
    if (!find_inversion(grid, pairs, 0, counters))
        return false;
    const int dims = isl_map_dim(early->touched, isl_dim_in);
    g_autoptr(isl_set) elements =
        isl_set_intersect(access_elements_at(early, counters), access_elements_at(late, counters + dims));
    Point element = {{0}};
    set_least_point(elements, element.at);
    const Witness first = witness_of_instance(judgement, early, counters);
    const Witness second = witness_of_instance(judgement, late, counters + dims);
    report_broken_order(judgement, &element, &first, &second);
    return true;
}

void check_affine_order(const Judgement *judgement, const GArray *tiles)
{
    const Relations *relations = judgement->relations;
    g_autoptr(GPtrArray) grid = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int d = 0; d < relations->iteration_dims; d++)
        g_ptr_array_add(grid, cells_along(tiles, d));
    g_autoptr(GHashTable) broken = g_hash_table_new(NULL, NULL);
    const guint count = relations->accesses->len;
    for (guint pair = 0; tiles->len > 1 && pair < count * count; pair++) {
        const Access *early = relations_access(relations, pair / count);
        const Access *late = relations_access(relations, pair % count);
        const Variable *variable = early->reference->variable;
        if (variable == late->reference->variable && (early->is_write || late->is_write) && early->exact &&
            late->exact && phase_carries(judgement->phase, variable) && !g_hash_table_contains(broken, variable) &&
            check_pair(judgement, grid, early, late))
            g_hash_table_add(broken, (gpointer)variable);
    }
}
