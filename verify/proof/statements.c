/* Statements other than loops. */
#include "verify/proof/prover.h"

static void read_only(Prover *prover, const Expr *expr)
{
    Term value = evaluate(prover, expr);
    term_clear(&value);
}

static Term assigned_value(Prover *prover, const Stmt *stmt)
{
    const ElementType type = stmt->target->variable->type;
    if (!element_is_integer(stmt->value->type)) {
        read_only(prover, stmt->value);
        return (Term){unknown_of_type(prover, type), {stmt->value->span, "depends on real numbers"}};
    }
    Term value = evaluate(prover, stmt->value);
    if (stmt->op != OP_NONE)
        value = operate(prover, stmt->op, stmt->value->type, evaluate(prover, stmt->target), value, stmt->span);
    return settle(prover, value, type, stmt->span);
}

static void walk_assignment(Prover *prover, const Stmt *stmt)
{
    const Variable *variable = stmt->target->variable;
    if (prover->steers[variable->id]) {
        const Term value = assigned_value(prover, stmt);
        evaluate_store(prover, stmt->target);
        bind_scalar(prover, variable, value);
        return;
    }
    isl_set *before = isl_set_copy(prover->path.known);
    read_only(prover, stmt->value);
    if (stmt->op != OP_NONE)
        read_only(prover, stmt->target);
    evaluate_store(prover, stmt->target);
    isl_set_free(prover->path.known);
    prover->path.known = before;
}

static bool is_break(const Stmt *stmt, G_GNUC_UNUSED gpointer data)
{
    return stmt->kind == STMT_BREAK;
}

static void walk_if(Prover *prover, const Stmt *stmt)
{
    g_auto(Path) before = path_copy(&prover->path);
    g_auto(Outcomes) after = outcomes_of(prover, stmt);
    const bool matters_after = after.scalars->len > 0 || stmt_visit(stmt, is_break, NULL);
    Doubt doubt;
    g_autoptr(isl_set) holds = evaluate_condition(prover, stmt->value, &doubt);
    prover->path.doubt = either_doubt(doubt, prover->path.doubt);
    g_auto(Path) fork = path_copy(&prover->path);
    const Stmt *const branches[] = {stmt->body, stmt->otherwise};
    for (int i = 0; i < 2; i++) {
        path_return(prover, &fork);
        learn(prover, i == 0 ? isl_set_copy(holds) : isl_set_complement(isl_set_copy(holds)));
        walk(prover, branches[i]);
        if (matters_after)
            outcomes_add(prover, &after);
    }
    path_return(prover, &before);
    if (matters_after)
        outcomes_enter(prover, &after);
}

static void walk_break(Prover *prover)
{
    if (prover->loop->after_break->scalars->len > 0)
        outcomes_add(prover, prover->loop->after_break);
    learn(prover, isl_set_complement(everything(prover)));
}

static void walk_items(Prover *prover, const Stmt *stmt)
{
    for (guint i = 0; i < stmt->items->len; i++) {
        if (stmt->kind == STMT_BLOCK)
            walk(prover, stmt->items->pdata[i]);
        else
            read_only(prover, stmt->items->pdata[i]);
    }
}

void walk(Prover *prover, const Stmt *stmt)
{
    if (stmt == NULL || prover->proof->gave_up != NULL)
        return;
    if (stmt->items != NULL)
        walk_items(prover, stmt);
    else if (stmt->kind == STMT_ASSIGN)
        walk_assignment(prover, stmt);
    else if (stmt->kind == STMT_IF)
        walk_if(prover, stmt);
    else if (stmt->kind == STMT_BREAK)
        walk_break(prover);
    else if (stmt->kind == STMT_WORK)
        read_only(prover, stmt->value);
    else if (stmt->kind == STMT_MASTER)
        walk(prover, stmt->body);
    else if (stmt->parallel != NULL)
        walk_parallel_loop(prover, stmt);
    else if (stmt->body != NULL)
        walk_sequential_loop(prover, stmt);
    if (prover->proof->gave_up == NULL && isl_ctx_last_error(prover->proof->isl) != isl_error_none)
        prover->proof->gave_up = stmt;
}
