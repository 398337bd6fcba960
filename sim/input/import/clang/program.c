#include "sim/input/import/clang/program.h"

struct Program {
    GPtrArray *units;
    GArray *declarations; /* CXCursor */
    GHashTable *external; /* a name with external linkage to its definition, a CXCursor */
};

Program *program_new(void)
{
    Program *program = g_new(Program, 1);
    *program = (Program){.units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free),
                         .declarations = g_array_new(FALSE, FALSE, sizeof(CXCursor)),
                         .external = g_hash_table_new(g_str_hash, g_str_equal)};
    return program;
}

void program_free(Program *program)
{
    g_hash_table_unref(program->external);
    g_array_unref(program->declarations);
    g_ptr_array_unref(program->units);
    g_free(program);
}

/* `int n;` at file level is a definition too, unless there is a better one, but libclang doesn't say so. */
static bool is_tentative(CXCursor declaration)
{
    return declaration.kind == CXCursor_VarDecl && !clang_isCursorDefinition(declaration) &&
           !clang_Cursor_hasVarDeclExternalStorage(declaration);
}

static void note_external(Draft *draft, const Program *program, const CXCursor *declaration)
{
    const bool is_definition = clang_isCursorDefinition(*declaration);
    if ((declaration->kind != CXCursor_VarDecl && declaration->kind != CXCursor_FunctionDecl) ||
        clang_getCursorLinkage(*declaration) != CXLinkage_External || !(is_definition || is_tentative(*declaration)))
        return;
    const char *name = cursor_name(draft, *declaration);
    const CXCursor *known = g_hash_table_lookup(program->external, name);
    if (known == NULL || is_tentative(*known)) {
        g_hash_table_insert(program->external, (gpointer)name, (gpointer)declaration);
    } else if (is_definition && !clang_Cursor_isFunctionInlined(*declaration) &&
               !clang_Cursor_isFunctionInlined(*known)) {
        const Origin first = location_origin(draft, clang_getCursorLocation(*known));
        draft->at = location_origin(draft, clang_getCursorLocation(*declaration));
        /* A header that defines it, and that two files include, leaves no doubt about what is meant. */
        if (first.file != draft->at.file || first.line != draft->at.line)
            draft_object(draft, "'%s' is already defined at %s:%d", name, first.file, first.line);
    }
}

static bool add_unit(Draft *draft, Program *program, const ImportRequest *request, const char *path)
{
    Unit *unit = unit_new(path);
    g_ptr_array_add(program->units, unit);
    const CXCursor root = unit_parse(draft, unit, request);
    if (clang_Cursor_isNull(root))
        return false;
    const Cursors all = cursor_children(draft, root);
    for (int i = 0; i < all.count; i++)
        if (clang_isDeclaration(all.at[i].kind) &&
            !clang_Location_isInSystemHeader(clang_getCursorLocation(all.at[i]))) {
            g_array_append_val(program->declarations, all.at[i]);
            note_external(draft, program, &all.at[i]);
        }
    return true;
}

void program_parse(Draft *draft, Program *program, const ImportRequest *request)
{
    bool are_sound = add_unit(draft, program, request, request->path);
    for (char *const *other = request->other_files; *other != NULL; other++)
        are_sound &= is_header_name(*other) || add_unit(draft, program, request, *other);
    if (!are_sound)
        draft_abandon(draft);
}

Cursors program_declarations(const Program *program)
{
    return (Cursors){(const CXCursor *)program->declarations->data, (int)program->declarations->len};
}

static CXCursor last_tentative(const Program *program, CXCursor declaration)
{
    const Cursors all = program_declarations(program);
    for (int i = all.count - 1; i >= 0; i--)
        if (clang_equalCursors(clang_getCanonicalCursor(all.at[i]), clang_getCanonicalCursor(declaration)) &&
            is_tentative(all.at[i]))
            return all.at[i];
    return clang_getNullCursor();
}

CXCursor program_definition(const Program *program, CXCursor declaration)
{
    const CXCursor own = clang_getCursorDefinition(declaration);
    if (clang_getCursorLinkage(declaration) != CXLinkage_External || own.kind == CXCursor_FunctionDecl)
        return clang_Cursor_isNull(own) ? last_tentative(program, declaration) : own;
    const CXString name = clang_getCursorSpelling(declaration);
    const CXCursor *linked = g_hash_table_lookup(program->external, clang_getCString(name));
    clang_disposeString(name);
    return linked != NULL && linked->kind == declaration.kind ? *linked : own;
}

/* Types of different files can't be compared directly. Other types than these are refused where they are used. */
static bool numbers_agree(CXType a, CXType b)
{
    ElementType first = TYPE_INT32, second = TYPE_INT32;
    const bool is_number = type_as_element(clang_getCanonicalType(a), &first);
    return is_number == type_as_element(clang_getCanonicalType(b), &second) && first == second;
}

static bool variables_agree(CXType a, CXType b)
{
    if (!type_is_pointer(a) || !type_is_pointer(b))
        return type_is_pointer(a) == type_is_pointer(b) && numbers_agree(a, b);
    return type_is_array(a) == type_is_array(b) &&
           clang_Type_getSizeOf(type_inner(a)) == clang_Type_getSizeOf(type_inner(b)) &&
           variables_agree(type_inner(a), type_inner(b));
}

static bool functions_agree(CXType declared, CXType defined)
{
    const int count = MIN(clang_getNumArgTypes(declared), clang_getNumArgTypes(defined));
    for (int i = 0; i < count; i++)
        if (!numbers_agree(clang_getArgType(declared, (unsigned)i), clang_getArgType(defined, (unsigned)i)))
            return false;
    return clang_getResultType(declared).kind == CXType_Void || clang_getResultType(defined).kind == CXType_Void ||
           numbers_agree(clang_getResultType(declared), clang_getResultType(defined));
}

void program_check_agreement(Draft *draft, CXCursor declaration, CXCursor definition)
{
    if (clang_Cursor_isNull(definition) ||
        clang_Cursor_getTranslationUnit(declaration) == clang_Cursor_getTranslationUnit(definition))
        return;
    const CXType declared = cursor_type(declaration), defined = cursor_type(definition);
    if (!(definition.kind == CXCursor_FunctionDecl ? functions_agree : variables_agree)(declared, defined))
        draft_refuse(draft, "'%s' is declared as '%s' here, but %s defines it as '%s'", cursor_name(draft, definition),
                     string_taken(draft, clang_getTypeSpelling(declared)),
                     location_origin(draft, clang_getCursorLocation(definition)).file,
                     string_taken(draft, clang_getTypeSpelling(defined)));
}

const char *program_macro_of(Draft *draft, const Program *program, CXCursor constant)
{
    const char *name = NULL;
    for (guint i = 0; name == NULL && i < program->units->len; i++)
        name = unit_macro_of(draft, program->units->pdata[i], constant);
    return name;
}
