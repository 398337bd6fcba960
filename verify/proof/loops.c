/* A loop's body is walked once, for any one trip. */
#include "verify/proof/prover.h"

#define CARRIED "changes from trip to trip"

/* Enough for a pair or a triple of buffers that take turns. */
enum { MAX_ROUNDS = 4 };

typedef struct {
    Term first, last, step;
} Bounds;

static void bounds_clear(Bounds *bounds)
{
    term_clear(&bounds->first);
    term_clear(&bounds->last);
    term_clear(&bounds->step);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bounds, bounds_clear)

static Bounds evaluate_bounds(Prover *prover, const LoopRange *range)
{
    Bounds bounds;
    bounds.first = evaluate_settled(prover, range->first);
    bounds.last = evaluate_settled(prover, range->last);
    bounds.step = evaluate_settled(prover, range->step);
    note_run_error(prover, isl_pw_aff_zero_set(number_of(&bounds.step)), bounds.step.doubt);
    return bounds;
}

static isl_pw_aff *magnitude(isl_pw_aff *number)
{
    isl_pw_aff *negated = isl_pw_aff_neg(isl_pw_aff_copy(number));
    return isl_pw_aff_max(number, negated);
}

/* Of a step that is no constant, only its sign is used, and that the second index is a whole step away. */
static isl_pw_aff *any_index(Prover *prover, const Bounds *bounds, Span span)
{
    const Term index = {.number = new_symbol(prover)};
    const Term *step = &bounds->step;
    isl_set *up = between(number_of(&bounds->first), number_of(&index), number_of(&bounds->last));
    isl_set *down = between(number_of(&bounds->last), number_of(&index), number_of(&bounds->first));
    learn(prover, isl_set_union(isl_set_intersect(up, isl_pw_aff_pos_set(number_of(step))),
                                isl_set_intersect(down, isl_pw_aff_pos_set(isl_pw_aff_neg(number_of(step))))));
    isl_pw_aff *distance = isl_pw_aff_sub(number_of(&index), number_of(&bounds->first));
    Doubt doubt = either_doubt(bounds->first.doubt, either_doubt(bounds->last.doubt, step->doubt));
    if (isl_pw_aff_is_cst(step->number) == isl_bool_true) {
        isl_pw_aff *pitch = isl_pw_aff_intersect_domain(number_of(step), isl_pw_aff_non_zero_set(number_of(step)));
        isl_pw_aff *trip = isl_pw_aff_floor(isl_pw_aff_div(isl_pw_aff_copy(distance), isl_pw_aff_copy(pitch)));
        learn(prover, isl_pw_aff_eq_set(distance, isl_pw_aff_mul(trip, pitch)));
    } else {
        isl_set *is_first = isl_pw_aff_zero_set(isl_pw_aff_copy(distance));
        learn(prover, isl_set_union(is_first, isl_pw_aff_ge_set(magnitude(distance), magnitude(number_of(step)))));
        doubt = either_doubt(doubt, (Doubt){span, "is a step that is no constant"});
    }
    prover->path.known = set_coalesced(prover->path.known);
    prover->path.doubt = either_doubt(doubt, prover->path.doubt);
    return index.number;
}

static void walk_trip(Prover *prover, const Stmt *stmt, const Bounds *bounds)
{
    if (stmt->kind == STMT_FOR) {
        bind_scalar(prover, stmt->range.index, (Term){.number = any_index(prover, bounds, stmt->range.step->span)});
    } else {
        Doubt doubt;
        learn(prover, evaluate_condition(prover, stmt->value, &doubt));
        prover->path.doubt = either_doubt(doubt, prover->path.doubt);
    }
    walk(prover, stmt->body);
}

static void doubt_carried(Outcomes *carried)
{
    if (carried->scalars->len > 0)
        carried->doubt = (Doubt){((const Variable *)carried->scalars->pdata[0])->span, CARRIED};
}

/* Gathers the values that a trip may start from, until another trip adds none. Failing that, they may be anything. */
static void find_invariant(Prover *prover, const Stmt *stmt, const Bounds *bounds, Outcomes *carried)
{
    g_auto(Path) entry = path_copy(&prover->path);
    bool grows = outcomes_add(prover, carried);
    prover->silent++;
    for (int round = 0; grows && round < MAX_ROUNDS && prover->proof->gave_up == NULL; round++) {
        outcomes_enter(prover, carried);
        walk_trip(prover, stmt, bounds);
        grows = outcomes_add(prover, carried);
        path_return(prover, &entry);
    }
    prover->silent--;
    if (grows)
        outcomes_widen(prover, carried);
    doubt_carried(carried);
}

void walk_sequential_loop(Prover *prover, const Stmt *stmt)
{
    g_auto(Path) before = path_copy(&prover->path);
    g_auto(Outcomes) after = outcomes_of(prover, stmt);
    g_auto(Bounds) bounds = stmt->kind == STMT_FOR ? evaluate_bounds(prover, &stmt->range) : (Bounds){0};
    g_auto(Outcomes) carried = outcomes_of(prover, stmt);
    OpenLoop loop = {.outer = prover->loop, .stmt = stmt, .after_break = &after};
    prover->loop = &loop;
    if (carried.scalars->len > 0) {
        find_invariant(prover, stmt, &bounds, &carried);
        outcomes_enter(prover, &carried);
        outcomes_add(prover, &after);
    }
    walk_trip(prover, stmt, &bounds);
    prover->loop = loop.outer;
    path_return(prover, &before);
    if (carried.scalars->len > 0)
        outcomes_enter(prover, &after);
}

