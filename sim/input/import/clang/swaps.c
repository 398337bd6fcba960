/* `t = a; a = b; b = t;` on pointers, and longer rotations. The arrays change places instead, so a and b keep pointing
 * where they did, and every other name for those arrays is wrong until they have changed back. */
#include "sim/input/import/clang/reader.h"

typedef struct {
    Symbol *first, *second;
    Symbol *is_odd;    /* NULL if nothing needs them back */
    GPtrArray *others; /* NameBinding */
    bool is_tangled;   /* one of them is also swapped with a third */
    bool is_repeated;  /* a loop round the scope starts again from the other names */
    Origin origin;
} Swap;

struct SwapScope {
    GPtrArray *swaps;
    guint start; /* on the reader's clock */
    Block *block;
    guint position; /* of its first statement */
};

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

static bool is_swapped(const Swap *swap, const Symbol *array)
{
    return array == swap->first || array == swap->second;
}

static bool names_either(const NameBinding *binding, const Swap *swap)
{
    return binding->unusable == NULL &&
           (is_swapped(swap, binding->place.symbol) || is_swapped(swap, binding->target.symbol));
}

static Swap *swap_of(const Reader *reader, const SwapScope *owner, Symbol *a, Symbol *b)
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
    *swap = (Swap){.first = a,
                   .second = b,
                   .is_odd = NULL,
                   .others = draft_list(reader->draft),
                   .is_tangled = is_tangled,
                   .is_repeated = false,
                   .origin = reader->draft->at};
    g_ptr_array_add(owner->swaps, swap);
    return swap;
}

static void add_swap(const Reader *reader, Block *block, const Swap *swap, bool is_private)
{
    Node *node = node_new(reader->draft, NODE_SWAP, reader->outer);
    node->target = term_variable(reader->draft, swap->first);
    node->value = term_variable(reader->draft, swap->second);
    node->is_private = is_private;
    swap->first->is_accessed = swap->second->is_accessed = true;
    g_ptr_array_add(block, node);
}

/* The innermost loop that the pointer is declared in; or NULL. */
static const Control *loop_around(const NameBinding *pointer)
{
    const Control *loop = pointer->control;
    while (loop != NULL && !loop->is_loop)
        loop = loop->outer;
    return loop;
}

static void disown_others(const Reader *reader, Swap *swap, const GPtrArray *ring, const NameBinding *inner)
{
    const GPtrArray *all = bindings_in_reach(reader);
    const Control *loop = loop_outside_of(reader, inner), *around = loop_around(inner);
    for (guint i = 0; i < all->len; i++) {
        NameBinding *other = all->pdata[i];
        if (!names_either(other, swap) || g_ptr_array_find((GPtrArray *)ring, other, NULL))
            continue;
        const bool comes_round = around != NULL && other->set_at < around->start;
        if ((loop != NULL && other->used_at >= loop->start && other->set_at < loop->start) ||
            (comes_round && inner->swaps != NULL && around->start > inner->swaps->start))
            draft_refuse(reader->draft, "the swapped arrays are also used as '%s' in this loop", other->name);
        swap->is_repeated |= comes_round;
        other->unusable = "its array has been swapped through other pointers";
        if (other->swaps != inner->swaps || other->place.symbol != NULL)
            g_ptr_array_add(swap->others, other);
    }
}

static void swap_pair(Reader *reader, const GPtrArray *ring, const NameBinding *a, const NameBinding *b)
{
    Draft *draft = reader->draft;
    const NameBinding *inner = b->swaps == NULL || (a->swaps != NULL && a->swaps->start >= b->swaps->start) ? a : b;
    /* Swaps of globals are never undone. */
    const SwapScope *owner = inner->swaps != NULL ? inner->swaps : &(SwapScope){.swaps = draft_list(draft)};
    const Node *construct = node_construct(reader->outer);
    const bool is_private = binding_is_private(reader, a) && binding_is_private(reader, b);
    if (construct != NULL && construct->kind == NODE_MASTER &&
        (binding_is_private(reader, a) || binding_is_private(reader, b)))
        draft_refuse(draft, "one thread swaps its own pointers here, so the result depends on the threads");
    Swap *swap = swap_of(reader, owner, a->target.symbol, b->target.symbol);
    disown_others(reader, swap, ring, inner);
    add_swap(reader, reader->block, swap, is_private);
    if (construct != NULL && construct->kind == NODE_MASTER && !construct->has_barrier)
        reader->unawaited_swap = construct;
    if (swap->is_odd == NULL && inner->swaps != NULL && (swap->others->len > 0 || swap->first->is_input) &&
        ring->len == 2) {
        swap->is_odd = symbol_new(draft, "swapped", TYPE_INT32, inner->outer);
        swap->is_odd->is_bookkeeping = true;
    }
    if (swap->is_odd != NULL)
        reader_assign(reader, term_variable(draft, swap->is_odd),
                      term_negated(draft, term_variable(draft, swap->is_odd)));
}

