/* Makes the nodes of a scenario, which owns them. Operands are assumed valid: the parser checks them first. */
#pragma once

#include "model/scenario/scenario.h"

Scenario *build_scenario(const char *name, const char *text);
gpointer build_block(Scenario *scenario, size_t size);
const char *build_string(Scenario *scenario, char *taken);
GPtrArray *build_list(Scenario *scenario);
GArray *build_array(Scenario *scenario, guint element_size);

Variable *build_variable(Scenario *scenario, const char *name, Span span, VariableRole role, ElementType type);

/* The one place that a variable is changed after its declaration. */
Variable *build_edit_variable(Scenario *scenario, const Variable *variable);

Expr *build_expr(Scenario *scenario, ExprKind kind, Span span, ElementType type, const Expr *const *operands,
                 int count);
const Expr *build_constant(Scenario *scenario, Span span, ElementType type, Scalar value);
const Expr *build_integer(Scenario *scenario, Span span, int64_t value);
Expr *build_reference(Scenario *scenario, Span span, const Variable *variable, const Expr *const *subscripts,
                      int count);
const Expr *build_conversion(Scenario *scenario, const Expr *value, ElementType type);
const Expr *build_cast(Scenario *scenario, Span span, const Expr *value, ElementType type);

/* `right` is NULL for one operand. */
const Expr *build_operation(Scenario *scenario, Span span, Operator op, const Expr *left, const Expr *right);
const Expr *build_condition(Scenario *scenario, const Expr *value);
Expr *build_choice(Scenario *scenario, Span span, const Expr *condition, const Expr *then, const Expr *otherwise);

Stmt *build_stmt(Scenario *scenario, StmtKind kind, Span span);
Stmt *build_assignment(Scenario *scenario, Span span, const Expr *target, Operator op, const Expr *value);

/* Appends to `block` a statement that keeps `value` in a new hidden scalar; returns a reference to that. */
const Expr *build_hidden_copy(Scenario *scenario, Stmt *block, const Expr *value);
LoopRange build_hidden_range(Scenario *scenario, Stmt *block, const LoopRange *range);
