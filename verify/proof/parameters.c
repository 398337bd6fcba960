/* The parameters that a proof ranges over, and the least of them for which a claim may fail. */
#include "verify/proof/prover.h"

#include <isl/local_space.h>
#include <isl/space.h>

#define SMALL (INT64_C(1) << 30)

enum { MAX_CASES = 8 };

static bool is_reference(G_GNUC_UNUSED const Expr *reference, G_GNUC_UNUSED bool is_write, G_GNUC_UNUSED gpointer data)
{
    return true;
}

static __isl_give isl_set *within(const Prover *prover, const SymbolicValue *term, int64_t limit)
{
    return lies_between(prover_constant(prover, -limit), symbolic_number(term), prover_constant(prover, limit));
}

static void bind_free(Prover *prover, const Variable *parameter)
{
    const SymbolicValue value = {.number = prover_new_unknown(prover, TYPE_INT64)};
    prover->small = isl_set_intersect(prover->small, within(prover, &value, SMALL));
    g_ptr_array_add(prover->proof->free, (gpointer)parameter);
    prover_bind_scalar(prover, parameter, value);
}

/* What has been learnt goes into the context, where it holds on every path. */
static void keep_facts(Prover *prover)
{
    prover->context = set_coalesced(isl_set_intersect(prover->context, prover->path.known));
    prover->path.known = prover_universe(prover);
}

static void bind_values(Prover *prover, const int64_t *const *pinned)
{
    const Scenario *scenario = prover->scenario;
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *parameter = scenario_variable(scenario, id);
        if ((id > 0 && parameter->default_value == NULL) || parameter->type != TYPE_INT64)
            continue;
        const bool is_derived = expr_visit_references(parameter->default_value, is_reference, NULL);
        /* Its formula would only add cases to every question. */
        if (is_derived && parameter->is_aside)
            continue;
        if (pinned[id] != NULL)
            prover_bind_scalar(prover, parameter, (SymbolicValue){.number = prover_constant(prover, *pinned[id])});
        else if (is_derived)
            prover_bind_scalar(prover, parameter, symbolic_settled_value(prover, parameter->default_value));
        else
            bind_free(prover, parameter);
        if (id == 0)
            prover_assume(prover,
                          isl_pw_aff_pos_set(symbolic_number(g_hash_table_lookup(prover->path.values, parameter))));
        keep_facts(prover);
    }
    if (pinned[0] == NULL)
        g_ptr_array_add(prover->proof->free, g_ptr_array_steal_index(prover->proof->free, 0));
}

/* Each product in a size splits by its factors' signs, and those cases multiply. To know less is safe. */
static void limit_cases(Prover *prover)
{
    if (isl_set_n_basic_set(prover->context) * isl_set_n_basic_set(prover->path.known) > MAX_CASES)
        prover->path.known = isl_set_from_basic_set(isl_set_simple_hull(prover->path.known));
}

static void bind_shape(Prover *prover, const Variable *array)
{
    for (int d = 0; d < array->dims; d++) {
        SymbolicValue *bounds = prover->bounds[array->id][d];
        bounds[0] = symbolic_settled_value(prover, array->lo[d]);
        bounds[1] = symbolic_settled_value(prover, array->hi[d]);
        prover_assume(prover, isl_pw_aff_le_set(symbolic_number(&bounds[0]), symbolic_number(&bounds[1])));
        limit_cases(prover);
        keep_facts(prover);
        for (int end = 0; end < 2; end++) {
            g_autoptr(isl_set) smaller =
                isl_set_intersect(isl_set_copy(prover->small), within(prover, &bounds[end], SMALL));
            if (prover_may_hold(prover, isl_set_copy(smaller))) {
                isl_set_free(prover->small);
                prover->small = set_coalesced(g_steal_pointer(&smaller));
            }
        }
    }
    if (array->distribution == NULL)
        return;
    prover_note_bad_grid(prover, array->distribution->grid, array->distribution->grid_dims);
    for (int side = 0; array->shadow != NULL && side < 2 * array->dims; side++) {
        const Expr *width = (side % 2 == 0 ? array->shadow->below : array->shadow->above)[side / 2];
        const bool is_block = array->distribution->format[side / 2] == FORMAT_BLOCK;
        prover_assume(prover, (is_block ? isl_pw_aff_nonneg_set
                                        : isl_pw_aff_zero_set)(symbolic_settled_value(prover, width).number));
        keep_facts(prover);
    }
}

