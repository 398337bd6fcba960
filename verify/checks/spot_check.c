/*
 * A probe goes through the phase's statements once, as sequential execution would, but takes a single trip of each
 * loop: the first, the second, the last, or one at random. It evaluates the subscripts and conditions that it meets.
 * Each access that it makes must be in its relation at that instance, and each that it passes over must not be: in a
 * branch not taken, after a `break`, and in the trips just before and after a loop's own. So a probe costs the same
 * whatever the sizes. What it can't know, such as an array without values or a scalar that earlier trips changed, it
 * doesn't judge.
 */
#include "verify/checks/spot_check.h"

#include "model/scenario/steering.h"

enum {
    /* A loop that can break is followed from its start, so only this many of its trips are probed. */
    MAX_FOLLOWED_TRIPS = 64
};

struct SpotChecker {
    const Instance *instance;
    Evaluator *evaluator;
    guint64 *runs; /* by phase */
    GRand *random;
};

typedef enum {
    PICK_FIRST,
    PICK_LAST,
    PICK_SECOND, /* of a sequential loop, where it shows what one trip hands to the next; of any other, at random */
    PICK_ANY
} TripChoice;

typedef enum { GOES_ON, BREAKS, MAY_BREAK } Ending;

typedef struct {
    SpotChecker *checker;
    const Relations *relations;
    Frame *frame;    /* scalars lie in `scalars`, and arrays where the caller has them */
    Scalar *scalars; /* by variable id, like the next */
    bool *known;
    TripChoice choice;
    int64_t counters[SCENARIO_MAX_LOOP_DEPTH];
    int depth;
    const Stmt *innermost_parallel;
    bool is_passing; /* through trips that come before the chosen one; nothing is judged there */
    const Expr *misdescribed;
} SpotProbe;

static Ending probe_statement(SpotProbe *probe, const Stmt *stmt);

static bool is_unknown(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer probe)
{
    return !((const SpotProbe *)probe)->known[reference->variable->id];
}

static bool evaluate(const SpotProbe *probe, const Expr *expr, Scalar *value)
{
    Fault fault;
    return !expr_visit_references(expr, is_unknown, (gpointer)probe) &&
           eval_expression(probe->checker->evaluator, probe->frame, expr, value, &fault);
}

static __isl_give isl_map *in_current_trips(const SpotProbe *probe, const Access *access)
{
    isl_ctx *isl = isl_map_get_ctx(access->touched);
    isl_ctx_reset_operations(isl);
    isl_map *touched = isl_map_copy(access->touched);
    for (int d = 0; d < probe->depth; d++)
        touched = isl_map_fix_val(touched, isl_dim_in, (unsigned)d, isl_val_int_from_si(isl, probe->counters[d]));
    return touched;
}

static bool happens_here(const SpotProbe *probe, const Access *access)
{
    g_autoptr(isl_map) touched = in_current_trips(probe, access);
    return isl_map_is_empty(touched) == isl_bool_false;
}

/* Whether it happens here and touches a single element: `element`, unless that is NULL. */
static bool touches_just(const SpotProbe *probe, const Access *access, const Point *element)
{
    g_autoptr(isl_map) touched = in_current_trips(probe, access);
    if (access->reference->count > 0 && isl_map_is_single_valued(touched) != isl_bool_true)
        return false;
    isl_ctx *isl = isl_map_get_ctx(access->touched);
    for (int d = 0; element != NULL && d < access->reference->count; d++)
        touched = isl_map_fix_val(touched, isl_dim_out, (unsigned)d, isl_val_int_from_si(isl, element->at[d]));
    return isl_map_is_empty(touched) == isl_bool_false;
}

static bool expect_absent(const Expr *reference, bool is_write, gpointer data)
{
    SpotProbe *probe = data;
    for (guint i = 0; !probe->is_passing && i < probe->relations->accesses->len; i++) {
        const Access *access = relations_access(probe->relations, i);
        if (access->reference == reference && access->is_write == is_write && access->exact &&
            happens_here(probe, access))
            probe->misdescribed = reference;
    }
    return false;
}

static void pass_over(SpotProbe *probe, const Stmt *stmt)
{
    stmt_visit_references(stmt, expect_absent, probe);
}

/* Whether another rank or iteration could hold or write it. A reduction's old value is the runtime's affair. */
static bool must_be_described(const SpotProbe *probe, const Variable *variable, bool is_write)
{
    const ParallelLoop *loop = phase_loop(probe->relations->phase);
    if (!is_write && loop != NULL && parallel_find_reduction(loop, variable) != NULL)
        return false;
    return variable->is_tracked || (variable->role == ROLE_PRIVATE && probe->innermost_parallel != NULL &&
                                    parallel_shares(probe->innermost_parallel, variable));
}

