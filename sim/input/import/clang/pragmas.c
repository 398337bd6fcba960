#include "sim/input/import/clang/pragmas.h"

#include <string.h>

#define BALANCED(group) "\\(((?:[^()]|\\((?" #group ")\\))*+)\\)"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static char *replaced(const char *pattern, const char *text, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* The words before a reduction's list or a schedule's chunk size join the clause's name. */
static void append_clause(GString *out, const char *name, const char *inside)
{
    const bool has_list = matches("^((first|last)?private|reduction)$", name);
    const bool has_words = matches("^(reduction|schedule|default)$", name);
    g_autofree char *plain = replaced("^\\s*(non)?monotonic\\s*:", inside, "");
    const size_t end = has_words ? strcspn(plain, has_list ? ":" : ",") : 0;
    g_autofree char *words = g_strndup(plain, end);
    g_autofree char *escaped = g_strescape(g_strstrip(words), NULL);
    const char *rest = plain + end + (has_words && plain[end] != '\0');
    g_string_append_printf(out, ", " DIRECTIVE_MARK "(\"%s%s%s\"", name, has_words ? " " : "", escaped);
    if (*rest != '\0' && (has_list || has_words || strcmp(name, "collapse") == 0)) {
        g_autofree char *from_zero = replaced("\\[\\s*:", rest, "[0:");
        g_autofree char *list = replaced("(\\w+)\\s*\\[([^][:]*):([^][]+)\\](\\s*\\[[^][]*\\])*", from_zero,
                                         DIRECTIVE_MARK "(\"\", \\1, \\2, \\3)");
        g_string_append_printf(out, ", %s", list);
    }
    g_string_append_c(out, ')');
}

/* `text` is what follows "omp". */
static void append_directive(GString *out, const char *text)
{
    /* These stand among declarations. The assertion fails only if no #if leaves it out. */
    if (matches("^\\s*(declare|end|begin|requires|allocate)\\b", text))
        return;
    if (matches("^\\s*threadprivate\\b", text)) {
        g_string_append(out, "_Static_assert(0, \"OpenMP's 'threadprivate' can't be translated\");");
        return;
    }
    g_autoptr(GRegex) word = g_regex_new("(\\w+)\\s*(?:" BALANCED(2) ")?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) clauses = g_string_new(NULL);
    for (g_regex_match(word, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *head = g_match_info_fetch(match, 1);
        g_autofree char *inside = g_match_info_fetch(match, 2);
        const bool has_parentheses = g_match_info_get_match_count(match) > 2;
        if (name->len == 0 || (!has_parentheses && clauses->len == 0 && !matches("^(nowait|ordered)$", head)))
            g_string_append_printf(name, "%s%s", name->len > 0 ? " " : "", head);
        else
            append_clause(clauses, head, has_parentheses ? inside : "");
    }
    const bool stands_alone =
        matches("^(barrier|flush|task(wait|yield)|cancel|depobj|scan|target (update|enter|exit))", name->str) ||
        matches("^\\s*ordered\\s+depend", text);
    g_string_append_printf(out, "while (" DIRECTIVE_MARK "(\"%s\"%s))%s", name->str, clauses->str,
                           stands_alone ? ";" : " ");
}

typedef struct {
    CXTranslationUnit unit;
    const char *text;
    CXToken *tokens;
    unsigned count;
} Lexed;

static unsigned offset_of(const Lexed *lexed, unsigned token, bool is_end)
{
    const CXSourceRange range = clang_getTokenExtent(lexed->unit, lexed->tokens[token]);
    unsigned offset = 0;
    clang_getSpellingLocation(is_end ? clang_getRangeEnd(range) : clang_getRangeStart(range), NULL, NULL, NULL,
                              &offset);
    return offset;
}

static char *spelling_of(const Lexed *lexed, unsigned token)
{
    if (token >= lexed->count)
        return g_strdup("");
    const unsigned start = offset_of(lexed, token, false);
    g_autofree char *raw = g_strndup(lexed->text + start, offset_of(lexed, token, true) - start);
    return strchr(raw, '\\') != NULL ? replaced("\\\\[ \\t]*\\R", raw, "") : g_steal_pointer(&raw);
}

static bool pragma_token_is(const Lexed *lexed, unsigned token, const char *spelling)
{
    g_autofree char *own = spelling_of(lexed, token);
    return strcmp(own, spelling) == 0;
}

static bool starts_line(const Lexed *lexed, unsigned token)
{
    const unsigned gap = offset_of(lexed, token - 1, true);
    g_autofree char *between = g_strndup(lexed->text + gap, offset_of(lexed, token, false) - gap);
    g_autofree char *joined = replaced("\\\\[ \\t]*\\R", between, "");
    return strpbrk(joined, "\r\n") != NULL;
}

/* The text after "omp" of a directive that begins at this token, and its last token; NULL if none does. */
static char *directive_at(const Lexed *lexed, unsigned token, unsigned *last)
{
    if (pragma_token_is(lexed, token, "_Pragma") && pragma_token_is(lexed, token + 3, ")")) {
        g_autofree char *quoted = spelling_of(lexed, token + 2);
        *last = token + 3;
        return matches("^\"\\s*omp\\b", quoted) ? replaced("^\"\\s*omp|\"$", quoted, "") : NULL;
    }
    if (!pragma_token_is(lexed, token, "#") || !pragma_token_is(lexed, token + 1, "pragma") ||
        !pragma_token_is(lexed, token + 2, "omp"))
        return NULL;
    GString *text = g_string_new(NULL);
    for (*last = token + 2; *last + 1 < lexed->count && !starts_line(lexed, *last + 1); ++*last) {
        g_autofree char *spelling = spelling_of(lexed, *last + 1);
        if (clang_getTokenKind(lexed->tokens[*last + 1]) != CXToken_Comment)
            g_string_append_printf(text, " %s", spelling);
    }
    return g_string_free(text, FALSE);
}

const char *pragmas_as_statements(Draft *draft, CXTranslationUnit unit, CXFile file)
{
    size_t size = 0;
    Lexed lexed = {unit, clang_getFileContents(unit, file, &size), NULL, 0};
    clang_tokenize(unit,
                   clang_getRange(clang_getLocationForOffset(unit, file, 0),
                                  clang_getLocationForOffset(unit, file, (unsigned)size)),
                   &lexed.tokens, &lexed.count);
    GString *out = g_string_new(NULL);
    unsigned copied = 0;
    for (unsigned token = 0, last = 0; token < lexed.count; token++) {
        g_autofree char *directive = directive_at(&lexed, token, &last);
        if (directive == NULL)
            continue;
        const unsigned start = offset_of(&lexed, token, false);
        g_string_append_len(out, lexed.text + copied, start - copied);
        append_directive(out, directive);
        copied = offset_of(&lexed, last, true);
        for (unsigned i = start; i < copied; i++)
            g_string_append(out, lexed.text[i] == '\n' || (lexed.text[i] == '\r' && lexed.text[i + 1] != '\n') ? " \\\n"
                                                                                                               : "");
        token = last;
    }
    g_string_append_len(out, lexed.text + copied, (gssize)(size - copied));
    clang_disposeTokens(unit, lexed.tokens, lexed.count);
    for (size_t i = 0; i < out->len; i++)
        if (out->str[i] == '\0')
            out->str[i] = ' ';
    return draft_own(draft, g_string_free(out, FALSE));
}