void prover_note_bad_grid(Prover *prover, const Expr *const *sizes, int count)
{
    if (sizes[0] == NULL)
        return;
    SymbolicValue product = symbolic_value(prover, sizes[0]);
    for (int d = 1; d < count; d++)
        product =
            symbolic_operate(prover, OP_MUL, TYPE_INT64, product, symbolic_value(prover, sizes[d]), sizes[d]->span);
    const SymbolicValue *ranks = g_hash_table_lookup(prover->path.values, scenario_variable(prover->scenario, 0));
    prover_note_run_error(prover, isl_pw_aff_ne_set(product.number, symbolic_number(ranks)), product.doubt);
}

static bool is_vacuous(const Prover *prover, Span span, const char *message, GError **error)
{
    const bool vacuous = !prover_may_hold(prover, prover_universe(prover));
    if (vacuous)
        source_set_error(prover->scenario->source, span, message, error);
    return vacuous;
}

bool prover_bind_parameters(Prover *prover, const int64_t *const *pinned, GError **error)
{
    const Scenario *scenario = prover->scenario;
    prover->makes_constants = true;
    bind_values(prover, pinned);
    for (guint i = 0; i < scenario->assumptions->len; i++) {
        const Expr *assumption = scenario->assumptions->pdata[i];
        Doubt doubt;
        prover_assume(prover, symbolic_condition(prover, assumption, &doubt));
        keep_facts(prover);
        if (is_vacuous(prover, assumption->span, "no parameters meet the assumptions up to this one", error))
            return false;
    }
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *array = scenario_variable(scenario, id);
        bind_shape(prover, array);
        if (array->dims > 0 &&
            is_vacuous(prover, array->span,
                       array->shadow != NULL
                           ? "this array has no elements, or no valid shadow, for any parameters that -D and the "
                             "assumptions allow"
                           : "this array has no elements for any parameters that -D and the assumptions allow",
                       error))
            return false;
    }
    prover->makes_constants = false;
    return true;
}

__isl_give isl_set *prover_parameter_values(const Prover *prover, __isl_take isl_set *set)
{
    const GPtrArray *free = prover->proof->free;
    set = isl_set_project_out(set, isl_dim_set, 0, (unsigned)MAX(isl_set_dim(set, isl_dim_set), 0));
    for (guint i = 0; i < free->len; i++)
        set = tuples_extend(set, symbolic_number(g_hash_table_lookup(prover->path.values, free->pdata[i])));
    return set_coalesced(isl_set_project_out_all_params(set));
}

/*
 * An integer linear program. Each parameter x gets a dimension m with -m <= x <= m, and the sum of the m is put before
 * all other dimensions. The lexicographically least point then has the least sum of magnitudes.
 */
bool proof_least_parameters(const Proof *proof, const OpenClaim *claim, const int64_t *floor, int64_t *values)
{
    const unsigned count = proof->free->len;
    isl_ctx_reset_operations(proof->isl);
    isl_set *points = isl_set_copy(claim->failing);
    for (unsigned i = 0; floor != NULL && i < count; i++)
        if (floor[i] != INT64_MIN)
            points = isl_set_lower_bound_val(points, isl_dim_set, i, isl_val_int_from_si(proof->isl, floor[i]));
    points = isl_set_add_dims(isl_set_insert_dims(points, isl_dim_set, 0, 1), isl_dim_set, count);
    isl_pw_aff *sum = isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(points)), isl_dim_set, 0);
    for (unsigned i = 0; i < count; i++) {
        isl_local_space *space = isl_local_space_from_space(isl_set_get_space(points));
        isl_pw_aff *value = isl_pw_aff_var_on_domain(isl_local_space_copy(space), isl_dim_set, 1 + i);
        g_autoptr(isl_pw_aff) size = isl_pw_aff_var_on_domain(space, isl_dim_set, 1 + count + i);
        points = isl_set_intersect(points,
                                   lies_between(isl_pw_aff_neg(isl_pw_aff_copy(size)), value, isl_pw_aff_copy(size)));
        sum = isl_pw_aff_sub(sum, isl_pw_aff_copy(size));
    }
    points = isl_set_intersect(points, isl_pw_aff_zero_set(sum));
    g_autoptr(isl_point) least = isl_set_sample_point(isl_set_lexmin(points));
    bool found = isl_point_is_void(least) == isl_bool_false;
    for (unsigned i = 0; found && i < count; i++)
        found = val_to_coordinate(isl_point_get_coordinate_val(least, isl_dim_set, (int)i + 1), &values[i]);
    return found;
}
