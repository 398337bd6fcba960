/* Follows assignments forwards from what is computed, and backwards from what is needed. */
#include "model/scenario/steering.h"

const Expr *expr_find_member(const Expr *expr, const bool *set, bool is_member)
{
    if (expr == NULL || (expr->kind == EXPR_REFERENCE && set[expr->variable->id] == is_member))
        return expr;
    const Expr *found = NULL;
    for (int i = expr_ignores_condition(expr) ? 2 : 0; found == NULL && i < expr->count; i++)
        found = expr_find_member(expr->operand[i], set, is_member);
    return found;
}

bool *written_arrays(const Scenario *scenario)
{
    bool *written = g_new(bool, scenario->variables->len);
    for (guint id = 0; id < scenario->variables->len; id++)
        written[id] = scenario_variable(scenario, id)->dims > 0 && scenario_variable(scenario, id)->is_written;
    return written;
}

/* Each of these returns whether the set grew. */

static bool add(bool *set, const Variable *variable)
{
    const bool grows = !set[variable->id];
    set[variable->id] = true;
    return grows;
}

static bool spread(const Stmt *stmt, bool *computed, bool under_computed)
{
    if (stmt == NULL)
        return false;
    const bool reads_computed = expr_find_member(stmt->value, computed, true) != NULL;
    bool grew = stmt->target != NULL && (under_computed || reads_computed) && add(computed, stmt->target->variable);
    if (stmt->kind == STMT_SWAP && stmt->target != NULL && computed[stmt->target->variable->id])
        grew |= add(computed, stmt->value->variable);
    for (guint i = 0; stmt->kind == STMT_BLOCK && i < stmt->items->len; i++)
        grew |= spread(stmt->items->pdata[i], computed, under_computed);
    under_computed |= stmt->kind == STMT_IF && reads_computed;
    grew |= spread(stmt->body, computed, under_computed);
    return spread(stmt->otherwise, computed, under_computed) || grew;
}

void spread_computed(const Stmt *stmt, bool *computed)
{
    while (spread(stmt, computed, false)) {
    }
}

static bool add_read(bool *needed, const Expr *expr)
{
    bool grew = false;
    for (const Expr *missing; (missing = expr_find_member(expr, needed, false)) != NULL;)
        grew |= add(needed, missing->variable);
    return grew;
}

typedef struct {
    const bool *computed;
    bool *needed;
    bool grew;
    const bool *settled; /* or NULL */
} NeededSet;

static bool assigns_member(const Stmt *stmt, gpointer data)
{
    const NeededSet *gathering = data;
    return stmt->target != NULL && gathering->needed[stmt->target->variable->id] &&
           (gathering->settled == NULL || !gathering->settled[stmt->target->variable->id]);
}

static bool add_sources(const Stmt *stmt, gpointer data)
{
    NeededSet *gathering = data;
    if (stmt->kind == STMT_SWAP && gathering->needed[stmt->value->variable->id])
        gathering->grew |= add(gathering->needed, stmt->target->variable);
    const bool guards_member = stmt->kind == STMT_IF && stmt_visit(stmt, assigns_member, gathering);
    if (!guards_member && !assigns_member(stmt, gathering))
        return false;
    gathering->grew |= add_read(gathering->needed, stmt->value);
    for (guint i = 0; stmt->items != NULL && i < stmt->items->len; i++)
        gathering->grew |= add_read(gathering->needed, stmt->items->pdata[i]);
    return false;
}

static bool extend_but(const Stmt *stmt, const bool *settled, bool *needed)
{
    NeededSet gathering = {.settled = settled};
    gathering.needed = needed;
    stmt_visit(stmt, add_sources, &gathering);
    return gathering.grew;
}

bool extend_needed(const Stmt *stmt, bool *needed)
{
    return extend_but(stmt, NULL, needed);
}

static bool add_index_sources(const Steering *steering, gpointer indices)
{
    if (steering->kind == STEERS_SUBSCRIPT || steering->kind == STEERS_BOUND)
        add_read(indices, steering->expr);
    return false;
}

bool *computed_variables(const Scenario *scenario, const Stmt *program)
{
    g_autofree bool *indices = g_new0(bool, scenario->variables->len);
    gather_index_sources(program, NULL, indices);
    bool *computed = written_arrays(scenario);
    for (guint id = 0; id < scenario->variables->len; id++)
        computed[id] &= !indices[id] || !element_is_integer(scenario_variable(scenario, id)->type);
    spread_computed(program, computed);
    return computed;
}

static bool add_steering(const Steering *steering, gpointer data)
{
    const NeededSet *gathering = data;
    if (!steering->is_idle && expr_find_member(steering->expr, gathering->computed, true) == NULL)
        add_read(gathering->needed, steering->expr);
    return false;
}

void gather_needed_but(const Stmt *stmt, const bool *computed, const bool *settled, bool *needed)
{
    stmt_visit_steering(stmt, add_steering, &(NeededSet){.computed = computed, .needed = needed});
    while (extend_but(stmt, settled, needed)) {
    }
}

void gather_needed(const Stmt *stmt, const bool *computed, bool *needed)
{
    gather_needed_but(stmt, computed, NULL, needed);
}

void gather_index_sources(const Stmt *stmt, const bool *settled, bool *sources)
{
    stmt_visit_steering(stmt, add_index_sources, sources);
    while (extend_but(stmt, settled, sources)) {
    }
}
