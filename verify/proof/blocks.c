/* The block of the rank that stands for all, and what lies near it. */
#include "model/scenario/forall.h"
#include "regions/mapping.h"
#include "verify/proof/effects.h"

#include <isl/ilp.h>

static __isl_give isl_pw_aff *extent_of(const Prover *prover, const Variable *array, int d)
{
    const SymbolicValue *bounds = prover->bounds[array->id][d];
    return isl_pw_aff_add(isl_pw_aff_sub(symbolic_number(&bounds[1]), symbolic_number(&bounds[0])),
                          prover_constant(prover, 1));
}

static int grid_position(const Variable *array, int d)
{
    int position = 0;
    for (int before = 0; before < d; before++)
        position += array->distribution->format[before] != FORMAT_WHOLE;
    return position;
}

/* For all parameters, wherever the walk is. */
static bool always(const Prover *prover, __isl_take isl_set *condition)
{
    g_autoptr(isl_set) holding = condition;
    return isl_set_is_subset(prover->context, holding) == isl_bool_true;
}

static __isl_give isl_pw_aff *rank_count(const Prover *prover)
{
    return symbolic_number(g_hash_table_lookup(prover->path.values, scenario_variable(prover->scenario, 0)));
}

/* Whether the grid is known to have a single rank along it. */
static bool is_undivided(Prover *prover, const Variable *array, int d)
{
    const Distribution *distribution = array->distribution;
    if (distribution->format[d] == FORMAT_WHOLE)
        return true;
    const Expr *size = distribution->grid[grid_position(array, d)];
    if (size != NULL)
        return always(prover,
                      isl_pw_aff_eq_set(symbolic_settled_value(prover, size).number, prover_constant(prover, 1)));
    g_autoptr(isl_pw_aff) ranks = rank_count(prover);
    int64_t count = 0;
    if (isl_pw_aff_is_cst(ranks) != isl_bool_true ||
        !val_to_coordinate(isl_pw_aff_max_val(isl_pw_aff_copy(ranks)), &count))
        return false;
    g_autofree int *grid = g_new0(int, (gsize)distribution->grid_dims);
    grid_default((int)count, distribution->grid_dims, grid);
    return grid[grid_position(array, d)] == 1;
}

static bool is_dealt_alike(const Prover *prover, const BlockStretch *stretch, const Variable *array, int d)
{
    const Distribution *one = stretch->array->distribution;
    const Distribution *other = array->distribution;
    const int e = stretch->dimension;
    bool is_alike = one->grid_dims == other->grid_dims && grid_position(stretch->array, e) == grid_position(array, d) &&
                    one->format[e] == other->format[d] && expr_equal(one->block[e], other->block[d]) &&
                    (one == other || one->format[e] == FORMAT_BLOCK || one->format[e] == FORMAT_CYCLIC);
    for (int g = 0; is_alike && g < one->grid_dims; g++)
        is_alike = expr_equal(one->grid[g], other->grid[g]);
    return is_alike &&
           always(prover, isl_pw_aff_eq_set(extent_of(prover, stretch->array, e), extent_of(prover, array, d)));
}

/* NULL if the rank has all of the dimension. */
static const BlockStretch *stretch_of(Prover *prover, const Variable *array, int d)
{
    Effects *effects = prover->effects;
    if (is_undivided(prover, array, d))
        return NULL;
    for (guint i = 0; i < effects->stretches->len; i++)
        if (is_dealt_alike(prover, effects->stretches->pdata[i], array, d))
            return effects->stretches->pdata[i];
    BlockStretch *stretch = g_new(BlockStretch, 1);
    *stretch = (BlockStretch){.array = array, .dimension = d, .first = prover_new_lasting_symbol(prover)};
    stretch->last = prover_new_lasting_symbol(prover);
    g_ptr_array_add(effects->stretches, stretch);
    isl_pw_aff *end = isl_pw_aff_add(isl_pw_aff_copy(stretch->last), prover_constant(prover, 1));
    effects->blocks = isl_set_intersect(effects->blocks, isl_pw_aff_nonneg_set(isl_pw_aff_copy(stretch->first)));
    effects->blocks = isl_set_intersect(
        effects->blocks, lies_between(isl_pw_aff_copy(stretch->first), end, extent_of(prover, array, d)));
    return stretch;
}

