#include "model/scenario/build.h"

Scenario *build_scenario(const char *name, const char *text)
{
    Scenario *scenario = g_new0(Scenario, 1);
    scenario->source = source_new(name, text);
    scenario->owned_blocks = g_ptr_array_new_with_free_func(g_free);
    scenario->owned_lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    scenario->owned_arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    scenario->variables = build_list(scenario);
    scenario->assumptions = build_list(scenario);
    scenario->initializers = build_list(scenario);
    scenario->tables = build_list(scenario);
    scenario->phases = build_list(scenario);
    scenario->expectations = build_list(scenario);
    scenario->same_values = build_list(scenario);
    return scenario;
}

void scenario_free(Scenario *scenario)
{
    source_free(scenario->source);
    g_ptr_array_unref(scenario->owned_blocks);
    g_ptr_array_unref(scenario->owned_lists);
    g_ptr_array_unref(scenario->owned_arrays);
    g_free(scenario);
}

static gpointer own(GPtrArray *owner, gpointer thing)
{
    g_ptr_array_add(owner, thing);
    return thing;
}

gpointer build_block(Scenario *scenario, size_t size)
{
    return own(scenario->owned_blocks, g_malloc0(size));
}

const char *build_string(Scenario *scenario, char *taken)
{
    return own(scenario->owned_blocks, taken);
}

GPtrArray *build_list(Scenario *scenario)
{
    return own(scenario->owned_lists, g_ptr_array_new());
}

GArray *build_array(Scenario *scenario, guint element_size)
{
    return own(scenario->owned_arrays, g_array_new(FALSE, TRUE, element_size));
}

Variable *build_variable(Scenario *scenario, const char *name, Span span, VariableRole role, ElementType type)
{
    Variable *variable = build_block(scenario, sizeof(Variable));
    *variable = (Variable){.id = scenario->variables->len, .name = name, .span = span, .role = role, .type = type};
    return own(scenario->variables, variable);
}

Variable *build_edit_variable(Scenario *scenario, const Variable *variable)
{
    return scenario->variables->pdata[variable->id];
}

Expr *build_expr(Scenario *scenario, ExprKind kind, Span span, ElementType type, const Expr *const *operands, int count)
{
    Expr *expr = build_block(scenario, sizeof(Expr));
    *expr = (Expr){.kind = kind, .id = scenario->expr_count++, .span = span, .type = type, .count = count};
    for (int i = 0; i < count; i++) {
        expr->operand[i] = operands[i];
        expr->depth = MAX(expr->depth, operands[i]->depth + 1);
    }
    return expr;
}

const Expr *build_constant(Scenario *scenario, Span span, ElementType type, Scalar value)
{
    Expr *expr = build_expr(scenario, EXPR_CONSTANT, span, type, NULL, 0);
    expr->constant = value;
    return expr;
}

const Expr *build_integer(Scenario *scenario, Span span, int64_t value)
{
    return build_constant(scenario, span, TYPE_INT64, (Scalar){.int64 = value});
}

Expr *build_reference(Scenario *scenario, Span span, const Variable *variable, const Expr *const *subscripts, int count)
{
    Expr *expr = build_expr(scenario, EXPR_REFERENCE, span, element_computed_type(variable->type), subscripts, count);
    expr->variable = variable;
    return expr;
}

const Expr *build_conversion(Scenario *scenario, const Expr *value, ElementType type)
{
    return value->type == type ? value : build_expr(scenario, EXPR_CONVERT, value->span, type, &value, 1);
}

const Expr *build_cast(Scenario *scenario, Span span, const Expr *value, ElementType type)
{
    const Expr *narrowed = build_expr(scenario, EXPR_CONVERT, span, type, &value, 1);
    return build_conversion(scenario, narrowed, element_computed_type(type));
}

static const Expr *build_truth(Scenario *scenario, const Expr *value)
{
    const bool is_truth = operator_info(value->op)->result == RESULT_TRUTH;
    return is_truth ? value : build_operation(scenario, value->span, OP_TRUTH, value, NULL);
}

static const Expr *build_short_circuit(Scenario *scenario, Span span, Operator op, const Expr *left, const Expr *right)
{
    const Expr *decided = build_integer(scenario, span, op == OP_OR);
    const Expr *undecided = build_truth(scenario, right);
    Expr *choice = op == OP_AND ? build_choice(scenario, span, left, undecided, decided)
                                : build_choice(scenario, span, left, decided, undecided);
    choice->op = op;
    return choice;
}

const Expr *build_operation(Scenario *scenario, Span span, Operator op, const Expr *left, const Expr *right)
{
    if (right != NULL && (op == OP_AND || op == OP_OR))
        return build_short_circuit(scenario, span, op, left, right);
    const ElementType type = operator_operand_type(op, left->type, right != NULL ? right->type : left->type);
    const Expr *operands[] = {build_conversion(scenario, left, type),
                              right != NULL ? build_conversion(scenario, right, type) : NULL};
    Expr *expr =
        build_expr(scenario, EXPR_OPERATION, span, operator_result_type(op, type), operands, right != NULL ? 2 : 1);
    expr->op = op;
    return expr;
}

const Expr *build_condition(Scenario *scenario, const Expr *value)
{
    return element_is_integer(value->type) ? value : build_truth(scenario, value);
}

Expr *build_choice(Scenario *scenario, Span span, const Expr *condition, const Expr *then, const Expr *otherwise)
{
    const ElementType type = common_type(then->type, otherwise->type);
    const Expr *operands[] = {build_condition(scenario, condition), build_conversion(scenario, then, type),
                              build_conversion(scenario, otherwise, type)};
    return build_expr(scenario, EXPR_CHOICE, span, type, operands, 3);
}

Stmt *build_stmt(Scenario *scenario, StmtKind kind, Span span)
{
    Stmt *stmt = build_block(scenario, sizeof(Stmt));
    *stmt = (Stmt){.kind = kind, .span = span};
    if (kind == STMT_BLOCK || stmt_lists_expressions(stmt))
        stmt->items = build_list(scenario);
    return stmt;
}

Stmt *build_assignment(Scenario *scenario, Span span, const Expr *target, Operator op, const Expr *value)
{
    Stmt *stmt = build_stmt(scenario, STMT_ASSIGN, span);
    stmt->target = target;
    stmt->op = op;
    stmt->value =
        op == OP_NONE ? value : build_conversion(scenario, value, operator_operand_type(op, target->type, value->type));
    return stmt;
}

const Expr *build_hidden_copy(Scenario *scenario, Stmt *block, const Expr *value)
{
    Variable *hidden = build_variable(scenario, "(bound)", value->span, ROLE_CONTROL, TYPE_INT64);
    hidden->definition = value;
    Stmt *copy = build_assignment(scenario, value->span, build_reference(scenario, value->span, hidden, NULL, 0),
                                  OP_NONE, value);
    copy->declares = true;
    g_ptr_array_add(block->items, copy);
    return build_reference(scenario, value->span, hidden, NULL, 0);
}

LoopRange build_hidden_range(Scenario *scenario, Stmt *block, const LoopRange *range)
{
    LoopRange hidden = {.index = range->index};
    hidden.first = build_hidden_copy(scenario, block, range->first);
    hidden.last = build_hidden_copy(scenario, block, range->last);
    hidden.step = build_hidden_copy(scenario, block, range->step);
    return hidden;
}
