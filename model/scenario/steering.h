/* The expressions that steer a statement, and the variables that those follow from. Sets of variables go by id. */
#pragma once

#include "model/scenario/scenario.h"

typedef enum { STEERS_SUBSCRIPT, STEERS_BRANCH, STEERS_ENDING, STEERS_BOUND, STEERS_WORK, STEERS_CLAUSE } SteeringKind;

typedef struct {
    SteeringKind kind;
    const Expr *expr;
    const Expr *reference; /* that a subscript belongs to */
    const Stmt *loop;      /* that a bound belongs to, or that a condition ends */
    bool is_idle;          /* a condition whose branches cost the same, and touch nothing that it doesn't */
} Steering;

/* The visitor returns true to stop, which the walk then returns too. */
bool stmt_visit_steering(const Stmt *stmt, bool (*visit)(const Steering *steering, gpointer data), gpointer data);

bool choice_is_idle(const Expr *choice);
bool if_is_idle(const Stmt *stmt);

/* A choice between a value and itself: the condition is read, but decides nothing. */
static inline bool expr_ignores_condition(const Expr *expr)
{
    return expr->kind == EXPR_CHOICE && expr->operand[1] == expr->operand[2];
}

/* The first reference on which the value depends whose variable is, or is not, in the set. NULL if there is none. */
const Expr *expr_find_member(const Expr *expr, const bool *set, bool is_member);

/* A set of the arrays that statements write. */
bool *written_arrays(const Scenario *scenario);

/* Adds to the set each variable that the statement assigns from a member, or under a condition on one. */
void spread_computed(const Stmt *stmt, bool *computed);

/* Those that follow from written arrays. An array of integers that leads to a subscript or a bound does not count. */
bool *computed_variables(const Scenario *scenario, const Stmt *program);

/* Adds to `needed` what steers the statement and is not computed, and all that this follows from. */
void gather_needed(const Stmt *stmt, const bool *computed, bool *needed);

/* Likewise, but it doesn't follow the assignments to the `settled` variables. That may be NULL, as in the next. */
void gather_needed_but(const Stmt *stmt, const bool *computed, const bool *settled, bool *needed);

/* Adds what subscripts and bounds follow from. */
void gather_index_sources(const Stmt *stmt, const bool *settled, bool *sources);

/* Adds to `needed` what the assignments to its members read. Returns whether that was anything new. */
bool extend_needed(const Stmt *stmt, bool *needed);

/* The loop that an `if` leaves by the last statement of a branch, or NULL. `taken` says which branch. */
const Stmt *loop_left_by(const Stmt *choice, bool *taken);
