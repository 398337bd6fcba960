#include "sim/input/import/passes.h"

static bool does_something(const Node *node, G_GNUC_UNUSED gconstpointer data)
{
    switch (node->kind) {
    case NODE_NOTE:
    case NODE_IF:
    case NODE_MASTER:
        return false;
    case NODE_FOR:
        return node->is_parallel;
    case NODE_ASSIGN:
    case NODE_WHILE:
    case NODE_BREAK:
    case NODE_JUMP:
    case NODE_PRINT:
    case NODE_SWAP:
    case NODE_REGION:
    case NODE_BARRIER:
        break;
    }
    return true;
}

/* In a parallel loop even a read that nothing uses can race. */
static bool is_idle(const Draft *draft, const Node *node, bool in_parallel)
{
    if (node->kind == NODE_ASSIGN)
        return node->target->symbol->is_bookkeeping && !node->target->symbol->is_result &&
               (!in_parallel ||
                (node->comment == NULL && node->value->kind == TERM_NUMBER && node->target->symbol->scope != NULL &&
                 symbol_is_local_to(node->target->symbol, node_construct(node->outer)))) &&
               block_find(draft->body, 0, node_reads, node->target->symbol) == NULL;
    return !in_parallel && node->kind != NODE_NOTE && node_find(node, does_something, NULL) == NULL;
}

static void tidy_block(Draft *draft, Block *block, bool in_parallel)
{
    for (guint i = block->len; i > 0; i--) {
        Node *node = block->pdata[i - 1];
        tidy_block(draft, node->body, in_parallel || node->is_parallel);
        tidy_block(draft, node->otherwise, in_parallel);
        if (is_idle(draft, node, in_parallel)) {
            g_ptr_array_remove_index(block, i - 1);
        } else if (node->kind == NODE_IF && node->body->len == 0 && node->otherwise->len > 0) {
            Block *empty = node->body;
            node->value = term_negated(draft, node->value);
            node->body = node->otherwise;
            node->otherwise = empty;
        }
    }
}

void tidy_draft(Draft *draft)
{
    for (const Node *last = NULL; (last = block_last(draft->body)) != NULL && last->is_guard &&
                                  term_has_only_parameters(last->value) &&
                                  term_is(term_at_defaults(draft, last->value), 0);) {
        g_ptr_array_add(draft->assumptions, (gpointer)term_negated(draft, last->value));
        block_splice(draft, draft->body, draft->body->len - 1, last->otherwise);
    }
    tidy_block(draft, draft->body, false);
}
