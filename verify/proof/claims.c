/* What a proof claims. Each claim holds if the set of its counterexamples is empty. */
#include "verify/proof/effects.h"

#include <isl/local_space.h>
#include <isl/space.h>

typedef struct {
    const Expr *reference;
    bool is_write;
    isl_map *elements; /* iteration -> element */
    Doubt doubt;
} IterationTouch;

typedef struct {
    const RegionClause *clause;
    SymbolicValue first[BOX_MAX_DIMS], last[BOX_MAX_DIMS], step[BOX_MAX_DIMS];
} DeclaredRegion;

static void touch_clear(gpointer touch)
{
    isl_map_free(((IterationTouch *)touch)->elements);
}

static void region_clear(gpointer data)
{
    DeclaredRegion *region = data;
    for (int d = 0; d < region->clause->variable->dims; d++) {
        symbolic_clear(&region->first[d]);
        symbolic_clear(&region->last[d]);
        symbolic_clear(&region->step[d]);
    }
}

void claim_none(const Prover *prover, ClaimKind kind, const Expr *reference, Doubt doubt,
                __isl_take isl_set *counterexamples)
{
    if (isl_set_is_empty(counterexamples) == isl_bool_true) {
        prover->proof->held[kind]++;
        isl_set_free(counterexamples);
        return;
    }
    const OpenClaim open = {.kind = kind,
                            .reference = reference,
                            .doubt = doubt,
                            .failing = prover_parameter_values(prover, counterexamples)};
    g_array_append_val(prover->proof->open, open);
}

void open_loop_declare_regions(Prover *prover, OpenLoop *loop)
{
    const GPtrArray *clauses = loop->stmt->parallel->regions;
    loop->touches = g_array_new(FALSE, FALSE, sizeof(IterationTouch));
    g_array_set_clear_func(loop->touches, touch_clear);
    loop->regions = g_array_new(FALSE, FALSE, sizeof(DeclaredRegion));
    g_array_set_clear_func(loop->regions, region_clear);
    for (guint i = 0; i < clauses->len; i++) {
        DeclaredRegion region = {.clause = clauses->pdata[i]};
        for (int d = 0; d < region.clause->variable->dims; d++) {
            const RegionDimension *dimension = &region.clause->dimension[d];
            if (dimension->lo == NULL)
                continue;
            region.first[d] = symbolic_settled_value(prover, dimension->lo);
            region.last[d] = symbolic_settled_value(prover, dimension->hi);
            region.step[d] = symbolic_settled_value(prover, dimension->step);
        }
        g_array_append_val(loop->regions, region);
    }
}

/* Too little rather than too much: of a step that is no constant, only the first element counts. */
static __isl_give isl_set *region_has(const Prover *prover, const DeclaredRegion *region, int d,
                                      const SymbolicValue *subscript)
{
    const SymbolicValue *step = &region->step[d];
    if (step->number == NULL)
        return prover_universe(prover);
    isl_set *up =
        lies_between(symbolic_number(&region->first[d]), symbolic_number(subscript), symbolic_number(&region->last[d]));
    isl_set *down =
        lies_between(symbolic_number(&region->last[d]), symbolic_number(subscript), symbolic_number(&region->first[d]));
    isl_set *within = isl_set_union(isl_set_intersect(up, isl_pw_aff_pos_set(symbolic_number(step))),
                                    isl_set_intersect(down, isl_pw_aff_pos_set(isl_pw_aff_neg(symbolic_number(step)))));
    isl_pw_aff *distance = isl_pw_aff_sub(symbolic_number(subscript), symbolic_number(&region->first[d]));
    if (isl_pw_aff_is_cst(step->number) == isl_bool_true)
        distance =
            isl_pw_aff_tdiv_r(distance, isl_pw_aff_intersect_domain(symbolic_number(step),
                                                                    isl_pw_aff_non_zero_set(symbolic_number(step))));
    return isl_set_intersect(within, isl_pw_aff_zero_set(distance));
}

