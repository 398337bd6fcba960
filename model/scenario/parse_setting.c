/* The lines that describe a run rather than compute: param, assume, ranks, platform and expect. */
#include "model/scenario/parser.h"

#include <string.h>

void parser_require_parameters(Parser *parser, const Expr *expr, const char *what)
{
    const Expr *found = expr_find_variable(expr);
    if (found != NULL)
        parser_fail(parser, found->span, "%s must follow from parameters, and '%s' is not one", what,
                    found->variable->name);
}

static void parse_param(Parser *parser)
{
    do {
        const Token name = parser_expect_kind(parser, TOKEN_NAME, "a parameter's name");
        parser_expect(parser, "=");
        const Expr *value = parse_expression(parser);
        parser_require_parameters(parser, value, "a parameter");
        if (element_info(value->type)->family == FAMILY_COMPLEX)
            parser_fail(parser, value->span, "a parameter is an integer or a real, not complex");
        const ElementType type = element_is_integer(value->type) ? TYPE_INT64 : TYPE_DOUBLE;
        Variable *parameter = build_variable(parser->scenario, name.text, name.span, ROLE_PARAMETER, type);
        parameter->default_value = build_conversion(parser->scenario, value, type);
        parameter->is_aside = true;
        parser_declare(parser, parameter);
    } while (parser_accept(parser, ","));
}

static void parse_assume(Parser *parser)
{
    do {
        const Expr *condition = build_condition(parser->scenario, parse_expression(parser));
        parser_require_parameters(parser, condition, "an assumption");
        g_ptr_array_add(parser->scenario->assumptions, (gpointer)condition);
    } while (parser_accept(parser, ","));
}

static void parse_ranks(Parser *parser)
{
    if (parser->scenario->default_ranks != 0)
        parser_fail(parser, parser->previous, "'ranks' is given twice");
    const Token count = parser_expect_kind(parser, TOKEN_NUMBER, "a number of ranks");
    if (count.type != TYPE_INT64 || count.value.int64 < 1 || count.value.int64 > G_MAXINT)
        parser_fail(parser, count.span, "the number of ranks is a whole number from 1 up");
    parser->scenario->default_ranks = (int)count.value.int64;
}

static void parse_platform(Parser *parser)
{
    if (parser->scenario->default_platform != NULL)
        parser_fail(parser, parser->previous, "'platform' is given twice");
    parser->scenario->default_platform = parser_expect_kind(parser, TOKEN_STRING, "a platform in double quotes").text;
}

static void parse_expected_violation(Parser *parser)
{
    const Token name = parser_advance(parser);
    const char *names[VIOLATION_KIND_COUNT + 1] = {NULL};
    for (ViolationKind kind = 0; kind < VIOLATION_KIND_COUNT; kind++) {
        names[kind] = violation_kind_name(kind);
        if (strcmp(name.text, names[kind]) == 0) {
            parser->scenario->expected_violations |= 1U << kind;
            return;
        }
    }
    parser_fail(parser, name.span, "there is no such kind of violation\n  the kinds: %s",
                build_string(parser->scenario, g_strjoinv(", ", (char **)names)));
}

static void parse_same(Parser *parser)
{
    Scenario *scenario = parser->scenario;
    const guint first = scenario->same_values->len;
    do {
        const Token name = parser_expect_kind(parser, TOKEN_NAME, "a variable's name");
        const Variable *variable = parser_resolve(parser, &name);
        if (!variable_is_data(variable))
            parser_fail(parser, name.span, "'%s' is a parameter; 'expect same' is for variables", name.text);
        SameValue *same = build_block(scenario, sizeof(SameValue));
        same->variable = build_reference(scenario, name.span, variable, NULL, 0);
        g_ptr_array_add(scenario->same_values, same);
    } while (parser_accept(parser, ","));
    if (!parser_at_keyword(parser, "within"))
        return;
    parser_advance(parser);
    const Expr *tolerance = parse_expression(parser);
    parser_require_parameters(parser, tolerance, "a tolerance");
    if (element_info(tolerance->type)->family == FAMILY_COMPLEX)
        parser_fail(parser, tolerance->span, "a tolerance is a real number, not a complex one");
    for (guint i = first; i < scenario->same_values->len; i++)
        ((SameValue *)scenario->same_values->pdata[i])->tolerance = build_conversion(scenario, tolerance, TYPE_DOUBLE);
}

static void parse_expect(Parser *parser)
{
    if (token_is(&parser->token, "same") && !g_hash_table_contains(parser->visible, parser->token.text)) {
        parser_advance(parser);
        parse_same(parser);
        return;
    }
    if (token_is(&parser->token, "violation") && parser->next.kind == TOKEN_STRING) {
        parser_advance(parser);
        parse_expected_violation(parser);
        return;
    }
    Scenario *scenario = parser->scenario;
    const guint outer = parser_open_scope(parser);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        parser_declare(parser, scenario->metric[metric]);
    const Expr *condition = build_condition(scenario, parse_expression(parser));
    parser_close_scope(parser, outer);

    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        const Expr *found = variable_is_data(variable) ? expr_find_reference(condition, variable) : NULL;
        if (found != NULL)
            parser_fail(parser, found->span,
                        "'expect' can't use the variable '%s'\n  it takes parameters, messages, bytes, minimum_bytes, "
                        "reduction_bytes and simulated_time",
                        variable->name);
    }
    g_ptr_array_add(scenario->expectations, (gpointer)condition);
}

bool parse_setting(Parser *parser)
{
    static const struct {
        const char *keyword;
        void (*parse)(Parser *parser);
    } settings[] = {
        {"param", parse_param},   {"assume", parse_assume}, {"ranks", parse_ranks},   {"platform", parse_platform},
        {"expect", parse_expect}, {"init", parse_init},     {"matrix", parse_matrix},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (!parser_at_keyword(parser, settings[i].keyword))
            continue;
        if (parser->around.in_block)
            parser_fail(parser, parser->token.span, "'%s' belongs at the top level, outside any block",
                        settings[i].keyword);
        parser_advance(parser);
        parser->around.is_aside = settings[i].parse == parse_param || settings[i].parse == parse_expect;
        settings[i].parse(parser);
        parser->around.is_aside = false;
        return true;
    }
    return false;
}
