/* Variables of one iteration, for OpenMP's clauses and for --parallelize alike. */
#include "sim/input/import/flow.h"
#include "sim/input/import/passes.h"
#include "sim/input/import/sizes.h"

Node *innermost_collapsed(Node *loop)
{
    while (loop->is_collapsed)
        loop = block_last(loop->body);
    return loop;
}

Symbol *privatise_symbol(Draft *draft, Node *loop, const Symbol *symbol)
{
    const Node *innermost = innermost_collapsed(loop);
    Symbol *own = symbol_copy(draft, symbol, innermost);
    block_rewrite(draft, innermost->body, 0, term_substitute, &(Substitution){symbol, term_variable(draft, own)});
    return own;
}

static const CTerm *is_last_trip(Draft *draft, const Node *loop)
{
    const CTerm *index = size_from(draft, term_variable(draft, loop->index));
    if (term_is(loop->step, 1) || term_is(loop->step, -1))
        return term_operation(draft, OP_EQ, TYPE_INT32, index, loop->last);
    const bool rises = step_rises(loop->step);
    return term_operation(draft, rises ? OP_GT : OP_LT, TYPE_INT32, size_sum(draft, index, loop->step), loop->last);
}

Node *assign_in_last_iteration(Draft *draft, Node *loop, Symbol *target, const CTerm *value)
{
    const CTerm *is_last = is_last_trip(draft, loop);
    while (loop->is_collapsed) {
        loop = block_last(loop->body);
        is_last = term_operation(draft, OP_AND, TYPE_INT32, is_last, is_last_trip(draft, loop));
    }
    Node *assignment = node_assignment(draft, loop, term_variable(draft, target), value);
    g_ptr_array_add(loop->body, node_if(draft, loop, is_last, assignment));
    return assignment;
}

/* A thread that is somewhere else in the region may read a shared counter, whatever the order of the statements. */
static bool is_unread(const Draft *draft, const Node *node)
{
    if (!node->is_optional)
        return false;
    const Symbol *counter = node->target->symbol;
    for (const Node *outer = node->outer; outer != NULL; outer = outer->outer)
        if (outer->kind == NODE_REGION && !symbol_is_local_to(counter, outer) &&
            node_find(outer, node_reads, counter) != NULL)
            return false;
    return !flow_is_live_after(draft, node, counter, LOOPS_MAY_BE_EMPTY);
}

/* An unread assignment may still be what makes an earlier one unread, so all are judged before any goes. */
static void list_unread(Draft *draft, const Block *block, GPtrArray *unread)
{
    for (guint i = 0; i < block->len; i++) {
        Node *node = block->pdata[i];
        const bool is_wrapped = node->kind == NODE_IF && node->body->len == 1 && node->otherwise->len == 0 &&
                                block_last(node->body)->is_optional;
        if (is_unread(draft, is_wrapped ? block_last(node->body) : node))
            g_ptr_array_add(unread, node);
        list_unread(draft, node->body, unread);
        list_unread(draft, node->otherwise, unread);
    }
}

static void remove_listed(Block *block, GPtrArray *unread)
{
    for (guint i = block->len; i > 0; i--) {
        const Node *node = block->pdata[i - 1];
        if (g_ptr_array_find(unread, node, NULL))
            g_ptr_array_remove_index(block, i - 1);
        remove_listed(node->body, unread);
        remove_listed(node->otherwise, unread);
    }
}

void remove_unread_counters(Draft *draft)
{
    GPtrArray *unread = draft_list(draft);
    list_unread(draft, draft->body, unread);
    remove_listed(draft->body, unread);
}
