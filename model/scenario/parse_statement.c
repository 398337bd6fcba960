#include "model/scenario/parser.h"

#include <string.h>

typedef enum { ANYWHERE = 0, NOT_IN_PARALLEL = 1, NOT_IN_MASTER = 2 } Confinement;

static Stmt *append(Parser *parser, Stmt *block, StmtKind kind, Span start)
{
    Stmt *stmt = build_stmt(parser->scenario, kind, start);
    g_ptr_array_add(block->items, stmt);
    return stmt;
}

const Stmt *parse_block(Parser *parser)
{
    Stmt *block = build_stmt(parser->scenario, STMT_BLOCK, parser->token.span);
    if (token_is(&parser->token, "="))
        parser_fail(parser, parser->token.span, "expected '{', not '='\n  hint: '==' compares");
    parser_expect(parser, "{");
    parser_descend(parser);
    const Surroundings around = parser->around;
    const guint outer = parser_open_scope(parser);
    parser->around.in_block = true;
    while (parser->token.kind != TOKEN_END && !token_is(&parser->token, "}"))
        parse_statement(parser, block);
    parser_expect_closing(parser, "}", block->span);
    parser_close_scope(parser, outer);
    parser->around = around;
    parser_ascend(parser);
    return block;
}

Token parse_range_index(Parser *parser)
{
    if (token_is(&parser->token, "(") || token_is(&parser->next, "="))
        parser_fail(parser, parser->token.span,
                    "a loop is written 'for i in lo .. hi { ... }', with both ends included");
    const Token name = parser_expect_kind(parser, TOKEN_NAME, "a name for the index");
    parser_expect(parser, "in");
    return name;
}

LoopRange parse_range_bounds(Parser *parser)
{
    LoopRange range = {.first = parse_integer(parser, "a loop's bound")};
    if (token_is(&parser->token, ":") || token_is(&parser->token, ","))
        parser_fail(parser, parser->token.span, "a range is written 'lo .. hi'");
    parser_expect(parser, "..");
    range.last = parse_integer(parser, "a loop's bound");
    range.step = parser_accept(parser, "step") ? parse_integer(parser, "a loop's step")
                                               : build_integer(parser->scenario, range.last->span, 1);
    return range;
}

static void parse_loop_body(Parser *parser, Stmt *loop, Surroundings around)
{
    loop->span = parser_span_from(parser, loop->span);
    parser->around.loop = loop;
    loop->body = parse_block(parser);
    parser->around = around;
}

static void parse_for(Parser *parser, Span start, Stmt *block)
{
    Stmt *loop = append(parser, block, STMT_FOR, start);
    const Surroundings around = parser->around;
    const Token name = parse_range_index(parser);
    loop->range = parse_range_bounds(parser);
    const guint outer = parser_open_scope(parser);
    loop->range.index = parser_declare_index(parser, &name);
    build_edit_variable(parser->scenario, loop->range.index)->range = &loop->range;
    parse_loop_body(parser, loop, around);
    parser_close_scope(parser, outer);
}

static bool is_changed_by(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer body)
{
    return stmt_writes(body, reference->variable);
}

static void parse_while(Parser *parser, Span start, Stmt *block)
{
    Stmt *loop = append(parser, block, STMT_WHILE, start);
    loop->value = build_condition(parser->scenario, parse_expression(parser));
    parse_loop_body(parser, loop, parser->around);
    loop->endless = !expr_visit_references(loop->value, is_changed_by, (gpointer)loop->body) && !loop_has_break(loop);
}

static void parse_if(Parser *parser, Span start, Stmt *block)
{
    Stmt *choice = append(parser, block, STMT_IF, start);
    choice->value = build_condition(parser->scenario, parse_expression(parser));
    choice->span = parser_span_from(parser, start);
    choice->body = parse_block(parser);
    if (!parser_at_keyword(parser, "else"))
        return;
    parser_advance(parser);
    if (!parser_accept(parser, "if")) {
        choice->otherwise = parse_block(parser);
        return;
    }
    Stmt *chained = build_stmt(parser->scenario, STMT_BLOCK, parser->previous);
    parser_descend(parser);
    parse_if(parser, parser->previous, chained);
    parser_ascend(parser);
    choice->otherwise = chained;
}

