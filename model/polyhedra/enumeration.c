/*
 * Each convex part of the set becomes a nest of loops, one for each counter. A constraint belongs to the last counter
 * that it depends on. If it is linear in that counter it bounds the loop, and otherwise it is tested in each trip.
 */
#include "model/polyhedra/enumeration.h"

#include "model/polyhedra/polyhedron.h"

#include <isl/ilp.h>

enum { MAX_INSTANCES = 1 << 24 };

typedef struct {
    const LinearForm *form;
    int counter; /* -1 if it depends on none */
    bool is_bound;
} PlacedConstraint;

typedef struct {
    Polyhedron *polyhedron;
    Range ranges[POLYHEDRON_MAX_TERMS];
    int last_counter[POLYHEDRON_MAX_TERMS]; /* by term */
    GArray *constraints;                    /* PlacedConstraint */
} LoopNest;

/* A convex part of a function's domain, and the function there. */
typedef struct {
    Polyhedron *domain, *value;
} FunctionCase;

typedef struct {
    isl_pw_aff *function;
    GArray *cases;
    guint last_case; /* the next instance is likely to be in it too */
} EnumeratedSubscript;

struct Enumeration {
    isl_set *instances, *left_out;
    Box touched;
    EnumeratedSubscript subscript[BOX_MAX_DIMS];
    bool is_read, is_readable, touches_nothing;
    GPtrArray *nests;
    int counters;
};

static void nest_free(gpointer data)
{
    LoopNest *nest = data;
    g_clear_pointer(&nest->polyhedron, polyhedron_free);
    g_array_unref(nest->constraints);
    g_free(nest);
}

static void case_clear(gpointer data)
{
    FunctionCase *function_case = data;
    g_clear_pointer(&function_case->domain, polyhedron_free);
    g_clear_pointer(&function_case->value, polyhedron_free);
}

Enumeration *enumeration_new(__isl_take isl_set *instances)
{
    Enumeration *enumeration = g_new(Enumeration, 1);
    *enumeration = (Enumeration){.instances = instances, .counters = isl_set_dim(instances, isl_dim_set)};
    return enumeration;
}

void enumeration_free(Enumeration *enumeration)
{
    for (int d = 0; d < enumeration->touched.dims; d++) {
        isl_pw_aff_free(enumeration->subscript[d].function);
        g_clear_pointer(&enumeration->subscript[d].cases, g_array_unref);
    }
    g_clear_pointer(&enumeration->nests, g_ptr_array_unref);
    isl_set_free(enumeration->instances);
    isl_set_free(enumeration->left_out);
    g_free(enumeration);
}

void enumeration_add_subscript(Enumeration *enumeration, __isl_take isl_pw_aff *function, int64_t lo, int64_t hi)
{
    enumeration->touches_nothing |= function == NULL && lo > hi;
    enumeration->subscript[enumeration->touched.dims].function = function;
    enumeration->touched.range[enumeration->touched.dims++] = function != NULL ? (Range){0, 0, 1} : (Range){lo, hi, 1};
}

void enumeration_leave_out(Enumeration *enumeration, __isl_take isl_set *instances)
{
    enumeration->left_out = enumeration->left_out != NULL ? isl_set_union(enumeration->left_out, instances) : instances;
}

int enumeration_counters(const Enumeration *enumeration)
{
    return enumeration->counters;
}

int enumeration_subscripts(const Enumeration *enumeration)
{
    return enumeration->touched.dims;
}

bool enumeration_is_pointwise(const Enumeration *enumeration)
{
    for (int d = 0; d < enumeration->touched.dims; d++)
        if (enumeration->subscript[d].function == NULL)
            return false;
    return true;
}

/* Of the form's terms from `first` up to `end`. */
static int last_counter_in(const LoopNest *nest, const LinearForm *form, int first, int end)
{
    int last = -1;
    for (int k = first; k < end; k++)
        last = form->coefficient[k] != 0 ? MAX(last, nest->last_counter[k]) : last;
    return last;
}

