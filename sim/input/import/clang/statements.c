#include "sim/input/import/clang/reader.h"
#include "sim/input/import/passes.h"

#include <string.h>

typedef struct {
    Cursors items;
    int taken;
} SwapAttempt;

static void attempt_swap(Reader *reader, G_GNUC_UNUSED CXCursor first, gpointer data)
{
    SwapAttempt *swap = data;
    read_swap(reader, swap->items.at, swap->items.count, &swap->taken);
}

static void read_compound(Reader *reader, CXCursor compound)
{
    const Cursors items = cursor_children(reader->draft, compound);
    for (int i = 0; i < items.count && !reader_has_jumped(reader);) {
        SwapAttempt swap = {.items = {items.at + i, items.count - i}};
        reader_attempt(reader, attempt_swap, items.at[i], &swap);
        if (swap.taken == 0)
            read_statement(reader, items.at[i]);
        i += MAX(swap.taken, 1);
        if (refuse_early_end(reader, (Cursors){items.at + i, items.count - i}))
            block_cut(reader->draft, reader->block, reader->block->len - 1);
    }
}

static const CTerm *read_test(Reader *reader, CXCursor condition)
{
    reader->statement = condition;
    return read_condition(reader, condition);
}

static void read_inside(Reader *reader, const Node *node, Block *block, CXCursor statement)
{
    const Opened opened = reader_open(reader, node, block);
    read_statement(reader, statement);
    reader_close(reader, &opened);
}

/* The program is followed as it runs without arguments. */
static void read_decided_if(Reader *reader, Cursors parts, bool holds, bool is_about_arguments)
{
    const Origin origin = reader->draft->at;
    if (is_about_arguments && (!holds || parts.count > 2))
        mark_settings(reader, parts.at[holds ? 2 : 1]);
    if (holds || parts.count > 2)
        read_statement(reader, parts.at[holds ? 1 : 2]);
    reader->draft->at = origin;
    if (is_about_arguments && reader_has_jumped(reader) && block_last(reader->block)->label == reader->draft->body)
        draft_refuse(reader->draft, ENDS_WITHOUT_ARGUMENTS);
    note_decided_branch(reader, parts.at[0],
                        holds && parts.count == 2 ? clang_getNullCursor() : parts.at[holds ? 2 : 1]);
}

static void read_if(Reader *reader, CXCursor statement)
{
    const Cursors parts = cursor_children(reader->draft, statement);
    reader->saw_argument_count = false;
    const CTerm *condition = read_test(reader, parts.at[0]);
    if (term_is_integer(condition)) {
        read_decided_if(reader, parts, !term_is(condition, 0), reader->saw_argument_count);
        return;
    }
    Node *choice = reader_add(reader, NODE_IF);
    choice->value = condition;
    read_inside(reader, choice, choice->body, parts.at[1]);
    if (parts.count > 2)
        read_inside(reader, choice, choice->otherwise, parts.at[2]);
}

typedef struct {
    CXCursor start, test, step, body; /* null cursors where there is none */
    bool tests_last;
} LoopParts;

/* A test that needs statements of its own, or comes last, becomes a break. */
static void read_loop_test(Reader *reader, Node *loop, CXCursor test, bool comes_first)
{
    const CTerm *condition = read_test(reader, test);
    if (comes_first && loop->body->len == 0)
        loop->value = condition;
    else
        g_ptr_array_add(loop->body, node_if(reader->draft, loop, term_negated(reader->draft, condition),
                                            node_new(reader->draft, NODE_BREAK, loop)));
}

static void read_loop(Reader *reader, const LoopParts *parts)
{
    Draft *draft = reader->draft;
    const Origin origin = draft->at;
    if (!clang_Cursor_isNull(parts->start))
        read_statement(reader, parts->start);
    draft->at = origin;
    if (!parts->tests_last && skip_loop_over_arguments(reader, parts->test, parts->body))
        return;
    Node *loop = reader_add(reader, NODE_WHILE);
    loop->value = term_integer(draft, TYPE_INT32, 1);
    const Opened opened = reader_open(reader, loop, loop->body);
    if (!parts->tests_last && !clang_Cursor_isNull(parts->test))
        read_loop_test(reader, loop, parts->test, true);

    const Node *earlier_swap = reader->unawaited_swap;
    const Block *outer_trip = reader->trip;
    Block *trip = draft_list(draft);
    reader->trip = reader->block = trip;
    if (!term_is(loop->value, 0))
        read_statement(reader, parts->body);
    remove_jumps(draft, trip, loop, "skipped");
    g_ptr_array_extend(loop->body, trip, NULL, NULL);
    reader->trip = outer_trip;
    reader->block = loop->body;

    draft->at = origin;
    if (!clang_Cursor_isNull(parts->step))
        read_statement(reader, parts->step);
    if (parts->tests_last)
        read_loop_test(reader, loop, parts->test, false);
    if (reader->unawaited_swap != earlier_swap)
        check_no_copy_meets_swap(reader, opened.control->start);
    reader_close(reader, &opened);
}

