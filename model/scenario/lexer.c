#include "model/scenario/parser.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_directive(const char *comment)
{
    const char *word = comment + 1 + strspn(comment + 1, " \t");
    const char *next = g_str_has_prefix(word, "pragma") ? word + strlen("pragma") : "";
    return *comment == '#' && g_str_has_prefix(next + strspn(next, " \t"), "omp");
}

static const char *const symbols[] = {
    "<<=", ">>=", "&&=", "||=", "..", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=",
    "/=",  "%=",  "&=",  "|=",  "^=", "++", "--", "+",  "-",  "*",  "/",  "%",  "&",  "|",  "^",  "~",
    "!",   "<",   ">",   "=",   "?",  ":",  ";",  ",",  ".",  "(",  ")",  "[",  "]",  "{",  "}",
};

static Span span_of(const Parser *parser, const char *start, const char *end)
{
    const char *text = parser->scenario->source->text;
    return (Span){(guint)(start - text), (guint)(end - text)};
}

static const char *skip_blank(Parser *parser, const char *at)
{
    for (;;) {
        if (g_unichar_isspace(g_utf8_get_char(at))) {
            at = g_utf8_next_char(at);
        } else if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
            /* Read as a comment, it would leave its loop serial, and any race in that unseen. */
            if (is_directive(at))
                parser_fail(parser, span_of(parser, at, strchrnul(at, '\n')),
                            "a scenario has no pragmas\n  hint: write 'parallel for i in lo .. hi { ... }'");
            at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            if (end == NULL)
                parser_fail(parser, span_of(parser, at, at + 2), "this comment is never closed");
            at = end + 2;
        } else {
            return at;
        }
    }
}

static Token make_token(Parser *parser, TokenKind kind, const char *start, const char *end)
{
    return (Token){.kind = kind,
                   .span = span_of(parser, start, end),
                   .text = build_string(parser->scenario, g_strndup(start, (size_t)(end - start)))};
}

static bool is_name_character(const char *at)
{
    return *at == '_' || g_unichar_isalnum(g_utf8_get_char(at));
}

static bool is_hexadecimal(const char *number)
{
    return number[0] == '0' && g_ascii_tolower(number[1]) == 'x';
}

/* As in C, a number runs on through letters; but "1..N" is a range. */
static const char *number_end(const char *start)
{
    const char exponent = is_hexadecimal(start) ? 'p' : 'e';
    const char *at = start;
    while (g_ascii_isalnum(*at) || *at == '_' || (*at == '.' && at[1] != '.') ||
           ((*at == '+' || *at == '-') && g_ascii_tolower(at[-1]) == exponent))
        at++;
    return at;
}

static bool read_real(Token *token, bool *overflows)
{
    char *suffix = NULL;
    const long double extended = strtold(token->text, &suffix);
    if (g_ascii_strcasecmp(suffix, "f") == 0) {
        token->type = TYPE_FLOAT;
        token->value.real32 = strtof(token->text, NULL);
    } else if (g_ascii_strcasecmp(suffix, "l") == 0) {
        token->type = TYPE_LDOUBLE;
        token->value.extended = extended;
    } else {
        token->type = TYPE_DOUBLE;
        token->value.real64 = g_ascii_strtod(token->text, NULL);
    }
    *overflows = isinf(creall(element_to_complex(token->type, &token->value)));
    return token->type != TYPE_DOUBLE || *suffix == '\0';
}

static bool read_integer(Token *token, bool *overflows)
{
    char *suffix = NULL;
    token->value.uint64 = g_ascii_strtoull(token->text, &suffix, 0);
    *overflows = errno == ERANGE;
    token->type = token->value.int64 < 0 || strpbrk(suffix, "uU") != NULL ? TYPE_UINT64 : TYPE_INT64;
    return *suffix == '\0' || g_regex_match_simple("^(u?l?l?|ll?u)$", suffix, G_REGEX_CASELESS, 0);
}

static Token lex_number(Parser *parser, const char *start)
{
    Token token = make_token(parser, TOKEN_NUMBER, start, number_end(start));
    const bool is_real = strpbrk(token.text, is_hexadecimal(start) ? ".pP" : ".eE") != NULL;
    bool overflows = false;
    errno = 0;
    if (!(is_real ? read_real : read_integer)(&token, &overflows))
        parser_fail(parser, token.span, "'%s' is not a number", token.text);
    if (overflows)
        parser_fail(parser, token.span, "%s is too large for %s", token.text,
                    is_real ? element_info(token.type)->name : "64 bits");
    return token;
}

/* In a comment, bytes that were not UTF-8 do no harm. */
static void refuse_undecoded(Parser *parser, const Token *token)
{
    if (strstr(token->text, "\uFFFD") != NULL)
        parser_fail(parser, token->span, "this is not UTF-8 text; save the file as UTF-8");
}

static Token lex_quoted(Parser *parser, const char *start)
{
    const char *end = start + 1;
    for (; *end != *start; end++) {
        if (*end == '\\' && end[1] != '\0')
            end++;
        if (*end == '\0' || *end == '\n')
            parser_fail(parser, span_of(parser, start, end), "this text has no closing %c on its line", *start);
    }
    Token token = make_token(parser, TOKEN_STRING, start + 1, end);
    token.span = span_of(parser, start, end + 1);
    refuse_undecoded(parser, &token);
    token.text = build_string(parser->scenario, g_strcompress(token.text));
    if (!g_utf8_validate(token.text, -1, NULL))
        parser_fail(parser, token.span, "the escapes in this text don't make UTF-8");
    if (*start == '"')
        return token;
    if (g_utf8_strlen(token.text, -1) != 1)
        parser_fail(parser, token.span, "single quotes hold one character; text goes in double quotes");
    return (Token){.kind = TOKEN_NUMBER,
                   .span = token.span,
                   .text = token.text,
                   .type = TYPE_INT64,
                   .value = {.int64 = g_utf8_get_char(token.text)}};
}

Token lex_token(Parser *parser, guint offset)
{
    const char *start = skip_blank(parser, parser->scenario->source->text + offset);
    if (*start == '\0')
        return (Token){.kind = TOKEN_END, .span = {offset, offset}, .text = ""};
    if (g_ascii_isdigit(*start) || (*start == '.' && g_ascii_isdigit(start[1])))
        return lex_number(parser, start);
    if (*start == '"' || *start == '\'')
        return lex_quoted(parser, start);
    if (is_name_character(start)) {
        const char *end = start;
        while (is_name_character(end))
            end = g_utf8_next_char(end);
        return make_token(parser, TOKEN_NAME, start, end);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++)
        if (strncmp(start, symbols[i], strlen(symbols[i])) == 0)
            return (Token){.kind = TOKEN_SYMBOL,
                           .span = span_of(parser, start, start + strlen(symbols[i])),
                           .text = symbols[i],
                           .type = 0,
                           .value = {0}};

    const gunichar stray = g_utf8_get_char(start);
    const Token token = make_token(parser, TOKEN_SYMBOL, start, g_utf8_next_char(start));
    refuse_undecoded(parser, &token);
    parser_fail(parser, token.span, "unexpected character '%s' (U+%04X)", g_unichar_isgraph(stray) ? token.text : " ",
                stray);
}