static __isl_give isl_pw_aff *position_of(const Prover *prover, const Variable *array, int d,
                                          __isl_take isl_pw_aff *subscript)
{
    return isl_pw_aff_sub(subscript, symbolic_number(&prover->bounds[array->id][d][0]));
}

static __isl_give isl_pw_aff *value_of(Prover *prover, const Expr *expr)
{
    return expr != NULL ? symbolic_settled_value(prover, expr).number : prover_constant(prover, 0);
}

/* Where the subscript lies in the block or that near it. A block that is empty has nothing near it. */
static __isl_give isl_set *lies_near(Prover *prover, const Variable *array, int d, __isl_keep isl_pw_aff *subscript,
                                     const ShadowClause *clause)
{
    const BlockStretch *stretch = stretch_of(prover, array, d);
    if (stretch == NULL)
        return prover_universe(prover);
    const ShadowClause *widths = clause != NULL && clause->below[0] == NULL ? array->shadow : clause;
    g_autoptr(isl_pw_aff) position = position_of(prover, array, d, isl_pw_aff_copy(subscript));
    g_autoptr(isl_pw_aff) lowest =
        isl_pw_aff_sub(isl_pw_aff_copy(stretch->first), value_of(prover, widths != NULL ? widths->below[d] : NULL));
    g_autoptr(isl_pw_aff) highest =
        isl_pw_aff_add(isl_pw_aff_copy(stretch->last), value_of(prover, widths != NULL ? widths->above[d] : NULL));
    isl_set *near = lies_between(isl_pw_aff_copy(lowest), isl_pw_aff_copy(position), isl_pw_aff_copy(highest));
    for (int round = 0; clause != NULL && clause->periodic[d] != NULL && round < 2; round++) {
        isl_pw_aff *wrapped =
            (round == 0 ? isl_pw_aff_sub : isl_pw_aff_add)(isl_pw_aff_copy(position), extent_of(prover, array, d));
        isl_set *wraps = isl_pw_aff_non_zero_set(value_of(prover, clause->periodic[d]));
        near = isl_set_union(
            near, isl_set_intersect(wraps, lies_between(isl_pw_aff_copy(lowest), wrapped, isl_pw_aff_copy(highest))));
    }
    return isl_set_intersect(near, isl_pw_aff_le_set(isl_pw_aff_copy(stretch->first), isl_pw_aff_copy(stretch->last)));
}

/* Off the block in dimension `leaving` at most; or in any, if that is negative. */
static __isl_give isl_set *element_near(Prover *prover, const Variable *array, const ShadowClause *clause, int leaving)
{
    isl_set *near = prover_universe(prover);
    for (int d = 0; d < array->dims; d++)
        near = isl_set_intersect(near, lies_near(prover, array, d, prover->effects->element[d],
                                                 leaving < 0 || d == leaving ? clause : NULL));
    return near;
}

__isl_give isl_set *element_near_block(Prover *prover, const Variable *array, const ShadowClause *clause)
{
    if (clause == NULL || clause->corners)
        return element_near(prover, array, clause, -1);
    isl_set *faces = element_near(prover, array, clause, 0);
    for (int d = 1; d < array->dims; d++)
        faces = isl_set_union(faces, element_near(prover, array, clause, d));
    return faces;
}

__isl_give isl_set *element_in_shadow(Prover *prover, const Variable *array)
{
    const Expr always_wraps = {.kind = EXPR_CONSTANT, .type = TYPE_INT64, .constant = {.int64 = 1}};
    ShadowClause whole = *array->shadow;
    for (int d = 0; d < array->dims; d++)
        whole.periodic[d] = &always_wraps;
    return element_near(prover, array, &whole, -1);
}

