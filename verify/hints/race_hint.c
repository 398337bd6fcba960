/* The smallest change that ends a race: a reduction if the variable only accumulates, else a private copy if that will
 * do. */
#include "verify/checker.h"

typedef struct {
    const Source *source;
    const Variable *variable;
    GHashTable *explained; /* the references that belong to an update */
    const char *symbol;    /* of the updates so far */
    GString *rewriting;    /* for those that the language doesn't take as they are */
    bool is_mixed;
} Updates;

static bool is_same(const Expr *a, const Expr *b)
{
    return expr_equal(expr_unconverted(a), expr_unconverted(b));
}

static const char *symbol_of(Operator op)
{
    return op != OP_NONE ? operator_info(op == OP_SUB ? OP_ADD : op)->spelling : "";
}

static void note_update(Updates *updates, const Stmt *assignment, Operator op)
{
    updates->is_mixed |= updates->symbol != NULL && strcmp(updates->symbol, symbol_of(op)) != 0;
    /* Rounding each step to an integer would depend on the order. */
    updates->is_mixed |=
        element_is_integer(updates->variable->type) && !element_is_integer(expr_unconverted(assignment->value)->type);
    updates->symbol = symbol_of(op);
    g_hash_table_add(updates->explained, (gpointer)assignment->target);
}

static void note_rewriting(Updates *updates, const Stmt *assignment, Operator op, const Expr *operand)
{
    note_update(updates, assignment, op);
    g_autofree char *target = source_text(updates->source, assignment->target->span);
    g_autofree char *value = source_text(updates->source, operand->span);
    g_string_append(updates->rewriting, updates->rewriting->len > 0 ? " and " : "");
    if (operator_info(op)->form == FORM_FUNCTION)
        g_string_append_printf(updates->rewriting, "%s = %s(%s, %s)", target, symbol_of(op), target, value);
    else
        g_string_append_printf(updates->rewriting, "%s = %s %s %s", target, target, symbol_of(op), value);
}

/* For "if the condition holds, the target becomes `value`": OP_MAX, OP_MIN or OP_NONE. */
static Operator extremum(const Updates *updates, const Expr *condition, const Expr *target, const Expr *value)
{
    const Expr *test = expr_unconverted(condition);
    const bool is_greater = test->op == OP_GT || test->op == OP_GE;
    if (test->kind != EXPR_OPERATION || (!is_greater && test->op != OP_LT && test->op != OP_LE))
        return OP_NONE;
    for (int side = 0; side < 2; side++) {
        if (is_same(test->operand[side], value) && is_same(test->operand[1 - side], target)) {
            g_hash_table_add(updates->explained, (gpointer)expr_unconverted(test->operand[1 - side]));
            return is_greater == (side == 0) ? OP_MAX : OP_MIN;
        }
    }
    return OP_NONE;
}

static void note_guarded(Updates *updates, const Stmt *branch)
{
    const Stmt *only = branch->body;
    while (only->kind == STMT_BLOCK && only->items->len == 1)
        only = only->items->pdata[0];
    if (branch->otherwise != NULL || only->kind != STMT_ASSIGN || only->op != OP_NONE ||
        only->target->variable != updates->variable)
        return;
    const Operator op = extremum(updates, branch->value, only->target, only->value);
    if (op != OP_NONE)
        note_rewriting(updates, only, op, only->value);
}

static void note_choice(Updates *updates, const Stmt *assignment, const Expr *choice)
{
    for (int taken = 1; taken <= 2; taken++) {
        const Expr *kept = choice->operand[3 - taken];
        const Operator op = is_same(kept, assignment->target)
                                ? extremum(updates, choice->operand[0], assignment->target, choice->operand[taken])
                                : OP_NONE;
        if (op == OP_NONE)
            continue;
        g_hash_table_add(updates->explained, (gpointer)expr_unconverted(kept));
        note_rewriting(updates, assignment, (taken == 1) == (op == OP_MAX) ? OP_MAX : OP_MIN, choice->operand[taken]);
    }
}