static void place_constraints(LoopNest *nest)
{
    const Polyhedron *polyhedron = nest->polyhedron;
    const int dims = polyhedron->dims;
    for (int k = 0; k < polyhedron_terms(polyhedron); k++)
        nest->last_counter[k] = k < dims ? k : last_counter_in(nest, polyhedron->division[k - dims].numerator, 0, k);
    for (guint i = 0; i < polyhedron->constraints->len; i++) {
        const LinearForm *form = polyhedron->constraints->pdata[i];
        const int direct = last_counter_in(nest, form, 0, dims);
        const int divided = last_counter_in(nest, form, dims, polyhedron_terms(polyhedron));
        const PlacedConstraint placed = {.form = form, .counter = MAX(direct, divided), .is_bound = direct > divided};
        g_array_append_val(nest->constraints, placed);
    }
}

static bool add_nest(const Enumeration *enumeration, __isl_keep isl_basic_set *part)
{
    LoopNest *nest = g_new0(LoopNest, 1);
    nest->constraints = g_array_new(FALSE, FALSE, sizeof(PlacedConstraint));
    g_ptr_array_add(enumeration->nests, nest);
    if ((nest->polyhedron = polyhedron_new(part)) == NULL)
        return false;
    for (int d = 0; d < enumeration->counters; d++)
        nest->ranges[d] = range_unbounded();
    if (!polyhedron_narrow(nest->polyhedron, nest->ranges)) {
        g_ptr_array_set_size(enumeration->nests, (int)enumeration->nests->len - 1);
        return true;
    }
    g_autoptr(isl_set) set = isl_set_from_basic_set(isl_basic_set_copy(part));
    for (int d = 0; d < enumeration->counters; d++) {
        if (!range_is_open(&nest->ranges[d]))
            continue;
        val_to_coordinate(isl_set_dim_min_val(isl_set_copy(set), d), &nest->ranges[d].lo);
        val_to_coordinate(isl_set_dim_max_val(isl_set_copy(set), d), &nest->ranges[d].hi);
    }
    place_constraints(nest);
    return true;
}

static __isl_give isl_basic_set_list *explicit_parts(__isl_take isl_set *set)
{
    g_autoptr(isl_set) explicit = isl_set_compute_divs(set);
    return isl_set_get_basic_set_list(explicit);
}

static isl_stat add_cases(__isl_take isl_set *domain, __isl_take isl_aff *taken, void *cases)
{
    g_autoptr(isl_aff) value = taken;
    g_autoptr(isl_basic_set_list) parts = explicit_parts(domain);
    bool is_read = parts != NULL;
    for (int i = 0; is_read && i < isl_basic_set_list_size(parts); i++) {
        g_autoptr(isl_basic_set) part = isl_basic_set_list_get_at(parts, i);
        const FunctionCase function_case = {polyhedron_new(part), polyhedron_of_function(value)};
        g_array_append_val(cases, function_case);
        is_read = function_case.domain != NULL && function_case.value != NULL;
    }
    return is_read ? isl_stat_ok : isl_stat_error;
}

static bool read_from_isl(Enumeration *enumeration)
{
    isl_set *instances = isl_set_copy(enumeration->instances);
    g_autoptr(isl_basic_set_list) parts = explicit_parts(
        enumeration->left_out != NULL ? isl_set_subtract(instances, isl_set_copy(enumeration->left_out)) : instances);
    enumeration->nests = g_ptr_array_new_with_free_func(nest_free);
    bool is_read = parts != NULL && isl_set_dim(enumeration->instances, isl_dim_param) == 0;
    for (int i = 0; is_read && !enumeration->touches_nothing && i < isl_basic_set_list_size(parts); i++) {
        g_autoptr(isl_basic_set) part = isl_basic_set_list_get_at(parts, i);
        is_read = add_nest(enumeration, part);
    }
    for (int d = 0; is_read && d < enumeration->touched.dims; d++) {
        EnumeratedSubscript *subscript = &enumeration->subscript[d];
        if (subscript->function == NULL)
            continue;
        subscript->cases = g_array_new(FALSE, FALSE, sizeof(FunctionCase));
        g_array_set_clear_func(subscript->cases, case_clear);
        is_read = isl_pw_aff_foreach_piece(subscript->function, add_cases, subscript->cases) == isl_stat_ok;
    }
    return is_read;
}

