/* A subscript `a * counter + b` is narrowed in closed form. Any other costs a call to isl for each rank, or one
 * pass through the iterations if that is quicker. */
#include "model/commopt/ownership.h"

#include "model/commopt/homes.h"
#include "model/polyhedra/scan.h"
#include "regions/region.h"

#include <isl/local_space.h>
#include <isl/space.h>

enum { MAX_SHARES_OF_A_RANK = 1 << 18 };

/* Counted from the dimension's lower bound. */
typedef struct {
    int counter; /* -1 if it follows none */
    int64_t first, pitch;
} Position;

/* The parts along one dimension that the positions may lie in. They wrap round. */
typedef struct {
    int first, count;
} PartsMet;

struct Ownership {
    const Mapping *mapping;
    Share extent;
    Homes *homes; /* NULL if the positions tell */
    Position position[BOX_MAX_DIMS];
    PartsMet met[BOX_MAX_DIMS];
    isl_map *runner; /* NULL if the positions tell */
};

static bool is_irregular(const Mapping *mapping)
{
    const int d = mapping_table_dimension(mapping);
    return d >= 0 && mapping->axis[d].parts > 1;
}

static __isl_give isl_pw_aff *rank_after(__isl_take isl_pw_aff *rank, __isl_take isl_pw_aff *subscript,
                                         const Mapping *mapping, int d)
{
    isl_ctx *isl = isl_pw_aff_get_ctx(rank);
    const Axis *axis = &mapping->axis[d];
    isl_pw_aff *position =
        isl_pw_aff_add_constant_val(subscript, isl_val_int_from_si(isl, -mapping->bounds.range[d].lo));
    isl_pw_aff *block = isl_pw_aff_floor(isl_pw_aff_scale_down_val(position, isl_val_int_from_si(isl, axis->block)));
    return isl_pw_aff_add(isl_pw_aff_scale_val(rank, isl_val_int_from_si(isl, axis->parts)),
                          isl_pw_aff_mod_val(block, isl_val_int_from_si(isl, axis->parts)));
}

/*
 * Along a distributed dimension, the element x belongs to the part floor((x - lo) / block) mod parts. The rank has
 * those parts as its digits, the first dimension leading. Both operations are by constants, so the owner is a quasi-
 * affine function, and isl can compose it with any access.
 */
__isl_give isl_map *owner_map(isl_ctx *isl, const Mapping *mapping)
{
    if (is_irregular(mapping))
        return NULL;
    isl_local_space *elements = isl_local_space_from_space(isl_space_set_alloc(isl, 0, (unsigned)mapping->bounds.dims));
    isl_pw_aff *rank = isl_pw_aff_zero_on_domain(isl_local_space_copy(elements));
    for (int d = 0; d < mapping->bounds.dims; d++)
        if (mapping->axis[d].parts > 1)
            rank = rank_after(rank, isl_pw_aff_var_on_domain(isl_local_space_copy(elements), isl_dim_set, (unsigned)d),
                              mapping, d);
    isl_local_space_free(elements);
    return isl_map_from_pw_aff(rank);
}

__isl_give isl_map *runner_map(const Relations *relations, const Mapping *mapping)
{
    if (is_irregular(mapping))
        return NULL;
    const LoopLevel *level = relations->levels->pdata[0];
    isl_pw_aff *rank =
        isl_pw_aff_zero_on_domain(isl_local_space_from_space(isl_pw_aff_get_domain_space(level->index_value)));
    for (int d = 0; rank != NULL && d < mapping->bounds.dims; d++)
        if (mapping->axis[d].parts > 1)
            rank = rank_after(rank, isl_pw_aff_copy(relations->home[d]), mapping, d);
    if (rank == NULL)
        return NULL;
    const unsigned outer = (unsigned)relations->iteration_dims;
    const unsigned inner = (unsigned)isl_pw_aff_dim(rank, isl_dim_in) - outer;
    return isl_map_project_out(isl_map_from_pw_aff(rank), isl_dim_in, outer, inner);
}

static void append_periodic(GArray *slices, Wide first, Wide length, Wide period, int64_t limit)
{
    const Wide last = MIN(first + (limit - first) / period * period + length - 1, limit);
    const bool once = last - first < length || length == period;
    const int64_t span = (int64_t)(last - first + 1);
    const Slice slice = {(int64_t)first, (int64_t)last, once ? span : (int64_t)length, once ? span : (int64_t)period};
    g_array_append_val(slices, slice);
}

