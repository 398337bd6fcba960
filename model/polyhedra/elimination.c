/*
 * Every unknown has a strided range, and the rows tie unknowns together. The aim is to have no row left: the ranges of
 * the kept unknowns are then a box. A row on one unknown goes into its range. An unknown that is not kept is eliminated
 * where that is exact over the integers: through an equality, by giving it the end of its range that all its rows
 * favour, or by pairing its lower bounds with its upper ones, after Fourier and Motzkin. Where nothing is exact, the
 * values of one unknown are tried in turn, which is how a triangle comes out as rows.
 */
#include "model/polyhedra/elimination.h"

#define OPEN_END BOX_MAX_COORDINATE
#define MAX_CONSTANT ((Wide)1 << 94)

#define FOR_EACH_TERM(unknown, terms)                                                                       \
    for (int unknown, rest_ = (int)(terms); rest_ != 0 && (unknown = __builtin_ctz((unsigned)rest_), true); \
         rest_ &= rest_ - 1)

static guint32 bit(int unknown)
{
    return 1U << unknown;
}

static int64_t coefficient_of(const SystemRow *row, int unknown)
{
    return row->terms & bit(unknown) ? row->coefficient[unknown] : 0;
}

static SystemState clip(Range *range, Wide lo, Wide hi)
{
    if (lo > range->hi || hi < range->lo)
        return (lo > range->hi ? range->hi == OPEN_END : range->lo == -OPEN_END) ? SYSTEM_TOO_HARD : SYSTEM_EMPTY;
    int64_t first = (int64_t)MAX(lo, range->lo);
    int64_t last = (int64_t)MIN(hi, range->hi);
    if (range->step > 1) {
        first += (range->hi - first) % range->step;
        last -= (last - range->lo) % range->step;
    }
    if (first > last)
        return SYSTEM_EMPTY;
    *range = (Range){first, last, first == last ? 1 : range->step};
    return SYSTEM_OPEN;
}

/* Common members lie a least common multiple apart, and the first is among the first few of the coarser range. */
SystemState system_restrict(LinearSystem *system, int unknown, Range range)
{
    enum { MAX_MEMBERS_TRIED = 4096 };
    Range *own = &system->range[unknown];
    const Range fine = own->step <= range.step ? *own : range;
    *own = own->step <= range.step ? range : *own;
    const SystemState state = clip(own, fine.lo, fine.hi);
    if (state != SYSTEM_OPEN || fine.step == 1)
        return state;
    const int64_t period = fine.step / (int64_t)greatest_common_divisor(fine.step, own->step);
    const int64_t tried = MIN(period, range_count(own));
    if (tried > MAX_MEMBERS_TRIED)
        return SYSTEM_TOO_HARD;
    for (int64_t k = 0; k < tried; k++) {
        const int64_t member = own->lo + k * own->step;
        if ((member - fine.lo) % fine.step == 0) {
            const Wide step = MIN((Wide)own->step * period, (Wide)own->hi - member + 1);
            *own = range_make(member, own->hi, MAX((int64_t)step, 1));
            return SYSTEM_OPEN;
        }
    }
    return SYSTEM_EMPTY;
}

/* Applies "coefficient * unknown + rest >= 0". */
static SystemState bound(Range *range, int64_t coefficient, Wide rest)
{
    return coefficient > 0 ? clip(range, -quotient_rounded_down(rest, coefficient), OPEN_END)
                           : clip(range, -OPEN_END, quotient_rounded_down(rest, -coefficient));
}

/* The most that a row can be worth, or with a sign of -1 its negative. `open` has the terms that are left out of it. */
typedef struct {
    Wide value;
    guint32 open;
} Extreme;

static int64_t favoured_end(const Range *range, int64_t coefficient)
{
    return coefficient > 0 ? range->hi : range->lo;
}

static Extreme extreme_of(const LinearSystem *system, const SystemRow *row, int64_t sign)
{
    Extreme extreme = {sign * row->constant, 0};
    FOR_EACH_TERM (unknown, row->terms) {
        const int64_t coefficient = sign * row->coefficient[unknown];
        const int64_t end = favoured_end(&system->range[unknown], coefficient);
        if (ABS(end) == OPEN_END)
            extreme.open |= bit(unknown);
        else
            extreme.value += (Wide)coefficient * end;
    }
    return extreme;
}

