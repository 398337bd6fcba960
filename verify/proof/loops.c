/*
 * A loop's body is walked once, for any one trip: the index is a new symbol, of which only its range is known. Scalars
 * that one trip hands to the next need an invariant. That is the least fixed point of "the values on entry, and those
 * after a trip from any of them", if a few rounds reach it; else the scalars may hold anything.
 */
#include "verify/proof/effects.h"

#define CARRIED "changes from trip to trip"

/* Enough for a pair or a triple of buffers that take turns. */
enum { MAX_ROUNDS = 4 };

typedef struct {
    SymbolicValue first, last, step;
} Bounds;

static void bounds_clear(Bounds *bounds)
{
    symbolic_clear(&bounds->first);
    symbolic_clear(&bounds->last);
    symbolic_clear(&bounds->step);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bounds, bounds_clear)

static Bounds evaluate_bounds(Prover *prover, const LoopRange *range)
{
    Bounds bounds;
    bounds.first = symbolic_settled_value(prover, range->first);
    bounds.last = symbolic_settled_value(prover, range->last);
    bounds.step = symbolic_settled_value(prover, range->step);
    prover_note_run_error(prover, isl_pw_aff_zero_set(symbolic_number(&bounds.step)), bounds.step.doubt);
    return bounds;
}

static __isl_give isl_pw_aff *magnitude(__isl_take isl_pw_aff *number)
{
    isl_pw_aff *negated = isl_pw_aff_neg(isl_pw_aff_copy(number));
    return isl_pw_aff_max(number, negated);
}

/* Of a step that is no constant, only its sign is used, and that the second index is a whole step away. */
static __isl_give isl_pw_aff *any_index(Prover *prover, const Bounds *bounds, Span span, Effect *loop)
{
    isl_set *before = prover->path.known;
    prover->path.known = prover_universe(prover);
    const SymbolicValue index = {.number = prover_new_symbol(prover)};
    const SymbolicValue *step = &bounds->step;
    isl_set *up =
        lies_between(symbolic_number(&bounds->first), symbolic_number(&index), symbolic_number(&bounds->last));
    isl_set *down =
        lies_between(symbolic_number(&bounds->last), symbolic_number(&index), symbolic_number(&bounds->first));
    prover_assume(prover,
                  isl_set_union(isl_set_intersect(up, isl_pw_aff_pos_set(symbolic_number(step))),
                                isl_set_intersect(down, isl_pw_aff_pos_set(isl_pw_aff_neg(symbolic_number(step))))));
    isl_pw_aff *distance = isl_pw_aff_sub(symbolic_number(&index), symbolic_number(&bounds->first));
    Doubt doubt = either_doubt(bounds->first.doubt, either_doubt(bounds->last.doubt, step->doubt));
    if (isl_pw_aff_is_cst(step->number) == isl_bool_true) {
        isl_pw_aff *pitch =
            isl_pw_aff_intersect_domain(symbolic_number(step), isl_pw_aff_non_zero_set(symbolic_number(step)));
        isl_pw_aff *trip = isl_pw_aff_floor(isl_pw_aff_div(isl_pw_aff_copy(distance), isl_pw_aff_copy(pitch)));
        prover_assume(prover, isl_pw_aff_eq_set(distance, isl_pw_aff_mul(trip, pitch)));
    } else {
        isl_set *is_first = isl_pw_aff_zero_set(isl_pw_aff_copy(distance));
        prover_assume(
            prover, isl_set_union(is_first, isl_pw_aff_ge_set(magnitude(distance), magnitude(symbolic_number(step)))));
        doubt = either_doubt(doubt, (Doubt){.span = span, .why = "is a step that is no constant"});
    }
    if (loop != NULL)
        effect_add_index(loop, index.number, prover->path.known, &bounds->first, &bounds->last, step);
    prover->path.known = set_coalesced(isl_set_intersect(before, prover->path.known));
    prover->path.doubt = either_doubt(doubt, prover->path.doubt);
    return index.number;
}

static void prove_trip(Prover *prover, const Stmt *stmt, const Bounds *bounds, Effect *effect)
{
    if (stmt->kind == STMT_FOR) {
        prover_bind_scalar(prover, stmt->range.index,
                           (SymbolicValue){.number = any_index(prover, bounds, stmt->range.step->span, effect)});
    } else {
        Doubt doubt;
        prover_assume(prover, symbolic_condition(prover, stmt->value, &doubt));
        prover->path.doubt = either_doubt(doubt, prover->path.doubt);
    }
    prove_statement(prover, stmt->body);
}