/*
 * A counter is owned if its position, taken modulo one round of blocks, lies in the part's block. That repeats with
 * some period, and each owned block that the first period meets gives one slice.
 */
void narrow_to_owner(const Slice *range, int64_t first, int64_t pitch, const Axis *axis, int part, GArray *slices)
{
    const Wide round = (Wide)axis->block * axis->parts;
    const Wide ahead = first - (Wide)axis->block * part;
    /* A descending range is its mirror image within the block. */
    const Wide origin = pitch >= 0 ? ahead : axis->block - 1 - ahead;
    const Wide stride = ABS((Wide)pitch);
    const Wide period = round / greatest_common_divisor(round, stride);
    const Wide end = MIN(range->first + period - 1, range->last);
    for (Wide counter = range->first; counter <= end;) {
        const Wide offset = ((origin + stride * counter) % round + round) % round;
        const bool owned = offset < axis->block;
        const Wide room = (owned ? axis->block : round) - offset;
        const Wide length = stride == 0 ? 1 : MIN((room + stride - 1) / stride, end - counter + 1);
        if (owned)
            append_periodic(slices, counter, length, period, range->last);
        counter += length;
    }
}

static Wide divide_down(Wide a, Wide b)
{
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

/*
 * Each run of positions that the rank owns gives the counters that lead into it. Positions outside the table wrap
 * round. False if they would do so very often.
 */
static bool narrow_by_table(const Slice *range, const Position *position, const OwnerTable *table, int rank,
                            GArray *slices)
{
    enum { MOST_LAPS = 64 };
    const Wide stride = ABS((Wide)position->pitch);
    const Wide ends[] = {position->first + (Wide)position->pitch * range->first,
                         position->first + (Wide)position->pitch * range->last};
    const Wide first_lap = divide_down(MIN(ends[0], ends[1]), table->count);
    const Wide last_lap = divide_down(MAX(ends[0], ends[1]), table->count);
    for (Wide lap = first_lap; lap <= last_lap && last_lap - first_lap < MOST_LAPS; lap++) {
        for (int64_t i = table->first[rank]; i < table->first[rank + 1]; i++) {
            const Wide lo = lap * table->count + table->runs[i].lo - position->first;
            const Wide hi = lap * table->count + table->runs[i].hi - position->first;
            if (stride == 0 && lo <= 0 && hi >= 0)
                g_array_append_vals(slices, range, 1);
            if (stride == 0)
                continue;
            const Wide first = MAX(-divide_down(position->pitch > 0 ? -lo : hi, stride), range->first);
            const Wide last = MIN(divide_down(position->pitch > 0 ? hi : -lo, stride), range->last);
            if (first <= last)
                g_array_append_vals(slices, (&(Slice){(int64_t)first, (int64_t)last, 1, 1}), 1);
        }
    }
    return last_lap - first_lap < MOST_LAPS;
}

static bool read_position(__isl_keep isl_pw_aff *subscript, int64_t lower_bound, Position *position)
{
    if (isl_pw_aff_isa_aff(subscript) != isl_bool_true)
        return false;
    g_autoptr(isl_aff) aff = isl_pw_aff_as_aff(isl_pw_aff_copy(subscript));
    if (isl_aff_dim(aff, isl_dim_div) != 0 || !val_to_coordinate(isl_aff_get_constant_val(aff), &position->first))
        return false;
    position->first -= lower_bound;
    for (int k = 0; k < isl_aff_dim(aff, isl_dim_in); k++) {
        int64_t pitch = 0;
        if (!val_to_coordinate(isl_aff_get_coefficient_val(aff, isl_dim_in, k), &pitch) ||
            (pitch != 0 && position->counter >= 0))
            return false;
        if (pitch != 0)
            *position = (Position){k, position->first, pitch};
    }
    return true;
}

static bool read_positions(Ownership *ownership, const Relations *relations)
{
    const Mapping *mapping = ownership->mapping;
    bool followed[BOX_MAX_DIMS] = {false};
    for (int d = 0; d < mapping->bounds.dims; d++) {
        Position *position = &ownership->position[d];
        *position = (Position){.counter = -1};
        if (mapping->axis[d].parts <= 1 || relations->home[d] == NULL)
            continue;
        if (!read_position(relations->home[d], mapping->bounds.range[d].lo, position) ||
            (position->counter >= 0 && followed[position->counter]))
            return false;
        if (position->counter >= 0)
            followed[position->counter] = true;
    }
    return true;
}

static PartsMet parts_met(const Ownership *ownership, int d)
{
    const Axis *axis = &ownership->mapping->axis[d];
    const Position *position = &ownership->position[d];
    if (axis->parts <= 1 || axis->table != NULL)
        return (PartsMet){0, axis->parts};
    const Slice *range = position->counter >= 0 ? &ownership->extent.slice[position->counter] : &(Slice){0, 0, 1, 1};
    const Wide ends[] = {divide_down(position->first + (Wide)position->pitch * range->first, axis->block),
                         divide_down(position->first + (Wide)position->pitch * range->last, axis->block)};
    return (PartsMet){(int)((MIN(ends[0], ends[1]) % axis->parts + axis->parts) % axis->parts),
                      (int)MIN(ABS(ends[1] - ends[0]) + 1, axis->parts)};
}

static bool plainly_owns_none(const Ownership *ownership, int rank)
{
    for (int d = 0; d < ownership->mapping->bounds.dims; d++) {
        const int parts = ownership->mapping->axis[d].parts;
        const PartsMet *met = &ownership->met[d];
        const int ahead = met->count < parts ? mapping_coordinate(ownership->mapping, rank, d) - met->first : 0;
        if (met->count < parts && (ahead >= 0 ? ahead : ahead + parts) >= met->count)
            return true;
    }
    return false;
}

Ownership *ownership_new(const Relations *relations, const Mapping *mapping, const Share *extent, bool always_fails)
{
    for (int d = 0; d < mapping->bounds.dims; d++)
        if (mapping->axis[d].parts > 1 && relations->home[d] == NULL && !always_fails)
            return NULL;
    Ownership *ownership = g_new(Ownership, 1);
    *ownership = (Ownership){.mapping = mapping, .extent = *extent};
    if (read_positions(ownership, relations)) {
        for (int d = 0; d < mapping->bounds.dims; d++)
            ownership->met[d] = parts_met(ownership, d);
        return ownership;
    }
    isl_map *runner = runner_map(relations, mapping);
    if (runner != NULL)
        ownership->runner = isl_map_intersect_domain(runner, set_from_share(isl_map_get_ctx(runner), extent));
    if (ownership->runner == NULL)
        g_clear_pointer(&ownership, g_free);
    else
        ownership->homes = homes_new(relations, mapping, extent);
    return ownership;
}

void ownership_free(Ownership *ownership)
{
    isl_map_free(ownership->runner);
    g_clear_pointer(&ownership->homes, homes_free);
    g_free(ownership);
}

/* Replaces each share from `first` on by one for each of the slices. */
static bool multiply_shares(GArray *shares, guint first, int counter, const GArray *slices, int64_t limit)
{
    const guint count = shares->len - first;
    if ((int64_t)count * slices->len > limit)
        return false;
    for (guint i = 0; i < count; i++) {
        Share share = g_array_index(shares, Share, first + i);
        for (guint k = 0; k < slices->len; k++) {
            if (counter >= 0)
                share.slice[counter] = g_array_index(slices, Slice, k);
            g_array_append_val(shares, share);
        }
    }
    g_array_remove_range(shares, first, count);
    return true;
}

static void narrow_to_stretch(const Slice *range, const Position *position, Wide lo, Wide hi, GArray *slices)
{
    Wide first = range->first;
    Wide last = range->last;
    if (position->pitch != 0) {
        first = MAX(first, -divide_down(position->first - (position->pitch > 0 ? lo : hi), position->pitch));
        last = MIN(last, divide_down((position->pitch > 0 ? hi : lo) - position->first, position->pitch));
    }
    if (first <= last && (position->pitch != 0 || (lo <= position->first && position->first <= hi)))
        g_array_append_vals(slices, &(Slice){(int64_t)first, (int64_t)last, 1, 1}, 1);
}

static void narrow_to_nearby(const Ownership *ownership, const Slice *range, int rank, int d,
                             const ShadowShape *distance, GArray *slices)
{
    const Range *bounds = &ownership->mapping->bounds.range[d];
    const Slice block = mapping_part(ownership->mapping, rank).slice[d];
    const int rounds = distance->periodic[d];
    for (int round = -rounds; round <= rounds; round++) {
        const Wide shift = (Wide)round * range_count(bounds) - bounds->lo;
        narrow_to_stretch(range, &ownership->position[d], shift + block.first - distance->below[d],
                          shift + block.last + distance->above[d], slices);
    }
}

/* `distance` is NULL for the rank's own iterations. */
static bool append_narrowed(const Ownership *ownership, int rank, const ShadowShape *distance, GArray *shares)
{
    const Mapping *mapping = ownership->mapping;
    const guint first = shares->len;
    g_array_append_vals(shares, &ownership->extent, 1);
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(Slice));
    for (int d = 0; d < mapping->bounds.dims; d++) {
        const Position *position = &ownership->position[d];
        if (mapping->axis[d].parts <= 1)
            continue;
        const Slice *range =
            position->counter >= 0 ? &ownership->extent.slice[position->counter] : &(Slice){0, 0, 1, 1};
        const Axis *axis = &mapping->axis[d];
        g_array_set_size(slices, 0);
        if (axis->table == NULL)
            narrow_to_owner(range, position->first, position->pitch, axis, mapping_coordinate(mapping, rank, d),
                            slices);
        else if (!narrow_by_table(range, position, axis->table, rank, slices))
            return false;
        if (distance != NULL && !axis->cyclic && axis->table == NULL)
            narrow_to_nearby(ownership, range, rank, d, distance, slices);
        if (!multiply_shares(shares, first, position->counter, slices,
                             MAX_SHARES_OF_A_RANK + mapping_piece_count(mapping, rank) - 1))
            return false;
    }
    return true;
}