/* A chunk is any stretch of the range around the index, unless the schedule or a single rank says more. */
static void enter_chunk(Prover *prover, const OpenLoop *open, int d, const Bounds *bounds)
{
    const ParallelLoop *loop = open->stmt->parallel;
    const Term lo = {.number = any_index(prover, bounds, loop->range[d].step->span)};
    const Term hi = {.number = any_index(prover, bounds, loop->range[d].step->span)};
    learn(prover, between(number_of(&lo), isl_pw_aff_copy(open->index[d]), number_of(&hi)));
    g_autoptr(isl_pw_aff) width = isl_pw_aff_sub(number_of(&hi), number_of(&lo));
    g_auto(Term) size = loop->chunk_size != NULL ? evaluate_settled(prover, loop->chunk_size) : (Term){0};
    if (size.number != NULL && isl_pw_aff_is_cst(open->pitch[d]) == isl_bool_true)
        learn(prover, isl_pw_aff_lt_set(isl_pw_aff_copy(width),
                                        isl_pw_aff_mul(number_of(&size), isl_pw_aff_copy(open->pitch[d]))));
    if (size.number == NULL && loop->home == NULL) {
        const Term *ranks = g_hash_table_lookup(prover->path.values, scenario_variable(prover->scenario, 0));
        isl_pw_aff *extent = magnitude(isl_pw_aff_sub(number_of(&bounds->last), number_of(&bounds->first)));
        isl_set *is_whole =
            isl_pw_aff_gt_set(isl_pw_aff_add(isl_pw_aff_copy(width), isl_pw_aff_copy(open->pitch[d])), extent);
        learn(prover, isl_set_union(is_whole, isl_pw_aff_ge_set(number_of(ranks), constant(prover, 2))));
    }
    bind_scalar(prover, loop->chunk_lo[d], lo);
    bind_scalar(prover, loop->chunk_hi[d], hi);
}

static void enter_iteration(Prover *prover, OpenLoop *open)
{
    const ParallelLoop *loop = open->stmt->parallel;
    for (int d = 0; d < loop->dims; d++) {
        g_auto(Bounds) bounds = evaluate_bounds(prover, &loop->range[d]);
        open->index[d] = any_index(prover, &bounds, loop->range[d].step->span);
        /* A forall's step may have symbols of this iteration's own. */
        open->pitch[d] = open->stmt->kind == STMT_PARALLEL ? magnitude(number_of(&bounds.step)) : constant(prover, 1);
        bind_scalar(prover, loop->range[d].index, (Term){.number = isl_pw_aff_copy(open->index[d])});
        if (loop->regions->len > 0)
            enter_chunk(prover, open, d, &bounds);
    }
}

static void note_bad_schedule(Prover *prover, const ParallelLoop *loop)
{
    if (loop->chunk_size != NULL) {
        const Term size = evaluate_settled(prover, loop->chunk_size);
        note_run_error(prover, isl_pw_aff_le_set(size.number, constant(prover, 0)), size.doubt);
    }
    note_bad_grid(prover, loop->grid, loop->dims);
}

/* A saved mask is evaluated again. What it read from arrays that are written is unknown both times. */
static void apply_mask(Prover *prover, const Stmt *stmt)
{
    const Expr *mask = stmt->mask_from != NULL ? stmt->mask_from->value : stmt->value;
    if (mask == NULL)
        return;
    Doubt doubt;
    prover->silent += stmt->mask_from != NULL;
    learn(prover, evaluate_condition(prover, mask, &doubt));
    prover->silent -= stmt->mask_from != NULL;
    prover->path.doubt = either_doubt(doubt, prover->path.doubt);
}

void walk_parallel_loop(Prover *prover, const Stmt *stmt)
{
    note_bad_schedule(prover, stmt->parallel);
    g_auto(Path) before = path_copy(&prover->path);
    g_auto(Outcomes) shared = outcomes_of(prover, stmt);
    outcomes_widen(prover, &shared);
    doubt_carried(&shared);
    OpenLoop loop = {.outer = prover->loop, .stmt = stmt, .mark = prover->symbols};
    enter_iteration(prover, &loop);
    declare_regions(prover, &loop);
    prover->loop = &loop;
    outcomes_enter(prover, &shared);
    if (stmt->kind == STMT_PARALLEL && stmt->parallel->home != NULL)
        evaluate_operands(prover, stmt->parallel->home);
    apply_mask(prover, stmt);
    walk(prover, stmt->body);
    prover->loop = loop.outer;
    path_return(prover, &before);
    claim_no_races(prover, &loop);
    outcomes_enter(prover, &shared);
    for (int d = 0; d < stmt->parallel->dims; d++) {
        isl_pw_aff_free(loop.index[d]);
        isl_pw_aff_free(loop.pitch[d]);
    }
}