static void parse_break(Parser *parser, Span start, Stmt *block)
{
    const Surroundings *around = &parser->around;
    if (around->loop == NULL && (around->in_parallel || around->in_master))
        parser_fail(parser, start, "'break' can't leave %s", around->in_parallel ? "a parallel loop" : "'master'");
    if (around->loop == NULL)
        parser_fail(parser, start, "'break' is not inside a loop");
    append(parser, block, STMT_BREAK, start)->loop = around->loop;
}

static const Expr *note_written(Parser *parser, const Expr *target)
{
    const Variable *variable = target->variable;
    if (!variable_is_data(variable))
        parser_fail(parser, target->span, "'%s' is %s, and can't be changed", variable->name,
                    variable->role == ROLE_PARAMETER ? "a parameter" : "a loop's index");
    build_edit_variable(parser->scenario, variable)->is_written = true;
    return target;
}

static const Expr *parse_swapped(Parser *parser)
{
    const Token name = parser_expect_kind(parser, TOKEN_NAME, "an array's name");
    const Expr *array =
        note_written(parser, build_reference(parser->scenario, name.span, parser_resolve(parser, &name), NULL, 0));
    if (array->variable->dims == 0)
        parser_fail(parser, name.span, "'swap' takes arrays, and '%s' is a scalar; exchange scalars through a third",
                    array->variable->name);
    return array;
}

static void parse_swap(Parser *parser, Span start, Stmt *block)
{
    Stmt *swap = append(parser, block, STMT_SWAP, start);
    swap->target = parse_swapped(parser);
    parser_expect(parser, ",");
    swap->value = parse_swapped(parser);
    swap->span = parser_span_from(parser, start);
}

static void parse_master(Parser *parser, Span start, Stmt *block)
{
    const Surroundings around = parser->around;
    Stmt *master = append(parser, block, STMT_MASTER, start);
    parser->around.in_master = true;
    parser->around.loop = NULL;
    master->body = parse_block(parser);
    parser->around = around;
}

static void parse_print(Parser *parser, Span start, Stmt *block)
{
    Stmt *print = append(parser, block, STMT_PRINT, start);
    do {
        if (parser->token.kind == TOKEN_STRING) {
            Expr *text = build_expr(parser->scenario, EXPR_TEXT, parser->token.span, TYPE_INT64, NULL, 0);
            text->text = parser_advance(parser).text;
            g_ptr_array_add(print->items, text);
        } else {
            g_ptr_array_add(print->items, (gpointer)parse_expression(parser));
        }
    } while (parser_accept(parser, ","));
    print->span = parser_span_from(parser, start);
}

static void parse_barrier(Parser *parser, Span start, Stmt *block)
{
    append(parser, block, STMT_BARRIER, start);
}

static void parse_work(Parser *parser, Span start, Stmt *block)
{
    const Expr *flops = parse_expression(parser);
    if (element_info(flops->type)->family == FAMILY_COMPLEX)
        parser_fail(parser, flops->span, "'work' takes a number of flops, not a complex number");
    append(parser, block, STMT_WORK, parser_span_from(parser, start))->value =
        build_conversion(parser->scenario, flops, TYPE_DOUBLE);
}

static const struct {
    const char *keyword;
    void (*parse)(Parser *parser, Span start, Stmt *block);
    unsigned placement;
} statements[] = {
    {"for", parse_for, ANYWHERE},
    {"while", parse_while, ANYWHERE},
    {"if", parse_if, ANYWHERE},
    {"break", parse_break, ANYWHERE},
    {"work", parse_work, ANYWHERE},
    {"parallel", parse_parallel, NOT_IN_MASTER},
    {"pipeline", parse_pipeline, NOT_IN_PARALLEL | NOT_IN_MASTER},
    {"master", parse_master, NOT_IN_PARALLEL},
    {"print", parse_print, NOT_IN_PARALLEL},
    {"swap", parse_swap, NOT_IN_PARALLEL | NOT_IN_MASTER},
    {"barrier", parse_barrier, NOT_IN_PARALLEL | NOT_IN_MASTER},
    {"forall", parse_forall, NOT_IN_PARALLEL | NOT_IN_MASTER},
    {"distribute", parse_distribute, ANYWHERE},
    {"shadow", parse_shadow, ANYWHERE},
    {"exchange", parse_exchange, NOT_IN_PARALLEL | NOT_IN_MASTER},
    {"wait", parse_wait, NOT_IN_PARALLEL | NOT_IN_MASTER},
};

