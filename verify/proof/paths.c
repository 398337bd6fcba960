/*
 * The values of integer scalars along a path, and where paths join. Each incoming path gives a set of tuples: the
 * values that its scalars can have, in terms of the symbols from before the fork. After the join each scalar is a new
 * symbol, and together they lie in the union of those sets. That keeps relations between scalars, such as
 * old = 1 - new, while the symbols made within a branch are forgotten.
 */
#include "verify/proof/prover.h"

#include <isl/mat.h>
#include <isl/space.h>

enum { MAX_DISJUNCTS = 32 };

static void symbolic_free(gpointer term)
{
    symbolic_clear(term);
    g_free(term);
}

GHashTable *scalar_values_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, symbolic_free);
}

static void copy_value(gpointer scalar, gpointer term, gpointer values)
{
    const SymbolicValue copy = symbolic_copy(term);
    g_hash_table_insert(values, scalar, g_memdup2(&copy, sizeof copy));
}

GHashTable *scalar_values_copy(GHashTable *values)
{
    GHashTable *copy = scalar_values_new();
    g_hash_table_foreach(values, copy_value, copy);
    return copy;
}

void prover_bind_scalar(Prover *prover, const Variable *scalar, SymbolicValue term)
{
    g_hash_table_insert(prover->path.values, (gpointer)scalar, g_memdup2(&term, sizeof term));
}

ProofPath proof_path_copy(const ProofPath *path)
{
    return (ProofPath){
        .known = isl_set_copy(path->known), .values = scalar_values_copy(path->values), .doubt = path->doubt};
}

void proof_path_clear(ProofPath *path)
{
    isl_set_free(path->known);
    g_hash_table_unref(path->values);
}

void prover_return_to(Prover *prover, const ProofPath *to)
{
    proof_path_clear(&prover->path);
    prover->path = proof_path_copy(to);
}

typedef struct {
    const Prover *prover;
    GPtrArray *scalars;
} Handing;

static bool note_handed_on(const Stmt *stmt, gpointer data)
{
    const Handing *handing = data;
    const Variable *scalar = stmt->kind == STMT_ASSIGN ? stmt->target->variable : NULL;
    if (scalar != NULL && g_hash_table_contains(handing->prover->path.values, scalar) &&
        !g_ptr_array_find(handing->scalars, scalar, NULL))
        g_ptr_array_add(handing->scalars, (gpointer)scalar);
    return false;
}

/* Those declared within the statement have no value yet, and so are left out. */
Outcomes outcomes_of(const Prover *prover, const Stmt *stmt)
{
    Handing handing = {.prover = prover, .scalars = g_ptr_array_new()};
    stmt_visit(stmt, note_handed_on, &handing);
    isl_set *none = isl_set_empty(isl_space_set_alloc(prover->proof->isl, 0, handing.scalars->len));
    return (Outcomes){.scalars = handing.scalars, .mark = prover->symbols, .tuples = none};
}

void outcomes_clear(Outcomes *outcomes)
{
    g_ptr_array_unref(outcomes->scalars);
    isl_set_free(outcomes->tuples);
}

static bool has_wide_factor(__isl_take isl_mat *constraints, int columns)
{
    bool is_wide = false;
    for (int row = 0; row < isl_mat_rows(constraints); row++) {
        for (int column = 0; column < columns; column++) {
            g_autoptr(isl_val) factor = isl_val_abs(isl_mat_get_element_val(constraints, row, column));
            is_wide |= isl_val_cmp_si(factor, INT32_MAX) > 0;
        }
    }
    isl_mat_free(constraints);
    return is_wide;
}

/* A sum that may wrap round brings one. isl takes minutes to compare a few such sets. */
static bool has_wide_division(__isl_keep isl_set *set)
{
    g_autoptr(isl_basic_set_list) parts = isl_set_get_basic_set_list(set);
    for (int i = 0; i < isl_basic_set_list_size(parts); i++) {
        g_autoptr(isl_basic_set) part = isl_basic_set_list_get_at(parts, i);
        if (has_wide_factor(
                isl_basic_set_inequalities_matrix(part, isl_dim_div, isl_dim_param, isl_dim_set, isl_dim_cst),
                isl_basic_set_dim(part, isl_dim_div)))
            return true;
    }
    return false;
}

bool outcomes_add(const Prover *prover, Outcomes *outcomes)
{
    isl_set *tuples = isl_set_intersect(isl_set_copy(prover->path.known), isl_set_copy(prover->context));
    outcomes->doubt = either_doubt(outcomes->doubt, prover->path.doubt);
    for (guint i = 0; i < outcomes->scalars->len; i++) {
        const SymbolicValue *value = g_hash_table_lookup(prover->path.values, outcomes->scalars->pdata[i]);
        tuples = tuples_extend(tuples, symbolic_number(value));
        outcomes->doubt = either_doubt(value->doubt, outcomes->doubt);
    }
    tuples = forget_symbols_after(tuples, outcomes->mark);
    if (outcomes->doubt.why != NULL && has_wide_division(tuples))
        tuples = set_coalesced(isl_set_remove_divs(tuples));
    const bool is_new = isl_set_is_subset(tuples, outcomes->tuples) != isl_bool_true;
    outcomes->tuples = set_coalesced(isl_set_union(outcomes->tuples, tuples));
    if (isl_set_n_basic_set(outcomes->tuples) > MAX_DISJUNCTS)
        outcomes->tuples = isl_set_from_basic_set(isl_set_simple_hull(outcomes->tuples));
    return is_new;
}

void outcomes_widen(const Prover *prover, Outcomes *outcomes)
{
    isl_set_free(outcomes->tuples);
    outcomes->tuples = isl_set_universe(isl_space_set_alloc(prover->proof->isl, 0, outcomes->scalars->len));
}

void outcomes_enter(Prover *prover, const Outcomes *outcomes)
{
    const guint count = outcomes->scalars->len;
    isl_set *chosen = prover_universe(prover);
    for (guint i = 0; i < count; i++) {
        const Variable *scalar = outcomes->scalars->pdata[i];
        const SymbolicValue value = {.number = prover_new_unknown(prover, scalar->type), .doubt = outcomes->doubt};
        chosen = tuples_extend(chosen, symbolic_number(&value));
        prover_bind_scalar(prover, scalar, value);
    }
    chosen = isl_set_intersect(chosen, isl_set_copy(outcomes->tuples));
    prover_assume(prover, isl_set_project_out(chosen, isl_dim_set, 0, count));
}
