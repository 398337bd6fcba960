#include "sim/input/import/clang/unit.h"

#include "sim/input/import/clang/pragmas.h"

#include <string.h>

/* Headers that exist only in memory. gcc's omp.h is not one that clang can read. */
#define OWN_FOLDER "/regsim-import"
static const char omp_header[] =
    "#pragma once\n"
    "typedef struct { void *lock; } omp_lock_t, omp_nest_lock_t;\n"
    "double omp_get_wtime(void), omp_get_wtick(void);\n"
    "int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_max_threads(void), omp_get_num_procs(void);\n"
    "void omp_set_num_threads(int), omp_set_dynamic(int), omp_set_nested(int);\n";

typedef struct {
    CXFile file; /* NULL for the command line */
    unsigned offset;
    CXCursor definition;
    bool is_bracketed;
} Macro;

struct Unit {
    const char *path;
    CXIndex index;
    CXTranslationUnit parsed;
    GArray *files;  /* struct CXUnsavedFile */
    GArray *macros; /* Macro */
};

Unit *unit_new(const char *path)
{
    Unit *unit = g_new0(Unit, 1);
    unit->path = path;
    unit->index = clang_createIndex(0, 0);
    unit->files = g_array_new(FALSE, FALSE, sizeof(struct CXUnsavedFile));
    unit->macros = g_array_new(FALSE, FALSE, sizeof(Macro));
    return unit;
}

void unit_free(Unit *unit)
{
    clang_disposeTranslationUnit(unit->parsed);
    clang_disposeIndex(unit->index);
    g_array_unref(unit->files);
    g_array_unref(unit->macros);
    g_free(unit);
}

static void add_file(const Unit *unit, const char *name, const char *text)
{
    const struct CXUnsavedFile file = {name, text, strlen(text)};
    g_array_append_val(unit->files, file);
}

/* False if there is an error after which the tree can't be trusted. */
static bool list_errors(Draft *draft, const Unit *unit)
{
    bool is_sound = true;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit->parsed); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit->parsed, i);
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        const char *message = string_taken(draft, clang_getDiagnosticSpelling(diagnostic));
        const char *own = strstr(message, "OpenMP's"); /* from a static assertion that stands for a pragma */
        if (strcmp(string_taken(draft, clang_getDiagnosticOption(diagnostic, NULL)), "-Wsource-uses-openmp") == 0)
            own = "an OpenMP directive that a macro puts together can't be read; write it as '#pragma omp'";
        draft->at = location_origin(draft, clang_getDiagnosticLocation(diagnostic));
        draft_object(draft, "%s%s", own != NULL ? own : message,
                     g_str_has_suffix(message, "file not found") ? "; give its folder with -I" : "");
        draft->has_gap = true;
        is_sound &= own != NULL;
    }
    return is_sound;
}

static void add_options(Draft *draft, GPtrArray *arguments, const char *flag, char *const *values)
{
    for (; values != NULL && *values != NULL; values++)
        g_ptr_array_add(arguments, (gpointer)draft_text(draft, "%s%s", flag, *values));
}

static bool parse(Draft *draft, Unit *unit, const ImportRequest *request, char *const *flags)
{
    /* gcc accepts the old C that these are about. */
    static char *const common[] = {"-xc",
                                   "-isystem",
                                   OWN_FOLDER,
                                   "-Wno-implicit-function-declaration",
                                   "-Wno-implicit-int",
                                   "-Wno-int-conversion",
                                   "-Wno-return-mismatch",
                                   "-ferror-limit=0",
                                   NULL};
    GPtrArray *arguments = draft_list(draft);
    add_options(draft, arguments, "", common);
    add_options(draft, arguments, "", flags);
    for (char *const *other = request->other_files; *other != NULL; other++)
        if (is_header_name(*other))
            g_ptr_array_add(arguments, (gpointer)draft_text(draft, "-include%s", *other));
    add_options(draft, arguments, "-I", request->include_folders);
    add_options(draft, arguments, "-D", request->definitions);
    g_clear_pointer(&unit->parsed, clang_disposeTranslationUnit);
    const char *path = *unit->path == '-' ? draft_text(draft, "./%s", unit->path) : unit->path;
    if (clang_parseTranslationUnit2(unit->index, path, (const char *const *)arguments->pdata, (int)arguments->len,
                                    (struct CXUnsavedFile *)unit->files->data, unit->files->len,
                                    CXTranslationUnit_DetailedPreprocessingRecord, &unit->parsed) != CXError_Success)
        draft_refuse(draft, "libclang could not parse '%s'", unit->path);
    return list_errors(draft, unit);
}

