/* `parallel for` and `pipeline for`: their ranges and clauses. */
#include "model/scenario/parser.h"

/* A loop being parsed. Its header evaluates the bounds and the schedule once, into hidden scalars. */
typedef struct {
    Parser *parser;
    ParallelLoop *loop;
    Stmt *header;
    bool scheduled, tiled;
} LoopDraft;

static void refuse_own_indices(const LoopDraft *draft, const Expr *expr, const char *message)
{
    for (int d = 0; d < draft->loop->dims; d++) {
        const Expr *found = expr_find_reference(expr, draft->loop->range[d].index);
        if (found != NULL)
            parser_fail(draft->parser, found->span, "'%s' %s", found->variable->name, message);
    }
}

static void parse_ranges(const LoopDraft *draft)
{
    Parser *parser = draft->parser;
    ParallelLoop *loop = draft->loop;
    do {
        const Token name = parse_range_index(parser);
        if (loop->dims == BOX_MAX_DIMS)
            parser_fail(parser, name.span, "a parallel loop has at most %d ranges", BOX_MAX_DIMS);
        const Variable *inner_index = parser->around.inner_index;
        parser->around.inner_index = loop->dims > 0 ? loop->range[0].index->outer_index : inner_index;
        LoopRange range = parse_range_bounds(parser);
        parser->around.inner_index = inner_index;
        const Expr *bounds[] = {range.first, range.last, range.step};
        for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
            refuse_own_indices(draft, bounds[i],
                               "belongs to another range of this loop\n  hint: write an inner 'for' instead");
        range.index = parser_declare_index(parser, &name);
        loop->chunk_lo[loop->dims] = build_variable(parser->scenario, "(lo)", name.span, ROLE_CONTROL, TYPE_INT64);
        loop->chunk_hi[loop->dims] = build_variable(parser->scenario, "(hi)", name.span, ROLE_CONTROL, TYPE_INT64);
        loop->range[loop->dims++] = build_hidden_range(parser->scenario, draft->header, &range);
    } while (parser_accept(parser, ","));
}

static const Expr *parse_header_value(const LoopDraft *draft, const char *what)
{
    const Expr *value = parse_integer(draft->parser, what);
    refuse_own_indices(draft, value, "has no value before the loop starts");
    return build_hidden_copy(draft->parser->scenario, draft->header, value);
}

static void parse_schedule(LoopDraft *draft)
{
    Parser *parser = draft->parser;
    if (draft->scheduled)
        parser_fail(parser, parser->previous, "this loop already has a schedule");
    draft->scheduled = true;
    parser_expect(parser, "(");
    if (!parser_accept(parser, "static"))
        parser_fail_expecting(parser, "'static', the only kind of schedule");
    if (parser_accept(parser, ","))
        draft->loop->chunk_size = parse_header_value(draft, "a chunk size");
    parser_expect(parser, ")");
}

static void parse_onto(LoopDraft *draft)
{
    Parser *parser = draft->parser;
    const Span start = parser->previous;
    if (draft->loop->grid[0] != NULL)
        parser_fail(parser, start, "this loop already has an 'onto'");
    parser_expect(parser, "(");
    int count = 0;
    do
        draft->loop->grid[count++] = parse_header_value(draft, "a grid's size");
    while (count < draft->loop->dims && parser_accept(parser, ","));
    if (count != draft->loop->dims || token_is(&parser->token, ","))
        parser_fail(parser, parser_span_from(parser, start), "'onto' takes one size for each of the loop's %d range%s",
                    draft->loop->dims, draft->loop->dims == 1 ? "" : "s");
    parser_expect(parser, ")");
}

static void parse_tile(LoopDraft *draft)
{
    Parser *parser = draft->parser;
    const Span start = parser->previous;
    if (!draft->loop->is_pipeline)
        parser_fail(parser, start, "'tile' belongs to a 'pipeline for'");
    if (draft->tiled)
        parser_fail(parser, start, "this loop already has a 'tile'");
    draft->tiled = true;
    parser_expect(parser, "(");
    int count = 0;
    do
        draft->loop->tile[count++] = parser_accept(parser, "*") ? NULL : parse_header_value(draft, "a tile's size");
    while (count < draft->loop->dims && parser_accept(parser, ","));
    if (count != draft->loop->dims || token_is(&parser->token, ","))
        parser_fail(parser, parser_span_from(parser, start),
                    "'tile' takes a size or '*' for each of the loop's %d range%s", draft->loop->dims,
                    draft->loop->dims == 1 ? "" : "s");
    parser_expect(parser, ")");
}

static const Variable *parse_clause_variable(Parser *parser)
{
    const Token name = parser_expect_kind(parser, TOKEN_NAME, "a variable's name");
    const Variable *variable = parser_resolve(parser, &name);
    if (!variable_is_data(variable))
        parser_fail(parser, name.span, "'%s' is not a variable", name.text);
    g_hash_table_add(parser->used, (gpointer)variable);
    return variable;
}

