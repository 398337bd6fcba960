#include "model/scenario/parser.h"

#include <math.h>

static const Expr *parse_unary(Parser *parser);

void parser_check_operand(Parser *parser, Operator op, const Expr *operand)
{
    const OperatorInfo *info = operator_info(op);
    const ElementInfo *type = element_info(operand->type);
    const char *hint = op == OP_REM       ? "\n  hint: mod(a, b) takes reals"
                       : op == OP_BIT_XOR ? "\n  hint: a power is written pow(a, b)"
                                          : "";
    if (!family_includes(info->widest, type->family))
        parser_fail(parser, operand->span, "'%s' takes %s, but this is a %s%s", info->spelling,
                    info->widest == FAMILY_INTEGER ? "integers" : "integers or reals", type->name, hint);
}

static const Expr *checked_operation(Parser *parser, Span start, Operator op, const Expr *left, const Expr *right)
{
    parser_check_operand(parser, op, left);
    if (right != NULL)
        parser_check_operand(parser, op, right);
    const Expr *expr = build_operation(parser->scenario, parser_span_from(parser, start), op, left, right);
    if (expr->depth > SCENARIO_MAX_EXPRESSION_DEPTH)
        parser_fail(parser, parser->previous, "an expression is limited to a depth of %d operations",
                    SCENARIO_MAX_EXPRESSION_DEPTH);
    return expr;
}

const Expr *parse_integer(Parser *parser, const char *what)
{
    const Expr *expr = parse_expression(parser);
    if (!element_is_integer(expr->type))
        parser_fail(parser, expr->span, "%s must be an integer, but this is a %s\n  hint: long(...) truncates it", what,
                    element_info(expr->type)->name);
    return build_conversion(parser->scenario, expr, TYPE_INT64);
}

void parser_check_subscript_count(Parser *parser, Span span, const Variable *variable, int count)
{
    if (variable->dims == 0 && count > 0)
        parser_fail(parser, span, "'%s' is not an array", variable->name);
    if (count != variable->dims)
        parser_fail(parser, span, "'%s' has %d dimension%s, but %s%d subscript%s given", variable->name, variable->dims,
                    variable->dims == 1 ? "" : "s", count > variable->dims ? "at least " : "", count,
                    count == 1 ? " is" : "s are");
}

static const Expr *parse_chunk_bound(Parser *parser, const Token *name, const Variable *index)
{
    const ParallelLoop *loop = parser->around.region_clause_of;
    const bool lo = parser_accept(parser, "lo");
    if (!lo && !parser_accept(parser, "hi"))
        parser_fail_expecting(parser, "'lo' or 'hi'");
    const Span span = parser_span_from(parser, name->span);
    for (int d = 0; loop != NULL && d < loop->dims; d++)
        if (loop->range[d].index == index)
            return build_reference(parser->scenario, span, lo ? loop->chunk_lo[d] : loop->chunk_hi[d], NULL, 0);
    parser_fail(parser, span, "'.lo' and '.hi' belong to a parallel loop's own index, in its recv and send clauses");
}

const Expr *parse_reference(Parser *parser)
{
    const Token name = parser_expect_kind(parser, TOKEN_NAME, "a name");
    const Variable *variable = parser_resolve(parser, &name);
    if (parser_accept(parser, "."))
        return parse_chunk_bound(parser, &name, variable);
    if (variable->dims > 0 && token_is(&parser->token, "("))
        parser_fail(parser, parser->token.span, "subscripts go in square brackets, as in %s[i]%s", variable->name,
                    variable->dims > 1 ? "[j]" : "");

    const Expr *subscripts[BOX_MAX_DIMS];
    int count = 0;
    while (parser_accept(parser, "[")) {
        const Span opening = parser->previous;
        if (count == variable->dims)
            parser_check_subscript_count(parser, parser_span_from(parser, name.span), variable, count + 1);
        subscripts[count++] = parse_integer(parser, "a subscript");
        if (token_is(&parser->token, ","))
            parser_fail(parser, parser->token.span, "each subscript has its own brackets, as in %s[i][j]",
                        variable->name);
        parser_expect_closing(parser, "]", opening);
    }
    const Span span = parser_span_from(parser, name.span);
    parser_check_subscript_count(parser, span, variable, count);

    Expr *reference = build_reference(parser->scenario, span, variable, subscripts, count);
    reference->inner_index = parser->around.inner_index;
    g_hash_table_add(parser->used, (gpointer)variable);
    return reference;
}

static _Noreturn void fail_unknown_function(Parser *parser, const Token *name)
{
    const char *known[OP_COUNT];
    guint count = 0;
    for (Operator op = OP_NONE; op < OP_COUNT; op++)
        if (operator_info(op)->form == FORM_FUNCTION)
            known[count++] = operator_info(op)->spelling;
    parser_fail(parser, name->span, "there is no function '%s'%s", name->text,
                parser_suggest(parser, name->text, known, count));
}

