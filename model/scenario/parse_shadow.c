/* `shadow(1, 0:2) u`, `exchange u width(1, 1:0) corners periodic async`, `wait u`, and the clause `expand(1, 1)`. */
#include "model/scenario/forall.h"
#include "model/scenario/parser.h"

/* A list in parentheses, with an item for each dimension. */
typedef struct {
    Span span;
    int count;
    const Expr *first[BOX_MAX_DIMS], *second[BOX_MAX_DIMS]; /* the same unless written `first:second` */
} DimensionList;

/* Without a header, it has to follow from parameters. */
static const Expr *parse_item(Parser *parser, const char *what, Stmt *header)
{
    const Expr *item = parse_integer(parser, what);
    if (header == NULL)
        parser_require_parameters(parser, item, what);
    return expr_find_variable(item) != NULL ? build_hidden_copy(parser->scenario, header, item) : item;
}

static DimensionList parse_list(Parser *parser, const char *what, bool has_sides, Stmt *header)
{
    DimensionList list = {.span = parser->previous};
    parser_expect(parser, "(");
    do {
        if (list.count == BOX_MAX_DIMS)
            parser_fail(parser, parser->token.span, "an array has at most %d dimensions", BOX_MAX_DIMS);
        const Expr *first = list.first[list.count] = parse_item(parser, what, header);
        list.second[list.count++] = has_sides && parser_accept(parser, ":") ? parse_item(parser, what, header) : first;
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    list.span = parser_span_from(parser, list.span);
    return list;
}

static void check_count(Parser *parser, const DimensionList *list, const Variable *array)
{
    if (list->count != array->dims)
        parser_fail(parser, list->span, "'%s' has %d dimension%s, but this list has %d", array->name, array->dims,
                    array->dims == 1 ? "" : "s", list->count);
}

static ShadowClause *clause_new(Parser *parser, const DimensionList *widths)
{
    ShadowClause *clause = build_block(parser->scenario, sizeof(ShadowClause));
    clause->span = widths->span;
    memcpy(clause->below, widths->first, sizeof clause->below);
    memcpy(clause->above, widths->second, sizeof clause->above);
    return clause;
}

/* After `periodic`. Returns a list without items if it stands alone, for all dimensions. */
static DimensionList parse_periodic(Parser *parser, const Expr **periodic, Stmt *header)
{
    const DimensionList flags =
        token_is(&parser->token, "(") ? parse_list(parser, "a flag", false, header) : (DimensionList){0};
    for (int d = 0; d < BOX_MAX_DIMS; d++)
        periodic[d] = flags.count > 0 ? flags.first[d] : build_integer(parser->scenario, parser->previous, 1);
    return flags;
}

static const Variable *parse_array(Parser *parser)
{
    const Token name = parser_expect_kind(parser, TOKEN_NAME, "an array's name");
    const Variable *array = parser_resolve(parser, &name);
    if (array->dims == 0)
        parser_fail(parser, name.span, "'%s' is not an array", name.text);
    return array;
}

static void check_has_blocks(Parser *parser, const Variable *array)
{
    if (array->distribution->tables[0] != NULL)
        parser_fail(parser, parser->previous, "'%s' is dealt out by a table, so it has no blocks to lie beside",
                    array->name);
}

void parse_shadow(Parser *parser, Span start, Stmt *block)
{
    if (parser->around.in_block)
        parser_fail(parser, start, "'shadow' belongs at the top level, outside any block");
    const DimensionList widths = parse_list(parser, "a shadow's width", true, NULL);
    ShadowClause *shadow = clause_new(parser, &widths);
    do {
        const Variable *array = parse_array(parser);
        if (array->distribution == NULL)
            parser_fail(parser, parser->previous,
                        "'%s' is not distributed, so it has no shadow\n  hint: 'distribute' comes first", array->name);
        check_has_blocks(parser, array);
        check_count(parser, &widths, array);
        if (array->shadow != NULL)
            parser_fail(parser, parser->previous, "'%s' already has a shadow, at line %d", array->name,
                        source_line(parser->scenario->source, array->shadow->span));
        if (stmt_mentions(block, array))
            parser_fail(parser, parser->previous,
                        "'%s' is already in use\n  hint: a shadow is there for the whole run, so it comes first",
                        array->name);
        build_edit_variable(parser->scenario, array)->shadow = shadow;
    } while (parser_accept(parser, ","));
}

static Stmt *parse_shadowed_arrays(Parser *parser, StmtKind kind, Span start)
{
    Stmt *stmt = build_stmt(parser->scenario, kind, start);
    do {
        const Variable *array = parse_array(parser);
        if (array->shadow == NULL)
            parser_fail(parser, parser->previous,
                        "'%s' has no shadow\n  hint: declare one after its 'distribute', as in 'shadow(1%s) %s'",
                        array->name, array->dims > 1 ? ", ..." : "", array->name);
        if (stmt_mentions(stmt, array))
            parser_fail(parser, parser->previous, "'%s' is named twice", array->name);
        g_hash_table_add(parser->used, (gpointer)array);
        g_ptr_array_add(stmt->items, build_reference(parser->scenario, parser->previous, array, NULL, 0));
    } while (parser_accept(parser, ","));
    stmt->span = parser_span_from(parser, start);
    return stmt;
}

/* A variable of that name may start the next statement. */
static bool accept_clause(Parser *parser, const char *keyword, bool is_given)
{
    if (!parser_at_keyword(parser, keyword))
        return false;
    if (is_given)
        parser_fail(parser, parser->token.span, "this exchange already has '%s'", keyword);
    parser_advance(parser);
    return true;
}

/* A word that is left on the exchange's line and can't start a statement is a misspelt clause. */
static void refuse_unknown_clause(Parser *parser)
{
    static const char *const keywords[] = {"width", "corners", "periodic", "async"};
    const Source *source = parser->scenario->source;
    const Token *word = &parser->token;
    if (word->kind != TOKEN_NAME || source_line(source, word->span) != source_line(source, parser->previous) ||
        g_hash_table_contains(parser->visible, word->text))
        return;
    const char *hint = parser_suggest(parser, word->text, keywords, G_N_ELEMENTS(keywords));
    if (*hint != '\0')
        parser_fail(parser, word->span, "'%s' is no clause of an exchange%s", word->text, hint);
}

void parse_exchange(Parser *parser, Span start, Stmt *block)
{
    Stmt *stmt = parse_shadowed_arrays(parser, STMT_EXCHANGE, start);
    Stmt *header = build_stmt(parser->scenario, STMT_BLOCK, stmt->span);
    DimensionList widths = {.span = stmt->span};
    DimensionList flags = {0};
    const Expr *periodic[BOX_MAX_DIMS] = {NULL};
    bool corners = false;
    for (;;) {
        if (accept_clause(parser, "width", widths.count > 0))
            widths = parse_list(parser, "a width", true, header);
        else if (accept_clause(parser, "periodic", periodic[0] != NULL))
            flags = parse_periodic(parser, periodic, header);
        else if (accept_clause(parser, "corners", corners))
            corners = true;
        else if (accept_clause(parser, "async", stmt->is_async))
            stmt->is_async = true;
        else
            break;
    }
    refuse_unknown_clause(parser);
    for (guint i = 0; i < stmt->items->len; i++) {
        const Variable *array = stmt_listed_array(stmt, i);
        if (widths.count > 0)
            check_count(parser, &widths, array);
        if (flags.count > 0)
            check_count(parser, &flags, array);
    }
    ShadowClause *ghosts = clause_new(parser, &widths);
    memcpy(ghosts->periodic, periodic, sizeof periodic);
    ghosts->corners = corners;
    stmt->ghosts = ghosts;
    stmt->span = parser_span_from(parser, start);
    if (header->items->len > 0)
        g_ptr_array_add(block->items, header);
    g_ptr_array_add(block->items, stmt);
}

void parse_wait(Parser *parser, Span start, Stmt *block)
{
    g_ptr_array_add(block->items, parse_shadowed_arrays(parser, STMT_WAIT, start));
}

/* The list may leave out the dimensions that aren't distributed, as `on A[i][*] expand(1)` does. */
static void spread_over_dimensions(Parser *parser, DimensionList *list, const Variable *array)
{
    if (list->count != array->distribution->grid_dims) {
        check_count(parser, list, array);
        return;
    }
    const Expr *zero = build_integer(parser->scenario, list->span, 0);
    for (int d = array->dims - 1; d >= 0; d--) {
        const bool is_listed = array->distribution->format[d] != FORMAT_WHOLE;
        list->count -= is_listed;
        list->first[d] = is_listed ? list->first[list->count] : zero;
        list->second[d] = is_listed ? list->second[list->count] : zero;
    }
    list->count = array->dims;
}

static bool uses_own_index(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer loop)
{
    return reference->variable->definition != NULL && expr_uses_index(reference->variable->definition, loop);
}

const ShadowClause *parse_expansion(Parser *parser, const ParallelLoop *loop, Stmt *header)
{
    if (parser->around.in_parallel)
        parser_fail(parser, parser->previous, "a nested parallel loop runs on one rank, so it can't expand");
    if (loop->home == NULL)
        parser_fail(parser, parser->previous, "'expand' comes after 'on', which says whose block it expands");
    if (loop->expand != NULL)
        parser_fail(parser, parser->previous, "this loop already has an 'expand'");
    check_has_blocks(parser, loop->home->variable);
    DimensionList widths = parse_list(parser, "a width", true, header);
    spread_over_dimensions(parser, &widths, loop->home->variable);
    ShadowClause *expand = clause_new(parser, &widths);
    expand->corners = true;
    DimensionList flags =
        parser_accept(parser, "periodic") ? parse_periodic(parser, expand->periodic, header) : (DimensionList){0};
    if (flags.count > 0) {
        spread_over_dimensions(parser, &flags, loop->home->variable);
        memcpy(expand->periodic, flags.first, sizeof flags.first);
    }
    if (shadow_clause_visit_references(expand, uses_own_index, (gpointer)loop))
        parser_fail(parser, widths.span, "'expand' can't use the loop's own indices");
    return expand;
}

typedef struct {
    Parser *parser;
    const Stmt *loop;
} ExpandedLoop;

static bool refuse_write_without_shadow(const Expr *reference, bool is_write, gpointer data)
{
    const ExpandedLoop *expansion = data;
    const Variable *array = reference->variable;
    if (is_write && array->dims > 0 && array->shadow == NULL && parallel_shares(expansion->loop, array))
        parser_fail(expansion->parser, reference->span,
                    "'%s' has no shadow for the iterations that 'expand' adds to write into", array->name);
    return false;
}

void parser_check_expansion(Parser *parser, const Stmt *loop)
{
    if (loop->parallel->expand != NULL)
        stmt_visit_references(loop, refuse_write_without_shadow, &(ExpandedLoop){parser, loop});
}
