#include "model/scenario/token_spans.h"

#include "model/scenario/parser.h"

GArray *scenario_token_spans(Scenario *scenario)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
    Parser parser = {.scenario = scenario};
    Token token = {0};
    do {
        token = lex_token(&parser, token.span.end);
        g_array_append_val(spans, token.span);
    } while (token.kind != TOKEN_END);
    return spans;
}