static bool is_readable(Enumeration *enumeration)
{
    if (!enumeration->is_read && enumeration->instances != NULL) {
        const Allowance allowance = allowance_open(isl_set_get_ctx(enumeration->instances), MAX_INSTANCES);
        const bool is_read = read_from_isl(enumeration);
        enumeration->is_readable = allowance_close(allowance) && is_read;
        enumeration->is_read = true;
    }
    return enumeration->is_readable;
}

/* The ranges of the nest's terms within the share. False if it plainly has no instance there. */
static bool ranges_within(const LoopNest *nest, const Share *share, Range *ranges)
{
    for (int d = 0; d < nest->polyhedron->dims; d++) {
        ranges[d] = nest->ranges[d];
        if (share != NULL && d < share->dims)
            ranges[d] = (Range){MAX(ranges[d].lo, share->slice[d].first), MIN(ranges[d].hi, share->slice[d].last), 1};
        if (ranges[d].lo > ranges[d].hi)
            return false;
    }
    return share == NULL || polyhedron_narrow(nest->polyhedron, ranges);
}

static double nest_cost(const LoopNest *nest, const Share *share)
{
    Range ranges[POLYHEDRON_MAX_TERMS];
    if (!ranges_within(nest, share, ranges))
        return 0;
    double cost = 1;
    for (int d = 0; d < nest->polyhedron->dims; d++) {
        double trips = (double)ranges[d].hi - (double)ranges[d].lo + 1;
        const Slice *slice = share != NULL && d < share->dims ? &share->slice[d] : NULL;
        if (slice != NULL && slice->length < slice->period)
            trips = MIN(trips, (ceil(trips / (double)slice->period) + 1) * (double)slice->length);
        cost *= range_is_open(&ranges[d]) ? INFINITY : trips;
    }
    return cost;
}

double enumeration_cost(Enumeration *enumeration, const Share *share)
{
    if (enumeration == NULL || !is_readable(enumeration))
        return INFINITY;
    double cost = 0;
    for (guint i = 0; i < enumeration->nests->len; i++)
        cost += nest_cost(enumeration->nests->pdata[i], share);
    return cost <= MAX_INSTANCES ? cost : INFINITY;
}

typedef struct {
    Enumeration *enumeration;
    const LoopNest *nest;
    const Share *share;
    InstanceVisitor visit;
    gpointer data;
    Range ranges[POLYHEDRON_MAX_TERMS];
    Wide terms[POLYHEDRON_MAX_TERMS], subscript_terms[POLYHEDRON_MAX_TERMS];
    int64_t counters[POLYHEDRON_MAX_TERMS];
} NestRun;

static void fill_terms(const Polyhedron *polyhedron, const int64_t *counters, Wide *terms)
{
    for (int d = 0; d < polyhedron->dims; d++)
        terms[d] = counters[d];
    for (int k = 0; k < polyhedron->divisions; k++)
        polyhedron_divide(polyhedron, k, terms);
}

/* `terms` is room to work in. False where the function is not defined. */
static bool evaluate_subscript(EnumeratedSubscript *subscript, const int64_t *counters, Wide *terms, int64_t *value)
{
    for (guint tried = 0; tried < subscript->cases->len; tried++) {
        const FunctionCase *candidate = &g_array_index(subscript->cases, FunctionCase, subscript->last_case);
        const Polyhedron *domain = candidate->domain;
        fill_terms(domain, counters, terms);
        guint held = 0;
        while (held < domain->constraints->len &&
               form_value(domain->constraints->pdata[held], terms, polyhedron_terms(domain)) >= 0)
            held++;
        if (held == domain->constraints->len) {
            fill_terms(candidate->value, counters, terms);
            const Wide exact = terms[polyhedron_terms(candidate->value) - 1];
            *value = (int64_t)CLAMP(exact, INT64_MIN, INT64_MAX);
            return true;
        }
        subscript->last_case = (subscript->last_case + 1) % subscript->cases->len;
    }
    return false;
}

