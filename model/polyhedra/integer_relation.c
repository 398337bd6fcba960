/* Each convex part is a system whose unknowns are the outputs, the parameters, the inputs and the divisions. */
#include "model/polyhedra/integer_relation.h"

#include "model/polyhedra/elimination.h"

#include <isl/mat.h>

/* A triangle takes a box for each row in any form. But what repeats, isl can keep in a few pieces. */
enum { MAX_CASES = 4096, MAX_CASES_WITH_DIVISIONS = 64 };

struct IntegerRelation {
    int64_t budget;
    int parameters;
    GPtrArray *parts; /* LinearSystem, without its unused rows */
};

static bool read_rows(LinearSystem *system, __isl_take isl_mat *matrix, bool are_equalities)
{
    bool fits = matrix != NULL;
    for (int i = 0; fits && i < isl_mat_rows(matrix); i++) {
        SystemRow row = {.is_equality = are_equalities};
        int64_t constant = 0;
        fits = system->row_count < SYSTEM_MAX_ROWS &&
               val_to_coordinate(isl_mat_get_element_val(matrix, i, system->unknowns), &constant);
        row.constant = constant;
        for (int k = 0; fits && k < system->unknowns; k++) {
            fits = val_to_coordinate(isl_mat_get_element_val(matrix, i, k), &row.coefficient[k]) &&
                   ABS(row.coefficient[k]) <= SYSTEM_MAX_COEFFICIENT;
            row.terms |= row.coefficient[k] != 0 ? 1U << k : 0;
        }
        if (fits)
            system->rows[system->row_count++] = row;
    }
    isl_mat_free(matrix);
    return fits;
}

static bool add_part(IntegerRelation *relation, __isl_keep isl_basic_map *part)
{
    LinearSystem system;
    system.unknowns = isl_basic_map_dim(part, isl_dim_all);
    system.kept = isl_basic_map_dim(part, isl_dim_out);
    system.row_count = 0;
    if (system.unknowns < 0 || system.unknowns > SYSTEM_MAX_UNKNOWNS || system.kept > BOX_MAX_DIMS)
        return false;
    if (isl_basic_map_dim(part, isl_dim_div) > 0)
        relation->budget = MAX_CASES_WITH_DIVISIONS;
    for (int k = 0; k < SYSTEM_MAX_UNKNOWNS; k++)
        system.range[k] = range_unbounded();
#define COLUMNS isl_dim_out, isl_dim_param, isl_dim_in, isl_dim_div, isl_dim_cst
    if (!read_rows(&system, isl_basic_map_equalities_matrix(part, COLUMNS), true) ||
        !read_rows(&system, isl_basic_map_inequalities_matrix(part, COLUMNS), false))
        return false;
#undef COLUMNS
    const SystemState state = system_tighten(&system);
    if (state == SYSTEM_OPEN)
        g_ptr_array_add(relation->parts, g_memdup2(&system, system_bytes(&system)));
    return state != SYSTEM_TOO_HARD;
}