static bool parse_keyword_statement(Parser *parser, Stmt *block)
{
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        if (!parser_at_keyword(parser, statements[i].keyword))
            continue;
        const Span start = parser_advance(parser).span;
        if (parser->around.in_parallel && (statements[i].placement & NOT_IN_PARALLEL))
            parser_fail(parser, start, "'%s' can't stand inside a parallel loop", statements[i].keyword);
        if (parser->around.in_master && (statements[i].placement & NOT_IN_MASTER))
            parser_fail(parser, start, "'%s' can't stand inside 'master'", statements[i].keyword);
        statements[i].parse(parser, start, block);
        return true;
    }
    return false;
}

/* The operator of "op=", "++" or "--"; OP_NONE for "=". */
static Operator parse_assigning_operator(Parser *parser)
{
    if (parser_accept(parser, "="))
        return OP_NONE;
    const char *symbol = parser->token.kind == TOKEN_SYMBOL ? parser->token.text : "";
    const bool compound = g_str_has_suffix(symbol, "=") || strcmp(symbol, "++") == 0 || strcmp(symbol, "--") == 0;
    const Operator op =
        compound && operator_find(FORM_INFIX, symbol) == OP_NONE
            ? operator_find(FORM_INFIX, build_string(parser->scenario, g_strndup(symbol, strlen(symbol) - 1)))
            : OP_NONE;
    if (op == OP_NONE)
        parser_fail_expecting(parser, "'=' or an operator such as '+='");
    parser_advance(parser);
    return op;
}

void parse_assignment(Parser *parser, Stmt *block)
{
    Scenario *scenario = parser->scenario;
    const Expr *target = note_written(parser, parse_reference(parser));
    const bool by_one = token_is(&parser->token, "++") || token_is(&parser->token, "--");
    Operator op = parse_assigning_operator(parser);
    const Expr *value = by_one ? build_integer(scenario, parser->previous, 1) : parse_expression(parser);
    const Span span = parser_span_from(parser, target->span);
    parser_check_operand(parser, op, target);
    parser_check_operand(parser, op, value);
    if (op == OP_AND || op == OP_OR) {
        value = build_operation(scenario, span, op, target, value);
        op = OP_NONE;
    } else if (op == OP_NONE && value->kind == EXPR_OPERATION && value->count == 2 &&
               operator_info(value->op)->result == RESULT_SAME &&
               expr_equal(expr_unconverted(value->operand[0]), target)) {
        /* "v = v op e" is "v op= e", which accumulates faster. */
        op = value->op;
        value = value->operand[1];
    }
    g_ptr_array_add(block->items, build_assignment(scenario, span, target, op, value));
}

static _Noreturn void fail_unknown_statement(Parser *parser)
{
    static const char *const others[] = {"param", "assume", "init", "expect", "platform", "double", "float", "long"};
    const char *keywords[G_N_ELEMENTS(statements) + G_N_ELEMENTS(others)];
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        keywords[i] = i < G_N_ELEMENTS(statements) ? statements[i].keyword : others[i - G_N_ELEMENTS(statements)];
    if (parser->token.kind != TOKEN_NAME)
        parser_fail_expecting(parser, "a statement");
    parser_fail(parser, parser->token.span, "'%s' doesn't start a statement or a declaration%s", parser->token.text,
                parser_suggest(parser, parser->token.text, keywords, G_N_ELEMENTS(keywords)));
}

void parse_statement(Parser *parser, Stmt *block)
{
    if (parser_accept(parser, ";") || parse_setting(parser) || parse_keyword_statement(parser, block))
        return;
    ElementType type = TYPE_INT64;
    const bool is_name = parser->token.kind == TOKEN_NAME;
    if (is_name && !parser_at_assignment(parser) && element_type_from_name(parser->token.text, &type)) {
        parser_advance(parser);
        parse_variables(parser, type, block);
    } else if (parser_at_assignment(parser) ||
               (is_name && g_hash_table_contains(parser->visible, parser->token.text))) {
        parse_assignment(parser, block);
    } else {
        fail_unknown_statement(parser);
    }
}