__isl_give isl_set *element_is_ghost(Prover *prover, const Variable *array)
{
    isl_set *outside = isl_set_complement(prover_universe(prover));
    for (int d = 0; d < array->dims; d++) {
        const BlockStretch *stretch = stretch_of(prover, array, d);
        if (stretch == NULL)
            continue;
        isl_pw_aff *position = position_of(prover, array, d, isl_pw_aff_copy(prover->effects->element[d]));
        outside = isl_set_union(outside, isl_pw_aff_lt_set(isl_pw_aff_copy(position), isl_pw_aff_copy(stretch->first)));
        outside = isl_set_union(outside, isl_pw_aff_gt_set(position, isl_pw_aff_copy(stretch->last)));
    }
    isl_set *has_peers = isl_pw_aff_ge_set(rank_count(prover), prover_constant(prover, 2));
    return isl_set_intersect(outside, isl_set_intersect(has_peers, isl_set_copy(prover->effects->blocks)));
}

void assume_widths_fit(Prover *prover, const ShadowClause *clause, const Expr *array)
{
    const ShadowClause *shadow = array->variable->shadow;
    for (int side = 0; clause->below[0] != NULL && side < 2 * array->variable->dims; side++) {
        const Expr *width = (side % 2 == 0 ? clause->below : clause->above)[side / 2];
        const Expr *room = (side % 2 == 0 ? shadow->below : shadow->above)[side / 2];
        isl_set *fits = lies_between(prover_constant(prover, 0), value_of(prover, width), value_of(prover, room));
        prover_note_run_error(prover, isl_set_complement(isl_set_copy(fits)), (Doubt){0});
        /* All that follows would hold, but only since no run gets there. */
        if (prover->silent == 0 && !prover_may_hold(prover, isl_set_copy(fits)))
            claim_none(prover, CLAIM_SHADOW, array, (Doubt){.span = width->span, .why = "doesn't fit the shadow"},
                       prover_reached(prover));
        prover_assume(prover, fits);
    }
}

typedef struct {
    Prover *prover;
    const Stmt *loop;
} LoopInProof;

static bool assume_copy_fits(const Expr *reference, bool is_write, gpointer data)
{
    const LoopInProof *expansion = data;
    if (is_write && reference->variable->shadow != NULL && is_spelt_as_home(expansion->loop, reference))
        assume_widths_fit(expansion->prover, expansion->loop->parallel->expand, reference);
    return false;
}

/* Ownership goes on round the ranks past the array's ends, so any rank may run an iteration whose home lies there. */
void find_runners(Prover *prover, Effect *construct)
{
    const Stmt *stmt = construct->stmt;
    const Expr *home = stmt->parallel->home;
    if (stmt->parallel->expand != NULL)
        stmt_visit_references(stmt, assume_copy_fits, &(LoopInProof){prover, stmt});
    isl_set *may_run = prover_universe(prover);
    isl_set *must_run = prover_universe(prover);
    prover->silent++;
    for (int d = 0; home != NULL && d < home->count; d++) {
        if (stretch_of(prover, home->variable, d) == NULL)
            continue;
        const SymbolicValue *bounds = prover->bounds[home->variable->id][d];
        g_auto(SymbolicValue) subscript = symbolic_settled_value(prover, home->operand[d]);
        isl_set *near = lies_near(prover, home->variable, d, subscript.number, stmt->parallel->expand);
        isl_set *inside =
            lies_between(symbolic_number(&bounds[0]), symbolic_number(&subscript), symbolic_number(&bounds[1]));
        must_run = isl_set_intersect(must_run, isl_set_copy(near));
        may_run = isl_set_intersect(may_run, isl_set_union(near, isl_set_complement(inside)));
    }
    prover->silent--;
    const bool keeps_stores = home != NULL && !(stmt->kind == STMT_FORALL && forall_scatters(stmt));
    construct->may_run = may_run;
    construct->must_run =
        keeps_stores ? must_run : isl_set_intersect(must_run, isl_set_complement(prover_universe(prover)));
}
