/* Variables and their initial values. */
#include "model/scenario/parser.h"

static void parse_extent(Parser *parser, Variable *variable)
{
    Scenario *scenario = parser->scenario;
    const Span opening = parser->previous;
    if (variable->dims == BOX_MAX_DIMS)
        parser_fail(parser, opening, "an array has at most %d dimensions", BOX_MAX_DIMS);
    const Expr *lo = parse_integer(parser, "an array's size");
    const Expr *hi = NULL;
    if (token_is(&parser->token, ":"))
        parser_fail(parser, parser->token.span, "a range is written 'lo .. hi'");
    if (parser_accept(parser, "..")) {
        hi = parse_integer(parser, "an array's bound");
    } else {
        hi = build_operation(scenario, lo->span, OP_SUB, lo, build_integer(scenario, lo->span, 1));
        lo = build_integer(scenario, lo->span, 0);
    }
    if (token_is(&parser->token, ","))
        parser_fail(parser, parser->token.span, "each dimension has its own brackets, as in %s[N][M]", variable->name);
    parser_expect_closing(parser, "]", opening);
    parser_require_parameters(parser, lo, "an array's size");
    parser_require_parameters(parser, hi, "an array's size");
    variable->lo[variable->dims] = lo;
    variable->hi[variable->dims++] = hi;
}

/* Inner braces must mirror the array, so that a short row can't shift the values after it. */
static void parse_list(Parser *parser, Stmt *fill, GArray *nesting, guint depth)
{
    const Span opening = parser->token.span;
    parser_expect(parser, "{");
    if (fill->items->len == 0)
        g_array_set_size(nesting, depth + 1);
    if (depth >= nesting->len || depth >= (guint)fill->target->variable->dims)
        parser_fail(parser, opening, "these braces nest too deep");
    guint length = 0;
    do {
        if (length > 0 && token_is(&parser->token, "}"))
            break;
        if (token_is(&parser->token, "{") || depth + 1 < nesting->len)
            parse_list(parser, fill, nesting, depth + 1);
        else
            g_ptr_array_add(fill->items, (gpointer)parse_expression(parser));
        length++;
    } while (parser_accept(parser, ","));
    parser_expect_closing(parser, "}", opening);

    guint *usual = &g_array_index(nesting, guint, depth);
    if (*usual != 0 && *usual != length)
        parser_fail(parser, parser_span_from(parser, opening), "this row has %u values, but the one before has %u",
                    length, *usual);
    *usual = length;
}

static Stmt *parse_first_value(Parser *parser, Variable *variable)
{
    Scenario *scenario = parser->scenario;
    const Expr *target = build_reference(scenario, variable->span, variable, NULL, 0);
    bool given = parser_accept(parser, "=");
    if (given && token_is(&parser->token, "unset") && !g_hash_table_contains(parser->visible, parser->token.text)) {
        parser_advance(parser);
        variable->starts_unset = true;
        given = false;
    }
    if (variable->dims == 0) {
        const Expr *value = given ? parse_expression(parser) : build_integer(scenario, variable->span, 0);
        return build_assignment(scenario, parser_span_from(parser, variable->span), target, OP_NONE, value);
    }
    Stmt *fill = build_stmt(scenario, STMT_FILL, variable->span);
    fill->target = target;
    if (given) {
        if (!token_is(&parser->token, "{"))
            parser_fail(parser, parser->token.span,
                        "an array's values go in braces\n  hint: to compute them, write 'init %s[i] = ...'",
                        variable->name);
        GArray *nesting = build_array(scenario, sizeof(guint));
        parse_list(parser, fill, nesting, 0);
        fill->nesting = nesting->len > 1 ? nesting : NULL;
        variable->is_table = true;
        g_ptr_array_add(scenario->tables, fill);
    }
    return fill;
}

static bool find_computed(const Expr *reference, bool is_write, gpointer found)
{
    *(const Expr **)found = reference;
    return !is_write && reference->variable->is_written;
}

static void parse_variable(Parser *parser, ElementType type, bool column_major, Stmt *block)
{
    const Token name = parser_expect_kind(parser, TOKEN_NAME, "a variable's name");
    Variable *variable = build_variable(parser->scenario, name.text, name.span, ROLE_PRIVATE, type);
    variable->column_major = column_major;
    variable->top_level = !parser->around.in_block;
    if (token_is(&parser->token, "("))
        parser_fail(parser, parser->token.span, "sizes go in square brackets, as in %s[N][M]", name.text);
    while (parser_accept(parser, "["))
        parse_extent(parser, variable);
    Stmt *first_value = parse_first_value(parser, variable);
    first_value->declares = true;
    parser_declare(parser, variable);

    const Expr *computed = NULL;
    if (variable->top_level)
        variable->role = ROLE_SHARED;
    if (!variable->top_level || stmt_visit_references(first_value, find_computed, &computed)) {
        variable->is_written = true;
        g_ptr_array_add(block->items, first_value);
    } else if (variable->starts_unset) {
        /* It is no constant to fold or to start others from, and the checkers have to hear of every access. */
        variable->is_written = variable->is_tracked = true;
    } else if (variable->dims == 0 || variable->is_table) {
        g_ptr_array_add(parser->scenario->initializers, first_value);
    }
}