static void doubt_carried(Outcomes *carried)
{
    if (carried->scalars->len > 0)
        carried->doubt = (Doubt){.span = ((const Variable *)carried->scalars->pdata[0])->span, .why = CARRIED};
}

/* Gathers the values that a trip may start from, until another trip adds none. Failing that, they may be anything. */
static void find_invariant(Prover *prover, const Stmt *stmt, const Bounds *bounds, Outcomes *carried)
{
    g_auto(ProofPath) entry = proof_path_copy(&prover->path);
    bool grows = outcomes_add(prover, carried);
    prover->silent++;
    for (int round = 0; grows && round < MAX_ROUNDS && prover->proof->gave_up == NULL; round++) {
        outcomes_enter(prover, carried);
        prove_trip(prover, stmt, bounds, NULL);
        grows = outcomes_add(prover, carried);
        prover_return_to(prover, &entry);
    }
    prover->silent--;
    if (grows)
        outcomes_widen(prover, carried);
    doubt_carried(carried);
}

void prove_sequential_loop(Prover *prover, const Stmt *stmt)
{
    g_auto(ProofPath) before = proof_path_copy(&prover->path);
    g_auto(Outcomes) after = outcomes_of(prover, stmt);
    g_auto(Bounds) bounds = stmt->kind == STMT_FOR ? evaluate_bounds(prover, &stmt->range) : (Bounds){0};
    g_auto(Outcomes) carried = outcomes_of(prover, stmt);
    OpenLoop loop = {.outer = prover->loop, .stmt = stmt, .after_break = &after};
    prover->loop = &loop;
    Effect *effect = effects_open(prover, EFFECT_LOOP, stmt, NULL);
    if (carried.scalars->len > 0) {
        find_invariant(prover, stmt, &bounds, &carried);
        outcomes_enter(prover, &carried);
        outcomes_add(prover, &after);
    }
    prove_trip(prover, stmt, &bounds, effect);
    effects_close(prover);
    prover->loop = loop.outer;
    prover_return_to(prover, &before);
    if (carried.scalars->len > 0)
        outcomes_enter(prover, &after);
}

/* A chunk is any stretch of the range around the index, unless the schedule or a single rank says more. */
static void enter_chunk(Prover *prover, const OpenLoop *open, int d, const Bounds *bounds)
{
    const ParallelLoop *loop = open->stmt->parallel;
    const SymbolicValue lo = {.number = any_index(prover, bounds, loop->range[d].step->span, NULL)};
    const SymbolicValue hi = {.number = any_index(prover, bounds, loop->range[d].step->span, NULL)};
    prover_assume(prover, lies_between(symbolic_number(&lo), isl_pw_aff_copy(open->index[d]), symbolic_number(&hi)));
    g_autoptr(isl_pw_aff) width = isl_pw_aff_sub(symbolic_number(&hi), symbolic_number(&lo));
    g_auto(SymbolicValue) size =
        loop->chunk_size != NULL ? symbolic_settled_value(prover, loop->chunk_size) : (SymbolicValue){.number = NULL};
    if (size.number != NULL && isl_pw_aff_is_cst(open->pitch[d]) == isl_bool_true)
        prover_assume(prover,
                      isl_pw_aff_lt_set(isl_pw_aff_copy(width),
                                        isl_pw_aff_mul(symbolic_number(&size), isl_pw_aff_copy(open->pitch[d]))));
    if (size.number == NULL && loop->home == NULL) {
        const SymbolicValue *ranks = g_hash_table_lookup(prover->path.values, scenario_variable(prover->scenario, 0));
        isl_pw_aff *extent = magnitude(isl_pw_aff_sub(symbolic_number(&bounds->last), symbolic_number(&bounds->first)));
        isl_set *is_whole =
            isl_pw_aff_gt_set(isl_pw_aff_add(isl_pw_aff_copy(width), isl_pw_aff_copy(open->pitch[d])), extent);
        prover_assume(prover,
                      isl_set_union(is_whole, isl_pw_aff_ge_set(symbolic_number(ranks), prover_constant(prover, 2))));
    }
    prover_bind_scalar(prover, loop->chunk_lo[d], lo);
    prover_bind_scalar(prover, loop->chunk_hi[d], hi);
}

