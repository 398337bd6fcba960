/* `forall`. Each assignment becomes a statement of its own, since each may be computed on other ranks. */
#include "model/scenario/forall.h"
#include "model/scenario/parser.h"

enum { MAX_ASSIGNMENTS = 256 };

static bool is_array(const Expr *reference, G_GNUC_UNUSED bool is_write, G_GNUC_UNUSED gpointer data)
{
    return reference->variable->dims > 0;
}

/* A forall can't change a scalar, so only a bound that reads an array needs to be kept. */
static void parse_ranges(Parser *parser, ParallelLoop *loop, Stmt *header)
{
    if (token_is(&parser->token, "("))
        parser_fail_expecting(parser, "an index");
    do {
        const Token name = parse_range_index(parser);
        if (loop->dims == BOX_MAX_DIMS)
            parser_fail(parser, name.span, "a forall has at most %d ranges", BOX_MAX_DIMS);
        LoopRange range = parse_range_bounds(parser);
        const Expr **bounds[] = {&range.first, &range.last, &range.step};
        for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
            if (expr_uses_index(*bounds[i], loop))
                range.is_dependent = true;
            else if (expr_visit_references(*bounds[i], is_array, NULL))
                *bounds[i] = build_hidden_copy(parser->scenario, header, *bounds[i]);
        }
        range.index = parser_declare_index(parser, &name);
        loop->range[loop->dims++] = range;
    } while (parser_accept(parser, ","));
}

/* "a op= e" reads its target like any operand, so it is spelled out, with a node of its own for the store. */
static const Stmt *plain_assignment(Parser *parser, const Stmt *stmt)
{
    Scenario *scenario = parser->scenario;
    const Expr *read = stmt->target;
    if (read->variable->dims == 0)
        parser_fail(parser, read->span,
                    "a forall assigns to array elements, and '%s' is a scalar\n"
                    "  hint: to accumulate, use a parallel loop with a reduction",
                    read->variable->name);
    Expr *target = build_reference(scenario, read->span, read->variable, read->operand, read->count);
    target->inner_index = read->inner_index;
    return build_assignment(scenario, stmt->span, target, OP_NONE,
                            stmt->op == OP_NONE ? stmt->value
                                                : build_operation(scenario, stmt->span, stmt->op, read, stmt->value));
}

static const GPtrArray *parse_assignments(Parser *parser)
{
    const Span opening = parser->token.span;
    Stmt *block = build_stmt(parser->scenario, STMT_BLOCK, opening);
    parser_expect(parser, "{");
    while (parser->token.kind != TOKEN_END && !token_is(&parser->token, "}")) {
        if (parser_accept(parser, ";"))
            continue;
        const bool is_name = parser->token.kind == TOKEN_NAME;
        if (!parser_at_assignment(parser) && !(is_name && g_hash_table_contains(parser->visible, parser->token.text)))
            parser_fail(parser, parser->token.span, "a forall holds only assignments%s",
                        token_is(&parser->token, "if") ? "\n  hint: write a mask, as in 'forall i in 1 .. N where c'"
                                                       : "");
        if (block->items->len == MAX_ASSIGNMENTS)
            parser_fail(parser, parser->token.span, "a forall holds at most %d assignments", MAX_ASSIGNMENTS);
        parse_assignment(parser, block);
        gpointer *last = &block->items->pdata[block->items->len - 1];
        *last = (gpointer)plain_assignment(parser, *last);
    }
    parser_expect_closing(parser, "}", opening);
    return block->items;
}

static void check_ranges_are_fixed(Parser *parser, const ParallelLoop *loop, const Variable *written)
{
    for (int d = 0; d < loop->dims; d++) {
        const Expr *bounds[] = {loop->range[d].first, loop->range[d].last, loop->range[d].step};
        for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
            const Expr *found = expr_find_reference(bounds[i], written);
            if (found != NULL)
                parser_fail(parser, found->span,
                            "a range that uses an index can't read '%s', which the forall writes before its last "
                            "assignment",
                            written->name);
        }
    }
}

static Stmt *forall_statement(Scenario *scenario, Span span, const ParallelLoop *loop)
{
    Stmt *stmt = build_stmt(scenario, STMT_FORALL, span);
    stmt->parallel = loop;
    return stmt;
}

/* Each assignment evaluates the mask for itself, until one changes what the mask reads: the rest save theirs first. */
static void append_statements(Parser *parser, Stmt *block, const Stmt *written, const GPtrArray *assignments)
{
    Scenario *scenario = parser->scenario;
    GPtrArray *statements = build_list(scenario);
    const guint first = block->items->len;
    bool mask_changes = false;
    for (guint i = 0; i < assignments->len; i++) {
        ParallelLoop *loop = build_block(scenario, sizeof(ParallelLoop));
        *loop = *written->parallel;
        Stmt *stmt = forall_statement(scenario, written->span, loop);
        Stmt *masking = mask_changes ? forall_statement(scenario, written->span, loop) : stmt;
        masking->value = written->value;
        stmt->body = assignments->pdata[i];
        if (mask_changes) {
            stmt->mask_from = masking;
            g_ptr_array_add(block->items, masking);
        }
        g_ptr_array_add(statements, stmt);

        const Variable *changed = forall_left(stmt)->variable;
        mask_changes |= written->value != NULL && expr_find_reference(written->value, changed) != NULL;
        if (i + 1 < assignments->len)
            check_ranges_are_fixed(parser, loop, changed);
    }
    g_ptr_array_extend(block->items, statements, NULL, NULL);
    for (guint i = first; i < block->items->len; i++)
        ((Stmt *)block->items->pdata[i])->origin = block->items->pdata[first];
}

void parse_forall(Parser *parser, Span start, Stmt *block)
{
    Scenario *scenario = parser->scenario;
    ParallelLoop loop = {.regions = build_list(scenario), .reductions = build_list(scenario)};
    Stmt *header = build_stmt(scenario, STMT_BLOCK, start);
    const Surroundings around = parser->around;
    const guint outer = parser_open_scope(parser);
    parse_ranges(parser, &loop, header);
    const Expr *mask = parser_accept(parser, "where") ? build_condition(scenario, parse_expression(parser)) : NULL;
    const Stmt written = {.span = parser_span_from(parser, start), .parallel = &loop, .value = mask};
    const GPtrArray *assignments = parse_assignments(parser);
    parser_close_scope(parser, outer);
    parser->around = around;

    if (header->items->len > 0)
        g_ptr_array_add(block->items, header);
    append_statements(parser, block, &written, assignments);
}
