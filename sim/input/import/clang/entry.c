/* The function that the scenario follows, and values for its parameters. */
#include "sim/input/import/clang/reader.h"
#include "sim/input/import/sizes.h"

#include <string.h>

enum { DEFAULT_SIZE = 64 };

static CXCursor find_function(const Reader *reader, const ImportRequest *request)
{
    Draft *draft = reader->draft;
    const char *wanted = request->function != NULL ? request->function : "main", *others = "";
    const Cursors all = program_declarations(reader->program);
    for (int i = 0; i < all.count; i++) {
        if (all.at[i].kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(all.at[i]))
            continue;
        const char *name = cursor_name(draft, all.at[i]);
        if (strcmp(name, wanted) == 0)
            return all.at[i];
        others = draft_text(draft, "%s%s%s", others, *others != '\0' ? ", " : "; --function takes ", name);
    }
    draft->at = (Origin){0};
    draft_refuse(draft, "'%s' defines no function '%s'%s", request->path, wanted, others);
}

typedef struct {
    const Program *program;
    CXCursor function, call;
} CallSearch;

static enum CXChildVisitResult find_call(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    CallSearch *search = data;
    if (cursor.kind != CXCursor_CallExpr ||
        !clang_equalCursors(program_definition(search->program, clang_getCursorReferenced(cursor)), search->function))
        return CXChildVisit_Recurse;
    search->call = cursor;
    return CXChildVisit_Break;
}

/* The constant that an argument starts out as, through the variables that are declared with it; else a null cursor. */
static CXCursor first_value(const Reader *reader, CXCursor argument)
{
    Draft *draft = reader->draft;
    for (int hops = 0; hops < BOX_MAX_DIMS; hops++) {
        const CXCursor bare = cursor_uncast(draft, argument);
        if (bare.kind == CXCursor_ConditionalOperator)
            argument = cursor_operands(draft, bare)
                           .at[cursor_contains(cursor_last_child(draft, bare), CXCursor_CallExpr) ? 1 : 2];
        else if (bare.kind == CXCursor_DeclRefExpr && clang_getCursorReferenced(bare).kind != CXCursor_EnumConstantDecl)
            argument = clang_Cursor_getVarDeclInitializer(
                program_definition(reader->program, clang_getCursorReferenced(bare)));
        else if (bare.kind == CXCursor_DeclRefExpr ||
                 !(cursor_contains(bare, CXCursor_DeclRefExpr) || clang_Cursor_isNull(bare)))
            return argument;
    }
    return clang_getNullCursor();
}

/* No more than any array of fixed size holds. */
static int64_t default_size(CXCursor function)
{
    int64_t size = DEFAULT_SIZE;
    for (unsigned i = 0; i < (unsigned)clang_Cursor_getNumArguments(function); i++)
        for (CXType type = cursor_type(clang_Cursor_getArgument(function, i)); type_is_pointer(type);
             type = type_inner(type))
            size = type.kind == CXType_ConstantArray ? MIN(size, clang_getArraySize(type)) : size;
    return size;
}

static bool is_changed_in(Draft *draft, CXCursor code, CXCursor variable)
{
    const Cursors children = cursor_children(draft, code);

    const bool changes = cursor_is_binary(code, CXBinaryOperator_Assign) ||
                         code.kind == CXCursor_CompoundAssignOperator || cursor_is_increment(code) ||
                         cursor_is_unary(code, CXUnaryOperator_AddrOf);
    if (changes && clang_equalCursors(clang_getCursorReferenced(cursor_bare(draft, children.at[0])), variable))
        return true;
    for (int i = 0; i < children.count; i++)
        if (!clang_Location_isInSystemHeader(clang_getCursorLocation(children.at[i])) &&
            is_changed_in(draft, children.at[i], variable))
            return true;
    return false;
}

/* A variable that starts as 0 or 1, and is set again, most likely has another value at the call. */
static bool is_placeholder(Draft *draft, CXCursor argument, CXCursor value)
{
    int64_t number = 0;
    const CXCursor variable = clang_getCursorReferenced(cursor_uncast(draft, argument));
    return variable.kind == CXCursor_VarDecl &&
           is_changed_in(draft, clang_getCursorSemanticParent(variable), variable) && cursor_integer(value, &number) &&
           number <= 1;
}

static void bind_number(Reader *reader, NameBinding *binding, CXCursor argument, unsigned position)
{
    Draft *draft = reader->draft;
    CXCursor given = first_value(reader, argument);
    if (!clang_Cursor_isNull(given) && is_placeholder(draft, argument, given))
        given = clang_getNullCursor();
    const CXType type = cursor_type(binding->declaration);
    Symbol *symbol = binding->place.symbol = symbol_new(draft, binding->name, type_element(draft, type), NULL);
    symbol->is_setting = true;
    symbol->is_made_up = clang_Cursor_isNull(given);
    const CTerm *value =
        !clang_Cursor_isNull(given) ? read_value(reader, given)
        : element_is_integer(symbol->type)
            ? size_number(draft, default_size(reader->frame->function))
            : term_number(draft, TYPE_DOUBLE, (Scalar){.real64 = 1 + 1.0 / (1U << (1 + position % 4))});
    if (symbol->is_made_up)
        draft_note(draft, draft_text(draft, "the file gives '%s' no value, so one is made up", symbol->name));
    reader_assign(reader, term_variable(draft, symbol), value_as(reader, value, type, true));
}

