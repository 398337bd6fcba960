/* `t = a; a = b; b = t;` on pointers, and longer rotations. The arrays change places instead, so a and b keep pointing
 * where they did, and every other name for those arrays is wrong until they have changed back. */
#include "model/import/clang/reader.h"

typedef struct {
    Symbol *first, *second;
    Symbol *is_odd;    /* NULL if nothing needs them back */
    GPtrArray *others; /* Binding */
    bool is_tangled;   /* one of them is also swapped with a third */
} Swap;

typedef struct {
    CXCursor to, from;
} Move;

static bool is_pointer_variable(Draft *draft, CXCursor cursor)
{
    const CXCursor name =
        cursor_is_unary(cursor, CXUnaryOperator_Deref) ? cursor_bare(draft, cursor_last_child(draft, cursor)) : cursor;
    return name.kind == CXCursor_DeclRefExpr && type_is_pointer(cursor_type(cursor));
}

static bool as_move(Draft *draft, CXCursor statement, Move *move)
{
    const Cursors parts = cursor_children(draft, statement);
    if (statement.kind == CXCursor_DeclStmt && parts.count == 1)
        *move = (Move){parts.at[0], cursor_uncast(draft, clang_Cursor_getVarDeclInitializer(parts.at[0]))};
    else if (cursor_is_binary(statement, CXBinaryOperator_Assign) &&
             is_pointer_variable(draft, cursor_bare(draft, parts.at[0])))
        *move = (Move){cursor_bare(draft, parts.at[0]), cursor_uncast(draft, parts.at[1])};
    else
        return false;
    return is_pointer_variable(draft, move->from) && type_is_pointer(cursor_type(move->to));
}

static bool is_same_variable(Draft *draft, CXCursor a, CXCursor b)
{
    if (a.kind == CXCursor_UnaryOperator || b.kind == CXCursor_UnaryOperator)
        return a.kind == b.kind && is_same_variable(draft, cursor_bare(draft, cursor_last_child(draft, a)),
                                                    cursor_bare(draft, cursor_last_child(draft, b)));
    return clang_equalCursors(clang_getCursorReferenced(a), clang_getCursorReferenced(b));
}

static GPtrArray *all_bindings(const Reader *reader)
{
    GPtrArray *all = draft_list(reader->draft);
    g_ptr_array_extend(all, reader->globals, NULL, NULL);
    for (const Frame *frame = reader->frame; frame != NULL; frame = frame->caller)
        g_ptr_array_extend(all, frame->bindings, NULL, NULL);
    return all;
}

static bool is_swapped(const Swap *swap, const Symbol *array)
{
    return array == swap->first || array == swap->second;
}

static bool names_either(const Binding *binding, const Swap *swap)
{
    return binding->unusable == NULL &&
           (is_swapped(swap, binding->place.symbol) || is_swapped(swap, binding->target.symbol));
}

static Swap *swap_of(const Reader *reader, const Frame *owner, Symbol *a, Symbol *b)
{
    bool is_tangled = false;
    for (guint i = 0; i < owner->swaps->len; i++) {
        Swap *known = owner->swaps->pdata[i];
        if (is_swapped(known, a) && is_swapped(known, b))
            return known;
        if (is_swapped(known, a) || is_swapped(known, b))
            is_tangled = known->is_tangled = true;
    }
    Swap *swap = DRAFT_NEW(reader->draft, Swap);
    *swap = (Swap){a, b, NULL, draft_list(reader->draft), is_tangled};
    g_ptr_array_add(owner->swaps, swap);
    return swap;
}

static void add_swap(const Reader *reader, Block *block, const Swap *swap)
{
    Node *node = node_new(reader->draft, NODE_SWAP, reader->outer);
    node->target = term_variable(reader->draft, swap->first);
    node->value = term_variable(reader->draft, swap->second);
    g_ptr_array_add(block, node);
}

static void disown_others(const Reader *reader, Swap *swap, const GPtrArray *ring, const Binding *inner)
{
    const GPtrArray *all = all_bindings(reader);
    const Control *loop = loop_outside_of(reader, inner);
    for (guint i = 0; i < all->len; i++) {
        Binding *other = all->pdata[i];
        if (!names_either(other, swap) || g_ptr_array_find((GPtrArray *)ring, other, NULL))
            continue;
        if (loop != NULL && other->used_at >= loop->start && other->set_at < loop->start)
            draft_refuse(reader->draft, "the swapped arrays are also used as '%s' in this loop", other->name);
        other->unusable = "its array has been swapped through other pointers";
        if (other->depth < inner->depth || other->place.symbol != NULL)
            g_ptr_array_add(swap->others, other);
    }
}