/* Each unknown has to make up for what the others can give at most. */
static SystemState propagate(LinearSystem *system, const SystemRow *row, int64_t sign, bool *narrowed)
{
    const Extreme most = extreme_of(system, row, sign);
    if (most.open == 0 && most.value < 0)
        return SYSTEM_EMPTY;
    FOR_EACH_TERM (unknown, row->terms) {
        if ((most.open & ~bit(unknown)) != 0)
            continue;
        Range *range = &system->range[unknown];
        const Range before = *range;
        const int64_t coefficient = sign * row->coefficient[unknown];
        const Wide own = most.open != 0 ? 0 : (Wide)coefficient * favoured_end(range, coefficient);
        const SystemState state = bound(range, coefficient, most.value - own);
        if (state != SYSTEM_OPEN)
            return state;
        *narrowed |= range->lo != before.lo || range->hi != before.hi;
    }
    return SYSTEM_OPEN;
}

/* Takes in the unknowns that have one value left, and divides by the common factor. False if it can't hold. */
static bool reduce(const LinearSystem *system, SystemRow *row)
{
    int64_t factor = 0;
    FOR_EACH_TERM (unknown, row->terms) {
        const Range *range = &system->range[unknown];
        if (range->lo == range->hi) {
            row->constant += (Wide)row->coefficient[unknown] * range->lo;
            row->terms &= ~bit(unknown);
        } else if (factor != 1) {
            factor = (int64_t)greatest_common_divisor(ABS(row->coefficient[unknown]), factor);
        }
    }
    if (factor <= 1)
        return true;
    FOR_EACH_TERM (unknown, row->terms)
        row->coefficient[unknown] /= factor;
    const bool divides = row->constant % factor == 0;
    row->constant = quotient_rounded_down(row->constant, factor);
    return divides || !row->is_equality;
}

static void drop_row(LinearSystem *system, int position)
{
    if (position != --system->row_count)
        system->rows[position] = system->rows[system->row_count];
}

static SystemState tighten_by(LinearSystem *system, int position, bool *narrowed)
{
    SystemRow *row = &system->rows[position];
    if (!reduce(system, row))
        return SYSTEM_EMPTY;
    const bool is_simple = (row->terms & (row->terms - 1)) == 0;
    if (ABS(row->constant) > (is_simple && row->terms != 0 ? OPEN_END : MAX_CONSTANT))
        return SYSTEM_TOO_HARD;
    SystemState state = propagate(system, row, 1, narrowed);
    if (state == SYSTEM_OPEN && row->is_equality)
        state = propagate(system, row, -1, narrowed);
    const Extreme least = is_simple || row->is_equality ? (Extreme){0} : extreme_of(system, row, -1);
    if (is_simple || (!row->is_equality && least.open == 0 && least.value <= 0))
        drop_row(system, position);
    return state;
}

/* Two rows can narrow each other by one value at a time, so the rounds are few. */
SystemState system_tighten(LinearSystem *system)
{
    enum { MAX_ROUNDS = 6 };
    bool narrowed = true;
    for (int round = 0; narrowed && round < MAX_ROUNDS; round++) {
        narrowed = false;
        for (int i = system->row_count; i-- > 0;) {
            const SystemState state = tighten_by(system, i, &narrowed);
            if (state != SYSTEM_OPEN)
                return state;
        }
    }
    return SYSTEM_OPEN;
}

/* Sets `row` to a * row + b * other. False if a number grows too large. */
static bool add_multiple(SystemRow *row, int64_t a, const SystemRow *other, int64_t b)
{
    bool fits = ABS(row->constant) <= MAX_CONSTANT && ABS(other->constant) <= MAX_CONSTANT;
    guint32 terms = 0;
    FOR_EACH_TERM (unknown, row->terms | other->terms) {
        const Wide sum = (Wide)a * coefficient_of(row, unknown) + (Wide)b * coefficient_of(other, unknown);
        fits &= ABS(sum) <= SYSTEM_MAX_COEFFICIENT;
        row->coefficient[unknown] = (int64_t)sum;
        terms |= sum != 0 ? bit(unknown) : 0;
    }
    row->terms = terms;
    row->constant = fits ? a * row->constant + b * other->constant : 0;
    return fits;
}

/* Rewrites the other rows without the unknown, by the equality at `position`, and drops that. */
static SystemState substitute(LinearSystem *system, int position, int unknown)
{
    const SystemRow equality = system->rows[position];
    const int64_t own = equality.coefficient[unknown];
    drop_row(system, position);
    for (int i = 0; i < system->row_count; i++) {
        const int64_t other = coefficient_of(&system->rows[i], unknown);
        if (other != 0 && !add_multiple(&system->rows[i], ABS(own), &equality, own > 0 ? -other : other))
            return SYSTEM_TOO_HARD;
    }
    return SYSTEM_OPEN;
}