/* The chunk's ends are symbols too, so a counterexample is a chunk, and an access of it that no declared region has. */
static void claim_covered(const Prover *prover, const OpenLoop *loop, const IterationTouch *touch,
                          const SymbolicValue *subscripts, __isl_keep isl_set *reached)
{
    const Variable *variable = touch->reference->variable;
    const RegionClauseKind kind = touch->is_write ? CLAUSE_SEND : CLAUSE_RECV;
    if (!parallel_declares_region(loop->stmt->parallel, kind, variable) ||
        (!touch->is_write && parallel_find_reduction(loop->stmt->parallel, variable) != NULL))
        return;
    isl_set *uncovered = isl_set_copy(reached);
    Doubt doubt = touch->doubt;
    for (guint i = 0; i < loop->regions->len; i++) {
        const DeclaredRegion *region = &g_array_index(loop->regions, DeclaredRegion, i);
        if (region->clause->kind != kind || region->clause->variable != variable)
            continue;
        isl_set *inside = prover_universe(prover);
        for (int d = 0; d < variable->dims; d++) {
            inside = isl_set_intersect(inside, region_has(prover, region, d, &subscripts[d]));
            doubt = either_doubt(doubt, either_doubt(region->first[d].doubt, region->last[d].doubt));
        }
        uncovered = isl_set_subtract(uncovered, inside);
    }
    claim_none(prover, touch->is_write ? CLAIM_SEND : CLAIM_RECV, touch->reference, doubt, uncovered);
}

static void note_touch(const OpenLoop *loop, IterationTouch touch, const SymbolicValue *subscripts,
                       __isl_keep isl_set *reached)
{
    const Variable *variable = touch.reference->variable;
    if (!parallel_shares(loop->stmt, variable) || !stmt_writes(loop->stmt, variable) ||
        (loop->stmt->kind == STMT_FORALL && !touch.is_write))
        return;
    const unsigned dims = (unsigned)loop->stmt->parallel->dims;
    isl_set *tuples = isl_set_copy(reached);
    for (unsigned d = 0; d < dims; d++)
        tuples = tuples_extend(tuples, isl_pw_aff_copy(loop->index[d]));
    for (int d = 0; d < variable->dims; d++)
        tuples = tuples_extend(tuples, symbolic_number(&subscripts[d]));
    touch.elements = isl_map_move_dims(isl_map_from_range(forget_symbols_after(tuples, loop->mark)), isl_dim_in, 0,
                                       isl_dim_out, 0, dims);
    g_array_append_val(loop->touches, touch);
}

/* The other claims are about accesses in bounds, since a run stops at any other. */
void claim_access(Prover *prover, const Expr *reference, const SymbolicValue *subscripts, bool is_write)
{
    const Variable *variable = reference->variable;
    if (prover->silent > 0 || !variable_is_data(variable) || reference->count != variable->dims)
        return;
    IterationTouch touch = {.reference = reference, .is_write = is_write};
    g_autoptr(isl_set) reached = prover_reached(prover);
    isl_set *inside = prover_universe(prover);
    for (int d = 0; d < variable->dims; d++) {
        const SymbolicValue *bounds = prover->bounds[variable->id][d];
        reached = isl_set_intersect(reached, isl_pw_aff_domain(symbolic_number(&subscripts[d])));
        inside = isl_set_intersect(inside, lies_between(symbolic_number(&bounds[0]), symbolic_number(&subscripts[d]),
                                                        symbolic_number(&bounds[1])));
        touch.doubt = either_doubt(either_doubt(touch.doubt, subscripts[d].doubt),
                                   either_doubt(bounds[0].doubt, bounds[1].doubt));
    }
    touch.doubt = either_doubt(touch.doubt, prover->path.doubt);
    if (variable->dims > 0)
        claim_none(prover, CLAIM_BOUNDS, reference, touch.doubt,
                   isl_set_subtract(isl_set_copy(reached), isl_set_copy(inside)));
    reached = isl_set_intersect(reached, inside);
    effects_note_access(prover, reference, subscripts, is_write, reached, touch.doubt);
    for (const OpenLoop *loop = prover->loop; loop != NULL; loop = loop->outer) {
        if (loop->touches == NULL)
            continue;
        claim_covered(prover, loop, &touch, subscripts, reached);
        note_touch(loop, touch, subscripts, reached);
    }
}