static void bind_array(Reader *reader, NameBinding *binding)
{
    Draft *draft = reader->draft;
    int rank = 0;
    const CXType type = cursor_type(binding->declaration);
    binding->place.holder = binding;
    ElementType element = TYPE_INT32;
    if (!type_as_element(type_innermost(type, &rank), &element)) {
        binding->unusable =
            draft_text(draft, "its type, '%s', can't be translated", string_taken(draft, clang_getTypeSpelling(type)));
        return;
    }
    Symbol *array = symbol_new(draft, binding->name, element, NULL);
    array->dims = read_extents(reader, binding->declaration, array->extent);
    array->is_input = array->is_result = true;
    array->is_boolean = type_innermost(type, &rank).kind == CXType_Bool;
    array->has_separate_rows = type_inner(type).kind == CXType_Pointer;
    binding->target = place_at_start(reader, array);
}

static void bind_entry_parameters(Reader *reader, CXCursor function)
{
    CallSearch search = {.program = reader->program, .function = function, .call = clang_getNullCursor()};
    const Cursors all = program_declarations(reader->program);
    for (int i = 0; i < all.count && clang_Cursor_isNull(search.call); i++)
        clang_visitChildren(all.at[i], find_call, &search);
    for (unsigned i = 0; i < (unsigned)clang_Cursor_getNumArguments(function); i++) {
        NameBinding *binding = binding_new(reader, reader->frame->bindings, clang_Cursor_getArgument(function, i));
        if (type_is_pointer(cursor_type(binding->declaration)))
            bind_array(reader, binding);
        else
            bind_number(reader, binding, clang_Cursor_getArgument(search.call, i), i);
    }
}

static void refuse_constructors(const Reader *reader)
{
    const Cursors all = program_declarations(reader->program);
    for (int i = 0; i < all.count; i++)
        if (all.at[i].kind == CXCursor_FunctionDecl)
            cursor_refuse_hidden_calls(reader->draft, all.at[i]);
}

static void bind_command_line(const Reader *reader, CXCursor main)
{
    for (unsigned i = 0; i < (unsigned)clang_Cursor_getNumArguments(main); i++) {
        NameBinding *binding = binding_new(reader, reader->frame->bindings, clang_Cursor_getArgument(main, i));
        if (i == 0)
            binding->constant = term_integer(reader->draft, TYPE_INT32, 1);
        else
            binding->place.text = "?";
    }
}

/* Whatever main would have set is still 0. As a size, that would leave nothing to verify. */
static void settle_globals(const Reader *reader)
{
    Draft *draft = reader->draft;
    for (guint i = 0; i < reader->globals->len; i++) {
        Symbol *symbol = ((const NameBinding *)reader->globals->pdata[i])->place.symbol;
        if (symbol == NULL || symbol->dims > 0)
            continue;
        symbol->is_global = true;
        if (block_find(draft->body, 0, node_writes, symbol) != NULL)
            continue;
        draft->at = symbol->origin;
        draft_note(draft, draft_text(draft, "nothing here sets '%s', so it is 0; give it a value with -D when you run",
                                     symbol->name));
        symbol->is_setting = true;
        g_ptr_array_insert(draft->body, 0,
                           node_assignment(draft, NULL, term_variable(draft, symbol), size_number(draft, 0)));
    }
}

Origin read_program(Draft *draft, Program *program, const ImportRequest *request)
{
    program_parse(draft, program, request);
    Reader reader = {.draft = draft,
                     .program = program,
                     .prologue = draft_list(draft),
                     .globals = draft_list(draft),
                     .macros = draft_list(draft),
                     .allocations = draft_list(draft)};
    const CXCursor function = find_function(&reader, request);
    const bool is_main = strcmp(cursor_name(draft, function), "main") == 0;
    reader.is_whole_program = is_main;
    reader_locate(&reader, function);
    const Origin origin = draft->at;
    CallFrame *frame = frame_open(&reader, function, draft->body);
    if (is_main) {
        refuse_constructors(&reader);
        frame->result = NULL;
        bind_command_line(&reader, function);
    } else {
        bind_entry_parameters(&reader, function);
    }
    if (frame->result != NULL)
        frame->result->is_result = true;
    read_function_body(&reader, frame);
    for (guint i = 0; i < reader.prologue->len; i++)
        g_ptr_array_insert(draft->body, (gint)i, reader.prologue->pdata[i]);
    if (!is_main)
        settle_globals(&reader);
    return origin;
}