static const Expr *parse_call(Parser *parser)
{
    const Token name = parser_advance(parser);
    const Span opening = parser_advance(parser).span;
    ElementType cast = TYPE_INT64;
    const bool is_cast = element_type_from_name(name.text, &cast);
    const Operator op = operator_find(FORM_FUNCTION, name.text);
    if (!is_cast && op == OP_NONE)
        fail_unknown_function(parser, &name);

    const int arity = is_cast ? 1 : operator_info(op)->arity;
    const Expr *first = parse_expression(parser);
    const Expr *second = arity == 2 && parser_accept(parser, ",") ? parse_expression(parser) : NULL;
    if (token_is(&parser->token, ",") || (arity == 2 && second == NULL))
        parser_fail(parser, parser_span_from(parser, name.span), "'%s' takes %s", name.text,
                    arity == 1 ? "one argument" : "two arguments");
    parser_expect_closing(parser, ")", opening);
    if (is_cast)
        return build_cast(parser->scenario, parser_span_from(parser, name.span), first, cast);
    return checked_operation(parser, name.span, op, first, second);
}

static const Expr *parse_name(Parser *parser)
{
    const Token *name = &parser->token;
    const Variable *variable = g_hash_table_lookup(parser->visible, name->text);
    ElementType type = TYPE_INT64;
    if (token_is(&parser->next, "(") && (variable == NULL || operator_find(FORM_FUNCTION, name->text) != OP_NONE ||
                                         element_type_from_name(name->text, &type)))
        return parse_call(parser);
    if (variable == NULL && (token_is(name, "nan") || token_is(name, "inf"))) {
        const Scalar value = {.real64 = token_is(name, "nan") ? (double)NAN : (double)INFINITY};
        return build_constant(parser->scenario, parser_advance(parser).span, TYPE_DOUBLE, value);
    }
    return parse_reference(parser);
}

static const Expr *parse_parenthesised(Parser *parser)
{
    const Span opening = parser_advance(parser).span;
    ElementType cast = TYPE_INT64;
    if (parser->token.kind == TOKEN_NAME && token_is(&parser->next, ")") &&
        !g_hash_table_contains(parser->visible, parser->token.text) &&
        element_type_from_name(parser->token.text, &cast)) {
        parser_advance(parser);
        parser_advance(parser);
        const Expr *value = parse_unary(parser);
        return build_cast(parser->scenario, parser_span_from(parser, opening), value, cast);
    }
    const Expr *inner = parse_expression(parser);
    parser_expect_closing(parser, ")", opening);
    return inner;
}

static const Expr *parse_operand(Parser *parser)
{
    const Span start = parser->token.span;
    const Operator prefix =
        parser->token.kind == TOKEN_SYMBOL ? operator_find(FORM_PREFIX, parser->token.text) : OP_NONE;
    if (prefix != OP_NONE) {
        parser_advance(parser);
        return checked_operation(parser, start, prefix, parse_unary(parser), NULL);
    }
    if (parser_accept(parser, "+"))
        return parse_unary(parser);
    if (token_is(&parser->token, "("))
        return parse_parenthesised(parser);
    if (parser->token.kind == TOKEN_NAME)
        return parse_name(parser);
    const Token number = parser_expect_kind(parser, TOKEN_NUMBER, "a value");
    return build_constant(parser->scenario, number.span, number.type, number.value);
}

static const Expr *parse_unary(Parser *parser)
{
    parser_descend(parser);
    const Expr *expr = parse_operand(parser);
    parser_ascend(parser);
    return expr;
}

static const Expr *parse_infix(Parser *parser, int loosest)
{
    const Span start = parser->token.span;
    const Expr *left = parse_unary(parser);
    while (parser->token.kind == TOKEN_SYMBOL) {
        const Operator op = operator_find(FORM_INFIX, parser->token.text);
        const int precedence = operator_info(op)->precedence;
        if (precedence < loosest)
            break;
        parser_advance(parser);
        if (op == OP_MUL && token_is(&parser->token, "*"))
            parser_fail(parser, span_join(parser->previous, parser->token.span), "a power is written pow(a, b)");
        left = checked_operation(parser, start, op, left, parse_infix(parser, precedence + 1));
    }
    return left;
}

const Expr *parse_expression(Parser *parser)
{
    const Span start = parser->token.span;
    const Expr *condition = parse_infix(parser, 1);
    if (!parser_accept(parser, "?"))
        return condition;
    parser_descend(parser);
    const Expr *then = parse_expression(parser);
    parser_expect(parser, ":");
    const Expr *otherwise = parse_expression(parser);
    parser_ascend(parser);
    return build_choice(parser->scenario, parser_span_from(parser, start), condition, then, otherwise);
}