static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset = 0;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* libclang skips the parts that are left out, so those that are there are placed by the semicolons. */
static void place_parts(const Reader *reader, CXCursor statement, Cursors present, CXCursor *const *slots)
{
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(statement);
    CXToken *tokens = NULL;
    unsigned count = 0, semicolons[2] = {0}, found = 0;
    clang_tokenize(unit, clang_getCursorExtent(statement), &tokens, &count);
    const bool is_spelled = count > 0 && offset_of(clang_getTokenLocation(unit, tokens[0])) ==
                                             offset_of(clang_getCursorLocation(statement));
    for (unsigned i = 0; i < count && found < 2; i++)
        if (strcmp(string_taken(reader->draft, clang_getTokenSpelling(unit, tokens[i])), ";") == 0)
            semicolons[found++] = offset_of(clang_getTokenLocation(unit, tokens[i]));
    clang_disposeTokens(unit, tokens, count);
    if (!is_spelled || found < 2)
        draft_refuse(reader->draft, "a 'for' from a macro can only be translated if it has all three parts");
    for (int i = 0; i < present.count - 1; i++) {
        const unsigned offset = offset_of(clang_getRangeStart(clang_getCursorExtent(present.at[i])));
        *slots[(offset > semicolons[0]) + (offset > semicolons[1])] = present.at[i];
    }
}

static void read_any_loop(Reader *reader, CXCursor statement)
{
    const Cursors at = cursor_children(reader->draft, statement);
    const CXCursor none = clang_getNullCursor();
    LoopParts parts = {.start = none, .test = none, .step = none, .body = at.at[at.count - 1], .tests_last = false};
    if (statement.kind == CXCursor_DoStmt)
        parts = (LoopParts){.start = none, .test = at.at[1], .step = none, .body = at.at[0], .tests_last = true};
    else if (statement.kind == CXCursor_WhileStmt)
        parts.test = at.at[0];
    else if (at.count == 4)
        parts =
            (LoopParts){.start = at.at[0], .test = at.at[1], .step = at.at[2], .body = at.at[3], .tests_last = false};
    else if (at.count > 1)
        place_parts(reader, statement, at, (CXCursor *const[]){&parts.start, &parts.test, &parts.step});
    read_loop(reader, &parts);
}

/* do { ... } while (0) is a macro's way to be one statement. */
static bool read_once(Reader *reader, CXCursor statement)
{
    const Cursors parts = cursor_children(reader->draft, statement);
    int64_t value = 1;
    if (statement.kind != CXCursor_DoStmt || parts.at[1].kind != CXCursor_IntegerLiteral ||
        !cursor_integer(parts.at[1], &value) || value != 0 || cursor_contains(parts.at[0], CXCursor_BreakStmt) ||
        cursor_contains(parts.at[0], CXCursor_ContinueStmt))
        return false;
    read_statement(reader, parts.at[0]);
    return true;
}

static void refuse_switch(Reader *reader, CXCursor statement)
{
    draft_object(reader->draft, "'switch' can't be translated");
    const Cursors parts = cursor_children(reader->draft, statement);
    read_for_refusals(reader, parts.at[0]);
    const Cursors cases = parts.at[1].kind == CXCursor_CompoundStmt ? cursor_children(reader->draft, parts.at[1])
                                                                    : (Cursors){parts.at + 1, 1};
    for (int i = 0; i < cases.count; i++)
        read_for_refusals(reader, cases.at[i]);
}

static void read_by_kind(Reader *reader, CXCursor statement)
{
    Draft *draft = reader->draft;
    switch (statement.kind) {
    case CXCursor_CompoundStmt:
        read_compound(reader, statement);
        break;
    case CXCursor_DeclStmt: {
        const Cursors declarations = cursor_children(draft, statement);
        for (int i = 0; i < declarations.count; i++)
            read_declaration(reader, declarations.at[i]);
        break;
    }
    case CXCursor_IfStmt:
        read_if(reader, statement);
        break;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        if (!read_directive(reader, statement) && !read_once(reader, statement))
            read_any_loop(reader, statement);
        break;
    case CXCursor_BreakStmt:
        reader_add(reader, NODE_BREAK);
        break;
    case CXCursor_ContinueStmt:
        reader_add(reader, NODE_JUMP)->label = reader->trip;
        break;
    case CXCursor_ReturnStmt:
        read_return(reader, statement);
        break;
    case CXCursor_NullStmt:
        break;
    case CXCursor_SwitchStmt:
        refuse_switch(reader, statement);
        break;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
    case CXCursor_LabelStmt:
    case CXCursor_UnexposedStmt: /* one with attributes, as from `#pragma GCC unroll` */
        read_statement(reader, cursor_last_child(draft, statement));
        break;
    default:
        draft_refuse(draft, "%s can't be translated",
                     statement.kind == CXCursor_GotoStmt ? "'goto'" : "this kind of statement");
    }
}

static void attempt_statement(Reader *reader, CXCursor statement, G_GNUC_UNUSED gpointer data)
{
    reader_descend(reader);
    reader_locate(reader, statement);
    reader->statement = statement;
    if (clang_isExpression(statement.kind))
        read_effects(reader, statement);
    else
        read_by_kind(reader, statement);
    reader->nesting--;
}

void read_statement(Reader *reader, CXCursor statement)
{
    if (!reader_attempt(reader, attempt_statement, statement, NULL) && clang_isExpression(statement.kind))
        refuse_pointers_set_by(reader, statement);
}
