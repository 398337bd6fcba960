/* The parser's view of the token stream, and its errors. */
#include "model/scenario/parser.h"

#include <string.h>

void parser_fail(Parser *parser, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = build_string(parser->scenario, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    const char *hint =
        strchr(message, '\n') == NULL && strstr(message, " is written ") == NULL ? habit_hint(parser, span) : NULL;
    if (hint != NULL)
        message = build_string(parser->scenario, g_strconcat(message, "\n  hint: ", hint, NULL));
    source_set_error(parser->scenario->source, span, message, parser->error);
    longjmp(parser->failed, 1);
}

void parser_fail_expecting(Parser *parser, const char *expected)
{
    const Token *found = &parser->token;
    if (found->kind == TOKEN_END)
        parser_fail(parser, found->span, "expected %s, but the file ends", expected);
    if (found->kind == TOKEN_STRING)
        parser_fail(parser, found->span, "expected %s, not text", expected);
    parser_fail(parser, found->span, "expected %s, not '%s'", expected, found->text);
}

Token parser_advance(Parser *parser)
{
    const Token taken = parser->token;
    parser->previous = taken.span;
    parser->token = parser->next;
    parser->next = lex_token(parser, parser->next.span.end);
    return taken;
}

bool token_is(const Token *token, const char *symbol_or_keyword)
{
    return (token->kind == TOKEN_SYMBOL || token->kind == TOKEN_NAME) &&
           g_ascii_strcasecmp(token->text, symbol_or_keyword) == 0;
}

bool parser_accept(Parser *parser, const char *symbol_or_keyword)
{
    const bool present = token_is(&parser->token, symbol_or_keyword);
    if (present)
        parser_advance(parser);
    return present;
}

void parser_expect(Parser *parser, const char *symbol_or_keyword)
{
    if (!parser_accept(parser, symbol_or_keyword))
        parser_fail_expecting(parser, build_string(parser->scenario, g_strdup_printf("'%s'", symbol_or_keyword)));
}

void parser_expect_closing(Parser *parser, const char *symbol, Span opening)
{
    const Source *source = parser->scenario->source;
    const bool elsewhere = source_line(source, opening) != source_line(source, parser->token.span);
    if (!token_is(&parser->token, symbol) && (elsewhere || parser->token.kind == TOKEN_END))
        parser_fail(parser, opening, "this '%c' has no matching '%s'", source->text[opening.start], symbol);
    parser_expect(parser, symbol);
}

Token parser_expect_kind(Parser *parser, TokenKind kind, const char *expected)
{
    if (parser->token.kind != kind)
        parser_fail_expecting(parser, expected);
    return parser_advance(parser);
}

bool parser_at_assignment(const Parser *parser)
{
    const Token *next = &parser->next;
    return parser->token.kind == TOKEN_NAME && next->kind == TOKEN_SYMBOL &&
           (token_is(next, "[") || token_is(next, "++") || token_is(next, "--") || g_str_has_suffix(next->text, "="));
}

bool parser_at_keyword(const Parser *parser, const char *keyword)
{
    return token_is(&parser->token, keyword) && !parser_at_assignment(parser);
}

Span parser_span_from(const Parser *parser, Span start)
{
    return span_join(start, parser->previous);
}

void parser_descend(Parser *parser)
{
    if (++parser->nesting > SCENARIO_MAX_NESTING)
        parser_fail(parser, parser->token.span, "nesting is limited to %d levels", SCENARIO_MAX_NESTING);
}

void parser_ascend(Parser *parser)
{
    parser->nesting--;
}