static bool append_box(const Box *box, gpointer boxes)
{
    return g_array_append_vals(boxes, box, 1)->len <= MAX_SHARES_OF_A_RANK;
}

/*
 * The rank's iterations are the preimage of its number under the runner. The scan's boxes may overlap, and no
 * iteration may run twice, so they go through a region.
 */
static Region *iterations_of_rank(const Ownership *ownership, int rank)
{
    const double cost = homes_cost(ownership->homes);
    if (allowance_is_futile(cost, 0))
        return homes_of_rank(ownership->homes, rank);
    const Allowance allowance = allowance_open_on(ownership->runner, cost);
    g_autoptr(isl_set) iterations =
        isl_map_domain(isl_map_fix_si(isl_map_copy(ownership->runner), isl_dim_out, 0, rank));
    g_autoptr(GArray) boxes = box_array_new();
    const bool is_scanned = scan_boxes_within(iterations, 4 * cost, append_box, boxes);
    if (allowance_close(allowance) && is_scanned)
        return region_from_array(boxes);
    return isfinite(cost) ? homes_of_rank(ownership->homes, rank) : NULL;
}

static bool append_scanned(const Ownership *ownership, int rank, GArray *shares)
{
    g_autoptr(Region) disjoint = iterations_of_rank(ownership, rank);
    if (disjoint == NULL || disjoint->count > MAX_SHARES_OF_A_RANK)
        return false;
    for (guint i = 0; i < disjoint->count; i++) {
        const Share share = share_of_box(&disjoint->boxes[i]);
        g_array_append_val(shares, share);
    }
    return true;
}

