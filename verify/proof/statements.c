/* Statements other than loops. */
#include "verify/proof/effects.h"

static SymbolicValue assigned_value(Prover *prover, const Stmt *stmt)
{
    const ElementType type = stmt->target->variable->type;
    if (!element_is_integer(stmt->value->type)) {
        claim_reads(prover, stmt->value);
        return (SymbolicValue){.number = prover_new_unknown(prover, type),
                               .doubt = {.span = stmt->value->span, .why = "depends on real numbers"}};
    }
    SymbolicValue value = symbolic_value(prover, stmt->value);
    if (stmt->op != OP_NONE)
        value = symbolic_operate(prover, stmt->op, stmt->value->type, symbolic_value(prover, stmt->target), value,
                                 stmt->span);
    return symbolic_settle(prover, value, type, stmt->span);
}

static void prove_assignment(Prover *prover, const Stmt *stmt)
{
    const Variable *variable = stmt->target->variable;
    if (prover->steers[variable->id]) {
        const SymbolicValue value = assigned_value(prover, stmt);
        claim_store(prover, stmt->target);
        prover_bind_scalar(prover, variable, value);
        return;
    }
    isl_set *before = isl_set_copy(prover->path.known);
    claim_reads(prover, stmt->value);
    if (stmt->op != OP_NONE)
        claim_reads(prover, stmt->target);
    claim_store(prover, stmt->target);
    isl_set_free(prover->path.known);
    prover->path.known = before;
}

static bool is_break(const Stmt *stmt, G_GNUC_UNUSED gpointer data)
{
    return stmt->kind == STMT_BREAK;
}

static void prove_if(Prover *prover, const Stmt *stmt)
{
    g_auto(ProofPath) before = proof_path_copy(&prover->path);
    g_auto(Outcomes) after = outcomes_of(prover, stmt);
    const bool matters_after = after.scalars->len > 0 || stmt_visit(stmt, is_break, NULL);
    Doubt doubt;
    g_autoptr(isl_set) holds = symbolic_condition(prover, stmt->value, &doubt);
    prover->path.doubt = either_doubt(doubt, prover->path.doubt);
    g_auto(ProofPath) fork = proof_path_copy(&prover->path);
    const Stmt *const branches[] = {stmt->body, stmt->otherwise};
    effects_open(prover, EFFECT_CHOICE, stmt, NULL);
    for (int i = 0; i < 2; i++) {
        prover_return_to(prover, &fork);
        isl_set *taken = i == 0 ? isl_set_copy(holds) : isl_set_complement(isl_set_copy(holds));
        effects_open(prover, EFFECT_BRANCH, stmt, taken);
        prover_assume(prover, taken);
        prove_statement(prover, branches[i]);
        effects_close(prover);
        if (matters_after)
            outcomes_add(prover, &after);
    }
    effects_close(prover);
    prover_return_to(prover, &before);
    if (matters_after)
        outcomes_enter(prover, &after);
}

static void prove_break(Prover *prover)
{
    if (prover->loop->after_break->scalars->len > 0)
        outcomes_add(prover, prover->loop->after_break);
    prover_assume(prover, isl_set_complement(prover_universe(prover)));
}

void prove_statement(Prover *prover, const Stmt *stmt)
{
    if (stmt == NULL || prover->proof->gave_up != NULL)
        return;
    if (prover->settings.watch != NULL)
        prover->settings.watch(prover->proof, stmt, prover->settings.data);
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (guint i = 0; i < stmt->items->len; i++)
            prove_statement(prover, stmt->items->pdata[i]);
        break;
    case STMT_FILL:
    case STMT_PRINT:
        for (guint i = 0; i < stmt->items->len; i++)
            claim_reads(prover, stmt->items->pdata[i]);
        effects_note_statement(prover, stmt);
        break;
    case STMT_ASSIGN:
        prove_assignment(prover, stmt);
        break;
    case STMT_IF:
        prove_if(prover, stmt);
        break;
    case STMT_BREAK:
        effects_note_statement(prover, stmt);
        prove_break(prover);
        break;
    case STMT_WORK:
        claim_reads(prover, stmt->value);
        break;
    case STMT_MASTER:
        effects_open(prover, EFFECT_MASTER, stmt, NULL);
        prove_statement(prover, stmt->body);
        effects_close(prover);
        break;
    case STMT_PARALLEL:
    case STMT_FORALL:
        prove_parallel_loop(prover, stmt);
        break;
    case STMT_FOR:
    case STMT_WHILE:
        prove_sequential_loop(prover, stmt);
        break;
    case STMT_LOAD:
        g_hash_table_remove(prover->path.values, stmt->target->variable);
        break;
    case STMT_SWAP: /* of whole arrays, whose contents are not followed once they are written */
    case STMT_EXCHANGE:
    case STMT_WAIT:
        effects_note_statement(prover, stmt);
        break;
    case STMT_BARRIER:
        break;
    }
    if (prover->proof->gave_up == NULL && isl_ctx_last_error(prover->proof->isl) != isl_error_none)
        prover->proof->gave_up = stmt;
}