/* The checker looks only at the variables that a phase lists, and keeps an account only of tracked ones. */
static bool is_in_view(const Phase *phase, const Variable *variable, bool is_write)
{
    if (!variable_is_data(variable))
        return true;
    if (is_write && variable->role == ROLE_SHARED && phase->kind != PHASE_SERIAL && !variable->is_tracked)
        return false;
    for (guint i = 0; i < phase->uses->len; i++)
        if (phase_use(phase, i)->variable == variable)
            return phase_use(phase, i)->written || !is_write;
    return false;
}

/* An access that is not exact is judged on a trace, so it has to be traced. A read may be left to one written alike. */
static void expect_present(SpotProbe *probe, const Expr *reference, bool is_write)
{
    if (probe->is_passing)
        return;
    if (!is_in_view(probe->relations->phase, reference->variable, is_write))
        probe->misdescribed = reference;
    Point element = {{0}};
    bool is_located = true;
    for (int d = 0; d < reference->count; d++) {
        Scalar subscript = {.int64 = 0};
        is_located &= evaluate(probe, reference->operand[d], &subscript);
        element.at[d] = subscript.int64;
    }
    const bool matters = must_be_described(probe, reference->variable, is_write);
    bool is_listed = false;
    for (guint i = 0; i < probe->relations->accesses->len; i++) {
        const Access *access = relations_access(probe->relations, i);
        const bool is_own = access->reference == reference;
        if (access->is_write != is_write || !(is_own || (!is_write && expr_equal(access->reference, reference))))
            continue;
        is_listed |= is_own;
        if (access->exact ? touches_just(probe, access, is_located ? &element : NULL)
                          : !matters || relations_trace(probe->relations, reference->variable))
            return;
    }
    if (matters || is_listed)
        probe->misdescribed = reference;
}

static void probe_reads(SpotProbe *probe, const Expr *expr)
{
    if (expr->kind != EXPR_CHOICE) {
        for (int i = 0; i < expr->count; i++)
            probe_reads(probe, expr->operand[i]);
        if (expr->kind == EXPR_REFERENCE)
            expect_present(probe, expr, false);
        return;
    }
    probe_reads(probe, expr->operand[0]);
    Scalar truth;
    if (expr_ignores_condition(expr)) {
        probe_reads(probe, expr->operand[1]);
    } else if (evaluate(probe, expr->operand[0], &truth)) {
        probe_reads(probe, expr->operand[truth.int64 != 0 ? 1 : 2]);
        expr_visit_references(expr->operand[truth.int64 != 0 ? 2 : 1], expect_absent, probe);
    }
}

static bool forget_target(const Stmt *stmt, gpointer probe)
{
    if (stmt->target != NULL)
        ((SpotProbe *)probe)->known[stmt->target->variable->id] = false;
    return false;
}

static void forget_writes(SpotProbe *probe, const Stmt *stmt)
{
    stmt_visit(stmt, forget_target, probe);
}

static void probe_assignment(SpotProbe *probe, const Stmt *stmt)
{
    const Variable *variable = stmt->target->variable;
    probe_reads(probe, stmt->value);
    for (int d = 0; d < stmt->target->count; d++)
        probe_reads(probe, stmt->target->operand[d]);
    if (stmt->op != OP_NONE)
        expect_present(probe, stmt->target, false);
    expect_present(probe, stmt->target, true);
    probe->known[variable->id] =
        variable->dims == 0 && (stmt->op == OP_NONE || probe->known[variable->id]) &&
        !expr_visit_references(stmt->value, is_unknown, probe) &&
        eval_statement(probe->checker->evaluator, probe->frame, stmt, NULL, NULL).fault.kind == FAULT_NONE;
}

/* Whether it can leave the loop around it. */
static bool can_break(const Stmt *stmt)
{
    if (stmt == NULL)
        return false;
    switch (stmt->kind) {
    case STMT_BREAK:
        return true;
    case STMT_IF:
        return can_break(stmt->body) || can_break(stmt->otherwise);
    case STMT_BLOCK:
        for (guint i = 0; i < stmt->items->len; i++)
            if (can_break(stmt->items->pdata[i]))
                return true;
        break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_PARALLEL:
    case STMT_FORALL:
    case STMT_MASTER:
    case STMT_ASSIGN:
    case STMT_FILL:
    case STMT_LOAD:
    case STMT_WORK:
    case STMT_PRINT:
    case STMT_SWAP:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        break;
    }
    return false;
}

