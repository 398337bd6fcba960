#include "verify/sets/box_relation.h"

#include <isl/local_space.h>
#include <isl/space.h>

typedef __int128 Wide;

static isl_stat keep_piece(__isl_take isl_set *where, __isl_take isl_aff *value, void *data)
{
    isl_aff **kept = data;
    isl_set_free(where);
    isl_aff_free(*kept);
    *kept = value;
    return isl_stat_ok;
}

/* A guess at one end of the window, from any one piece. */
static bool read_end(__isl_take isl_pw_aff *taken, Window *window, int64_t *end)
{
    g_autoptr(isl_pw_aff) bound = taken;
    g_autoptr(isl_aff) aff = NULL;
    isl_pw_aff_foreach_piece(bound, keep_piece, (void *)&aff);
    *window = (Window){.counter = -1, .lo = window->lo, .hi = window->hi};
    for (int k = 0; k < isl_aff_dim(aff, isl_dim_in); k++) {
        int64_t factor = 0;
        if (val_to_coordinate(isl_aff_get_coefficient_val(aff, isl_dim_in, k), &factor) && factor != 0)
            *window = (Window){.counter = k, .factor = factor, .lo = window->lo, .hi = window->hi};
    }
    return aff != NULL && val_to_coordinate(isl_aff_get_constant_val(aff), end);
}

static __isl_give isl_map *window_map(__isl_keep isl_set *domain, const Window *window)
{
    isl_ctx *isl = isl_set_get_ctx(domain);
    isl_aff *position = isl_aff_zero_on_domain(isl_local_space_from_space(isl_set_get_space(domain)));
    if (window->counter >= 0)
        position = isl_aff_set_coefficient_val(position, isl_dim_in, window->counter,
                                               isl_val_int_from_si(isl, window->factor));
    const Share offsets = {1, {{window->lo, window->hi, 1, 1}}};
    return isl_map_sum(isl_map_from_aff(position),
                       isl_map_from_domain_and_range(isl_set_copy(domain), set_from_share(isl, &offsets)));
}

/*
 * Guess, then verify. The least and the greatest value of each subscript, as functions of the counters, suggest its
 * window. The product of the windows is then compared with the relation itself, so a bad guess costs only time. No two
 * subscripts may follow one counter, since a diagonal is no box.
 */
bool box_relation_read(__isl_keep isl_map *relation, BoxRelation *result)
{
    g_autoptr(isl_set) domain = isl_map_domain(isl_map_copy(relation));
    bool is_box = false;
    if (isl_set_is_empty(domain) != isl_bool_false || !set_hull(domain, &result->domain, &is_box) || !is_box)
        return false;
    result->subscripts = isl_map_dim(relation, isl_dim_out);
    g_autoptr(isl_map) guess = isl_map_from_domain(isl_set_copy(domain));
    unsigned followed = 0;
    for (int d = 0; d < result->subscripts; d++) {
        Window *window = &result->window[d];
        *window = (Window){0};
        if (!read_end(isl_map_dim_min(isl_map_copy(relation), d), window, &window->lo) ||
            !read_end(isl_map_dim_max(isl_map_copy(relation), d), window, &window->hi) || window->lo > window->hi ||
            (window->counter >= 0 && (followed >> window->counter & 1)))
            return false;
        followed |= window->counter >= 0 ? 1U << window->counter : 0;
        guess = isl_map_flat_range_product(guess, window_map(domain, window));
    }
    return isl_map_is_equal(guess, relation) == isl_bool_true;
}

static bool slide(const Window *window, const Range *counters, Range *range)
{
    const Wide ends[] = {(Wide)window->factor * counters->lo, (Wide)window->factor * counters->hi};
    const Wide lo = MIN(ends[0], ends[1]) + window->lo;
    const Wide hi = MAX(ends[0], ends[1]) + window->hi;
    const Wide pitch = counters->lo == counters->hi ? 1 : (Wide)ABS(window->factor) * counters->step;
    const bool has_gaps = pitch > (Wide)window->hi - window->lo + 1;
    if (lo < -BOX_MAX_COORDINATE || hi > BOX_MAX_COORDINATE || (has_gaps && window->lo != window->hi))
        return false;
    *range = range_make((int64_t)lo, (int64_t)hi, has_gaps ? (int64_t)pitch : 1);
    return true;
}

Plainness box_relation_image(const BoxRelation *relation, const Share *share, Box *image)
{
    Box run = {.dims = share->dims};
    for (int k = 0; k < share->dims; k++) {
        const Slice *slice = &share->slice[k];
        const bool contiguous = slice->length >= slice->period || slice->last - slice->first < slice->length;
        if (slice->last < slice->first || (!contiguous && slice->length > 1))
            return NOT_PLAIN;
        run.range[k] = range_make(slice->first, slice->last, contiguous ? 1 : slice->period);
    }
    Box counters;
    const Plainness plainness = plain_combination(SET_INTERSECT, &run, &relation->domain, &counters);
    image->dims = relation->subscripts;
    for (int d = 0; plainness == PLAINLY_A_BOX && d < image->dims; d++) {
        const Window *window = &relation->window[d];
        if (!slide(window, window->counter >= 0 ? &counters.range[window->counter] : &(Range){0, 0, 1},
                   &image->range[d]))
            return NOT_PLAIN;
    }
    return plainness;
}
