/* The program is followed as it runs without arguments. What they would have set can become a parameter. */
#include "sim/input/import/clang/reader.h"
#include "sim/input/import/passes.h"

void mark_settings(Reader *reader, CXCursor cursor)
{
    const Cursors children = cursor_children(reader->draft, cursor);
    const bool sets =
        cursor_is_binary(cursor, CXBinaryOperator_Assign) || cursor_is_unary(cursor, CXUnaryOperator_AddrOf);
    const CXCursor name = sets ? cursor_bare(reader->draft, children.at[0]) : clang_getNullCursor();
    const CXCursor declaration = clang_getCursorReferenced(name);
    if (name.kind == CXCursor_DeclRefExpr &&
        (binding_find(reader, declaration) != NULL || clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1)) {
        Symbol *symbol = binding_of(reader, name)->place.symbol;
        if (symbol != NULL)
            symbol->is_setting = true;
    }
    for (int i = 0; i < children.count; i++)
        mark_settings(reader, children.at[i]);
}

static bool mentions_argument_count(const Reader *reader, CXCursor cursor)
{
    const Cursors children = cursor_children(reader->draft, cursor);
    for (int i = 0; i < children.count; i++)
        if (mentions_argument_count(reader, children.at[i]))
            return true;
    return cursor.kind == CXCursor_DeclRefExpr &&
           binding_is_argument_count(binding_find(reader, clang_getCursorReferenced(cursor)));
}

bool skip_loop_over_arguments(Reader *reader, CXCursor test, CXCursor body)
{
    if (clang_Cursor_isNull(test) || !mentions_argument_count(reader, test))
        return false;
    const guint length = reader->block->len;
    reader->statement = test;
    const CTerm *condition = read_condition(reader, test);
    Symbol *counter = NULL;
    for (guint i = reader->block->len; i > 0 && !term_is_integer(condition); i--) {
        const Node *node = reader->block->pdata[i - 1];
        if (node->kind != NODE_ASSIGN || (term_mentions(condition, node->target->symbol) &&
                                          (node->target->count > 0 || !term_is_integer(node->value))))
            break;
        counter = node->target->symbol;
        condition = term_substituted(reader->draft, condition, counter, node->value);
    }
    if (!term_is(condition, 0)) {
        block_cut(reader->draft, reader->block, length);
        return false;
    }
    mark_settings(reader, body);
    if (counter != NULL) {
        counter->is_bookkeeping = true;
        counter->is_setting = false;
    }
    return true;
}

static bool has_ended_program(const Reader *reader)
{
    return reader_has_jumped(reader) && block_last(reader->block)->label == reader->draft->body;
}

void note_decided_branch(Reader *reader, CXCursor test, CXCursor skipped)
{
    Draft *draft = reader->draft;
    if (!draft->takes_arguments || cursor_integer(test, &(int64_t){0}))
        return;
    if (has_ended_program(reader)) {
        block_last(reader->block)->is_guard = true;
        block_last(reader->block)->origin = draft->at;
    }
    const CallFrame *outermost = reader->frame;
    while (outermost->caller != NULL)
        outermost = outermost->caller;
    if (leads_to_region(reader, reader_has_jumped(reader) ? outermost->function : skipped))
        draft->detour = draft->at;
}

bool refuse_early_end(Reader *reader, Cursors rest)
{
    for (int i = 0; i < rest.count && has_ended_program(reader) && block_last(reader->block)->is_guard; i++)
        if (leads_to_region(reader, rest.at[i])) {
            reader->draft->at = block_last(reader->block)->origin;
            draft_object(reader->draft, ENDS_WITHOUT_ARGUMENTS);
            return true;
        }
    return false;
}