void parse_variables(Parser *parser, ElementType type, Stmt *block)
{
    const bool column_major = parser->next.kind == TOKEN_NAME && parser_accept(parser, "colmajor");
    do
        parse_variable(parser, type, column_major, block);
    while (parser_accept(parser, ","));
}

static void check_initialisable(Parser *parser, const Token *name, const Variable *variable)
{
    if (variable->role != ROLE_SHARED)
        parser_fail(parser, name->span, "'%s' is a parameter; 'init' is for variables", name->text);
    if (variable->starts_unset)
        parser_fail(parser, name->span, "'%s' starts unset, so it has no initial values", name->text);
    if (variable->is_table || variable->is_written || g_hash_table_contains(parser->used, variable))
        parser_fail(parser, name->span,
                    "'%s' already has its values or is already in use\n  hint: 'init' gives the contents at the "
                    "start of the run, so it comes once, before any use",
                    name->text);
}

const Expr *parse_path(Parser *parser, const char *expected)
{
    const Token path = parser_expect_kind(parser, TOKEN_STRING, expected);
    Expr *text = build_expr(parser->scenario, EXPR_TEXT, path.span, TYPE_INT64, NULL, 0);
    text->text = path.text;
    return text;
}

Stmt *parser_add_load(Parser *parser, Span name, const Variable *variable, const Expr *path)
{
    Stmt *load = build_stmt(parser->scenario, STMT_LOAD, path->span);
    load->target = build_reference(parser->scenario, name, variable, NULL, 0);
    load->value = path;
    g_hash_table_add(parser->used, (gpointer)variable);
    g_ptr_array_add(parser->scenario->initializers, load);
    return load;
}

/* An `init` becomes a nest of loops, in storage order. */
static const Stmt *loop_over_elements(Scenario *scenario, const Stmt *assignment)
{
    const Expr *target = assignment->target;
    const Variable *variable = target->variable;
    const Stmt *nest = assignment;
    for (int level = 0; level < variable->dims; level++) {
        const int d = variable->column_major ? level : variable->dims - 1 - level;
        Stmt *loop = build_stmt(scenario, STMT_FOR, assignment->span);
        loop->range = (LoopRange){.index = target->operand[d]->variable,
                                  .first = variable->lo[d],
                                  .last = variable->hi[d],
                                  .step = build_integer(scenario, assignment->span, 1),
                                  .is_dependent = false};
        loop->body = nest;
        nest = loop;
    }
    return nest;
}

void parse_init(Parser *parser)
{
    Scenario *scenario = parser->scenario;
    const Token name = parser_expect_kind(parser, TOKEN_NAME, "an array's name");
    const Variable *variable = parser_resolve(parser, &name);
    check_initialisable(parser, &name, variable);
    if (parser_accept(parser, "from")) {
        parser_add_load(parser, name.span, variable, parse_path(parser, "a file's path in double quotes"));
        return;
    }

    const Surroundings around = parser->around;
    const guint outer = parser_open_scope(parser);
    const Expr *indices[BOX_MAX_DIMS];
    int count = 0;
    while (parser_accept(parser, "[")) {
        if (count == variable->dims)
            parser_check_subscript_count(parser, parser_span_from(parser, name.span), variable, count + 1);
        const Token index = parser_expect_kind(parser, TOKEN_NAME, "a name for the index");
        indices[count++] = build_reference(scenario, index.span, parser_declare_index(parser, &index), NULL, 0);
        parser_expect(parser, "]");
    }
    const Expr *target = build_reference(scenario, parser_span_from(parser, name.span), variable, indices, count);
    parser_check_subscript_count(parser, target->span, variable, count);
    parser_expect(parser, "=");
    const Expr *value = parse_expression(parser);
    parser_close_scope(parser, outer);
    parser->around = around;

    const Expr *computed = expr_find_reference(value, variable);
    if (computed != NULL || expr_visit_references(value, find_computed, &computed))
        parser_fail(parser, computed->span, "an initial value can't use '%s', which has no value yet at the start",
                    computed->variable->name);
    g_hash_table_add(parser->used, (gpointer)variable);
    const Stmt *assignment = build_assignment(scenario, parser_span_from(parser, name.span), target, OP_NONE, value);
    g_ptr_array_add(scenario->initializers, (gpointer)loop_over_elements(scenario, assignment));
}
