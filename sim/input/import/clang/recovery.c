/* Reading goes on after a refusal, so that all are listed at once. What merely follows from one is passed over. */
#include "sim/input/import/clang/reader.h"

typedef struct {
    Reader *reader;
    void (*read)(Reader *reader, CXCursor cursor, gpointer data);
    CXCursor cursor;
    gpointer data;
} ReadAttempt;

static void make_attempt(gpointer data)
{
    const ReadAttempt *attempt = data;
    attempt->read(attempt->reader, attempt->cursor, attempt->data);
}

bool reader_attempt(Reader *reader, void (*read)(Reader *reader, CXCursor cursor, gpointer data), CXCursor cursor,
                    gpointer data)
{
    Reader before = *reader;
    const Origin origin = reader->draft->at;
    const guint length = reader->block->len;
    if (draft_attempt(reader->draft, make_attempt,
                      &(ReadAttempt){.reader = reader, .read = read, .cursor = cursor, .data = data}))
        return true;
    before.clock = reader->clock;
    *reader = before;
    reader->draft->at = origin;
    block_cut(reader->draft, reader->block, MIN(length, reader->block->len));
    node_mark_gap(reader->draft, reader->outer);
    return false;
}

void binding_refuse(NameBinding *binding)
{
    binding->unusable = "it was refused";
    binding->is_refused = true;
}

/* The variable that `*p`, `p[i]` and the like start from; or NULL. */
static NameBinding *root_binding(const Reader *reader, CXCursor lvalue)
{
    lvalue = cursor_uncast(reader->draft, lvalue);
    if (lvalue.kind == CXCursor_ArraySubscriptExpr || cursor_is_unary(lvalue, CXUnaryOperator_Deref))
        return root_binding(reader, cursor_children(reader->draft, lvalue).at[0]);
    return lvalue.kind == CXCursor_DeclRefExpr ? binding_find(reader, clang_getCursorReferenced(lvalue)) : NULL;
}

static enum CXChildVisitResult refuse_if_set(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    const Reader *reader = data;
    if (!cursor_is_binary(cursor, CXBinaryOperator_Assign) && !cursor_is_unary(cursor, CXUnaryOperator_AddrOf))
        return CXChildVisit_Recurse;
    const CXCursor lvalue = cursor_children(reader->draft, cursor).at[0];
    NameBinding *pointer = cursor_type(lvalue).kind == CXType_Pointer ? root_binding(reader, lvalue) : NULL;
    if (pointer != NULL)
        binding_refuse(pointer->target.holder != NULL ? pointer->target.holder : pointer);
    return CXChildVisit_Recurse;
}

void refuse_pointers_set_by(Reader *reader, CXCursor expression)
{
    refuse_if_set(expression, expression, reader);
    clang_visitChildren(expression, refuse_if_set, reader);
}

/* A parameter, since that is allowed wherever a number is. */
const CTerm *stand_in_for_refused(const Reader *reader, CXCursor value)
{
    ElementType type = TYPE_INT32;
    if (!type_as_element(cursor_type(value), &type))
        type = TYPE_INT32;
    Symbol *symbol = symbol_new(reader->draft, "refused", type, NULL);
    symbol->kind = SYMBOL_PARAMETER;
    symbol->value = term_integer(reader->draft, type, 1);
    return term_variable(reader->draft, symbol);
}

void read_for_refusals(Reader *reader, CXCursor statement)
{
    Block *block = reader->block;
    reader->block = draft_list(reader->draft);
    read_statement(reader, statement);
    reader->block = block;
    node_mark_gap(reader->draft, reader->outer);
}
