#include "verify/sets/box_relation.h"

#include <isl/local_space.h>
#include <isl/space.h>

typedef __int128 Wide;

/* Those that the relation's constraints set on one subscript. */
typedef struct {
    SubscriptWindow moving, fixed;
} SubscriptBounds;

/* Counts the terms from `first` up to `end`, and says where the last of them is. */
static int count_terms(const LinearForm *form, int first, int end, int *last)
{
    int count = 0;
    for (int k = first; k < end; k++) {
        count += form->coefficient[k] != 0;
        *last = form->coefficient[k] != 0 ? k : *last;
    }
    return count;
}

/* A constraint may bound a counter, or a subscript less a multiple of a counter. */
static bool apply_constraint(const LinearForm *form, Box *domain, SubscriptBounds *bounds, int subscripts)
{
    int counter = -1;
    int term = -1;
    if (count_terms(form, 0, domain->dims, &counter) > 1 ||
        count_terms(form, domain->dims, domain->dims + subscripts, &term) > 1 || MAX(counter, term) < 0)
        return false;
    const int64_t sign = form->coefficient[MAX(counter, term)];
    SubscriptWindow *window = term < 0      ? NULL
                              : counter < 0 ? &bounds[term - domain->dims].fixed
                                            : &bounds[term - domain->dims].moving;
    if (window != NULL && counter >= 0) {
        const int64_t factor = -sign * form->coefficient[counter];
        if (ABS(sign) != 1 || (window->counter >= 0 && (window->counter != counter || window->factor != factor)))
            return false;
        *window = (SubscriptWindow){counter, factor, window->lo, window->hi};
    }
    int64_t *lo = window != NULL ? &window->lo : &domain->range[counter].lo;
    int64_t *hi = window != NULL ? &window->hi : &domain->range[counter].hi;
    *lo = sign > 0 ? MAX(*lo, -form->constant) : *lo;
    *hi = sign < 0 ? MIN(*hi, form->constant) : *hi;
    return ABS(sign) == 1;
}

/* Fixed bounds on a subscript that moves with its counter in a window of one are bounds on that counter. */
static bool settle_window(const SubscriptBounds *bounds, Box *domain, SubscriptWindow *window)
{
    *window = bounds->moving.counter >= 0 ? bounds->moving : bounds->fixed;
    if (window->lo == -BOX_MAX_COORDINATE || window->hi == BOX_MAX_COORDINATE || window->lo > window->hi)
        return false;
    if (window->counter < 0 || (bounds->fixed.lo == -BOX_MAX_COORDINATE && bounds->fixed.hi == BOX_MAX_COORDINATE))
        return true;
    Range *counters = &domain->range[window->counter];
    const Wide ends[] = {((Wide)bounds->fixed.lo - window->lo) * window->factor,
                         ((Wide)bounds->fixed.hi - window->lo) * window->factor};
    if (window->lo != window->hi || ABS(window->factor) != 1 || bounds->fixed.lo > bounds->fixed.hi)
        return false;
    counters->lo = (int64_t)MAX(counters->lo, MIN(ends[0], ends[1]));
    counters->hi = (int64_t)MIN(counters->hi, MAX(ends[0], ends[1]));
    return true;
}

bool box_relation_read(__isl_take isl_basic_map *relation, BoxRelation *result)
{
    *result = (BoxRelation){.domain.dims = isl_basic_map_dim(relation, isl_dim_in),
                            .subscripts = isl_basic_map_dim(relation, isl_dim_out)};
    g_autoptr(isl_basic_set) pairs = isl_basic_map_wrap(relation);
    g_autoptr(GPtrArray) constraints = isl_basic_set_dim(pairs, isl_dim_div) == 0 ? basic_set_constraints(pairs) : NULL;
    const SubscriptWindow anywhere = {.counter = -1, .lo = -BOX_MAX_COORDINATE, .hi = BOX_MAX_COORDINATE};
    SubscriptBounds bounds[BOX_MAX_DIMS];
    for (int d = 0; d < BOX_MAX_DIMS; d++) {
        result->domain.range[d] = (Range){anywhere.lo, anywhere.hi, 1};
        bounds[d] = (SubscriptBounds){anywhere, anywhere};
    }
    bool is_read = constraints != NULL;
    for (guint i = 0; is_read && i < constraints->len; i++)
        is_read = apply_constraint(constraints->pdata[i], &result->domain, bounds, result->subscripts);
    for (int d = 0; is_read && d < result->subscripts; d++) {
        is_read = settle_window(&bounds[d], &result->domain, &result->window[d]);
        for (int other = 0; other < d; other++)
            is_read &= result->window[d].counter < 0 || result->window[d].counter != result->window[other].counter;
    }
    return is_read;
}

static isl_stat keep_piece(__isl_take isl_set *where, __isl_take isl_aff *value, void *data)
{
    isl_aff **kept = data;
    isl_set_free(where);
    isl_aff_free(*kept);
    *kept = value;
    return isl_stat_ok;
}

/* A guess at one end of the window, from any one piece. */
static bool read_end(__isl_take isl_pw_aff *taken, SubscriptWindow *window, int64_t *end)
{
    g_autoptr(isl_pw_aff) bound = taken;
    g_autoptr(isl_aff) aff = NULL;
    isl_pw_aff_foreach_piece(bound, keep_piece, (void *)&aff);
    *window = (SubscriptWindow){.counter = -1, .lo = window->lo, .hi = window->hi};
    for (int k = 0; k < isl_aff_dim(aff, isl_dim_in); k++) {
        int64_t factor = 0;
        if (val_to_coordinate(isl_aff_get_coefficient_val(aff, isl_dim_in, k), &factor) && factor != 0)
            *window = (SubscriptWindow){.counter = k, .factor = factor, .lo = window->lo, .hi = window->hi};
    }
    return aff != NULL && val_to_coordinate(isl_aff_get_constant_val(aff), end);
}