/* The first dimension leads in a rank's number. */
Range ownership_candidates(const Ownership *ownership, int ranks)
{
    Range candidates = {0, ranks - 1, 1};
    int64_t stride = ranks;
    for (int d = 0; ownership->runner == NULL && d < ownership->mapping->bounds.dims; d++) {
        const int parts = ownership->mapping->axis[d].parts;
        const PartsMet *met = &ownership->met[d];
        if (parts <= 1)
            continue;
        if (met->first + met->count > parts)
            break;
        stride /= parts;
        candidates.lo += met->first * stride;
        candidates.hi = candidates.lo + met->count * stride - 1;
        if (met->count > 1)
            break;
    }
    return candidates;
}

bool ownership_append_shares(const Ownership *ownership, int rank, GArray *shares)
{
    return share_is_empty(&ownership->extent) ||
           (ownership->runner == NULL
                ? plainly_owns_none(ownership, rank) || append_narrowed(ownership, rank, NULL, shares)
                : append_scanned(ownership, rank, shares));
}

bool ownership_is_linear(const Ownership *ownership)
{
    return ownership->runner == NULL;
}

bool ownership_append_nearby(const Ownership *ownership, int rank, const ShadowShape *distance, GArray *shares)
{
    const Share block = mapping_part(ownership->mapping, rank);
    return share_is_empty(&block) || append_narrowed(ownership, rank, distance, shares);
}
