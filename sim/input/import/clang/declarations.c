#include "sim/input/import/clang/reader.h"
#include "sim/input/import/sizes.h"

/* The same for all of a variable's declarations, in whichever file. */
static CXCursor identity_of(const Reader *reader, CXCursor declaration)
{
    const CXCursor definition =
        declaration.kind == CXCursor_VarDecl ? program_definition(reader->program, declaration) : declaration;
    return clang_getCanonicalCursor(clang_Cursor_isNull(definition) ? declaration : definition);
}

NameBinding *binding_new(const Reader *reader, GPtrArray *bindings, CXCursor declaration)
{
    NameBinding *binding = DRAFT_NEW(reader->draft, NameBinding);
    *binding = (NameBinding){.declaration = identity_of(reader, declaration),
                             .name = cursor_name(reader->draft, declaration),
                             .control = reader->control,
                             .outer = reader->outer,
                             .swaps = bindings == reader->globals ? NULL : reader->swaps,
                             .depth = bindings == reader->globals ? 0 : reader->frame->depth};
    g_ptr_array_add(bindings, binding);
    return binding;
}

/* From the end, where OpenMP's private variables are. */
static NameBinding *find_in(const GPtrArray *bindings, CXCursor declaration)
{
    for (guint i = bindings->len; i > 0; i--)
        if (clang_equalCursors(((const NameBinding *)bindings->pdata[i - 1])->declaration, declaration))
            return bindings->pdata[i - 1];
    return NULL;
}

NameBinding *binding_find(const Reader *reader, CXCursor declaration)
{
    const CXCursor canonical = identity_of(reader, declaration);
    NameBinding *local = find_in(reader->frame->bindings, canonical);
    return local != NULL ? local : find_in(reader->globals, canonical);
}

bool binding_is_argument_count(const NameBinding *binding)
{
    return binding != NULL && binding->constant != NULL && binding->declaration.kind == CXCursor_ParmDecl;
}

GPtrArray *bindings_in_reach(const Reader *reader)
{
    GPtrArray *all = draft_list(reader->draft);
    g_ptr_array_extend(all, reader->globals, NULL, NULL);
    for (const CallFrame *frame = reader->frame; frame != NULL; frame = frame->caller)
        g_ptr_array_extend(all, frame->bindings, NULL, NULL);
    return all;
}

/* libclang lists a declaration's sizes innermost first, after those of the typedef that it uses. */
static void list_written_sizes(Draft *draft, CXCursor declaration, GPtrArray *sizes)
{
    const Cursors children = cursor_children(draft, declaration);
    const bool has_value = !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration));
    for (int i = 0; i < children.count - has_value; i++) {
        if (clang_isExpression(children.at[i].kind))
            g_ptr_array_add(sizes, (gpointer)&children.at[i]);
        else if (clang_getCursorReferenced(children.at[i]).kind == CXCursor_TypedefDecl)
            list_written_sizes(draft, clang_getCursorReferenced(children.at[i]), sizes);
    }
}

int read_extents(Reader *reader, CXCursor declaration, const CTerm **extents)
{
    Draft *draft = reader->draft;
    GPtrArray *written = draft_list(draft);
    list_written_sizes(draft, declaration, written);
    int rank = 0, sized = 0;
    for (CXType type = cursor_type(declaration); type_is_pointer(type); type = type_inner(type), rank++)
        sized += type.kind == CXType_ConstantArray || type.kind == CXType_VariableArray;
    if (rank > BOX_MAX_DIMS)
        draft_refuse(draft, "an array has at most %d dimensions", BOX_MAX_DIMS);

    /* An initializer can stand in for the outermost size. */
    CXType type = cursor_type(declaration);
    for (int d = 0; d < rank; d++, type = type_inner(type)) {
        extents[d] = NULL;
        if (type.kind != CXType_ConstantArray && type.kind != CXType_VariableArray)
            continue;
        const CXCursor *size = (guint)--sized < written->len ? written->pdata[sized] : NULL;
        int64_t value = 0;
        if (type.kind == CXType_ConstantArray &&
            (size == NULL || !cursor_integer(*size, &value) || value != clang_getArraySize(type)))
            extents[d] = size_number(draft, clang_getArraySize(type));
        else if (size != NULL)
            extents[d] = size_from(draft, read_value(reader, *size));
        else
            draft_refuse(draft, "the size of '%s' can't be read from its declaration", cursor_name(draft, declaration));
    }
    return rank;
}