static void list_file(CXFile file, G_GNUC_UNUSED CXSourceLocation *stack, G_GNUC_UNUSED unsigned depth,
                      CXClientData files)
{
    if (!g_ptr_array_find(files, file, NULL))
        g_ptr_array_add(files, file);
}

static void expose_directives(Draft *draft, const Unit *unit)
{
    GPtrArray *files = draft_list(draft);
    clang_getInclusions(unit->parsed, list_file, files);
    for (guint i = 0; i < files->len; i++) {
        if (clang_Location_isInSystemHeader(clang_getLocationForOffset(unit->parsed, files->pdata[i], 0)))
            continue;
        const char *text = pragmas_as_statements(draft, unit->parsed, files->pdata[i]);
        add_file(unit, string_taken(draft, clang_getFileName(files->pdata[i])), text);
    }
    add_file(unit, OWN_FOLDER "/directives.h", "int " DIRECTIVE_MARK "(const char *, ...);\n");
}

/* Those whose body is one literal, or literals and signs in one pair of parentheses. */
static enum CXChildVisitResult note_macro(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    const Unit *unit = data;
    if (cursor.kind != CXCursor_MacroDefinition || clang_Cursor_isMacroFunctionLike(cursor) ||
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(unit->parsed, clang_getCursorExtent(cursor), &tokens, &count);
    bool is_constant = count > 1;
    for (unsigned i = 1, depth = 0; is_constant && i < count; i++) {
        const CXString spelling = clang_getTokenSpelling(unit->parsed, tokens[i]);
        depth += (unsigned)((*clang_getCString(spelling) == '(') - (*clang_getCString(spelling) == ')'));
        clang_disposeString(spelling);
        const CXTokenKind kind = clang_getTokenKind(tokens[i]);
        is_constant = (kind == CXToken_Literal || kind == CXToken_Punctuation) && (depth == 0) == (i == count - 1);
    }
    if (is_constant) {
        Macro macro = {.definition = cursor, .is_bracketed = count > 2};
        clang_getSpellingLocation(clang_getTokenLocation(unit->parsed, tokens[1]), &macro.file, NULL, NULL,
                                  &macro.offset);
        g_array_append_val(unit->macros, macro);
    }
    clang_disposeTokens(unit->parsed, tokens, count);
    return CXChildVisit_Continue;
}

/* libclang hides what stands under an OpenMP directive. So it parses twice: with OpenMP, to check the directives, and
 * without, once they are statements. */
CXCursor unit_parse(Draft *draft, Unit *unit, const ImportRequest *request)
{
    add_file(unit, OWN_FOLDER "/omp.h", omp_header);
    if (!parse(draft, unit, request, (char *const[]){"-fopenmp", "-U_OPENMP", "-D_OPENMP=201511", NULL}))
        return clang_getNullCursor();
    expose_directives(draft, unit);
    if (!parse(draft, unit, request,
               (char *const[]){"-D_OPENMP=201511", "-Werror=source-uses-openmp", "-include" OWN_FOLDER "/directives.h",
                               NULL}))
        return clang_getNullCursor();
    const CXCursor root = clang_getTranslationUnitCursor(unit->parsed);
    clang_visitChildren(root, note_macro, unit);
    return root;
}

const char *unit_macro_of(Draft *draft, const Unit *unit, CXCursor constant)
{
    if (clang_Cursor_getTranslationUnit(constant) != unit->parsed)
        return NULL;
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getSpellingLocation(clang_getCursorLocation(constant), &file, NULL, NULL, &offset);
    for (guint i = 0; i < unit->macros->len; i++) {
        const Macro *macro = &g_array_index(unit->macros, Macro, i);
        if (macro->offset != offset || macro->file != file ||
            macro->is_bracketed != (constant.kind == CXCursor_ParenExpr))
            continue;
        const char *name = cursor_name(draft, macro->definition);
        return *name != '_' ? name : NULL;
    }
    return NULL;
}