/* Writes an unknown that is not kept as first + step * (a new one in its place), and that one's range as rows. */
static SystemState spell_out_range(LinearSystem *system, int unknown)
{
    Range *range = &system->range[unknown];
    if (system->row_count + 2 > SYSTEM_MAX_ROWS)
        return SYSTEM_TOO_HARD;
    for (int i = 0; range->step > 1 && i < system->row_count; i++) {
        SystemRow *row = &system->rows[i];
        const Wide coefficient = coefficient_of(row, unknown);
        if (ABS(coefficient * range->step) > SYSTEM_MAX_COEFFICIENT)
            return SYSTEM_TOO_HARD;
        row->constant += coefficient * range->lo;
        row->coefficient[unknown] = (int64_t)(coefficient * range->step);
    }
    if (range->step > 1)
        *range = (Range){0, range_count(range) - 1, 1};
    for (int64_t sign = -1; sign <= 1; sign += 2) {
        const int64_t end = favoured_end(range, -sign);
        SystemRow row = {.constant = -(Wide)sign * end, .terms = bit(unknown)};
        row.coefficient[unknown] = sign;
        if (ABS(end) < OPEN_END)
            system->rows[system->row_count++] = row;
    }
    return SYSTEM_OPEN;
}

/* Each of the next three returns whether it applies to the unknown. If so it has eliminated that, and set `state`. */

/* By "follower = factor * unknown + shift" the follower takes over its range; by any other equality, rows do. */
static bool eliminate_by_equality(LinearSystem *system, int unknown, SystemState *state)
{
    const Range *range = &system->range[unknown];
    for (int i = 0; i < system->row_count; i++) {
        const SystemRow *row = &system->rows[i];
        const guint32 others = row->terms & ~bit(unknown);
        if (!row->is_equality || others == row->terms || others == 0)
            continue;
        const int follower = __builtin_ctz(others);
        const int64_t sign = -row->coefficient[follower];
        if (others == bit(follower) && ABS(sign) == 1 && !range_is_open(range)) {
            const Wide factor = (Wide)sign * row->coefficient[unknown];
            const Wide lo = sign * row->constant + factor * (factor > 0 ? range->lo : range->hi);
            const Wide hi = sign * row->constant + factor * (factor > 0 ? range->hi : range->lo);
            const Range image = {(int64_t)lo, (int64_t)hi, lo == hi ? 1 : (int64_t)(ABS(factor) * range->step)};
            *state = lo <= -OPEN_END || hi >= OPEN_END ? SYSTEM_TOO_HARD : system_restrict(system, follower, image);
        } else if (ABS(row->coefficient[unknown]) == 1 && range->step == 1) {
            *state = spell_out_range(system, unknown);
        } else {
            continue;
        }
        if (*state == SYSTEM_OPEN)
            *state = substitute(system, i, unknown);
        return true;
    }
    return false;
}

static bool eliminate_by_favour(LinearSystem *system, int unknown, SystemState *state)
{
    int64_t favour = 0;
    for (int i = 0; i < system->row_count; i++) {
        const int64_t coefficient = coefficient_of(&system->rows[i], unknown);
        if (coefficient != 0 && (system->rows[i].is_equality || (favour != 0 && (favour > 0) != (coefficient > 0))))
            return false;
        favour = coefficient != 0 ? coefficient : favour;
    }
    const int64_t end = favoured_end(&system->range[unknown], favour);
    for (int i = system->row_count; ABS(end) == OPEN_END && i-- > 0;)
        if (coefficient_of(&system->rows[i], unknown) != 0)
            drop_row(system, i);
    system->range[unknown] = (Range){end, end, 1};
    *state = SYSTEM_OPEN;
    return true;
}

/*
 * From a x >= L and b x <= U follows a U >= b L. That in turn leaves room for a whole x if a or b is 1, and, as in
 * Pugh's dark shadow, if a U - b L is a constant of at least (a - 1)(b - 1). `paired` gets the rows without x.
 */