/* The target within a chain of one operator, such as "a + v - b", where it isn't subtracted. */
static const Expr *find_in_chain(const Expr *chain, const Expr *target, const char *symbol)
{
    const Expr *expr = expr_unconverted(chain);
    if (expr_equal(expr, target))
        return expr;
    if (expr->count < 2 || expr->kind == EXPR_REFERENCE || strcmp(symbol_of(expr->op), symbol) != 0)
        return NULL;
    const Expr *found = find_in_chain(expr->operand[0], target, symbol);
    return found != NULL || expr->op == OP_SUB
               ? found
               : find_in_chain(expr->operand[expr->op == OP_OR ? 2 : 1], target, symbol);
}

static void note_assignment(Updates *updates, const Stmt *assignment)
{
    const Expr *value = expr_unconverted(assignment->value);
    const Expr *own = value->op != OP_NONE ? find_in_chain(value, assignment->target, symbol_of(value->op)) : NULL;
    if (assignment->op != OP_NONE) {
        note_update(updates, assignment, assignment->op);
    } else if (own != NULL) {
        g_hash_table_add(updates->explained, (gpointer)own);
        note_update(updates, assignment, value->op);
    } else if (value->kind == EXPR_CHOICE && value->op != OP_AND && value->op != OP_OR) {
        note_choice(updates, assignment, value);
    } else if (value->kind == EXPR_CONSTANT && element_is_integer(value->type) && updates->variable->dims == 0 &&
               value->constant.uint64 <= 1) {
        note_rewriting(updates, assignment, value->constant.uint64 == 1 ? OP_OR : OP_AND, value);
    }
}

static bool note_statement(const Stmt *stmt, gpointer data)
{
    Updates *updates = data;
    if (stmt->kind == STMT_IF)
        note_guarded(updates, stmt);
    else if (stmt->kind == STMT_ASSIGN && stmt->target->variable == updates->variable &&
             !g_hash_table_contains(updates->explained, stmt->target))
        note_assignment(updates, stmt);
    return false;
}

static bool is_other_use(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer data)
{
    const Updates *updates = data;
    return reference->variable == updates->variable && !g_hash_table_contains(updates->explained, reference);
}

static bool can_reduce(const char *symbol, ElementType type)
{
    for (ReduceOp op = 0; op < REDUCE_COUNT; op++)
        if (g_strcmp0(symbol, reduce_info(op)->symbol) == 0)
            return reduce_info(op)->combine[type] != NULL;
    return false;
}

static char *suggest_reduction(const Source *source, const Stmt *loop, const Variable *variable)
{
    g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) rewriting = g_string_new(NULL);
    Updates updates = {.source = source, .variable = variable, .explained = explained, .rewriting = rewriting};
    stmt_visit(loop->body, note_statement, &updates);
    if (updates.is_mixed || !can_reduce(updates.symbol, variable->type) ||
        stmt_visit_references(loop->body, is_other_use, &updates))
        return NULL;
    return g_strdup_printf("add reduction(%s: %s)%s%s", updates.symbol, variable->name,
                           rewriting->len > 0 ? ", and write the update as " : "", rewriting->str);
}

/* Whether it is read, and only ever after the same iteration has written it. */
static bool is_scratch(const Judgement *judgement, const Variable *variable)
{
    const Relations *relations = judgement->relations;
    bool is_read = false;
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *access = relations_access(relations, i);
        if (access->reference->variable != variable || access->is_write)
            continue;
        if (!live_in_is_plainly_empty(judgement->live_in, i))
            return false;
        is_read = true;
    }
    return is_read;
}

char *suggest_against_race(const Judgement *judgement, const Stmt *loop, const Variable *variable, bool both_write)
{
    if (loop->kind == STMT_FORALL)
        return g_strdup("a forall stores to each element once; to accumulate, use a parallel loop with a reduction");
    char *reduction = suggest_reduction(judgement->verifier->listing->source, loop, variable);
    if (reduction != NULL)
        return reduction;
    if (loop == judgement->phase->stmt && is_scratch(judgement, variable))
        return g_strdup_printf("declare %s inside the loop, so that each iteration has its own", variable->name);
    if (variable->dims == 0)
        return g_strdup_printf("make this loop a plain 'for', or if %s is scratch, declare it inside the loop",
                               variable->name);
    return both_write ? g_strdup_printf("give each iteration its own elements of %s, or make this loop a plain 'for'",
                                        variable->name)
                      : g_strdup("write to another array than the one that is read, or make this loop a plain 'for'");
}
