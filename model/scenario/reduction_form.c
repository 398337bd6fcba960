/* A loop may only add to its reduction variables. Each update is checked, and brought to the form "v op= e". */
#include "model/scenario/parser.h"

typedef struct {
    Parser *parser;
    const Reduction *reduction;
    GHashTable *updates; /* the references to the variable that belong to a valid update */
} ReductionCheck;

static bool op_matches(Operator op, ReduceOp reduce)
{
    return g_str_equal(operator_info(op == OP_SUB ? OP_ADD : op)->spelling, reduce_info(reduce)->symbol) &&
           operator_info(op)->arity == 2;
}

/* The operands of "a op b", also where that is stored as a choice. */
static const Expr *side(const Expr *expr, int which)
{
    return expr_unconverted(expr->operand[which == 1 && expr->op == OP_OR ? 2 : which]);
}

/* Finds the variable in a chain such as "a + v - b + c", where it is not subtracted. */
static const Expr *find_in_chain(const Expr *expr, const Expr *target, ReduceOp reduce)
{
    if (expr_equal(expr, target))
        return expr;
    if (!op_matches(expr->op, reduce))
        return NULL;
    const Expr *found = find_in_chain(side(expr, 0), target, reduce);
    return found != NULL || expr->op == OP_SUB ? found : find_in_chain(side(expr, 1), target, reduce);
}

/* One update for each link of the chain, from the variable outwards. */
static void append_updates(Scenario *scenario, Stmt *block, const Expr *target, const Expr *chain, const Expr *own)
{
    if (chain == own)
        return;
    const int inner = expr_find_reference(side(chain, 0), own->variable) != NULL ? 0 : 1;
    append_updates(scenario, block, target, side(chain, inner), own);
    g_ptr_array_add(block->items,
                    build_assignment(scenario, block->span, target, chain->op, chain->operand[1 - inner]));
}

static const Expr *without_variable(Scenario *scenario, const Expr *chain, const Expr *own)
{
    const int inner = expr_find_reference(side(chain, 0), own->variable) != NULL ? 0 : 1;
    if (side(chain, inner) == own)
        return side(chain, 1 - inner);
    const Expr *rest = without_variable(scenario, side(chain, inner), own);
    return build_operation(scenario, chain->span, chain->op, inner == 0 ? rest : side(chain, 0),
                           inner == 0 ? side(chain, 1) : rest);
}

static bool refuse_other_use(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer data)
{
    const ReductionCheck *check = data;
    const Reduction *reduction = check->reduction;
    const char *name = reduction->variable->name;
    const char *symbol = reduce_info(reduction->op)->symbol;
    if (reference->variable != reduction->variable || g_hash_table_contains(check->updates, reference))
        return false;
    if (g_ascii_isalpha(*symbol))
        parser_fail(check->parser, reference->span, "the reduction variable '%s' may only be used as '%s = %s(%s, e)'",
                    name, name, symbol, name);
    parser_fail(check->parser, reference->span,
                "the reduction variable '%s' may only be used as '%s = %s %s e', with no '%s' in e", name, name, name,
                symbol, name);
}

static bool note_update(const Stmt *stmt, gpointer data)
{
    const ReductionCheck *check = data;
    if (stmt->kind != STMT_ASSIGN || stmt->target->variable != check->reduction->variable)
        return false;
    const Expr *own = stmt->op == OP_NONE ? find_in_chain(stmt->value, stmt->target, check->reduction->op) : NULL;
    if (own != NULL)
        g_hash_table_add(check->updates, (gpointer)own);
    if (own != NULL || op_matches(stmt->op, check->reduction->op))
        g_hash_table_add(check->updates, (gpointer)stmt->target);
    return false;
}

static bool rewrite_update(const Stmt *stmt, gpointer data)
{
    const ReductionCheck *check = data;
    if (stmt->kind != STMT_ASSIGN || stmt->op != OP_NONE || stmt->target->variable != check->reduction->variable)
        return false;
    Scenario *scenario = check->parser->scenario;
    Stmt *block = build_stmt(scenario, STMT_BLOCK, stmt->span);
    append_updates(scenario, block, stmt->target, stmt->value,
                   find_in_chain(stmt->value, stmt->target, check->reduction->op));
    *(Stmt *)stmt = *block;
    return false;
}

/* "v && e" becomes "e && v": else whether e is evaluated would depend on each rank's partial result. */
static bool put_variable_last(const Stmt *stmt, gpointer data)
{
    const ReductionCheck *check = data;
    if (stmt->kind != STMT_ASSIGN || stmt->target->variable != check->reduction->variable ||
        stmt->value->kind != EXPR_CHOICE)
        return false;
    Scenario *scenario = check->parser->scenario;
    const Expr *own = find_in_chain(stmt->value, stmt->target, check->reduction->op);
    ((Stmt *)stmt)->value = build_operation(scenario, stmt->value->span, stmt->value->op,
                                            without_variable(scenario, stmt->value, own), own);
    return false;
}

void parser_check_reductions(Parser *parser, const Stmt *loop)
{
    for (guint i = 0; i < loop->parallel->reductions->len; i++) {
        ReductionCheck check = {parser, loop->parallel->reductions->pdata[i], parser->updates};
        g_hash_table_remove_all(check.updates);
        stmt_visit(loop->body, note_update, &check);
        stmt_visit_references(loop->body, refuse_other_use, &check);
        /* Only sums and products of reals need their terms singled out, for the bound on rounding. */
        if (reduce_rounds(check.reduction->op, check.reduction->variable->type))
            stmt_visit(loop->body, rewrite_update, &check);
        else if (!reduce_has_identity(check.reduction->op))
            stmt_visit(loop->body, put_variable_last, &check);
    }
}