static bool pair_bounds(const LinearSystem *system, int unknown, LinearSystem *paired)
{
    for (int i = 0; i < system->row_count; i++) {
        const int64_t a = coefficient_of(&system->rows[i], unknown);
        if (a != 0 && system->rows[i].is_equality)
            return false;
        for (int k = 0; k < system->row_count; k++) {
            const int64_t b = -coefficient_of(&system->rows[k], unknown);
            if (a == 0 ? k != i : a < 0 || b <= 0)
                continue;
            SystemRow row = system->rows[i];
            if (paired->row_count == SYSTEM_MAX_ROWS || (a != 0 && !add_multiple(&row, b, &system->rows[k], a)) ||
                (a > 1 && b > 1 && (row.terms != 0 || row.constant < (Wide)(a - 1) * (b - 1))))
                return false;
            paired->rows[paired->row_count++] = row;
        }
    }
    return true;
}

static bool eliminate_by_pairs(LinearSystem *system, int unknown, SystemState *state)
{
    LinearSystem spelt;
    system_copy(&spelt, system);
    LinearSystem paired;
    paired.row_count = 0;
    if (spell_out_range(&spelt, unknown) != SYSTEM_OPEN || !pair_bounds(&spelt, unknown, &paired))
        return false;
    system->row_count = paired.row_count;
    memcpy(system->rows, paired.rows, (size_t)paired.row_count * sizeof(SystemRow));
    *state = SYSTEM_OPEN;
    return true;
}

static guint32 tied_unknowns(const LinearSystem *system, bool by_equalities_only)
{
    guint32 tied = 0;
    for (int i = 0; i < system->row_count; i++)
        tied |= system->rows[i].is_equality || !by_equalities_only ? system->rows[i].terms : 0;
    return tied;
}

static bool eliminate_one(LinearSystem *system, SystemState *state)
{
    static bool (*const ways[])(LinearSystem *, int, SystemState *) = {eliminate_by_equality, eliminate_by_favour,
                                                                       eliminate_by_pairs};
    const guint32 candidates = tied_unknowns(system, false) & ~(bit(system->kept) - 1);
    for (size_t way = 0; way < G_N_ELEMENTS(ways); way++)
        FOR_EACH_TERM (unknown, candidates)
            if (ways[way](system, unknown, state))
                return true;
    return false;
}

/*
 * The one with the fewest values, or -1 if none is bounded. An equality is cut along its kept unknowns, which leaves a
 * chequerboard in strided rows. The first of those is preferred, so that like shapes are cut alike.
 */
static int unknown_to_try(const LinearSystem *system)
{
    enum { PREFERENCE = 4 };
    const guint32 kept = bit(system->kept) - 1;
    const guint32 in_equalities = tied_unknowns(system, true) & kept;
    const guint32 candidates =
        (in_equalities & (in_equalities - 1)) != 0 ? in_equalities : tied_unknowns(system, false);
    int best = -1;
    Wide least_cost = 0;
    FOR_EACH_TERM (unknown, candidates) {
        const Range *range = &system->range[unknown];
        if (range_is_open(range))
            continue;
        const Wide cost = (Wide)range_count(range) * (best >= 0 && unknown < system->kept ? PREFERENCE : 1);
        if (best < 0 || cost < least_cost) {
            best = unknown;
            least_cost = range_count(range);
        }
    }
    return best;
}

static bool append_box(const LinearSystem *system, GArray *boxes)
{
    Box box = {.dims = system->kept};
    for (int d = 0; d < box.dims; d++) {
        if (range_is_open(&system->range[d]))
            return false;
        box.range[d] = system->range[d];
    }
    g_array_append_val(boxes, box);
    return true;
}

bool system_append_boxes(LinearSystem *system, int64_t *budget, GArray *boxes)
{
    if (--*budget < 0)
        return false;
    SystemState state = system_tighten(system);
    while (state == SYSTEM_OPEN && system->row_count > 0 && eliminate_one(system, &state))
        state = state == SYSTEM_OPEN ? system_tighten(system) : state;
    if (state != SYSTEM_OPEN)
        return state == SYSTEM_EMPTY;
    if (system->row_count == 0)
        return append_box(system, boxes);

    const int unknown = unknown_to_try(system);
    if (unknown < 0 || range_count(&system->range[unknown]) > *budget)
        return false;
    const Range *range = &system->range[unknown];
    LinearSystem part;
    for (int64_t k = 0; k < range_count(range); k++) {
        const int64_t value = range->lo + k * range->step;
        system_copy(&part, system);
        part.range[unknown] = (Range){value, value, 1};
        if (!system_append_boxes(&part, budget, boxes))
            return false;
    }
    return true;
}