/* Pairs of iterations that are a step or more apart in some range. */
static __isl_give isl_map *different_iterations(const Prover *prover, const OpenLoop *loop)
{
    const unsigned dims = (unsigned)loop->stmt->parallel->dims;
    g_autoptr(isl_set) pairs = isl_set_universe(isl_space_set_alloc(prover->proof->isl, 0, 2 * dims));
    isl_set *apart = isl_set_empty(isl_set_get_space(pairs));
    for (unsigned d = 0; d < 2 * dims; d++) {
        isl_pw_aff *ends[2];
        for (unsigned side = 0; side < 2; side++)
            ends[side] = isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(pairs)), isl_dim_set,
                                                  (d + side * dims) % (2 * dims));
        isl_pw_aff *pitch = isl_pw_aff_add_dims(isl_pw_aff_copy(loop->pitch[d % dims]), isl_dim_in, 2 * dims);
        apart = isl_set_union(apart, isl_pw_aff_ge_set(isl_pw_aff_sub(ends[0], ends[1]), pitch));
    }
    return isl_map_move_dims(isl_map_from_range(apart), isl_dim_in, 0, isl_dim_out, 0, dims);
}

/*
 * Pairs of iterations of which each is ahead of the other in some range. Tiles are cells of a grid, so whatever their
 * sizes and the number of ranks, a pipeline runs all other pairs in the nest's order.
 */
static __isl_give isl_map *crossing_iterations(const Prover *prover, const OpenLoop *loop)
{
    const unsigned dims = (unsigned)loop->stmt->parallel->dims;
    isl_map *ahead = isl_map_empty(isl_space_alloc(prover->proof->isl, 0, dims, dims));
    for (unsigned d = 0; d < dims; d++) {
        g_autoptr(isl_set) ascends = isl_set_params(isl_pw_aff_pos_set(isl_pw_aff_copy(loop->step[d])));
        g_autoptr(isl_map) all = isl_map_universe(isl_map_get_space(ahead));
        isl_map *greater = isl_map_order_gt(isl_map_copy(all), isl_dim_in, (int)d, isl_dim_out, (int)d);
        isl_map *less = isl_map_order_lt(isl_map_copy(all), isl_dim_in, (int)d, isl_dim_out, (int)d);
        ahead = isl_map_union(ahead, isl_map_intersect_params(greater, isl_set_copy(ascends)));
        ahead = isl_map_union(ahead, isl_map_intersect_params(less, isl_set_complement(isl_set_copy(ascends))));
    }
    isl_map *behind = isl_map_reverse(isl_map_copy(ahead));
    return isl_map_intersect(ahead, behind);
}

/*
 * Bernstein's conditions. Each touch is a relation from an iteration to the elements that it may touch, with the
 * iteration's own symbols projected out, so that two iterations choose their unknowns independently. A write composed
 * with the inverse of another touch gives the pairs of iterations that meet at an element; none may be two different
 * ones. This ends the loop's records.
 */
void claim_no_races(Prover *prover, OpenLoop *loop)
{
    g_autoptr(isl_map) different = loop->touches->len > 0 ? different_iterations(prover, loop) : NULL;
    if (different != NULL && loop->stmt->parallel->is_pipeline)
        different = isl_map_intersect(different, crossing_iterations(prover, loop));
    for (guint i = 0; i < loop->touches->len; i++) {
        const IterationTouch *write = &g_array_index(loop->touches, IterationTouch, i);
        for (guint k = 0; write->is_write && k < loop->touches->len; k++) {
            const IterationTouch *other = &g_array_index(loop->touches, IterationTouch, k);
            if (other->reference->variable != write->reference->variable || (other->is_write && k < i))
                continue;
            isl_map *meeting =
                isl_map_apply_range(isl_map_copy(write->elements), isl_map_reverse(isl_map_copy(other->elements)));
            claim_none(prover, CLAIM_NO_RACE, write->reference, either_doubt(write->doubt, other->doubt),
                       isl_set_flatten(isl_map_wrap(isl_map_intersect(meeting, isl_map_copy(different)))));
        }
    }
    g_array_unref(loop->touches);
    g_array_unref(loop->regions);
}