static bool points_at_whole(const NameBinding *pointer)
{
    const Place *target = &pointer->target;
    return target->symbol != NULL && target->symbol->dims > 0 && target->count <= 1 &&
           (target->count == 0 || term_is(target->subscript[0], 0));
}

void read_swap(Reader *reader, const CXCursor *statements, int count, int *taken)
{
    Draft *draft = reader->draft;
    Move moves[BOX_MAX_DIMS];
    int length = 0;
    for (bool is_closed = false; !is_closed; length++) {
        if (length == MIN(count, BOX_MAX_DIMS) || !as_move(draft, statements[length], &moves[length]) ||
            (length > 0 && !is_same_variable(draft, moves[length].to, moves[length - 1].from)))
            return;
        is_closed = length > 1 && is_same_variable(draft, moves[length].from, moves[0].to);
    }
    *taken = length;
    reader_locate(reader, statements[0]);
    GPtrArray *ring = draft_list(draft);
    for (int i = 1; i < length; i++) {
        NameBinding *pointer = read_place(reader, moves[i].to).holder;
        if (pointer == NULL || !points_at_whole(binding_use(reader, pointer)))
            draft_refuse(draft, "only pointers to whole arrays can be swapped");
        for (guint k = 0; k < ring->len; k++)
            if (((const NameBinding *)ring->pdata[k])->target.symbol == pointer->target.symbol)
                draft_refuse(draft, "two of the swapped pointers point at '%s'", pointer->target.symbol->name);
        g_ptr_array_add(ring, pointer);
    }
    NameBinding *spare = moves[0].to.kind == CXCursor_VarDecl
                             ? binding_new(reader, reader->frame->bindings, moves[0].to)
                             : read_place(reader, moves[0].to).holder;
    if (spare == NULL)
        draft_refuse(draft, "only pointers to whole arrays can be swapped");
    const Node *construct = node_construct(reader->outer);
    if (construct != NULL && construct->kind == NODE_REGION && !binding_is_private(reader, spare))
        draft_refuse(draft, "every thread writes the shared '%s' here, which is a race that a scenario would hide",
                     spare->name);
    spare->place.holder = spare;
    spare->unusable = "it was the spare pointer of a swap";
    for (guint i = 1; i < ring->len; i++)
        swap_pair(reader, ring, ring->pdata[i - 1], ring->pdata[i]);
}

/* Copying a pointer leaves no statement, so the check for missing barriers can't see it. */
void check_no_copy_meets_swap(const Reader *reader, guint since)
{
    if (reader->unawaited_swap != NULL && reader->pointer_copied_at > since)
        draft_object(reader->draft,
                     "no barrier follows the swap at line %d, so a thread may copy a pointer while it changes",
                     reader->unawaited_swap->origin.line);
}

SwapScope *swaps_open(Reader *reader)
{
    SwapScope *outer = reader->swaps;
    reader->swaps = DRAFT_NEW(reader->draft, SwapScope);
    *reader->swaps = (SwapScope){draft_list(reader->draft), ++reader->clock, reader->block, reader->block->len};
    return outer;
}

/* Not if one of the scope's pointers has been handed out, since that goes with the arrays as they are. */
static bool can_undo(const Reader *reader, const Swap *swap, const Symbol *returned)
{
    const GPtrArray *all = bindings_in_reach(reader);
    for (guint i = 0; i < all->len; i++)
        if (((const NameBinding *)all->pdata[i])->swaps != reader->swaps && names_either(all->pdata[i], swap))
            return false;
    return swap->is_odd != NULL && !swap->is_tangled && !is_swapped(swap, returned);
}

static void undo(const Reader *reader, const Swap *swap)
{
    Draft *draft = reader->draft;
    const SwapScope *scope = reader->swaps;
    const CTerm *is_odd = term_variable(draft, swap->is_odd);
    g_ptr_array_insert(scope->block, (gint)scope->position,
                       node_assignment(draft, reader->outer, is_odd, term_integer(draft, TYPE_INT32, 0)));
    Node *back = node_if(draft, reader->outer, is_odd, NULL);
    add_swap(reader, back->body, swap, true);
    g_ptr_array_add(scope->block, back);
    for (guint k = 0; k < swap->others->len; k++)
        ((NameBinding *)swap->others->pdata[k])->unusable = NULL;
}

void swaps_close(Reader *reader, SwapScope *outer, const Symbol *returned)
{
    for (guint i = 0; i < reader->swaps->swaps->len; i++) {
        const Swap *swap = reader->swaps->swaps->pdata[i];
        reader->draft->at = swap->origin;
        if (can_undo(reader, swap, returned))
            undo(reader, swap);
        else if (swap->is_repeated)
            draft_object(reader->draft,
                         "these arrays stay swapped, but a loop comes back to them by their other names");
    }
    reader->swaps = outer;
}
