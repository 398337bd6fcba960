/* Hints for a line that has an error and looks like C, Fortran or Python. */
#include "model/scenario/parser.h"

#define LOOP_FORM "a loop is written 'for i in lo .. hi { ... }', with both ends included"

static const struct {
    const char *pattern, *hint;
} habits[] = {
    {"^\\s*!", "comments start with '#' or '//', and directives are statements here"},
    {"\\bforall\\s*\\(", "a forall is written 'forall i in lo .. hi, j in lo .. hi where mask { ... }'"},
    {"\\bdo\\s+(\\d+\\s+)?\\w+\\s*=|\\bend\\s*do\\b|\\bin\\s+range\\s*\\(", LOOP_FORM},
    {"\\bthen\\s*$|\\bend\\s*if\\b", "a branch is written 'if c { ... } else { ... }'"},
    {"\\.(eq|ne|lt|le|gt|ge|and|or|not)\\.|\\b(if|while|where)\\b[^{]*(\\b(and|or|not)\\b|/=)",
     "conditions are C's: == != < <= > >= && || !"},
    {"^\\s*(integer|real|logical|double "
     "precision)\\b|\\blong\\s+(long|int|double)\\b|\\b(unsigned|short|char|bool|size_t|u?int\\d+_t)\\b",
     "the types are int8 to int64, uint8 to uint64, int, long, float, double, ldouble, cfloat and cdouble"},
    {"^\\s*(const|parameter)\\b", "a constant is written 'param N = 64'"},
    {"\\d\\.?d[-+]?\\d", "an exponent is written with 'e', as in 1.0e0"},
    {"\\bcontinue\\b", "there is no 'continue'; put the rest of the body under an 'if'"},
    {"(^|[{;])\\s*(\\+\\+|--)\\w", "write the operator after the variable, as in 'k++'"},
    {"\\breduction\\s*\\(\\s*-", "subtracting counts as '+': write 'reduction(+: ...)'"},
    {"\\bcollapse\\s*\\(", "list the ranges instead, as in 'parallel for i in 0 .. N-1, j in 0 .. N-1'"},
    {"\\w\\[[^][?]*:[^][]*\\]", "there are no array sections; write a forall over 'lo .. hi'"},
    {"^\\s*(expect|assume)\\b[^=<>!]*=[^=]", "'==' compares"},
};

static const char *hint_for_macro(const Parser *parser, Span span)
{
    const char *text = parser->scenario->source->text;
    g_autofree char *name = g_regex_escape_string(text + span.start, (int)MIN(span.end - span.start, 64));
    g_autofree char *pattern = g_strdup_printf("^#define %s\\s", name);
    return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0)
               ? "'#define' is a comment here; write 'param N = 64'"
               : NULL;
}

const char *habit_hint(const Parser *parser, Span span)
{
    g_autofree char *line = source_line_text(parser->scenario->source, span);
    g_auto(GStrv) code = g_regex_split_simple("#|//|/\\*|\"", line, G_REGEX_RAW, 0);
    for (size_t i = 0; *code != NULL && i < G_N_ELEMENTS(habits); i++)
        if (g_regex_match_simple(habits[i].pattern, *code, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return habits[i].hint;
    return hint_for_macro(parser, span);
}