static ReduceOp parse_reduce_op(Parser *parser)
{
    for (ReduceOp op = 0; op < REDUCE_COUNT; op++)
        if (parser_accept(parser, reduce_info(op)->symbol))
            return op;
    parser_fail_expecting(parser, "one of + * min max & | ^ && ||");
}

static void parse_reduction(LoopDraft *draft)
{
    Parser *parser = draft->parser;
    parser_expect(parser, "(");
    const ReduceOp op = parse_reduce_op(parser);
    parser_expect(parser, ":");
    do {
        const Variable *variable = parse_clause_variable(parser);
        if (parallel_find_reduction(draft->loop, variable) != NULL)
            parser_fail(parser, parser->previous, "'%s' is already in a reduction of this loop", variable->name);
        if (reduce_info(op)->combine[variable->type] == NULL)
            parser_fail(parser, parser->previous, "'%s' can't reduce '%s', which is a %s", reduce_info(op)->symbol,
                        variable->name, element_info(variable->type)->name);
        Reduction *reduction = build_block(parser->scenario, sizeof(Reduction));
        *reduction = (Reduction){variable, op, parser->previous};
        g_ptr_array_add(draft->loop->reductions, reduction);
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
}

static const Expr *parse_region_bound(const LoopDraft *draft)
{
    const Expr *bound = parse_integer(draft->parser, "a region's bound");
    refuse_own_indices(draft, bound, "takes many values in a chunk\n  hint: add '.lo' or '.hi' for its ends");
    expr_list_references(bound, draft->parser->clause_reads);
    return bound;
}

static RegionDimension parse_region_dimension(const LoopDraft *draft)
{
    Parser *parser = draft->parser;
    if (parser_accept(parser, "*"))
        return (RegionDimension){NULL, NULL, NULL};
    RegionDimension dimension = {.lo = parse_region_bound(draft)};
    if (token_is(&parser->token, ":"))
        parser_fail(parser, parser->token.span, "a range is written 'lo .. hi'");
    const bool is_range = parser_accept(parser, "..");
    dimension.hi = is_range ? parse_region_bound(draft) : dimension.lo;
    dimension.step = is_range && parser_accept(parser, "step") ? parse_region_bound(draft)
                                                               : build_integer(parser->scenario, parser->previous, 1);
    return dimension;
}

static void parse_regions(const LoopDraft *draft, RegionClauseKind kind)
{
    Parser *parser = draft->parser;
    if (draft->loop->is_pipeline)
        parser_fail(parser, parser->previous, "a pipeline's regions are inferred, tile by tile, and can't be declared");
    if (parser->around.in_parallel)
        parser_fail(parser, parser->previous, "a nested parallel loop runs on one rank, so it has no regions");
    parser->around.region_clause_of = draft->loop;
    do {
        const Span start = parser->token.span;
        RegionClause *clause = build_block(parser->scenario, sizeof(RegionClause));
        *clause = (RegionClause){.kind = kind, .variable = parse_clause_variable(parser)};
        int count = 0;
        for (; count < clause->variable->dims && parser_accept(parser, "["); count++) {
            clause->dimension[count] = parse_region_dimension(draft);
            parser_expect(parser, "]");
        }
        parser_check_subscript_count(parser, parser_span_from(parser, start), clause->variable,
                                     count + token_is(&parser->token, "["));
        g_ptr_array_add(draft->loop->regions, clause);
    } while (parser_accept(parser, ","));
    parser->around.region_clause_of = NULL;
}

static void parse_recv(LoopDraft *draft)
{
    parse_regions(draft, CLAUSE_RECV);
}

static void parse_send(LoopDraft *draft)
{
    parse_regions(draft, CLAUSE_SEND);
}

static const Expr *parse_home_subscript(Parser *parser, const Variable *variable, int d)
{
    if (!parser_accept(parser, "*")) {
        const Expr *subscript = parse_integer(parser, "a subscript");
        if (variable->distribution->format[d] != FORMAT_WHOLE)
            return subscript;
    } else if (variable->distribution->format[d] != FORMAT_WHOLE) {
        parser_fail(parser, parser->previous, "this dimension of '%s' is distributed, so it needs a subscript",
                    variable->name);
    }
    return variable->lo[d];
}

static void parse_on(LoopDraft *draft)
{
    Parser *parser = draft->parser;
    if (draft->loop->home != NULL)
        parser_fail(parser, parser->previous, "this loop already has an 'on'");
    const Span start = parser->token.span;
    const Variable *variable = parse_clause_variable(parser);
    if (variable->distribution == NULL)
        parser_fail(parser, start, "'on' takes an element of a distributed array, and '%s' is not one", variable->name);
    const Expr *subscripts[BOX_MAX_DIMS];
    int count = 0;
    for (; count < variable->dims && parser_accept(parser, "["); count++) {
        subscripts[count] = parse_home_subscript(parser, variable, count);
        parser_expect(parser, "]");
    }
    const Span span = parser_span_from(parser, start);
    parser_check_subscript_count(parser, span, variable, count + token_is(&parser->token, "["));
    draft->loop->home = build_reference(parser->scenario, span, variable, subscripts, count);
    g_ptr_array_add(parser->placed_loops, draft->loop);
    for (int d = 0; d < count; d++)
        expr_list_references(subscripts[d], parser->clause_reads);
}

static void parse_expand(LoopDraft *draft)
{
    draft->loop->expand = parse_expansion(draft->parser, draft->loop, draft->header);
}

static void parse_clause(LoopDraft *draft)
{
    static const char *const keywords[] = {"schedule", "onto", "reduction", "recv", "send", "on", "expand", "tile"};
    static void (*const parse[])(LoopDraft *) = {parse_schedule, parse_onto, parse_reduction, parse_recv,
                                                 parse_send,     parse_on,   parse_expand,    parse_tile};
    Parser *parser = draft->parser;
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        if (parser_accept(parser, keywords[i])) {
            parse[i](draft);
            return;
        }
    }
    const Token *name = &parser->token;
    parser_fail(parser, name->span, "expected a clause or '{', not '%s'%s", name->text,
                token_is(name, "private") ? "\n  hint: a variable declared inside the loop is private"
                                          : parser_suggest(parser, name->text, keywords, G_N_ELEMENTS(keywords)));
}