/* For an `if`, a forall's mask, and the first trip of a `while`. */
static Ending probe_branches(SpotProbe *probe, const Stmt *stmt)
{
    probe_reads(probe, stmt->value);
    Scalar truth;
    if (!evaluate(probe, stmt->value, &truth)) {
        forget_writes(probe, stmt);
        return can_break(stmt) ? MAY_BREAK : GOES_ON;
    }
    pass_over(probe, truth.int64 != 0 ? stmt->otherwise : stmt->body);
    return probe_statement(probe, truth.int64 != 0 ? stmt->body : stmt->otherwise);
}

static Ending probe_block(SpotProbe *probe, const Stmt *block)
{
    Ending ending = GOES_ON;
    for (guint i = 0; i < block->items->len && ending != MAY_BREAK; i++) {
        if (ending == BREAKS)
            pass_over(probe, block->items->pdata[i]);
        else
            ending = probe_statement(probe, block->items->pdata[i]);
    }
    return ending;
}

static int64_t pick_trip(const SpotProbe *probe, int64_t count)
{
    switch (probe->choice) {
    case PICK_FIRST:
        return 0;
    case PICK_LAST:
        return count - 1;
    case PICK_SECOND:
    case PICK_ANY:
        break;
    }
    return MIN((int64_t)(g_rand_double(probe->checker->random) * (double)count), count - 1);
}

static void enter_trip(SpotProbe *probe, const LoopRange *range, const Trips *trips, int64_t trip)
{
    *frame_control(probe->frame, range->index) = trips_index(trips, trip);
    probe->known[range->index->id] = true;
    probe->counters[probe->depth - 1] = range->is_dependent ? trips_index(trips, trip) : trip;
}

/* Goes through the trips before `end` without judging them, until one may break. Sets `stop` to the trip it came to. */
static Ending pass_through(SpotProbe *probe, const Stmt *loop, const Trips *trips, int64_t end, int64_t *stop)
{
    Ending ending = GOES_ON;
    probe->is_passing = true;
    for (*stop = 0; *stop < end; ++*stop) {
        enter_trip(probe, &loop->range, trips, *stop);
        if ((ending = probe_statement(probe, loop->body)) != GOES_ON)
            break;
    }
    probe->is_passing = false;
    return ending;
}

/* If an earlier trip breaks, the chosen one must be absent, and the one that breaks is judged in its place. */
static void follow_to_trip(SpotProbe *probe, const Stmt *loop, const Trips *trips, int64_t chosen)
{
    const guint variables = probe->checker->instance->scenario->variables->len;
    g_autofree Scalar *scalars = g_memdup2(probe->scalars, variables * sizeof *scalars);
    g_autofree bool *known = g_memdup2(probe->known, variables * sizeof *known);
    int64_t stop = 0;
    const Ending ending = pass_through(probe, loop, trips, chosen, &stop);
    if (ending == MAY_BREAK)
        return;
    if (ending == BREAKS) {
        enter_trip(probe, &loop->range, trips, chosen);
        pass_over(probe, loop->body);
        memcpy(probe->scalars, scalars, variables * sizeof *scalars);
        memcpy(probe->known, known, variables * sizeof *known);
        pass_through(probe, loop, trips, stop, &stop);
    }
    enter_trip(probe, &loop->range, trips, stop);
    probe_statement(probe, loop->body);
}

static void probe_trip_of_for(SpotProbe *probe, const Stmt *loop, const Trips *trips)
{
    if (probe->choice == PICK_SECOND) {
        follow_to_trip(probe, loop, trips, MIN(1, trips->count - 1));
    } else if (can_break(loop->body)) {
        follow_to_trip(probe, loop, trips, pick_trip(probe, MIN(trips->count, MAX_FOLLOWED_TRIPS)));
    } else {
        const int64_t chosen = pick_trip(probe, trips->count);
        if (chosen > 0)
            forget_writes(probe, loop);
        enter_trip(probe, &loop->range, trips, chosen);
        probe_statement(probe, loop->body);
    }
}

static void probe_iteration(SpotProbe *probe, const Stmt *loop)
{
    const Stmt *outer = probe->innermost_parallel;
    probe->innermost_parallel = loop->kind == STMT_PARALLEL ? loop : outer;
    forget_writes(probe, loop);
    if (loop->value != NULL)
        probe_branches(probe, loop);
    else if (loop->mask_from == NULL)
        probe_statement(probe, loop->body);
    probe->innermost_parallel = outer;
}