static void visit_instance(NestRun *run)
{
    Box *touched = &run->enumeration->touched;
    for (int d = 0; d < touched->dims; d++) {
        EnumeratedSubscript *subscript = &run->enumeration->subscript[d];
        if (subscript->function == NULL)
            continue;
        if (!evaluate_subscript(subscript, run->counters, run->subscript_terms, &touched->range[d].lo))
            return;
        touched->range[d].hi = touched->range[d].lo;
    }
    run->visit(run->counters, touched, run->data);
}

/* Works out the divisions that this counter completes, and makes its tests. */
static bool passes_tests(NestRun *run, int counter)
{
    const LoopNest *nest = run->nest;
    const Polyhedron *polyhedron = nest->polyhedron;
    for (int k = 0; k < polyhedron->divisions; k++)
        if (nest->last_counter[polyhedron->dims + k] == counter)
            polyhedron_divide(polyhedron, k, run->terms);
    for (guint i = 0; i < nest->constraints->len; i++) {
        const PlacedConstraint *placed = &g_array_index(nest->constraints, PlacedConstraint, i);
        if (placed->counter == counter && !placed->is_bound &&
            form_value(placed->form, run->terms, polyhedron_terms(polyhedron)) < 0)
            return false;
    }
    return true;
}

/* Given the counters before it. False if the loop has no trip. */
static bool find_bounds(NestRun *run, int counter, Range *bounds)
{
    const LoopNest *nest = run->nest;
    Wide lo = run->ranges[counter].lo;
    Wide hi = run->ranges[counter].hi;
    run->terms[counter] = 0;
    for (guint i = 0; i < nest->constraints->len; i++) {
        const PlacedConstraint *placed = &g_array_index(nest->constraints, PlacedConstraint, i);
        if (placed->counter != counter || !placed->is_bound)
            continue;
        const int64_t factor = placed->form->coefficient[counter];
        const Wide room = quotient_rounded_down(
            form_value(placed->form, run->terms, polyhedron_terms(nest->polyhedron)), ABS(factor));
        lo = factor > 0 ? MAX(lo, -room) : lo;
        hi = factor < 0 ? MIN(hi, room) : hi;
    }
    *bounds = (Range){(int64_t)lo, (int64_t)hi, 1};
    return lo <= hi;
}

static void run_loop(NestRun *run, int counter)
{
    if (counter == run->enumeration->counters) {
        visit_instance(run);
        return;
    }
    Range bounds;
    if (!find_bounds(run, counter, &bounds))
        return;
    const Slice *slice = run->share != NULL && counter < run->share->dims ? &run->share->slice[counter] : NULL;
    for (int64_t value = bounds.lo; value <= bounds.hi; value++) {
        const int64_t place =
            slice != NULL && slice->length < slice->period ? (value - slice->first) % slice->period : 0;
        if (place > 0 && place >= slice->length) {
            value += slice->period - place - 1;
            continue;
        }
        run->terms[counter] = run->counters[counter] = value;
        if (passes_tests(run, counter))
            run_loop(run, counter + 1);
    }
}

void enumeration_visit(Enumeration *enumeration, const Share *share, InstanceVisitor visit, gpointer data)
{
    const bool can_visit = is_readable(enumeration);
    g_assert(can_visit);
    NestRun run = {.enumeration = enumeration, .share = share, .visit = visit, .data = data};
    for (guint i = 0; i < enumeration->nests->len; i++) {
        run.nest = enumeration->nests->pdata[i];
        if (ranges_within(run.nest, share, run.ranges) && passes_tests(&run, -1))
            run_loop(&run, 0);
    }
}