static void check_regions_are_fixed(Parser *parser, const Stmt *stmt, guint first_read)
{
    for (guint i = first_read; i < parser->clause_reads->len; i++) {
        const Expr *read = parser->clause_reads->pdata[i];
        if (stmt_writes(stmt, read->variable))
            parser_fail(parser, read->span, "a clause can't depend on '%s', which the loop writes",
                        read->variable->name);
    }
}

static bool find_shadowed_write(const Expr *reference, bool is_write, gpointer found)
{
    *(const Expr **)found = reference;
    return is_write && reference->variable->shadow != NULL;
}

static void check_pipeline(Parser *parser, const Stmt *stmt)
{
    const Expr *found = NULL;
    if (stmt->parallel->expand != NULL)
        parser_fail(parser, stmt->span, "a pipeline runs each iteration once, so it can't go with 'expand'");
    if (stmt_visit_references(stmt, find_shadowed_write, (gpointer)&found))
        parser_fail(parser, found->span, "a pipeline sends its own results, so it can't write '%s', which has a shadow",
                    found->variable->name);
}

static void parse_loop(Parser *parser, Span start, Stmt *block, bool is_pipeline)
{
    Scenario *scenario = parser->scenario;
    parser_expect(parser, "for");
    if (parser->around.in_pipeline)
        parser_fail(parser, start, "'parallel' can't stand inside a pipeline\n  hint: write a plain 'for'");
    LoopDraft draft = {.parser = parser,
                       .loop = build_block(scenario, sizeof(ParallelLoop)),
                       .header = build_stmt(scenario, STMT_BLOCK, start)};
    draft.loop->is_pipeline = is_pipeline;
    draft.loop->regions = build_list(scenario);
    draft.loop->reductions = build_list(scenario);

    const Surroundings around = parser->around;
    const guint outer = parser_open_scope(parser);
    const guint first_read = parser->clause_reads->len;
    parse_ranges(&draft);
    Stmt *stmt = build_stmt(scenario, STMT_PARALLEL, parser_span_from(parser, start));
    stmt->parallel = draft.loop;
    while (parser->token.kind == TOKEN_NAME)
        parse_clause(&draft);
    if (draft.loop->home != NULL && (draft.scheduled || draft.loop->grid[0] != NULL))
        parser_fail(parser, draft.loop->home->span, "'on' places the iterations, so it can't go with '%s'",
                    draft.scheduled ? "schedule" : "onto");
    parser->around.in_parallel = true;
    parser->around.in_pipeline = is_pipeline;
    parser->around.loop = NULL;
    stmt->body = parse_block(parser);
    parser_close_scope(parser, outer);
    parser->around = around;

    if (is_pipeline)
        check_pipeline(parser, stmt);
    parser_check_reductions(parser, stmt);
    parser_check_expansion(parser, stmt);
    check_regions_are_fixed(parser, stmt, first_read);
    g_ptr_array_add(block->items, draft.header);
    g_ptr_array_add(block->items, stmt);
}

void parse_parallel(Parser *parser, Span start, Stmt *block)
{
    parse_loop(parser, start, block, false);
}

void parse_pipeline(Parser *parser, Span start, Stmt *block)
{
    parse_loop(parser, start, block, true);
}