static __isl_give isl_map *window_map(__isl_keep isl_set *domain, const SubscriptWindow *window)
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
bool box_relation_guess(__isl_keep isl_map *relation, BoxRelation *result)
{
    g_autoptr(isl_set) domain = isl_map_domain(isl_map_copy(relation));
    bool is_box = false;
    if (isl_set_is_empty(domain) != isl_bool_false || !set_hull(domain, &result->domain, &is_box) || !is_box)
        return false;
    result->subscripts = isl_map_dim(relation, isl_dim_out);
    g_autoptr(isl_map) guess = isl_map_from_domain(isl_set_copy(domain));
    unsigned followed = 0;
    for (int d = 0; d < result->subscripts; d++) {
        SubscriptWindow *window = &result->window[d];
        *window = (SubscriptWindow){0};
        if (!read_end(isl_map_dim_min(isl_map_copy(relation), d), window, &window->lo) ||
            !read_end(isl_map_dim_max(isl_map_copy(relation), d), window, &window->hi) || window->lo > window->hi ||
            (window->counter >= 0 && (followed >> window->counter & 1)))
            return false;
        followed |= window->counter >= 0 ? 1U << window->counter : 0;
        guess = isl_map_flat_range_product(guess, window_map(domain, window));
    }
    return isl_map_is_equal(guess, relation) == isl_bool_true;
}

/* The slice's counters within the domain, with members for its ends. */
static Plainness counters_within(const Slice *slice, const Range *domain, Comb *counters)
{
    const bool is_solid = slice->length >= slice->period || slice->last - slice->first < slice->length;
    if (slice->last < slice->first || domain->hi < domain->lo)
        return PLAINLY_EMPTY;
    if (is_solid || slice->length == 1) {
        const Box run = {1, {range_make(slice->first, slice->last, is_solid ? 1 : slice->period)}};
        Box common;
        const Plainness plainness = plain_combination(SET_INTERSECT, &run, &(Box){1, {*domain}}, &common);
        const Range *range = &common.range[0];
        *counters = (Comb){.lo = range->lo, .hi = range->hi, .phase = range->lo, .length = 1, .period = range->step};
        return plainness;
    }
    int64_t lo = MAX(slice->first, domain->lo);
    int64_t hi = MIN(slice->last, domain->hi);
    if (lo > hi)
        return PLAINLY_EMPTY;
    const int64_t lo_place = (lo - slice->first) % slice->period;
    lo += lo_place < slice->length ? 0 : slice->period - lo_place;
    hi -= MAX((hi - slice->first) % slice->period - (slice->length - 1), 0);
    *counters = (Comb){.lo = lo, .hi = hi, .phase = slice->first, .length = slice->length, .period = slice->period};
    return domain->step > 1 ? NOT_PLAIN : lo > hi ? PLAINLY_EMPTY : PLAINLY_A_BOX;
}

static bool is_coordinate(Wide value)
{
    return ABS(value) <= BOX_MAX_COORDINATE;
}

/* A falling subscript's block starts at the window of its last counter. */
static bool slide(const SubscriptWindow *window, const Comb *counters, int d, CombProduct *image)
{
    const Wide pitch = MAX(ABS(window->factor), 1);
    const Wide width = (Wide)window->hi - window->lo + 1;
    const Wide ends[] = {(Wide)window->factor * counters->lo, (Wide)window->factor * counters->hi};
    const Wide lo = MIN(ends[0], ends[1]) + window->lo;
    const Wide hi = MAX(ends[0], ends[1]) + window->hi;
    const Wide phase =
        (Wide)window->factor * (counters->phase + (window->factor < 0 ? counters->length - 1 : 0)) + window->lo;
    const Wide length = pitch * (counters->length - 1) + width;
    const Wide period = pitch * counters->period;
    if (!is_coordinate(lo) || !is_coordinate(hi) || !is_coordinate(phase) || !is_coordinate(length) ||
        !is_coordinate(period))
        return false;
    const bool has_gaps = counters->length > 1 && width < pitch;
    image->blocks[d] = (Comb){.lo = (int64_t)lo,
                              .hi = (int64_t)hi,
                              .phase = counters->length == 1 ? (int64_t)lo : (int64_t)phase,
                              .length = (int64_t)length,
                              .period = (int64_t)period};
    image->windows[d] = (Comb){.lo = (int64_t)lo,
                               .hi = (int64_t)hi,
                               .phase = (int64_t)lo,
                               .length = has_gaps ? (int64_t)width : 1,
                               .period = has_gaps ? (int64_t)pitch : 1};
    image->has_gaps |= has_gaps;
    return true;
}

Plainness box_relation_image(const BoxRelation *relation, const Share *share, CombProduct *image)
{
    Comb counters[BOX_MAX_DIMS];
    for (int k = 0; k < share->dims; k++) {
        const Plainness plainness = counters_within(&share->slice[k], &relation->domain.range[k], &counters[k]);
        if (plainness != PLAINLY_A_BOX)
            return plainness;
    }
    image->has_gaps = false;
    for (int d = 0; d < relation->subscripts; d++) {
        const SubscriptWindow *window = &relation->window[d];
        if (!slide(window, window->counter >= 0 ? &counters[window->counter] : &(Comb){.length = 1, .period = 1}, d,
                   image))
            return NOT_PLAIN;
    }
    return PLAINLY_A_BOX;
}
