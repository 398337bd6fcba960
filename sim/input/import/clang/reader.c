#include "sim/input/import/clang/reader.h"

enum { MAX_NESTING = 400 };

void reader_locate(const Reader *reader, CXCursor cursor)
{
    reader->draft->at = location_origin(reader->draft, clang_getCursorLocation(cursor));
}

Node *reader_add(const Reader *reader, NodeKind kind)
{
    Node *node = node_new(reader->draft, kind, reader->outer);
    g_ptr_array_add(reader->block, node);
    return node;
}

Node *reader_assign(const Reader *reader, const CTerm *target, const CTerm *value)
{
    Node *node = node_assignment(reader->draft, reader->outer, target, value);
    g_ptr_array_add(reader->block, node);
    return node;
}

/* The value as it is now, whatever is written later. */
const CTerm *reader_keep(const Reader *reader, const char *name, const CTerm *value)
{
    Symbol *copy = symbol_new(reader->draft, name, value->type, reader->outer);
    copy->is_copy = true;
    return reader_assign(reader, term_variable(reader->draft, copy), value)->target;
}

void reader_leave_out(const Reader *reader, const char *text)
{
    const char *note = draft_text(reader->draft, "left out %s", text);
    draft_note(reader->draft, note);
    reader_add(reader, NODE_NOTE)->comment = note;
}

bool reader_has_jumped(const Reader *reader)
{
    const Node *last = block_last(reader->block);
    return last != NULL && (last->kind == NODE_JUMP || last->kind == NODE_BREAK);
}

void reader_descend(Reader *reader)
{
    if (++reader->nesting > MAX_NESTING) {
        reader->draft->is_given_up = true;
        draft_refuse(reader->draft, "statements, calls and expressions nest at most %d deep", MAX_NESTING);
    }
}

Opened reader_open(Reader *reader, const Node *node, Block *block)
{
    const Opened opened = {DRAFT_NEW(reader->draft, Control), reader->block, reader->outer};
    *opened.control = (Control){.outer = reader->control,
                                .start = ++reader->clock,
                                .is_loop = node_is_loop(node, NULL),
                                .is_branch = node->kind == NODE_IF,
                                .redirected = draft_list(reader->draft)};
    reader->control = opened.control;
    reader->block = block;
    if (node->kind == NODE_REGION && node_construct(node->outer) == NULL)
        reader->region_start = reader->clock;
    if (node->kind != NODE_IF)
        reader->outer = node;
    return opened;
}

void reader_close(Reader *reader, const Opened *opened)
{
    for (guint i = 0; i < opened->control->redirected->len; i++)
        ((NameBinding *)opened->control->redirected->pdata[i])->unusable =
            "what it points at depends on a branch or a loop; a pointer has to stand for one array";
    reader->control = opened->control->outer;
    reader->block = opened->block;
    reader->outer = opened->outer;
}