static void declare_array(Reader *reader, NameBinding *binding, CXCursor declaration)
{
    Symbol *array = binding->place.symbol;
    array->dims = read_extents(reader, declaration, array->extent);
    const CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    if (!clang_Cursor_isNull(initializer))
        read_array_initializer(reader, array, initializer);
}

static bool is_clock_record(Draft *draft, CXType type)
{
    return g_regex_match_simple("^struct time(val|spec|zone)$", string_taken(draft, clang_getTypeSpelling(type)), 0, 0);
}

static void attempt_declaration(Reader *reader, CXCursor declaration, gpointer data)
{
    NameBinding *binding = data;
    Draft *draft = reader->draft;
    const CXType type = cursor_type(declaration);
    const CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    cursor_refuse_hidden_calls(draft, declaration);
    int rank = 0;
    ElementType element = TYPE_INT32;
    if (type.kind == CXType_Pointer) {
        binding->place.holder = binding;
        if (!clang_Cursor_isNull(initializer))
            pointer_set(reader, binding, read_pointer(reader, initializer));
    } else if (is_clock_record(draft, type) || cursor_bare(draft, initializer).kind == CXCursor_StringLiteral) {
        binding->place.text = type_is_array(type) ? cursor_string(draft, cursor_bare(draft, initializer)) : "";
    } else if (clang_Cursor_isNull(initializer) && !type_as_element(type_innermost(type, &rank), &element)) {
        binding->unusable =
            draft_text(draft, "its type, '%s', can't be translated", string_taken(draft, clang_getTypeSpelling(type)));
    } else {
        binding->place.symbol =
            symbol_new(draft, binding->name, type_element(draft, type_innermost(type, &rank)), reader->outer);
        if (rank > 0)
            declare_array(reader, binding, declaration);
        else if (!clang_Cursor_isNull(initializer))
            read_into(reader, term_variable(draft, binding->place.symbol),
                      initializer.kind == CXCursor_InitListExpr ? cursor_last_child(draft, initializer) : initializer);
    }
}

static void declare(Reader *reader, GPtrArray *bindings, CXCursor declaration)
{
    NameBinding *binding = binding_new(reader, bindings, declaration);
    if (!reader_attempt(reader, attempt_declaration, declaration, binding))
        binding_refuse(binding);
}

/* A global or static variable is declared when it is first used, but is set before everything else. */
static void declare_static(Reader *reader, CXCursor declaration)
{
    Draft *draft = reader->draft;
    const CXCursor definition = program_definition(reader->program, declaration);
    const char *name = cursor_name(draft, declaration);
    if (clang_Cursor_isNull(definition) && g_regex_match_simple("^std(out|err|in)$", name, 0, 0)) {
        binding_new(reader, reader->globals, declaration)->place.text = name;
        return;
    }
    if (clang_Cursor_isNull(definition) && strcmp(name, "optind") == 0) {
        binding_new(reader, reader->globals, declaration)->constant = term_integer(draft, TYPE_INT32, 1);
        return;
    }
    if (clang_Cursor_isNull(definition))
        draft_refuse(draft, "'%s' is not defined in the files given", name);
    if (clang_getCursorTLSKind(definition) != CXTLS_None)
        draft_refuse(draft, "'%s' is thread-local, which can't be translated", name);
    const Origin use = draft->at;
    Reader at_start = *reader;
    at_start.block = reader->prologue;
    at_start.outer = NULL;
    at_start.control = NULL;
    reader_locate(reader, definition);
    declare(&at_start, reader->globals, definition);
    draft->at = use;
}

void read_declaration(Reader *reader, CXCursor declaration)
{
    reader_locate(reader, declaration);
    if (declaration.kind == CXCursor_VarDecl && !clang_Cursor_hasVarDeclGlobalStorage(declaration))
        declare(reader, reader->frame->bindings, declaration);
}

NameBinding *binding_of(Reader *reader, CXCursor reference)
{
    const CXCursor declaration = clang_getCursorReferenced(reference);
    if (declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_ParmDecl)
        draft_refuse(reader->draft, "a pointer to the function '%s' can't be translated",
                     cursor_name(reader->draft, reference));
    program_check_agreement(reader->draft, declaration, program_definition(reader->program, declaration));
    if (binding_find(reader, declaration) == NULL && clang_Cursor_hasVarDeclGlobalStorage(declaration))
        declare_static(reader, declaration);
    NameBinding *binding = binding_find(reader, declaration);
    if (binding == NULL)
        draft_refuse(reader->draft, "'%s' is used before it is declared", cursor_name(reader->draft, reference));
    return binding;
}
