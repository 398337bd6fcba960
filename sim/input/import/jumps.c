/* `return`, `continue` and `exit`, which scenarios lack. */
#include "sim/input/import/passes.h"

typedef struct {
    Draft *draft;
    const Block *label;
    Symbol *flag;
} Jumps;

static bool is_jump_to(const Node *node, gconstpointer label)
{
    return node->label == label;
}

static bool always_jumps(const Block *block, const Block *label)
{
    const Node *last = block_last(block);
    return last != NULL && (last->label == label || (last->kind == NODE_IF && always_jumps(last->body, label) &&
                                                     always_jumps(last->otherwise, label)));
}

static Node *set_flag(const Jumps *jumps, const Node *outer, bool value)
{
    Draft *draft = jumps->draft;
    return node_assignment(draft, outer, term_variable(draft, jumps->flag), term_integer(draft, TYPE_INT32, value));
}

/* Inside a loop a jump is a break, and so it is again after each inner loop that it leaves. */
static void lower_in_loop(const Jumps *jumps, Block *block)
{
    Draft *draft = jumps->draft;
    for (guint i = 0; i < block->len; i++) {
        Node *node = block->pdata[i];
        const Node *jump = node_find(node, is_jump_to, jumps->label);
        if (jump == NULL)
            continue;
        draft->at = jump->origin;
        lower_in_loop(jumps, node->body);
        lower_in_loop(jumps, node->otherwise);
        Node *leave = node_new(draft, NODE_BREAK, node->outer);
        if (node == jump)
            block->pdata[i] = set_flag(jumps, node->outer, true);
        if (node->kind != NODE_IF)
            g_ptr_array_insert(block, (gint)++i,
                               node == jump ? leave
                                            : node_if(draft, node->outer, term_variable(draft, jumps->flag), leave));
    }
}

/* What follows a jump moves into the branch that doesn't jump, or else under a test of the flag. */
static void lower(const Jumps *jumps, Block *block, bool sets_flag)
{
    Draft *draft = jumps->draft;
    guint i = 0;
    while (i < block->len && node_find(block->pdata[i], is_jump_to, jumps->label) == NULL)
        i++;
    if (i == block->len)
        return;
    Node *node = block->pdata[i];
    draft->at = node_find(node, is_jump_to, jumps->label)->origin;
    Block *rest = block_cut(draft, block, i + 1);
    if (node->kind == NODE_JUMP) {
        g_ptr_array_remove_index(block, i);
        if (sets_flag)
            g_ptr_array_add(block, set_flag(jumps, node->outer, true));
        return;
    }
    if (node->kind == NODE_IF) {
        const bool then_jumps = always_jumps(node->body, jumps->label);
        node->is_guard = then_jumps && jumps->label == draft->body;
        if (then_jumps || always_jumps(node->otherwise, jumps->label))
            g_ptr_array_extend(then_jumps ? node->otherwise : node->body, block_cut(draft, rest, 0), NULL, NULL);
        lower(jumps, node->body, sets_flag || rest->len > 0);
        lower(jumps, node->otherwise, sets_flag || rest->len > 0);
    } else {
        lower_in_loop(jumps, node->body);
    }
    if (rest->len > 0) {
        Node *guarded = node_if(draft, node->outer, term_negated(draft, term_variable(draft, jumps->flag)), NULL);
        guarded->body = rest;
        g_ptr_array_add(block, guarded);
        lower(jumps, rest, sets_flag);
    }
}

void remove_jumps(Draft *draft, Block *block, const Node *outer, const char *flag_name)
{
    if (block_find(block, 0, is_jump_to, block) == NULL)
        return;
    const Jumps jumps = {draft, block, symbol_new(draft, flag_name, TYPE_INT32, outer)};
    jumps.flag->is_bookkeeping = true;
    lower(&jumps, block, false);
    if (block_find(block, 0, node_mentions, jumps.flag) != NULL)
        g_ptr_array_insert(block, 0, set_flag(&jumps, outer, false));
}