static void enter_iteration(Prover *prover, OpenLoop *open)
{
    const ParallelLoop *loop = open->stmt->parallel;
    for (int d = 0; d < loop->dims; d++) {
        g_auto(Bounds) bounds = evaluate_bounds(prover, &loop->range[d]);
        open->index[d] = any_index(prover, &bounds, loop->range[d].step->span, open->effect);
        /* A forall's step may have symbols of this iteration's own. */
        open->pitch[d] =
            open->stmt->kind == STMT_PARALLEL ? magnitude(symbolic_number(&bounds.step)) : prover_constant(prover, 1);
        open->step[d] = loop->is_pipeline ? symbolic_number(&bounds.step) : NULL;
        prover_bind_scalar(prover, loop->range[d].index, (SymbolicValue){.number = isl_pw_aff_copy(open->index[d])});
        if (loop->regions->len > 0)
            enter_chunk(prover, open, d, &bounds);
    }
}

static void note_bad_size(Prover *prover, const Expr *expr)
{
    if (expr == NULL)
        return;
    const SymbolicValue size = symbolic_settled_value(prover, expr);
    prover_note_run_error(prover, isl_pw_aff_le_set(size.number, prover_constant(prover, 0)), size.doubt);
}

static void note_bad_schedule(Prover *prover, const ParallelLoop *loop)
{
    note_bad_size(prover, loop->chunk_size);
    for (int d = 0; d < loop->dims; d++)
        note_bad_size(prover, loop->tile[d]);
    prover_note_bad_grid(prover, loop->grid, loop->dims);
}

/* A saved mask is evaluated again. What it read from arrays that are written is unknown both times. */
static void prove_masked_body(Prover *prover, const Stmt *stmt)
{
    const Expr *mask = stmt->mask_from != NULL ? stmt->mask_from->value : stmt->value;
    if (mask == NULL) {
        prove_statement(prover, stmt->body);
        return;
    }
    Doubt doubt;
    prover->silent += stmt->mask_from != NULL;
    g_autoptr(isl_set) holds = symbolic_condition(prover, mask, &doubt);
    g_autoptr(isl_set) fails = prover->effects != NULL ? isl_set_complement(isl_set_copy(holds)) : NULL;
    prover_assume(prover, isl_set_copy(holds));
    prover->silent -= stmt->mask_from != NULL;
    prover->path.doubt = either_doubt(doubt, prover->path.doubt);
    effects_open(prover, EFFECT_CHOICE, stmt, NULL);
    effects_open(prover, EFFECT_BRANCH, stmt, holds);
    prove_statement(prover, stmt->body);
    effects_close(prover);
    effects_open(prover, EFFECT_BRANCH, stmt, fails);
    effects_close(prover);
    effects_close(prover);
}

void prove_parallel_loop(Prover *prover, const Stmt *stmt)
{
    note_bad_schedule(prover, stmt->parallel);
    g_auto(ProofPath) before = proof_path_copy(&prover->path);
    g_auto(Outcomes) shared = outcomes_of(prover, stmt);
    outcomes_widen(prover, &shared);
    doubt_carried(&shared);
    OpenLoop loop = {.outer = prover->loop, .stmt = stmt, .mark = prover->symbols};
    loop.effect = effects_open(prover, EFFECT_LOOP, stmt, NULL);
    enter_iteration(prover, &loop);
    effects_place_loop(prover, loop.effect);
    open_loop_declare_regions(prover, &loop);
    prover->loop = &loop;
    outcomes_enter(prover, &shared);
    if (stmt->kind == STMT_PARALLEL && stmt->parallel->home != NULL)
        claim_operand_reads(prover, stmt->parallel->home);
    prove_masked_body(prover, stmt);
    effects_close(prover);
    prover->loop = loop.outer;
    prover_return_to(prover, &before);
    claim_no_races(prover, &loop);
    outcomes_enter(prover, &shared);
    for (int d = 0; d < stmt->parallel->dims; d++) {
        isl_pw_aff_free(loop.index[d]);
        isl_pw_aff_free(loop.pitch[d]);
        isl_pw_aff_free(loop.step[d]);
    }
}
