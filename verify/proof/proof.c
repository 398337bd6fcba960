#include "verify/proof/effects.h"

#include <isl/options.h>

enum { ISL_EFFORT = 20 * 1000 * 1000 };

typedef struct {
    bool *steers;
    const Variable *updated;
} SteeringSurvey;

static bool note_read(const Expr *reference, bool is_write, gpointer data)
{
    const SteeringSurvey *reading = data;
    const Variable *variable = reference->variable;
    reading->steers[variable->id] |=
        !is_write && variable != reading->updated && variable->dims == 0 && element_is_integer(variable->type);
    return false;
}

static bool note_subscripts(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer steers)
{
    for (int d = 0; d < reference->count; d++)
        expr_visit_references(reference->operand[d], note_read, &(SteeringSurvey){.steers = steers, .updated = NULL});
    return false;
}

/* A counter that nothing else reads would only keep a loop's other scalars from being followed. */
static bool note_steering(const Stmt *stmt, gpointer steers)
{
    Stmt alone = *stmt;
    alone.body = alone.otherwise = NULL;
    if (stmt->kind == STMT_BLOCK)
        return false;
    stmt_visit_references(&alone, note_subscripts, steers);
    if (stmt->kind != STMT_PRINT)
        stmt_visit_references(
            &alone, note_read,
            &(SteeringSurvey){.steers = steers, .updated = stmt->target != NULL ? stmt->target->variable : NULL});
    for (guint i = 0; stmt->parallel != NULL && i < stmt->parallel->regions->len; i++) {
        const RegionClause *clause = stmt->parallel->regions->pdata[i];
        for (int d = 0; d < clause->variable->dims; d++) {
            const Expr *const bounds[] = {clause->dimension[d].lo, clause->dimension[d].hi, clause->dimension[d].step};
            for (size_t k = 0; k < G_N_ELEMENTS(bounds); k++)
                expr_visit_references(bounds[k], note_read, &(SteeringSurvey){.steers = steers, .updated = NULL});
        }
    }
    return false;
}

static void survey(const Prover *prover)
{
    const Scenario *scenario = prover->scenario;
    stmt_visit(scenario->program, note_steering, prover->steers);
    for (guint id = 0; id < scenario->variables->len; id++)
        prover->steers[id] |= scenario_variable(scenario, id)->definition != NULL;
    for (guint i = 0; i < scenario->initializers->len; i++) {
        const Stmt *initializer = scenario->initializers->pdata[i];
        stmt_visit(initializer, note_steering, prover->steers);
        const Stmt *store = initializer;
        while (store->target == NULL)
            store = store->body;
        prover->initializer[store->target->variable->id] = initializer;
    }
}

static void prove_each(Prover *prover, const GPtrArray *statements)
{
    for (guint i = 0; i < statements->len; i++) {
        const Stmt *stmt = statements->pdata[i];
        isl_ctx_reset_operations(prover->proof->isl);
        prove_statement(prover, stmt);
    }
}

/* A run that stops at an error can confirm nothing, so such parameters are tried only if there are no others. */
static void prefer_runnable(const Prover *prover)
{
    g_autoptr(isl_set) refused = prover_parameter_values(prover, isl_set_copy(prover->refused));
    for (guint i = 0; i < prover->proof->open->len; i++) {
        OpenClaim *claim = &g_array_index(prover->proof->open, OpenClaim, i);
        isl_ctx_reset_operations(prover->proof->isl);
        g_autoptr(isl_set) runnable = isl_set_subtract(isl_set_copy(claim->failing), isl_set_copy(refused));
        if (isl_set_is_empty(runnable) == isl_bool_false) {
            isl_set_free(claim->failing);
            claim->failing = g_steal_pointer(&runnable);
        }
    }
}

static void prover_clear(Prover *prover)
{
    for (guint id = 0; id < prover->scenario->variables->len; id++)
        for (int end = 0; end < 2 * BOX_MAX_DIMS; end++)
            symbolic_clear(&prover->bounds[id][end / 2][end % 2]);
    isl_set *const sets[] = {prover->context, prover->small, prover->refused, prover->guard};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        isl_set_free(sets[i]);
    proof_path_clear(&prover->path);
    g_clear_pointer(&prover->initial, g_hash_table_unref);
    g_clear_pointer(&prover->constants, g_array_unref);
    g_clear_pointer(&prover->effects, effects_free);
    g_free(prover->bounds);
    g_free(prover->initializer);
    g_free(prover->steers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prover, prover_clear)

static void claim_clear(gpointer claim)
{
    isl_set_free(((OpenClaim *)claim)->failing);
}

static bool prove(Proof *proof, const int64_t *const *pinned, ProofSettings settings, GError **error)
{
    const Scenario *scenario = proof->scenario;
    const guint variables = scenario->variables->len;
    g_auto(Prover) prover = {.proof = proof,
                             .scenario = scenario,
                             .settings = settings,
                             .initializer = g_new0(const Stmt *, variables),
                             .steers = g_new0(bool, variables)};
    prover.bounds = g_malloc0_n(variables, sizeof *prover.bounds);
    prover.context = prover_universe(&prover);
    prover.small = prover_universe(&prover);
    prover.guard = prover_universe(&prover);
    prover.refused = isl_set_complement(prover_universe(&prover));
    prover.path = (ProofPath){.known = prover_universe(&prover), .values = scalar_values_new()};
    survey(&prover);
    if (!prover_bind_parameters(&prover, pinned, error))
        return false;
    prove_each(&prover, scenario->initializers);
    prover.initial = scalar_values_copy(prover.path.values);
    prover.effects = effects_new(&prover);
    prove_each(&prover, scenario->program->items);
    if (prover.effects != NULL && proof->gave_up == NULL)
        claim_sources(&prover);
    if (proof->gave_up == NULL && isl_ctx_last_error(proof->isl) != isl_error_none)
        proof->gave_up = scenario->program;
    prefer_runnable(&prover);
    return true;
}

Proof *proof_new(const Scenario *scenario, const int64_t *const *pinned, ProofSettings settings, GError **error)
{
    g_autoptr(Proof) proof = g_new(Proof, 1);
    *proof = (Proof){.scenario = scenario,
                     .free = g_ptr_array_new(),
                     .open = g_array_new(FALSE, FALSE, sizeof(OpenClaim)),
                     .isl = isl_ctx_alloc()};
    g_array_set_clear_func(proof->open, claim_clear);
    isl_options_set_on_error(proof->isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(proof->isl, settings.effort > 0 ? settings.effort : ISL_EFFORT);
    return prove(proof, pinned, settings, error) ? g_steal_pointer(&proof) : NULL;
}

void proof_interrupt(const Proof *proof)
{
    isl_ctx_abort(proof->isl);
}

void proof_free(Proof *proof)
{
    g_ptr_array_unref(proof->free);
    g_array_unref(proof->open);
    isl_ctx_free(proof->isl);
    g_free(proof);
}