IntegerRelation *integer_relation_new(__isl_keep isl_map *relation)
{
    g_autoptr(IntegerRelation) copy = g_new(IntegerRelation, 1);
    *copy = (IntegerRelation){.budget = MAX_CASES,
                              .parameters = isl_map_dim(relation, isl_dim_param),
                              .parts = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(isl_basic_map_list) parts = isl_map_get_basic_map_list(relation);
    bool fits = parts != NULL;
    for (int i = 0; fits && i < isl_basic_map_list_size(parts); i++) {
        isl_basic_map *part = isl_basic_map_list_get_at(parts, i);
        fits = add_part(copy, part);
        isl_basic_map_free(part);
    }
    return fits ? g_steal_pointer(&copy) : NULL;
}

void integer_relation_free(IntegerRelation *relation)
{
    g_ptr_array_unref(relation->parts);
    g_free(relation);
}

typedef struct {
    const Share *share;
    int first_input;
    int64_t budget;
    GArray *boxes;
} Imaging;

/*
 * A slice is a run for each block, or a strided one for each place in a block, whichever are fewer. The
 * checkers come here too, so these are not the runs of regions/.
 */
static int64_t count_runs(const Slice *slice)
{
    return slice->length >= slice->period ? 1 : MIN(slice->length, (slice->last - slice->first) / slice->period + 1);
}

static Range run_of(const Slice *slice, int64_t k)
{
    if (slice->length >= slice->period)
        return (Range){slice->first, slice->last, 1};
    if (count_runs(slice) == slice->length)
        return range_make(slice->first + k, slice->last, slice->period);
    const int64_t start = slice->first + k * slice->period;
    return (Range){start, MIN(start + slice->length - 1, slice->last), 1};
}

static bool is_tied(const LinearSystem *system, int unknown)
{
    bool tied = false;
    for (int i = 0; i < system->row_count; i++)
        tied |= system->rows[i].terms >> unknown & 1;
    return tied;
}

/* Takes each run of the share's slices, from dimension `d` on. Of a counter that no row ties, one will do. */
static bool append_runs(Imaging *imaging, LinearSystem *system, int d)
{
    if (d == imaging->share->dims)
        return system_append_boxes(system, &imaging->budget, imaging->boxes);
    const Slice *slice = &imaging->share->slice[d];
    const int64_t runs = count_runs(slice);
    if (runs > imaging->budget)
        return false;
    LinearSystem copy;
    for (int64_t k = 0; k < runs; k++) {
        LinearSystem *narrowed = k + 1 < runs ? &copy : system;
        if (narrowed != system)
            system_copy(narrowed, system);
        const SystemState state = system_restrict(narrowed, imaging->first_input + d, run_of(slice, k));
        if (state == SYSTEM_TOO_HARD || (state == SYSTEM_OPEN && !append_runs(imaging, narrowed, d + 1)))
            return false;
        if (state == SYSTEM_OPEN && !is_tied(system, imaging->first_input + d))
            break;
    }
    return true;
}

/* Most ranks of a wavefront are outside it, which the ranges or a row on the inputs alone show at once. */
static bool plainly_misses(const LinearSystem *part, int first_input, const Share *share)
{
    for (int d = 0; d < share->dims; d++)
        if (share->slice[d].last < part->range[first_input + d].lo ||
            share->slice[d].first > part->range[first_input + d].hi)
            return true;
    const guint32 inputs = ((1U << share->dims) - 1) << first_input;
    for (const SystemRow *row = part->rows; row < part->rows + part->row_count; row++) {
        if ((row->terms & ~inputs) != 0)
            continue;
        Wide most = row->constant;
        for (int d = 0; d < share->dims; d++) {
            const Wide coefficient = row->terms >> (first_input + d) & 1 ? row->coefficient[first_input + d] : 0;
            most += coefficient * (coefficient > 0 ? share->slice[d].last : share->slice[d].first);
        }
        if (most < 0)
            return true;
    }
    return false;
}

bool integer_relation_image(const IntegerRelation *relation, const int64_t *arguments, const Share *share,
                            const Box *bounds, GArray *boxes)
{
    const guint before = boxes->len;
    Imaging imaging = {
        .share = share, .first_input = bounds->dims + relation->parameters, .budget = relation->budget, .boxes = boxes};
    for (guint i = 0; i < relation->parts->len && !share_is_empty(share); i++) {
        if (plainly_misses(relation->parts->pdata[i], imaging.first_input, share))
            continue;
        LinearSystem system;
        system_copy(&system, relation->parts->pdata[i]);
        SystemState state = SYSTEM_OPEN;
        for (int k = 0; state == SYSTEM_OPEN && k < imaging.first_input; k++)
            state = system_restrict(&system, k,
                                    k < bounds->dims
                                        ? bounds->range[k]
                                        : (Range){arguments[k - bounds->dims], arguments[k - bounds->dims], 1});
        if (state == SYSTEM_TOO_HARD || (state == SYSTEM_OPEN && !append_runs(&imaging, &system, 0))) {
            g_array_set_size(boxes, before);
            return false;
        }
    }
    return true;
}
