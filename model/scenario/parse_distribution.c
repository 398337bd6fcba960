/* `distribute(block, *) onto(a, b) A, B` */
#include "model/scenario/parser.h"

static const Expr *parse_size(Parser *parser, const char *what)
{
    const Expr *size = parse_integer(parser, what);
    parser_require_parameters(parser, size, what);
    return size;
}

static void parse_tables(Parser *parser, Distribution *distribution, int count)
{
    parser_expect(parser, "(");
    for (int i = 0; i < count; i++) {
        if (i > 0)
            parser_expect(parser, ",");
        const Token name = parser_expect_kind(parser, TOKEN_NAME, "an array's name");
        const Variable *table = parser_resolve(parser, &name);
        if (table->dims != 1 || !element_is_integer(table->type))
            parser_fail(parser, name.span, "'%s' must be an array of integers with one dimension", name.text);
        distribution->tables[i] = build_reference(parser->scenario, name.span, table, NULL, 0);
    }
    parser_expect(parser, ")");
}

static void parse_format(Parser *parser, Distribution *distribution, int d)
{
    if (d == BOX_MAX_DIMS)
        parser_fail(parser, parser->token.span, "an array has at most %d dimensions", BOX_MAX_DIMS);
    if (parser_accept(parser, "*"))
        return;
    distribution->grid_dims++;
    if (parser_accept(parser, "block")) {
        distribution->format[d] = FORMAT_BLOCK;
        if (token_is(&parser->token, "("))
            parser_fail(parser, parser->token.span, "'block' takes no size\n  hint: cyclic(k) deals blocks of k");
        return;
    }
    const bool is_graph = parser_accept(parser, "graph");
    if (is_graph || parser_accept(parser, "indirect")) {
        distribution->format[d] = is_graph ? FORMAT_GRAPH : FORMAT_INDIRECT;
        parse_tables(parser, distribution, is_graph ? 2 : 1);
        return;
    }
    if (!parser_accept(parser, "cyclic"))
        parser_fail_expecting(parser, "'block', 'cyclic', 'indirect', 'graph' or '*'");
    distribution->format[d] = FORMAT_CYCLIC;
    distribution->block[d] = build_integer(parser->scenario, parser->previous, 1);
    if (parser_accept(parser, "(")) {
        distribution->block[d] = parse_size(parser, "a block's size");
        parser_expect(parser, ")");
    }
}

static void parse_grid(Parser *parser, Distribution *distribution)
{
    const Span start = parser_advance(parser).span;
    parser_expect(parser, "(");
    int count = 0;
    do
        distribution->grid[count++] = parse_size(parser, "a grid's size");
    while (count < distribution->grid_dims && parser_accept(parser, ","));
    if (count != distribution->grid_dims || token_is(&parser->token, ","))
        parser_fail(parser, parser_span_from(parser, start),
                    "'onto' takes one size for each of the %d distributed dimension%s", distribution->grid_dims,
                    distribution->grid_dims == 1 ? "" : "s");
    parser_expect(parser, ")");
}

static void distribute(Parser *parser, const Distribution *distribution, int dims, const Stmt *program)
{
    const Token name = parser_expect_kind(parser, TOKEN_NAME, "an array's name");
    const Variable *variable = parser_resolve(parser, &name);
    if (variable->dims == 0)
        parser_fail(parser, name.span, "'%s' is not an array", name.text);
    if (variable->dims != dims)
        parser_fail(parser, name.span, "'%s' has %d dimension%s, but the distribution has %d", name.text,
                    variable->dims, variable->dims == 1 ? "" : "s", dims);
    if (variable->distribution != NULL)
        parser_fail(parser, name.span, "'%s' is already distributed, at line %d", name.text,
                    source_line(parser->scenario->source, variable->distribution->span));
    if (stmt_mentions(program, variable))
        parser_fail(parser, name.span,
                    "'%s' is already in use\n  hint: a distribution holds for the whole run, so it comes first",
                    name.text);
    Variable *distributed = build_edit_variable(parser->scenario, variable);
    distributed->distribution = distribution->grid_dims > 0 ? distribution : NULL;
    distributed->is_tracked |= distribution->grid_dims > 0;
}

void parse_distribute(Parser *parser, Span start, Stmt *block)
{
    if (parser->around.in_block)
        parser_fail(parser, start, "'distribute' belongs at the top level, outside any block");
    Distribution *distribution = build_block(parser->scenario, sizeof(Distribution));
    parser_expect(parser, "(");
    int dims = 0;
    do
        parse_format(parser, distribution, dims++);
    while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    distribution->span = parser_span_from(parser, start);
    if (distribution->tables[0] != NULL && distribution->grid_dims > 1)
        parser_fail(parser, distribution->span,
                    "'indirect' and 'graph' name whole ranks, so the other dimensions must be '*'");
    if (token_is(&parser->token, "onto") && token_is(&parser->next, "("))
        parse_grid(parser, distribution);
    do
        distribute(parser, distribution, dims, block);
    while (parser_accept(parser, ","));
}