/* False if the range is sure to be empty. */
static bool probe_range(SpotProbe *probe, const Stmt *loop, int d)
{
    const LoopRange *range = loop->parallel != NULL ? &loop->parallel->range[d] : &loop->range;
    const Expr *const bounds[] = {range->first, range->last, range->step};
    bool is_known = true;
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
        probe_reads(probe, bounds[i]);
        is_known &= !expr_visit_references(bounds[i], is_unknown, probe);
    }
    Trips trips;
    Fault fault;
    if (!is_known || !eval_trips(probe->checker->evaluator, probe->frame, range, &trips, &fault))
        return true;
    probe->depth++;
    if (probe->choice == PICK_FIRST || probe->choice == PICK_LAST) {
        enter_trip(probe, range, &trips, probe->choice == PICK_FIRST ? -1 : trips.count);
        pass_over(probe, loop->body);
    }
    if (trips.count > 0 && loop->parallel == NULL) {
        probe_trip_of_for(probe, loop, &trips);
    } else if (trips.count > 0) {
        enter_trip(probe, range, &trips, pick_trip(probe, trips.count));
        if (d + 1 < loop->parallel->dims)
            probe_range(probe, loop, d + 1);
        else
            probe_iteration(probe, loop);
    }
    probe->depth--;
    return trips.count > 0;
}

static Ending probe_statement(SpotProbe *probe, const Stmt *stmt)
{
    if (stmt == NULL)
        return GOES_ON;
    switch (stmt->kind) {
    case STMT_BLOCK:
        return probe_block(probe, stmt);
    case STMT_IF:
        return probe_branches(probe, stmt);
    case STMT_BREAK:
        return BREAKS;
    case STMT_MASTER:
        return probe_statement(probe, stmt->body);
    case STMT_ASSIGN:
        probe_assignment(probe, stmt);
        return GOES_ON;
    case STMT_FILL:
    case STMT_PRINT:
        for (guint i = 0; i < stmt->items->len; i++)
            probe_reads(probe, stmt->items->pdata[i]);
        if (stmt->target != NULL)
            expect_present(probe, stmt->target, true);
        break;
    case STMT_WHILE:
        probe_branches(probe, stmt);
        break;
    case STMT_WORK:
        probe_reads(probe, stmt->value);
        break;
    case STMT_FOR:
    case STMT_PARALLEL:
    case STMT_FORALL:
        if (!probe->is_passing && !probe_range(probe, stmt, 0))
            return GOES_ON;
        break;
    case STMT_LOAD:
    case STMT_SWAP:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        break;
    }
    forget_writes(probe, stmt);
    return GOES_ON;
}

/* The probe writes only scalars, and has its own copies of those. */
static void start_probe(SpotProbe *probe, const Frame *frame)
{
    const Instance *instance = probe->checker->instance;
    for (guint id = 0; id < instance->scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(instance->scenario, id);
        const bool is_parameter = variable->role == ROLE_PARAMETER;
        probe->known[id] = is_parameter || frame->base[id] != NULL;
        probe->frame->base[id] = variable->dims == 0 && !is_parameter ? &probe->scalars[id] : frame->base[id];
        if (variable->dims == 0 && !is_parameter && probe->known[id])
            memcpy(&probe->scalars[id], frame->base[id], element_info(variable->type)->size);
    }
}

/* A phase is probed well when it first runs, and then once at its runs 2, 4, 8 and so on. */
const Expr *spot_check(SpotChecker *checker, const Relations *relations, const Frame *frame)
{
    const guint64 run = ++checker->runs[relations->phase->id];
    if ((run & (run - 1)) != 0)
        return NULL;
    const guint variables = checker->instance->scenario->variables->len;
    g_autofree Frame *own_frame = g_malloc0(sizeof(Frame) + variables * sizeof(void *));
    g_autofree Scalar *scalars = g_new0(Scalar, variables);
    g_autofree bool *known = g_new(bool, variables);
    SpotProbe probe = {
        .checker = checker, .relations = relations, .frame = own_frame, .scalars = scalars, .known = known};
    static const TripChoice choices[] = {PICK_FIRST, PICK_LAST, PICK_SECOND, PICK_ANY, PICK_ANY};
    for (size_t i = 0; i < (run == 1 ? G_N_ELEMENTS(choices) : 1) && probe.misdescribed == NULL; i++) {
        probe.choice = run == 1 ? choices[i] : PICK_ANY;
        start_probe(&probe, frame);
        probe_statement(&probe, relations->phase->stmt);
    }
    return probe.misdescribed;
}

SpotChecker *spot_checker_new(const Instance *instance)
{
    SpotChecker *checker = g_new(SpotChecker, 1);
    *checker = (SpotChecker){.instance = instance,
                             .evaluator = evaluator_new_partial(instance, NULL),
                             .runs = g_new0(guint64, instance->scenario->phases->len),
                             .random = g_rand_new_with_seed((guint32)instance->ranks)};
    return checker;
}

void spot_checker_free(SpotChecker *checker)
{
    evaluator_free(checker->evaluator);
    g_rand_free(checker->random);
    g_free(checker->runs);
    g_free(checker);
}