static void swap_pair(const Reader *reader, const GPtrArray *ring, const Binding *a, const Binding *b)
{
    Draft *draft = reader->draft;
    const Binding *inner = a->depth >= b->depth ? a : b;
    const Frame *owner = reader->frame;
    while (owner->caller != NULL && owner->depth > inner->depth)
        owner = owner->caller;
    Swap *swap = swap_of(reader, owner, a->target.symbol, b->target.symbol);
    disown_others(reader, swap, ring, inner);
    add_swap(reader, reader->block, swap);
    if (swap->is_odd == NULL && (swap->others->len > 0 || swap->first->is_input) && ring->len == 2) {
        swap->is_odd = symbol_new(draft, "swapped", TYPE_INT32, inner->outer);
        swap->is_odd->is_bookkeeping = true;
    }
    if (swap->is_odd != NULL)
        reader_assign(reader, term_variable(draft, swap->is_odd),
                      term_negated(draft, term_variable(draft, swap->is_odd)));
}

static bool points_at_whole(const Binding *pointer)
{
    const Place *target = &pointer->target;
    return target->symbol != NULL && target->symbol->dims > 0 && target->count <= 1 &&
           (target->count == 0 || term_is(target->subscript[0], 0));
}

int read_swap(Reader *reader, const CXCursor *statements, int count)
{
    Draft *draft = reader->draft;
    Move moves[BOX_MAX_DIMS];
    int length = 0;
    for (bool is_closed = false; !is_closed; length++) {
        if (length == MIN(count, BOX_MAX_DIMS) || !as_move(draft, statements[length], &moves[length]) ||
            (length > 0 && !is_same_variable(draft, moves[length].to, moves[length - 1].from)))
            return 0;
        is_closed = length > 1 && is_same_variable(draft, moves[length].from, moves[0].to);
    }
    reader_locate(reader, statements[0]);
    GPtrArray *ring = draft_list(draft);
    for (int i = 1; i < length; i++) {
        Binding *pointer = read_place(reader, moves[i].to).holder;
        if (pointer == NULL || !points_at_whole(binding_use(reader, pointer)))
            draft_refuse(draft, "only pointers to whole arrays can be swapped");
        for (guint k = 0; k < ring->len; k++)
            if (((const Binding *)ring->pdata[k])->target.symbol == pointer->target.symbol)
                draft_refuse(draft, "two of the swapped pointers point at '%s'", pointer->target.symbol->name);
        g_ptr_array_add(ring, pointer);
    }
    Binding *spare = moves[0].to.kind == CXCursor_VarDecl ? binding_new(reader, reader->frame->bindings, moves[0].to)
                                                          : read_place(reader, moves[0].to).holder;
    if (spare == NULL)
        draft_refuse(draft, "only pointers to whole arrays can be swapped");
    spare->place.holder = spare;
    spare->unusable = "it was the spare pointer of a swap";
    for (guint i = 1; i < ring->len; i++)
        swap_pair(reader, ring, ring->pdata[i - 1], ring->pdata[i]);
    return length;
}

/* Not if one of the function's pointers has been handed out, since that goes with the arrays as they are. */
static bool can_undo(const Reader *reader, const Swap *swap)
{
    const GPtrArray *all = all_bindings(reader);
    for (guint i = 0; i < all->len; i++)
        if (((const Binding *)all->pdata[i])->depth < reader->frame->depth && names_either(all->pdata[i], swap))
            return false;
    return swap->is_odd != NULL && !swap->is_tangled && !is_swapped(swap, reader->frame->returned.symbol);
}

void undo_swaps(Reader *reader)
{
    Draft *draft = reader->draft;
    const Frame *frame = reader->frame;
    for (guint i = 0; i < frame->swaps->len; i++) {
        const Swap *swap = frame->swaps->pdata[i];
        if (!can_undo(reader, swap))
            continue;
        const Term *is_odd = term_variable(draft, swap->is_odd);
        g_ptr_array_insert(frame->body, 0,
                           node_assignment(draft, reader->outer, is_odd, term_integer(draft, TYPE_INT32, 0)));
        swap->is_odd->scope = reader->outer;
        Node *undo = node_if(draft, reader->outer, is_odd, NULL);
        add_swap(reader, undo->body, swap);
        g_ptr_array_add(frame->body, undo);
        for (guint k = 0; k < swap->others->len; k++)
            ((Binding *)swap->others->pdata[k])->unusable = NULL;
    }
}
